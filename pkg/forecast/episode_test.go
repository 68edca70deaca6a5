package forecast_test

import (
	"fmt"
	"math"
	"math/rand/v2"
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

// times multiplies l for a while.
func (l load) times(from time.Time, length time.Duration, factor float64) load {
	return func(t time.Time) float64 {
		if t.Before(from) || !t.Before(from.Add(length)) {
			return l(t)
		}
		return factor * l(t)
	}
}

// repeated multiplies l for a while, so many times and so far apart.
func (l load) repeated(from time.Time, count int, apart, length time.Duration, factor float64) load {
	for i := range count {
		l = l.times(from.Add(time.Duration(i)*apart), length, factor)
	}
	return l
}

// sized returns the sums of the forecasts and of the plans, over three days from a time.
func sized(l load, from time.Time) (forecasts, plans float64) {
	m := forecast.New(startup, time.UTC, forecast.Goal{Unserved: 0.001})
	for now := monday; now.Before(from.Add(3 * day)); now = now.Add(forecast.Step) {
		m.Observe(now, l(now))
		if now.After(from) {
			f, _ := m.Forecast(now)
			forecasts += f.Load()
			plans += f.Plan.Load
		}
	}
	return forecasts, plans
}

func TestOneOffsOfAnyHeightAndLengthCostLittleAfterwards(t *testing.T) {
	dice := rand.New(rand.NewPCG(5, 5))
	from := monday.Add(9 * day)
	for seed, noise := range []float64{0.005, 0.02, 0.05} {
		usualForecasts, usualPlans := sized(wandering(uint64(seed), noise), from)
		for range 12 {
			factor := []float64{0, 1.0 / 3, 2, 3, 8, 100, 1e9}[dice.IntN(7)]
			length := time.Duration([]int{1, 5, 20, 50, 240}[dice.IntN(5)]) * time.Minute
			count := 1 + dice.IntN(3)
			if length == time.Minute {
				count = 1 + dice.IntN(40)
			}
			apart := length + time.Duration(dice.Int64N(int64(8*day)/int64(count)))
			first := from.Add(-time.Duration(count) * apart)
			forecasts, plans := sized(wandering(uint64(seed), noise).repeated(first, count, apart, length, factor), from)
			if forecasts > 1.05*usualForecasts || plans > 1.1*usualPlans {
				t.Errorf("noise %v, %d times %v at %.3gx, %v apart: forecasts are %.3f times the usual, and plans %.3f",
					noise, count, length, factor, apart, forecasts/usualForecasts, plans/usualPlans)
			}
		}
	}
}

// After a restart, the history may begin at any moment.
func TestAHistoryThatBeginsInAnEpisode(t *testing.T) {
	from := monday.Add(12 * day)
	usualForecasts, usualPlans := sized(wandering(1, 0.02), from)
	for _, length := range []time.Duration{14 * time.Minute, 40 * time.Minute, 4 * time.Hour} {
		for _, factor := range []float64{0, 8, 1e6} {
			l := wandering(1, 0.02).times(monday, length, factor).times(from.Add(-day), 20*time.Minute, 5)
			forecasts, plans := sized(l, from)
			if math.Abs(forecasts/usualForecasts-1) > 0.05 || math.Abs(plans/usualPlans-1) > 0.05 {
				t.Errorf("%v at %gx: forecasts are %.3f times the usual, and plans %.3f",
					length, factor, forecasts/usualForecasts, plans/usualPlans)
			}
		}
	}
}

func TestASurgeThatIsLostInTheNoiseDoesNotSetThePlan(t *testing.T) {
	const noise = 0.12
	from := monday.Add(9 * day)
	_, usual := sized(wandering(1, noise), from)
	_, got := sized(wandering(1, noise).times(from.Add(-18*time.Hour), 20*time.Minute, 3), from)
	if got > 1.1*usual {
		t.Errorf("plans are %.3f times the usual", got/usual)
	}
}

func TestWhatIsForecastAfterAChange(t *testing.T) {
	const h, m = time.Hour, time.Minute
	on := func(days int, clock time.Duration) time.Time { return monday.Add(time.Duration(days)*day + clock) }
	usual := func() load { return lunch(time.UTC) }
	for _, c := range []struct {
		name      string
		load      load
		now       time.Time
		low, high float64
	}{
		{"a promo is followed", usual().times(on(8, 8*h), 2*h, 8), on(8, 9*h), 8000, 9500},
		{"and not expected tomorrow", usual().times(on(8, 8*h), 2*h, 8), on(9, 8*h-4*m), 1000, 1150},
		{"nor next week", usual().times(on(8, 8*h), 2*h, 8), on(15, 8*h-4*m), 1000, 1150},
		{"half of a new daily peak, on day 5", usual().repeated(on(8, 8*h), 9, day, h, 3), on(12, 8*h-4*m), 2000, 3600},
		{"some of a weekly one, in week 3", usual().repeated(on(2, 8*h), 3, 7*day, h, 3), on(16, 8*h-4*m), 1800, 3600},
		{"lunch is expected on the day of a rise", usual().times(on(8, 8*h), 9*day, 5), on(8, 12*h-4*m), 9500, 17500},
		{"and once the rise has lasted", usual().times(on(8, 8*h), 9*day, 5), on(10, 12*h-4*m), 13500, 17500},
		{"and on the day of a fall", usual().times(on(8, 8*h), 9*day, 0.2), on(8, 12*h-4*m), 540, 700},
		{"a fall is followed within half an hour", usual().times(on(8, 8*h), 9*day, 0.2), on(8, 8*h+30*m), 200, 240},
		{"lunch is expected just after an outage", usual().times(on(8, 10*h), 50*m, 0), on(8, 12*h-4*m), 2700, 3500},
		{"a load that stopped for days is served", usual().times(on(8, 0), 3*day, 0), on(11, 2*h), 1000, 1500},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, ok := learn(c.load, time.UTC, c.now).Forecast(c.now)
			if !ok || f.Load() < c.low || f.Load() > c.high {
				t.Errorf("forecast = %+v, %v; want a load from %v to %v", f, ok, c.low, c.high)
			}
		})
	}
}

func TestAFloorLeavesTheForecastAsItIs(t *testing.T) {
	l, now := lunch(time.UTC), monday.Add(9*day+11*time.Hour+56*time.Minute)
	m := forecast.New(startup, time.UTC, forecast.Goal{Unserved: 0.001})
	for at := monday; !at.After(now); at = at.Add(forecast.Step) {
		var floor float64
		if at.Hour() == 12 {
			floor = 4000
		}
		m.ObserveWithFloor(at, l(at), floor)
	}
	f, ok := m.Forecast(now)
	if !ok || f.Load() < 2700 || f.Load() > 3500 || f.Plan.Load < 2700 || f.Plan.Load > 3500 {
		t.Errorf("just before lunch, forecast = %+v with %+v; want a load of about 3,000", f, f.Plan)
	}
}
