package builder

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/lint"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/engine/trial"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/internal/whatif"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

const openingsShown = 5

// Fleet is where a form's object would run. See engine.Engine.
type Fleet interface {
	Config() *config.Config
	Members(beside *manifest.Trigger) []*status.Status
}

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
	Later    message.Message // on what it gets after other members of its shared budgets have scaled down
}

// Try writes the ScaledObject that a form describes, checks it, and decides for it beside the other members of its
// shared budgets. It runs no query, and gives up between its steps once ctx has ended.
func Try(ctx context.Context, form url.Values, fleet Fleet, now time.Time) *Preview {
	d := &draft{form: form, offered: NewForm(&fleet.Config().Platform)}
	p := &Preview{Blank: !form.Has("signals[0].kind") && !form.Has("windows[0].kind")}
	for _, name := range form["unfinished"] { // a browser sends a half-typed date or time as empty
		d.problems.Root(nil, format.Clip(name, 100)).Fail("form.unfinished")
	}
	if err := d.try(ctx, p, fleet, now); err != nil {
		d.report(err)
	}
	p.Problems = d.problems
	return p
}

func (d *draft) report(err error) {
	invalid, ok := errors.AsType[*decode.Error](err)
	if !ok {
		d.problems.Add(yamlcheck.Problem{Message: message.Of(err)})
		return
	}
	own := d.problems
	for _, p := range invalid.Problems {
		// The form's own words for a field, or for its entry, take the place of the decoder's.
		isAbout := func(said yamlcheck.Problem) bool { return strings.HasPrefix(said.Path, p.Path) }
		if !slices.ContainsFunc(own, isAbout) {
			d.problems = append(d.problems, p)
		}
	}
}

func (d *draft) try(ctx context.Context, p *Preview, fleet Fleet, now time.Time) error {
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
	c := fleet.Config()
	triggers, err := manifest.CompileAll([]*manifest.File{file}, &c.Platform)
	if err != nil || slices.ContainsFunc(d.problems, func(p yamlcheck.Problem) bool { return p.Path != "at" }) {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}

	replicas, _ := d.value("replicas").Need("give.replicas").Int(0, policy.MaxReplicas)
	t := d.withTrialNumbers(triggers[0])
	at := d.trialTime(t.Policy.Location, now)
	tried := trial.Observe(t, &c.Server, decide.Target{Replicas: replicas, Running: replicas}, now)
	p.YAML = text
	p.Pitfalls = lint.Pitfalls(t, now)
	p.Openings = openings(t.Policy, tried.Observation)
	learnsLead := func(w policy.Window) bool { return w.HasFloor() && w.Lead == nil }
	if t.Policy.Startup == nil && slices.ContainsFunc(t.Policy.Windows, learnsLead) {
		p.Caveat = message.New("form.noStartup")
	}
	if err := ctx.Err(); err != nil || len(d.problems) > 0 {
		return err
	}

	members := fleet.Members(t)
	borrowReadings(tried, members)
	status.Settle(append(members, tried), at)
	p.Status = tried
	if tried.WhatIf.Waits() {
		p.Later = message.New("whatIf.waits", format.Replicas(tried.WhatIf.Last.Desired))
	}
	return nil
}

// withTrialNumbers returns the trigger with the form's number in place of each of its signals' queries.
func (d *draft) withTrialNumbers(t *manifest.Trigger) *manifest.Trigger {
	written := t.Policy
	set := func(in *policy.Input, field string) {
		if in != nil && (in.Query != nil || in.Usual != nil) {
			number, _ := d.value(field).Need("give.trial").Number()
			t = trial.With(t, in, number)
		}
	}
	for i, s := range written.Signals {
		field := fmt.Sprintf("signals[%d].%s", i, trialKey)
		set(s.Main, field)
		set(s.ArrivalRate, field+".arrivalRate")
		for _, in := range written.Inputs {
			if in.Name == s.Name+".usual" {
				set(in, field+".usual")
			}
		}
	}
	return t
}

func (d *draft) trialTime(zone *time.Location, now time.Time) time.Time {
	text, given := d.value("at").Text()
	if !given {
		return now.In(zone)
	}
	at, err := time.ParseInLocation("2006-01-02T15:04", text, zone)
	if err != nil {
		d.value("at").Reject("time.notADateAndTime")
	}
	return at
}

// borrowReadings gives the tried object what the members have read of a shared budget's queries, such as its capacity.
func borrowReadings(tried *status.Status, members []*status.Status) {
	for _, in := range tried.Policy.Inputs {
		if in.Query == nil {
			continue
		}
		isSame := func(other *policy.Input) bool {
			return other.Name == in.Name && reflect.DeepEqual(other.Query, in.Query)
		}
		for _, m := range members {
			if m.Fault != nil {
				continue
			}
			i := slices.IndexFunc(m.Policy.Inputs, isSame)
			if i >= 0 {
				tried.Observation.Readings[in.Index] = m.Observation.Readings[i]
				break
			}
		}
	}
}

// openings returns the next of each window and, where those are few, the earliest after them.
// Each has the lead that a decision gives it.
func openings(p *policy.Policy, o decide.Observation) []decide.Opening {
	shown := whatif.Openings(p, o)
	room := max(0, openingsShown-len(shown))

	var later []decide.Opening
	for _, next := range shown {
		w := p.Windows[slices.IndexFunc(p.Windows, func(w policy.Window) bool { return w.Name == next.Name })]
		lead := next.Start.Sub(next.Opens)
		for range room {
			span, ok := w.Schedule.Next(next.End)
			if !ok {
				break
			}
			next.Span = span
			next.Opens = span.Start.Add(-lead)
			later = append(later, next)
		}
	}
	byStart := func(a, b decide.Opening) int { return a.Start.Compare(b.Start) }
	slices.SortStableFunc(later, byStart)
	shown = append(shown, later[:min(len(later), room)]...)
	slices.SortStableFunc(shown, byStart)
	return shown
}
