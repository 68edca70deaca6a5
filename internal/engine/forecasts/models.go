package forecasts

import (
	"time"

	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/forecast"
	"github.com/headroom/headroom/pkg/policy"
)

// AddTo gives an observation's readings their forecasts, from memory.
func (f *Store) AddTo(o *decide.Observation, p *policy.Policy, namespace string) {
	for _, w := range source.Forecasted(p, o) {
		reading := &o.Readings[w.Input.Index]
		create := func() *learner { return &learner{forecaster: source.NewForecaster(w, f.now())} }
		l := f.learner(w.Input, modelKey(w), namespace, create)
		switch {
		case l != nil:
			l.addForecast(reading, w, o.Now)
		case reading.Cause == nil:
			source.SetFault(reading, decide.NoForecast, message.New("forecast.tooMany", message.Subject, maxLearners))
		}
	}
}

func modelKey(w source.Wanted) learnerKey {
	// A model looks ahead in whole steps, so a learned startup that moves by seconds keeps the same one.
	startup := (w.Startup + forecast.Step - 1).Truncate(forecast.Step)
	return learnerKey{startup: startup, zone: w.Zone.String(), goal: w.Goal, recurringFloors: w.Floors.Recurring()}
}

func (l *learner) addForecast(r *decide.Reading, w source.Wanted, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	behind := now.Sub(l.forecaster.Next)
	clockHasStepped := behind < -10*time.Minute || behind > 2*forecast.History
	if clockHasStepped {
		l.forecaster = source.NewForecaster(w, now)
	}
	l.wantedAt = now
	// Objects that share a model may differ in their one-off windows. A surge in one of those is an episode in any case.
	l.forecaster.Floors = w.Floors
	l.forecaster.AddTo(r, now, l.fault)
}
