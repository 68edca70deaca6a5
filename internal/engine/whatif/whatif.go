// Package whatif decides for ScaledObjects in files, with flags in place of a cluster.
package whatif

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// WhatIf takes the place of a cluster. Its fields are the flags of those names, as typed.
type WhatIf struct {
	Replicas   []string // N or NAME=N
	Pods       []string // NAME=AGE
	LastScaled string
	Set        []string // [OBJECT:]READING=VALUE

	Running map[string]int // by namespace/name, the counts of objects that Replicas leaves out
}

// Decide decides for every headroom trigger in files, at a time or else now. Beside the error of the
// triggers that are broken, it returns the statuses of the rest.
func (w *WhatIf) Decide(ctx context.Context, c *config.Config, sources source.Set, files []*manifest.File, at time.Time) ([]*status.Status, error) {
	triggers, broken := manifest.CompileAll(files, &c.Platform)
	if len(triggers) == 0 {
		return nil, broken
	}
	now := time.Now()
	at = cmp.Or(at, now.Truncate(time.Second))

	overrides, err := manifest.Overrides(files, at)
	if err != nil {
		return nil, errors.Join(broken, err)
	}

	var problems yamlcheck.Problems
	flags := Flags{triggers, &problems}
	for _, given := range w.Set {
		found, value, _ := flags.Set(given)
		for _, r := range found {
			r.Input.Query, r.Input.Usual, r.Input.Value = nil, nil, value
		}
	}
	target, replicas := w.target(at, &problems), flags.Replicas(w.Replicas)
	if err := problems.Err(); err != nil {
		return nil, errors.Join(broken, err)
	}
	if at.Before(now) {
		now = at // the past has readings of its own; the future borrows today's
	}
	var inputs []*policy.Input
	for _, t := range triggers {
		inputs = append(inputs, t.Policy.Inputs...)
	}
	readings := sources.ReadOnce(ctx, inputs, now)

	objects := make([]decide.Object, len(triggers))
	for i, t := range triggers {
		o := t.Observe(at)
		o.NoPast, o.Target, o.Overrides = true, target, manifest.Selecting(overrides, t.Object)
		c.Server.Complete(&o.HPA)
		n, known := w.Running[t.Object.Key()]
		if replicas[i] != nil || !known {
			n = *cmp.Or(replicas[i], &o.HPA.Min)
		}
		o.Target.Replicas, o.Target.Running, o.Target.Frozen = n, n, t.Object.Paused()
		o.Readings, readings = readings[:len(t.Policy.Inputs)], readings[len(t.Policy.Inputs):]
		objects[i] = decide.Object{Key: t.Object.Key(), Policy: t.Policy, Observation: o}
	}
	sources.ForecastOnce(ctx, objects, now)
	sources.UsualOnce(ctx, objects, now)
	statuses := make([]*status.Status, len(triggers))
	for i, d := range decide.Together(objects) {
		statuses[i] = &status.Status{Trigger: triggers[i], Runs: triggers[i].Policy, Observation: objects[i].Observation, Decision: d, TargetKnown: true}
	}
	return statuses, broken
}

func (w *WhatIf) target(at time.Time, problems *yamlcheck.Problems) decide.Target {
	t := decide.Target{PodsKnown: len(w.Pods) > 0}
	if w.LastScaled != "" {
		t.LastScaled = at.Add(-problems.Flag("--last-scaled", w.LastScaled).DurationOr(0))
	}
	for _, pair := range w.Pods {
		name, text, ok := strings.Cut(pair, "=")
		age := problems.Flag("--pod "+name, text)
		switch {
		case !ok:
			age.Fail("flag.noAge", name)
		case slices.ContainsFunc(t.Pods, func(p decide.Pod) bool { return p.Name == name }):
			age.Fail("yaml.keyTwice")
		default:
			started := at.Add(-age.DurationOr(0))
			t.Pods = append(t.Pods, decide.Pod{Name: name, Created: started, Started: started, Ready: true})
		}
	}
	return t
}
