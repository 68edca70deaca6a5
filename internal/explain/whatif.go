// Package explain gets decisions, from files or from a running scaler, and writes them for people.
package explain

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/manifest"
	"github.com/headroom/headroom/internal/status"
	"github.com/headroom/headroom/internal/strict"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// WhatIf stands in for a cluster. Its fields are the flags of those names, as typed.
type WhatIf struct {
	Replicas   []string // N or NAME=N
	Pods       []string // NAME=AGE
	LastScaled string
	Set        []string // READING=VALUE
}

// Decide decides for every headroom trigger in files, at a time or else now. Beside the error of the
// triggers that are broken, it returns the statuses of the rest.
func (w *WhatIf) Decide(ctx context.Context, c *config.Config, files []*manifest.File, at time.Time) ([]*status.Status, error) {
	triggers, broken := manifest.CompileAll(files, &c.Platform)
	if len(triggers) == 0 {
		return nil, broken
	}
	now := time.Now()
	at = cmp.Or(at, now.Truncate(time.Second))

	var problems strict.Problems
	inputs := w.inputs(triggers, &problems)
	target := w.target(at, &problems)
	replicas := w.replicas(triggers, &problems)
	if err := problems.Err(); err != nil {
		return nil, errors.Join(broken, err)
	}
	if at.Before(now) {
		now = at // the past has readings of its own; the future borrows today's
	}
	readings := c.Sources.ReadOnce(ctx, inputs, now)

	objects := make([]decide.Object, len(triggers))
	for i, t := range triggers {
		o := t.Observe(at)
		o.NoPast, o.Target = true, target
		c.Server.Complete(&o.HPA)
		o.Target.Replicas, o.Target.Running, o.Target.Frozen = replicas[i], replicas[i], t.Object.Paused()
		o.Readings, readings = readings[:len(t.Policy.Inputs)], readings[len(t.Policy.Inputs):]
		objects[i] = decide.Object{Key: t.Object.Key(), Policy: t.Policy, Observation: o}
	}
	c.Sources.ForecastOnce(ctx, objects, now)
	statuses := make([]*status.Status, len(triggers))
	for i, d := range decide.Together(objects) {
		statuses[i] = &status.Status{Trigger: triggers[i], Observation: objects[i].Observation, Decision: d, TargetKnown: true}
	}
	return statuses, broken
}

// inputs returns all the triggers' inputs, one policy after another, with --set applied to them.
func (w *WhatIf) inputs(triggers []*manifest.Trigger, problems *strict.Problems) []*policy.Input {
	var inputs []*policy.Input
	byName := map[string][]*policy.Input{}
	for _, t := range triggers {
		for _, in := range t.Policy.Inputs {
			inputs, byName[in.Name] = append(inputs, in), append(byName[in.Name], in)
		}
	}
	for _, pair := range w.Set {
		name, text, ok := strings.Cut(pair, "=")
		value := problems.Flag("--set "+name, text)
		switch {
		case !ok:
			value.Fail("needs a value; write READING=VALUE")
		case byName[name] == nil:
			value.Fail("is not a reading of these policies; %v", strict.Suggest(name, slices.Sorted(maps.Keys(byName))))
		case byName[name][0].Range == policy.Share:
			set(byName[name], value.Share)
		default:
			set(byName[name], value.Number)
		}
	}
	return inputs
}

func set(inputs []*policy.Input, read func() (float64, bool)) {
	value, _ := read()
	for _, in := range inputs {
		in.Query, in.Value = nil, value
	}
}

func (w *WhatIf) target(at time.Time, problems *strict.Problems) decide.Target {
	t := decide.Target{PodsKnown: len(w.Pods) > 0}
	if w.LastScaled != "" {
		t.LastScaled = at.Add(-problems.Flag("--last-scaled", w.LastScaled).DurationOr(0))
	}
	for _, pair := range w.Pods {
		name, text, ok := strings.Cut(pair, "=")
		age := problems.Flag("--pod "+name, text)
		switch {
		case !ok:
			age.Fail("needs an age; write NAME=AGE, as in %v=40s", name)
		case slices.ContainsFunc(t.Pods, func(p decide.Pod) bool { return p.Name == name }):
			age.Fail("is given twice; keep one")
		default:
			started := at.Add(-age.DurationOr(0))
			t.Pods = append(t.Pods, decide.Pod{Name: name, Created: started, Started: started, Ready: true})
		}
	}
	return t
}

// replicas returns each trigger's current count. NAME=N beats a bare N, whatever their order.
func (w *WhatIf) replicas(triggers []*manifest.Trigger, problems *strict.Problems) []int {
	counts, named, names := make([]int, len(triggers)), make([]bool, len(triggers)), make([]string, len(triggers))
	for i, t := range triggers {
		counts[i], names[i] = t.Object.Spec.MinReplicaCount, t.Object.Metadata.Name
	}
	for _, given := range w.Replicas {
		name, text, hasName := strings.Cut(given, "=")
		if !hasName {
			text = given
		}
		value := problems.Flag("--replicas", text)
		n, _ := value.Int(0, policy.MaxReplicas)
		found := !hasName
		for i, t := range triggers {
			if match := hasName && (name == names[i] || name == t.Object.Key()); match || !hasName && !named[i] {
				counts[i], named[i], found = n, match, true
			}
		}
		if !found {
			value.Fail("%q is not one of the objects; %v", name, strict.Suggest(name, names))
		}
	}
	return counts
}
