package forecast_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/headroom/headroom/pkg/forecast"
)

const (
	startup = 6 * time.Minute
	day     = 24 * time.Hour
)

var monday = time.Date(2026, 3, 16, 0, 0, 0, 0, time.UTC)

type load func(time.Time) float64

// lunch is 1,000 with 2% noise, and 3,000 from 12:00 to 13:00 in zone.
func lunch(zone *time.Location) load {
	noise := rand.New(rand.NewPCG(1, 1))
	return func(t time.Time) float64 {
		level := 1000.0
		if t.In(zone).Hour() == 12 {
			level = 3000
		}
		return level * (1 + 0.02*noise.NormFloat64())
	}
}

// except replaces l with value for a while.
func (l load) except(from time.Time, length time.Duration, value float64) load {
	return func(t time.Time) float64 {
		if usual := l(t); t.Before(from) || !t.Before(from.Add(length)) {
			return usual
		}
		return value
	}
}

// learn replays l from monday to until, inclusive.
func learn(l load, zone *time.Location, until time.Time) *forecast.Model {
	m := forecast.New(startup, zone, forecast.Goal{})
	for t := monday; !t.After(until); t = t.Add(forecast.Step) {
		m.Observe(t, l(t))
	}
	return m
}

func TestForecast(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	on := func(days int, clock time.Duration) time.Time { return monday.Add(time.Duration(days)*day + clock) }
	const beforeLunch, morning = 11*time.Hour + 56*time.Minute, 9 * time.Hour
	ramp := func(t time.Time) float64 { return 10 * t.Sub(monday).Minutes() }

	for _, c := range []struct {
		name      string
		load      load
		zone      *time.Location
		now       time.Time
		low, high float64
	}{
		{"a constant load gets no margin", func(time.Time) float64 { return 100 }, time.UTC, on(3, 0), 100, 100},
		{"no load asks for none", func(time.Time) float64 { return 0 }, time.UTC, on(3, 0), 0, 0},
		{"a ramp is carried on for the start-up time and the reading's lag", ramp, time.UTC, on(2, 0), 28865, 28875},
		{"a daily peak is expected before it begins", lunch(time.UTC), time.UTC, on(9, beforeLunch), 2700, 3500},
		{"a quiet hour gets a small margin", lunch(time.UTC), time.UTC, on(9, morning), 1000, 1150},
		{"the peak follows the clocks when they change", lunch(berlin), berlin, time.Date(2026, 3, 29, 11, 56, 0, 0, berlin), 2700, 3500},
		{"and is not expected at its old time", lunch(berlin), berlin, time.Date(2026, 3, 29, 12, 58, 0, 0, berlin), 0, 1700},
		{"the peak is still expected after days of missing samples", lunch(time.UTC).except(on(7, 0), 2*day, math.NaN()), time.UTC, on(9, beforeLunch), 2700, 4000},
		{"last week's outage does not hide the peak", lunch(time.UTC).except(on(2, 11*time.Hour), 3*time.Hour, 0), time.UTC, on(9, beforeLunch), 2700, 3500},
		{"nor is its end expected as a surge", lunch(time.UTC).except(on(2, 7*time.Hour), 2*time.Hour, 0), time.UTC, on(9, morning-4*time.Minute), 1000, 1150},
		{"a load that stays collapsed is the new normal", lunch(time.UTC).except(on(8, 0), 9*day, 10), time.UTC, on(9, morning), 0, 200},
		{"yesterday's tenfold surge does not multiply today's load", lunch(time.UTC).except(on(8, 20*time.Hour), time.Hour, 10000), time.UTC, on(9, morning), 1000, 1500},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, ok := learn(c.load, c.zone, c.now).Forecast(c.now)
			if !ok || !(f.Load() >= c.low && f.Load() <= c.high) {
				t.Errorf("forecast = %+v, %v; want a load from %v to %v", f, ok, c.low, c.high)
			}
		})
	}
}

