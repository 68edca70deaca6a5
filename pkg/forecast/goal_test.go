package forecast_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/forecast"
)

// wandering is a daily cycle with noise that lasts, of a given size.
func wandering(seed uint64, noise float64) load {
	random, drift := rand.New(rand.NewPCG(seed, 2)), 0.0
	return func(t time.Time) float64 {
		drift = 0.9*drift + noise*random.NormFloat64()
		return (1000 + 500*math.Sin(2*math.Pi*t.Sub(monday).Hours()/24)) * math.Exp(drift)
	}
}

// follow sizes for a model's plans for three weeks, and returns the capacity and the unserved load of the last two, as shares of the load.
func follow(l load, goal float64) (capacity, unserved float64, last *forecast.Plan) {
	m := forecast.New(startup, time.UTC, forecast.Goal{Unserved: goal})
	var asked [7]float64
	var total float64
	for minute := range 21 * 24 * 60 {
		now := monday.Add(time.Duration(minute) * time.Minute)
		value, serving := l(now), math.Inf(1)
		for _, size := range asked {
			serving = min(serving, size)
		}
		if minute >= 7*24*60 {
			total, capacity, unserved = total+value, capacity+last.Load, unserved+max(0, value-serving)
		}
		m.Observe(now, value)
		if f, _ := m.Forecast(now); f.Plan != nil {
			last, asked[minute%len(asked)] = f.Plan, max(f.Plan.Load, value)
		}
	}
	return capacity / total, unserved / total, last
}

func TestAPlanMeetsItsGoalAndSpendsNoMoreThanThatTakes(t *testing.T) {
	for seed := range uint64(3) {
		var dearest float64
		for _, c := range []struct{ noise, goal float64 }{{0.01, 0.001}, {0.05, 0.01}, {0.05, 0.001}} {
			capacity, unserved, plan := follow(wandering(seed, c.noise), c.goal)
			if unserved > c.goal || unserved < c.goal/4 || capacity <= dearest {
				t.Errorf("seed %d, %+v: %.3f times the load left %.3g unserved, after %.3f for an easier case", seed, c, capacity, unserved, dearest)
			}
			if dearest = capacity; plan.Unserved > 2*unserved || plan.Unserved < unserved/2 || plan.Replayed < 6*day {
				t.Errorf("seed %d, %+v: %.3g was unserved, and it says %+v", seed, c, unserved, plan)
			}
		}
	}
}

func TestAPlanThatIsRebuiltFromHistoryIsNearlyTheSame(t *testing.T) {
	const days = 30
	l, goal := wandering(1, 0.05), forecast.Goal{Unserved: 0.001}
	running, restarted := forecast.New(startup, time.UTC, goal), forecast.New(startup, time.UTC, goal)
	end := monday.Add(days * day)
	var before, after float64
	for now := monday; now.Before(end.Add(day)); now = now.Add(forecast.Step) {
		value := l(now)
		if running.Observe(now, value); end.Sub(now) <= forecast.History {
			restarted.Observe(now, value)
		}
		if now.After(end) {
			a, _ := running.Forecast(now)
			b, _ := restarted.Forecast(now)
			before, after = before+a.Plan.Load, after+b.Plan.Load
		}
	}
	if math.Abs(after/before-1) > 0.05 {
		t.Errorf("after a restart it sizes for %.3f times as much", after/before)
	}
}

// BenchmarkGoal reports what a goal costs to rebuild, as a multiple of the forecast alone.
func BenchmarkGoal(b *testing.B) {
	var took [2]time.Duration
	for b.Loop() {
		for i, goal := range [...]forecast.Goal{{}, {Unserved: 0.001}} {
			m, l, began := forecast.New(startup, time.UTC, goal), wandering(1, 0.05), time.Now()
			for now := monday; now.Sub(monday) < forecast.History; now = now.Add(forecast.Step) {
				m.Observe(now, l(now))
			}
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(float64(took[1])/float64(took[0]), "times-the-time")

	size := func(goal forecast.Goal) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		runtime.KeepAlive(forecast.New(startup, time.UTC, goal))
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	b.ReportMetric(size(forecast.Goal{Unserved: 0.001})/size(forecast.Goal{}), "times-the-bytes")
}
