package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/forecasts"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// This file makes the triggers that a preview tries, out of what the Engine has already read.

// trialOf returns the triggers of an object's next version.
// It returns none for a kind of target that would need a new watch.
func (e *Engine) trialOf(edited *manifest.ScaledObject, applied bool) (triggers []*Trigger) {
	o := *edited
	live := e.registry.get(keyOf(edited))
	var startup time.Duration
	var usuals []forecasts.Usual
	switch {
	case live != nil && live.Target() == o.Target() && len(live.triggers) > 0:
		o.Status = live.Status
		startup, usuals = live.triggers[0].learned()
	case !isAlwaysWatched(&o):
		return nil
	}
	if applied && live != nil {
		o.KeepUnmentioned(live.ScaledObject)
	}
	for _, c := range o.Compile(&e.Config().Platform) {
		t := &Trigger{Trigger: c, state: &state{startup: startup, usuals: usuals}, trial: true}
		if c.Err == nil {
			t.runs = c.Policy
			t.inputs = e.feeds.Borrow(c.Policy.Inputs)
		}
		triggers = append(triggers, t)
	}
	return triggers
}

func isAlwaysWatched(o *manifest.ScaledObject) bool {
	target := o.Target()
	return target.APIVersion == "apps/v1" && (target.Kind == "Deployment" || target.Kind == "StatefulSet")
}

// borrowForecasts gives a trial's signals the forecasts that the live object has of the same queries.
func borrowForecasts(tried *evaluation, live []*evaluation) {
	for _, s := range tried.Policy.Signals {
		if !s.Forecast || s.Main.Query == nil {
			continue
		}
		r := &tried.Observation.Readings[s.Main.Index]
		for _, other := range live {
			if keyOf(other.Object) == keyOf(tried.Object) {
				r.Forecast = cmp.Or(r.Forecast, other.forecastOf(s.Main))
			}
		}
	}
}

// forecastOf returns the evaluation's forecast of the same series as an input of another policy, or nil.
func (ev *evaluation) forecastOf(wanted *policy.Input) (found *decide.Forecast) {
	if !ev.Decidable() || ev.Policy == nil {
		return nil
	}
	for _, in := range ev.Policy.Inputs {
		sameQuery := in.Query != nil && source.ValueRequest(in) == source.ValueRequest(wanted)
		if sameQuery && slices.Equal(in.Query.Match, wanted.Query.Match) {
			found = cmp.Or(found, ev.Observation.Readings[in.Index].Forecast)
		}
	}
	return found
}

// takeGiven gives a trial the caller's readings of the queries that the Engine does not have.
// It adds those that the caller has not given either to unread.
func takeGiven(tried *evaluation, given map[ReadingID]decide.Reading, unread map[ReadingID]*policy.Input) {
	for _, in := range tried.Policy.Inputs {
		r := &tried.Observation.Readings[in.Index]
		if r.Cause == nil || r.Cause.Kind != decide.NotRead {
			continue
		}
		id := ReadingID{tried.Object.Key(), tried.Index, in.Name}
		reading, ok := given[id]
		if !ok {
			unread[id] = in
			continue
		}
		*r = decide.Read(in, reading.Value)
		if r.Quality == decide.Good && len(reading.Pods) > 0 {
			r.Pods = reading.Pods
		}
	}
}
