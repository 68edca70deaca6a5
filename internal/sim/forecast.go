package sim

import (
	"cmp"
	"time"

	"github.com/headroom/headroom/internal/sim/trace"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/forecast"
	"github.com/headroom/headroom/pkg/policy"
)

// A forecaster is one signal's model, as a server would keep it.
type forecaster struct {
	model  *forecast.Model
	floors decide.Floors
}

// newForecaster has read the load from as far back as a server that started at From would fetch.
func (s *Simulation) newForecaster(sub *subject, signal *policy.Signal, load trace.Trace) *forecaster {
	startup := *cmp.Or(sub.Policy.Startup, &sub.startup)
	goal := decide.GoalOf(sub.Policy, signal, sub.HPA)
	if sub.Traces[signal.PerReplica.Name] != nil {
		goal.PerReplica = 0
	}
	f := &forecaster{forecast.New(startup, sub.Policy.Location, goal), decide.FloorsOf(sub.Policy, signal)}
	history := int(min(s.From.Sub(load.Start()), forecast.History) / s.Step)
	_, past := s.replay(load, s.Time(-history), history)
	for i, reading := range past {
		f.observe(s.Time(i-history), reading)
	}
	return f
}

func (f *forecaster) observe(now time.Time, reading float64) {
	f.model.ObserveWithFloor(now, reading, f.floors.At(now))
}

// next takes a reading, and returns the forecast that follows, or nil.
func (f *forecaster) next(now time.Time, reading float64) *decide.Forecast {
	f.observe(now, reading)
	return decide.ForecastOf(f.model, now)
}

// forecast works out a signal's forecasts once for all runs. Those of a load that is Served depend on the run.
func (s *Simulation) forecast(sub *subject, signal *policy.Signal, load trace.Trace) {
	f, series := s.newForecaster(sub, signal, load), &sub.inputs[signal.Main.Index]
	series.forecasts = make([]decide.Forecast, s.Steps)
	for i, reading := range series.read {
		next := f.next(s.Time(i), reading)
		if next != nil {
			series.forecasts[i] = *next
		}
	}
	if series.forecasts[0].Ahead == 0 {
		s.note("%v: the forecast of %v is quiet until it has %v of history, and is best after a week; "+
			"--from leaves it some", sub.Key, signal.Main.Name, forecast.MinHistory)
	}
}
