package forecasts

import (
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/policy"
)

const (
	day      = 24 * time.Hour
	withGoal = "signals: [{name: qps, total: sum(qps), perReplica: 100, maxUnserved: 0.1%}]\n"
	evenings = `windows: [{name: evening, start: "18:00", end: "22:00", expect: {qps: 3000}}]`
)

// planned returns the load that a policy sizes for, once all that is due has been read.
func (w *world) planned(p *policy.Policy) float64 {
	w.Helper()
	w.forecast(p, "shop", 6*time.Minute)
	w.read()
	r := w.forecast(p, "shop", 6*time.Minute)
	if r.Forecast == nil || r.Forecast.Plan == nil {
		w.Fatalf("no plan in %+v", r)
	}
	return r.Forecast.Plan.Load
}

func TestAPromoSetsNoMarginInARunningServerOrAfterARestart(t *testing.T) {
	inWorld(t, func(w *world) {
		promo := time.Now().Add(10 * time.Minute)
		w.load = func(at time.Time) float64 {
			if at.After(promo) && at.Sub(promo) < 2*time.Hour {
				return 8000
			}
			return 1000
		}
		p := w.policy(withGoal)
		var running float64
		for range 8 {
			running = w.planned(p)
			time.Sleep(30 * time.Minute)
		}
		if running > 1050 {
			w.Errorf("an hour after the promo it sizes for %.0f", running)
		}
		for _, since := range []time.Duration{day, 7 * day, 14*day + 12*time.Hour} {
			time.Sleep(time.Until(promo.Add(since)))
			w.restart()
			got := w.planned(p)
			if got > 1050 {
				w.Errorf("restarted %v after the promo, it sizes for %.0f", since, got)
			}
		}
	})
}

// eveningSurges triples the load for 20 minutes each evening, at a time that cannot be foreseen.
func eveningSurges(at time.Time) float64 {
	start := 18*60 + at.YearDay()*at.YearDay()*37%220
	minute := at.UTC().Hour()*60 + at.Minute()
	if minute >= start && minute < start+20 {
		return 3000
	}
	return 1000
}

func TestOneObjectsRecurringFloorDoesNotLowerAnothersMargin(t *testing.T) {
	inWorld(t, func(w *world) {
		w.load = eveningSurges
		with, without := w.planned(w.policy(withGoal+evenings)), w.planned(w.policy(withGoal))
		if with > 1100 || without < 2000 {
			w.Errorf("at noon it sizes for %.0f with a floor in the evening, and for %.0f with none", with, without)
		}
	})
}

func TestOnlyAChangeToARecurringFloorRebuildsAModel(t *testing.T) {
	inWorld(t, func(w *world) {
		const promo = `{name: promo, start: 2000-02-03 10:00, duration: 1h, min: 80}`
		const evening = `{name: evening, start: "18:00", end: "22:00", min: 30`
		for _, c := range []struct {
			windows string
			models  int
		}{
			{"", 1},
			{promo, 1},
			{evening + "}", 2},
			{evening + "}, " + promo, 2},
			{evening + ", days: Mon-Fri}", 3},
			{evening + "0}", 4},
		} {
			w.forecast(w.policy(withGoal+"windows: ["+c.windows+"]"), "shop", time.Minute)
			if w.store.learners != c.models {
				w.Errorf("with %s there are %d models, want %d", c.windows, w.store.learners, c.models)
			}
		}
	})
}
