package builder

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/lint"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/engine/whatif"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

const openingsShown = 5

// Preview is what comes of a form.
type Preview struct {
	Blank    bool               // it has no signal or window yet
	Problems yamlcheck.Problems // each with the name of its field, or of the entry that contains it

	// The rest is set when the ScaledObject is valid, though the numbers to try it with may not be.
	YAML     string
	Pitfalls []message.Message
	Openings []decide.Opening
	Caveat   message.Message // on their leads
	Status   *status.Status  // nil without those numbers
}

// Try writes the ScaledObject that a form describes, checks it and decides for it. It runs no query,
// and gives up between its steps once ctx has ended.
func Try(ctx context.Context, form url.Values, c *config.Config, now time.Time) *Preview {
	d := &draft{form: form, offered: NewForm(&c.Platform)}
	p := &Preview{Blank: !form.Has("signals[0].kind") && !form.Has("windows[0].kind")}
	for _, name := range form["unfinished"] { // a browser sends a half-typed date or time as empty
		d.problems.Root(nil, format.Clip(name, 100)).Fail("form.unfinished")
	}
	if err := d.try(ctx, p, c, now); err != nil {
		d.report(err)
	}
	p.Problems = d.problems
	return p
}

func (d *draft) report(err error) {
	if e, ok := errors.AsType[*decode.Error](err); ok {
		own := d.problems
		for _, p := range e.Problems {
			// The form's own words for a field, or for its entry, take the place of the decoder's.
			if !slices.ContainsFunc(own, func(said yamlcheck.Problem) bool { return strings.HasPrefix(said.Path, p.Path) }) {
				d.problems = append(d.problems, p)
			}
		}
	} else {
		d.problems.Add(yamlcheck.Problem{Message: message.Of(err)})
	}
}

func (d *draft) try(ctx context.Context, p *Preview, c *config.Config, now time.Time) error {
	text, err := d.object()
	if err != nil {
		return err
	}
	file, err := manifest.Read("the ScaledObject", strings.NewReader(text))
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	files := []*manifest.File{file}
	triggers, err := manifest.CompileAll(files, &c.Platform)
	if err != nil || slices.ContainsFunc(d.problems, func(p yamlcheck.Problem) bool { return p.Path != "at" }) {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	t := triggers[0]
	values, replicas, at := d.trial(t.Policy, now)
	whatIf := whatif.WhatIf{Replicas: []string{fmt.Sprint(replicas)}}
	for _, in := range t.Policy.Inputs {
		if value, given := values[in.Name]; given {
			in.Query, in.Usual, in.Value = nil, nil, value
			whatIf.Set = append(whatIf.Set, in.Name+"="+strconv.FormatFloat(value, 'f', -1, 64))
		}
	}
	p.YAML, p.Pitfalls, p.Openings = text, lint.Pitfalls(t, now), openings(t, &c.Server, now)
	if t.Policy.Startup == nil && slices.ContainsFunc(t.Policy.Windows, func(w policy.Window) bool { return w.HasFloor() && w.Lead == nil }) {
		p.Caveat = message.New("form.noStartup")
	}
	if err := ctx.Err(); err != nil || len(d.problems) > 0 {
		return err
	}
	statuses, err := whatIf.Decide(ctx, c, nil, files, at) // with no sources: every query has a number in its place
	if err == nil {
		p.Status = statuses[0]
	}
	return err
}

// trial reads the numbers to try a policy with: a value for each reading that is not the policy's own, a count and a time.
func (d *draft) trial(p *policy.Policy, now time.Time) (values map[string]float64, replicas int, at time.Time) {
	replicas, _ = d.value("replicas").Need("give.replicas").Int(0, policy.MaxReplicas)
	values = map[string]float64{}
	set := func(in *policy.Input, field string) {
		if in != nil && (in.Query != nil || in.Usual != nil) {
			values[in.Name], _ = d.value(field).Need("give.trial").Number()
		}
	}
	for i, s := range p.Signals {
		field := fmt.Sprintf("signals[%d].%s", i, trialKey)
		set(s.Main, field)
		set(s.ArrivalRate, field+".arrivalRate")
		if j := slices.IndexFunc(p.Inputs, func(in *policy.Input) bool { return in.Name == s.Name+".usual" }); j >= 0 {
			set(p.Inputs[j], field+".usual")
		}
	}
	at = now.In(p.Location)
	if text, given := d.value("at").Text(); given {
		var err error
		if at, err = time.ParseInLocation("2006-01-02T15:04", text, p.Location); err != nil {
			d.value("at").Reject("time.notADateAndTime")
		}
	}
	return values, replicas, at
}

// openings returns the next of each window and, where those are few, the earliest after them. Each has the lead that a decision gives it.
func openings(t *manifest.Trigger, cluster *config.Server, now time.Time) []decide.Opening {
	o := t.Observe(now)
	o.NoPast, o.Readings = true, decide.Constants(t.Policy)
	cluster.Complete(&o.HPA)
	shown := decide.Decide(t.Policy, o).Windows
	room := max(0, openingsShown-len(shown))

	var later []decide.Opening
	for _, next := range shown {
		w := t.Policy.Windows[slices.IndexFunc(t.Policy.Windows, func(w policy.Window) bool { return w.Name == next.Name })]
		for range room {
			span, ok := w.Schedule.Next(next.End)
			if !ok {
				break
			}
			next.Span, next.Opens = span, next.Opens.Add(span.Start.Sub(next.Start))
			later = append(later, next)
		}
	}
	byStart := func(a, b decide.Opening) int { return a.Start.Compare(b.Start) }
	slices.SortStableFunc(later, byStart)
	shown = append(shown, later[:min(len(later), room)]...)
	slices.SortStableFunc(shown, byStart)
	return shown
}
