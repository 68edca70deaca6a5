package decide_test

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// scalingsInADay simulates a day in which one reading is drawn again at each period.
func scalingsInADay(a *app, period time.Duration, draw func()) int {
	counts := []int{a.replicas}
	for now := noon; now.Before(noon.Add(24 * time.Hour)); {
		draw()
		var more []int
		now, more = a.run(now, period)
		counts = slices.Compact(append(counts, more...))
	}
	return len(counts) - 1
}

// noise is a factor near 1: within 2%, or with a standard deviation of 2%.
func (d dice) noise(normal bool) float64 {
	if normal {
		return 1 + 0.02*d.NormFloat64()
	}
	return 0.98 + 0.04*d.Float64()
}

func TestNoiseOfTwoPercentScalesAtMostFourTimesADay(t *testing.T) {
	forSeeds(t, 48, func(t *testing.T, d dice) {
		size, normal := []int{1, 3, 5, 8, 10, 11, 20, 100}[d.IntN(8)], d.IntN(2) == 0
		load, period := float64(size*100)*(0.95+0.07*d.Float64()), []time.Duration{sync, time.Minute}[d.IntN(2)]
		a := newApp(t, "", "app", "signals: [{name: qps, total: 0, perReplica: 100}]", size, d.spec())
		if n := scalingsInADay(a, period, func() { a.set("qps", load*d.noise(normal)) }); n > 4 {
			t.Errorf("%d scalings on %.0f qps, read every %v", n, load, period)
		}
	})
}

func TestANoisyBudgetDoesNotFlapItsCeiling(t *testing.T) {
	forSeeds(t, 8, func(t *testing.T, d dice) {
		platform, capacity := "", "capacity: 800, "
		if d.IntN(2) == 0 {
			platform, capacity = "budgets: [{name: db, capacity: 800}]", ""
		}
		a := newApp(t, platform, "app", `
signals: [{name: qps, total: 5000, perReplica: 100}]
budgets: [{name: db, `+capacity+`accesses: 1}]`, 8, promptHPA())
		input, value := "db.capacity", 800.0
		if d.IntN(2) == 0 {
			input, value = "db.accesses", 1
		}
		if n := scalingsInADay(a, sync, func() { a.set(input, value*d.noise(false)) }); n > 4 || a.replicas != 7 {
			t.Errorf("%d scalings on a noisy %s, ending at %d", n, input, a.replicas)
		}
	})
}

func TestALoadThatStopsBeingNoisySettlesAtItsNeed(t *testing.T) {
	l := newTimeline(t, atOnce+"signals: [{name: qps, total: 0, perReplica: 100}]", 4)
	for _, load := range []float64{305, 301, 304, 298} {
		l.set("qps", load)
		l.expect(time.Minute, 4)
	}
	l.wantSaid("the load is noisy")
	l.expect(31*time.Minute, 4, 3)
}

func TestRebalancesDoNotKeepConsumersScaling(t *testing.T) {
	for _, arriving := range []float64{290, 480, 750, 790, 1950} {
		for _, within := range []string{"2m", "10m"} {
			const policy = atOnce + "signals: [{name: q, backlog: 0, arrivalRate: %v, perReplica: 100, drainWithin: %s}]"
			a := newApp(t, "", "app", fmt.Sprintf(policy, arriving, within),
				int(arriving/100)+1, promptHPA())
			backlog, stalled, late := 0.0, noon.Add(45*time.Second), 0
			for now := noon; now.Before(noon.Add(8 * time.Hour)); {
				backlog += arriving * sync.Seconds()
				if !now.Before(stalled) {
					backlog = max(0, backlog-float64(a.replicas)*100*sync.Seconds())
				}
				a.set("q", backlog)
				before := a.replicas
				now, _ = a.run(now, sync)
				if a.replicas != before {
					stalled = now.Add(45 * time.Second)
					if now.Sub(noon) > time.Hour {
						late++
					}
				}
			}
			if late > 0 || float64(a.replicas) > 2*arriving/100+1 {
				t.Errorf("%v/s within %s: %d scalings after the first hour, ending at %d", arriving, within, late, a.replicas)
			}
		}
	}
}