// Such a load leaves most terms at nearly 0 for hours, which is where an unchecked fit goes wild.
func TestAVeryRegularLoadIsNeverOverestimatedByMuch(t *testing.T) {
	const rush = 1200
	dice := rand.New(rand.NewPCG(4, 4))
	for _, calm := range []float64{0, 400} {
		for _, noise := range []float64{0, 1e-6, 1e-3, 0.02} {
			for range 4 {
				start := time.Duration(dice.IntN(23*60)) * time.Minute
				m, highest, asked, needed := forecast.New(startup, time.UTC, forecast.Goal{}), 0.0, 0.0, 0.0
				for since := time.Duration(0); since < 9*day; since += forecast.Step {
					level := calm
					if clock := since % day; clock >= start && clock < start+time.Hour {
						level = rush
					}
					m.Observe(monday.Add(since), level*(1+noise*dice.NormFloat64()))
					if f, ok := m.Forecast(monday.Add(since)); ok {
						highest, asked, needed = max(highest, f.Likely), asked+f.Load(), needed+level
					}
				}
				if highest > 1.5*rush || asked > 1.5*needed {
					t.Errorf("calm %v, noise %v, rush at %v: guessed up to %.0f, and asked for %.2f times the load", calm, noise, start, highest, asked/needed)
				}
			}
		}
	}
}

func TestQuietWithoutEnoughOrRecentHistory(t *testing.T) {
	early := monday.Add(forecast.MinHistory - time.Hour)
	if f, ok := learn(lunch(time.UTC), time.UTC, early).Forecast(early); ok {
		t.Errorf("after 23h: got %+v", f)
	}
	last := monday.Add(2 * day)
	m := learn(lunch(time.UTC), time.UTC, last)
	for after, want := range map[time.Duration]bool{-time.Minute: false, 0: true, 5 * time.Minute: true, 6 * time.Minute: false} {
		if _, ok := m.Forecast(last.Add(after)); ok != want {
			t.Errorf("%v after the last sample: offered = %v, want %v", after, ok, want)
		}
	}
}

func TestErrorIsTheMeanMiss(t *testing.T) {
	noise := rand.New(rand.NewPCG(2, 2))
	now := monday.Add(5 * day)
	f, _ := learn(func(time.Time) float64 { return 1000 + 100*noise.NormFloat64() }, time.UTC, now).Forecast(now)
	if want := 0.1 * math.Sqrt(2/math.Pi); math.Abs(f.Error-want) > 0.01 {
		t.Errorf("error = %.3f, want about %.3f", f.Error, want)
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	now := monday.Add(3 * day)
	want, _ := learn(lunch(time.UTC), time.UTC, now).Forecast(now)
	for _, unit := range []float64{1e-9, 1e9} {
		l := lunch(time.UTC)
		got, _ := learn(func(t time.Time) float64 { return unit * l(t) }, time.UTC, now).Forecast(now)
		if math.Abs(got.Load()/unit/want.Load()-1) > 1e-3 {
			t.Errorf("in units of %g: %g, want %g", unit, got.Load()/unit, want.Load())
		}
	}
}

func TestAnySamplesGiveAForecastWithinTwiceTheHighest(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	values := []float64{0, 0, 1, 1e-300, 1e30, 1e300, -1, math.NaN(), math.Inf(1)}
	m, now, offered := forecast.New(startup, time.UTC, forecast.Goal{}), monday, 0
	for range 20000 {
		now = now.Add(time.Duration(r.IntN(150)-20) * time.Second)
		m.Observe(now, values[r.IntN(len(values))])
		if f, ok := m.Forecast(now); ok {
			offered++
			if !(f.Likely >= 0 && f.Margin >= 0 && f.Load() <= 2.000001e30) {
				t.Fatalf("at %v: %+v", now, f)
			}
		}
	}
	if offered == 0 {
		t.Error("no forecast was ever offered")
	}
}

// BenchmarkRebuild is what a restart costs for each series.
func BenchmarkRebuild(b *testing.B) {
	for b.Loop() {
		learn(lunch(time.UTC), time.UTC, monday.Add(forecast.History))
	}
}
