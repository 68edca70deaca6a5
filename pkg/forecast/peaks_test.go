package forecast_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/forecast"
)

func idle(time.Time) float64 { return 0 }

// burst is 1,200 for a while from each noon, and otherwise 0.
func burst(length time.Duration) load {
	return func(t time.Time) float64 {
		if since := t.Sub(monday)%day - 12*time.Hour; since >= 0 && since < length {
			return 1200
		}
		return 0
	}
}

func TestAFewAbsurdSamplesCountAsMissing(t *testing.T) {
	const m = time.Minute
	for name, usual := range map[string]func() load{
		"busy":         func() load { return lunch(time.UTC) },
		"idle":         func() load { return idle },
		"idle at most": func() load { return burst(time.Hour) },
	} {
		for _, times := range [][]time.Duration{
			{0},
			{3 * time.Hour},
			{2*day + 12*time.Hour + 30*m},
			{2 * day, 2*day + m, 2*day + 2*m, 2*day + 3*m, 2*day + 4*m},
			{5 * time.Hour, day + 5*time.Hour, 2*day + 5*time.Hour},
		} {
			t.Run(fmt.Sprint(name, times), func(t *testing.T) {
				spoiled, missing := usual(), usual()
				for _, since := range times {
					spoiled, missing = spoiled.except(monday.Add(since), m, 1e9), missing.except(monday.Add(since), m, math.NaN())
				}
				a, b := forecast.New(startup, time.UTC, forecast.Goal{}), forecast.New(startup, time.UTC, forecast.Goal{})
				var asked, needed float64
				for now := monday; now.Before(monday.Add(4 * day)); now = now.Add(forecast.Step) {
					a.Observe(now, spoiled(now))
					b.Observe(now, missing(now))
					got, _ := a.Forecast(now)
					want, _ := b.Forecast(now)
					asked, needed = asked+got.Load(), needed+want.Load()
				}
				if math.Abs(asked-needed) > 0.05*needed {
					t.Errorf("asked for %.4g in all, and for %.4g without those samples", asked, needed)
				}
			})
		}
	}
}

func TestAbsurdSamplesThatAreWeeksApartDoNotAddUp(t *testing.T) {
	l := lunch(time.UTC)
	for week := range 5 {
		l = l.except(monday.Add(time.Duration(7*week)*day+time.Hour), 3*time.Minute, 1e9)
	}
	now := monday.Add(29*day + 9*time.Hour)
	if f, ok := learn(l, time.UTC, now).Forecast(now); !ok || f.Load() > 1150 {
		t.Errorf("forecast = %+v, %v; want a load of about 1,000", f, ok)
	}
}

func TestASurgeThatLastsOrRecursIsLearned(t *testing.T) {
	for name, c := range map[string]struct {
		load  load
		since time.Duration
		want  float64
	}{
		"a hundredfold step, after 15m":   {lunch(time.UTC).except(monday.Add(3*day), day, 1e5), 3*day + 15*time.Minute, 1e5},
		"the first load ever, after 15m":  {load(idle).except(monday.Add(3*day), day, 500), 3*day + 15*time.Minute, 500},
		"a daily hour from zero":          {burst(time.Hour), 9*day + 11*time.Hour + 56*time.Minute, 1200},
		"five minutes a day, from zero":   {burst(5 * time.Minute), 9*day + 11*time.Hour + 55*time.Minute, 1200},
		"and still so after many of them": {burst(5 * time.Minute), 31*day + 11*time.Hour + 55*time.Minute, 1200},
	} {
		now := monday.Add(c.since)
		if f, ok := learn(c.load, time.UTC, now).Forecast(now); !ok || f.Load() < 0.8*c.want || f.Load() > 2*c.want {
			t.Errorf("%s: forecast = %+v, %v; want a load of about %v", name, f, ok, c.want)
		}
	}
}
