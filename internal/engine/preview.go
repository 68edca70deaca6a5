package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/forecasts"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/engine/trial"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/whatif"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// Edit is a change to try out.
type Edit struct {
	Objects []*manifest.ScaledObject
	// Applied says that the Objects are as in their files, so the live ones' other labels and pauses will stay.
	Applied   bool
	Overrides []*manifest.Override
	Calm      bool // leave out whatever is keeping counts where they are for now

	// Set replaces readings, as the flag does, of the Objects or else of the objects with this Namespace and Name.
	Set             []string
	Namespace, Name string

	Given map[ReadingID]decide.Reading // for queries that the Engine does not have
	At    time.Time                    // now if zero
}

// ReadingID names an input of one of an Edit's Objects.
type ReadingID struct {
	Object  string // namespace/name
	Trigger int
	Reading string
}

// Preview has the objects that an Edit concerns, and the other members of their shared budgets. Both lists are in order.
type Preview struct {
	Before, After []*status.Status
	Unread        map[ReadingID]*policy.Input // new queries, which After takes as unusable
}

// Preview decides with and without an edit, on the readings and the replicas of now, and with no history.
// It changes nothing, and runs no query for the caller.
func (e *Engine) Preview(edit Edit) (Preview, error) {
	live := e.concerned(&edit)
	tried := e.edited(live, &edit)
	chosen := len(tried)
	others := e.objectsBeside(slices.Concat(live, tried))
	live = e.wakeFor(slices.Concat(live, others))
	tried = append(tried, others...)

	now := e.now()
	before, after := e.observeAll(live, now), e.observeAll(tried, now)
	for _, ev := range slices.Concat(before, after) {
		if edit.Calm && ev.Fault == nil {
			whatif.Calm(&ev.Observation)
		}
	}
	p := Preview{Unread: map[ReadingID]*policy.Input{}}
	if err := trial.Set(statusesOf(after[:chosen]), edit.Set); err != nil {
		return p, err
	}
	for i, ev := range after {
		ev.Observation.Overrides = withOverrides(ev.Observation.Overrides, edit.Overrides, ev.Object)
		if tried[i].trial && ev.Fault == nil {
			borrowForecasts(ev, before)
			p.fillIn(ev, edit.Given)
		}
	}
	at := cmp.Or(edit.At, now)
	settle(before, at)
	settle(after, at)
	p.Before = statusesOf(before)
	p.After = statusesOf(after)
	return p, nil
}

// edited returns the live triggers, with those of the edit's objects in place of their present ones.
func (e *Engine) edited(live []*Trigger, edit *Edit) []*Trigger {
	triggers := slices.DeleteFunc(slices.Clone(live), func(t *Trigger) bool { return edit.has(t.Object) })
	for _, o := range edit.Objects {
		triggers = append(triggers, e.trialOf(o, edit.Applied)...)
	}
	return triggers
}

func (edit *Edit) has(live *manifest.ScaledObject) bool {
	return slices.ContainsFunc(edit.Objects, func(o *manifest.ScaledObject) bool { return keyOf(o) == keyOf(live) })
}

// concerned returns the live triggers that an edit would change.
func (e *Engine) concerned(edit *Edit) []*Trigger {
	if len(edit.Objects)+len(edit.Overrides) == 0 {
		return slices.Clone(e.registry.triggers(edit.Namespace, edit.Name))
	}
	edited := map[objectKey]bool{}
	for _, o := range edit.Objects {
		edited[keyOf(o)] = true
	}
	var triggers []*Trigger
	for _, o := range e.registry.all() {
		if edited[keyOf(o.ScaledObject)] || slices.ContainsFunc(edit.Overrides, func(v *manifest.Override) bool { return v.Selects(o.ScaledObject) }) {
			triggers = append(triggers, o.triggers...)
		}
	}
	return triggers
}

// trialOf returns the triggers of an object's next version. It returns none for a kind of target that would need a new watch.
func (e *Engine) trialOf(edited *manifest.ScaledObject, applied bool) (triggers []*Trigger) {
	o, live := *edited, e.registry.get(keyOf(edited))
	target := o.Target()
	watched := target.APIVersion == "apps/v1" && (target.Kind == "Deployment" || target.Kind == "StatefulSet")
	var startup time.Duration
	var usuals []forecasts.Usual
	if live != nil && live.Target() == target && len(live.triggers) > 0 {
		first := live.triggers[0]
		first.mu.Lock()
		watched, startup, usuals, o.Status = true, first.startup, first.usuals, live.Status
		first.mu.Unlock()
	}
	if !watched {
		return nil
	}
	if applied && live != nil {
		o.KeepUnmentioned(live.ScaledObject)
	}
	for _, c := range o.Compile(&e.Config().Platform) {
		t := &Trigger{Trigger: c, state: &state{startup: startup, usuals: usuals}, trial: true}
		if c.Err == nil {
			t.runs, t.inputs = c.Policy, e.feeds.Borrow(c.Policy.Inputs)
		}
		triggers = append(triggers, t)
	}
	return triggers
}

// withOverrides adds an edit's overrides to an object's own, in place of those with the same names.
func withOverrides(own []policy.Override, edited []*manifest.Override, o *manifest.ScaledObject) []policy.Override {
	own = slices.DeleteFunc(own, func(old policy.Override) bool {
		return slices.ContainsFunc(edited, func(v *manifest.Override) bool {
			return v.Name == old.Name && v.ClusterWide == old.ClusterWide && (v.ClusterWide || v.Namespace == o.Metadata.Namespace)
		})
	})
	return append(own, manifest.Selecting(edited, o)...)
}

// borrowForecasts gives a trial's signals the forecasts that the live object has of the same queries.
func borrowForecasts(ev *evaluation, live []*evaluation) {
	for _, s := range ev.Policy.Signals {
		if !s.Forecast || s.Main.Query == nil {
			continue
		}
		for _, other := range live {
			if !other.Decidable() || other.Policy == nil || keyOf(other.Object) != keyOf(ev.Object) {
				continue
			}
			for _, in := range other.Policy.Inputs {
				if in.Query != nil && source.ValueRequest(in) == source.ValueRequest(s.Main) && slices.Equal(in.Query.Match, s.Main.Query.Match) {
					r := &ev.Observation.Readings[s.Main.Index]
					r.Forecast = cmp.Or(r.Forecast, other.Observation.Readings[in.Index].Forecast)
				}
			}
		}
	}
}

// fillIn gives a trial the caller's readings of the queries that the Engine does not have, and notes those that are missing.
func (p *Preview) fillIn(ev *evaluation, given map[ReadingID]decide.Reading) {
	for _, in := range ev.Policy.Inputs {
		r, id := &ev.Observation.Readings[in.Index], ReadingID{ev.Object.Key(), ev.Index, in.Name}
		if r.Cause == nil || r.Cause.Kind != decide.NotRead {
			continue
		}
		if reading, ok := given[id]; ok {
			if *r = decide.Read(in, reading.Value); r.Quality == decide.Good && len(reading.Pods) > 0 {
				r.Pods = reading.Pods
			}
		} else {
			p.Unread[id] = in
		}
	}
}

func statusesOf(evaluations []*evaluation) []*status.Status {
	statuses := make([]*status.Status, len(evaluations))
	for i, ev := range evaluations {
		statuses[i] = &ev.Status
	}
	slices.SortFunc(statuses, status.Compare)
	return statuses
}
