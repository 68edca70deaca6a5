package sim

import (
	"time"

	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/usual"
	"github.com/headroom/headroom/pkg/window"
)

func (s *Simulation) opens(schedule *window.Schedule) bool {
	span, ok := schedule.Next(s.From)
	return ok && span.Start.Before(s.Time(s.Steps))
}

func (s *Simulation) noteUnopened(key string, w *policy.Window) {
	span, ok := w.Schedule.Next(s.From)
	if !ok {
		span, _ = w.Schedule.Next(time.Time{})
	}
	s.note("%v: window %v never opens during this load, so it is not rehearsed; "+
		"--shift-to %v starts the load an hour before it", key, w.Name, span.Start.Add(-time.Hour).Format(time.RFC3339))
}

// sampleUsual works out a usual peak from its signal's trace, as a server would have at each step.
func (s *Simulation) sampleUsual(sub *subject, in *policy.Input) error {
	u, series := in.Usual, &sub.inputs[in.Index]
	load := sub.Traces[u.Of.Name]
	if load == nil || !s.opens(u.Schedule) {
		series.constant = sub.Policy.Inputs[u.Of.Index].Value
		return nil
	}
	peaks := usual.New(u.Zone)
	for i, value := range load.Sample(load.Start(), time.Minute, int(load.End().Sub(load.Start())/time.Minute)) {
		at := load.Start().Add(time.Duration(i) * time.Minute)
		if !at.Before(s.scaledFrom) {
			value /= s.scale
		}
		peaks.Observe(at, value)
	}
	series.read = make([]float64, s.Steps)
	var peak float64
	for step := range series.read {
		if step%s.steps(5*time.Minute) == 0 {
			now := s.Time(step)
			days, final, ok := usual.DaysFor(u, now, now)
			var found int
			peak, found = peaks.Usual(days)
			if ok && final && found < usual.FewestDays {
				return errorf("needs %v whole days of load before %v, and the trace has %v; "+
					"give a longer one, or --set %v=VALUE", usual.FewestDays, days.Until, found, in.Name)
			}
		}
		series.read[step] = peak
	}
	series.actual = series.read
	return nil
}
