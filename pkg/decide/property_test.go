package decide_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

func TestNoScaleUpPassesABudget(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, d dice) {
		a := newApp(t, "", "app", fmt.Sprintf(`
signals: [{name: q, backlog: 0, perReplica: 100, drainWithin: 10m}, {name: p99, level: 0, above: 0.4, step: 20%%}]
windows: [{name: promo, start: "12:10", end: "12:25", min: %d}]
budgets: [{name: db, capacity: 0, accesses: 3, classes: [{name: poison, share: 0, factor: 3}]}]`,
			d.between(1, 150)), d.between(1, 100), d.spec())
		for now := noon; now.Before(noon.Add(30 * time.Minute)); {
			capacity, poison := float64(d.between(1000, 30_000)), d.Float64()/5
			a.set("db.capacity", capacity)
			a.set("db.poison", poison)
			a.set("q", float64(d.IntN(5_000_000)))
			a.set("q.arrivalRate", float64(d.IntN(5000)))
			a.set("p99", d.Float64()/2)
			for range 8 {
				before := a.replicas
				now, _ = a.run(now, sync)
				if spends := float64(a.replicas) * 100 * 3 * (1 + 2*poison); a.replicas > before && spends > capacity+1e-6 {
					t.Fatalf("%d → %d replicas spend %.0f of %.0f", before, a.replicas, spends, capacity)
				}
			}
		}
	})
}

func TestAFloorIsReachedByItsStartUnlessACeilingForbidsIt(t *testing.T) {
	forSeeds(t, 500, func(t *testing.T, d dice) {
		floor := d.between(2, 200)
		ceiling, start := floor+d.between(-5, 30), max(1, floor-d.between(0, 25))
		if d.IntN(2) == 0 {
			start = d.between(1, floor)
		}
		ceiling = max(ceiling, start)
		a := newApp(t, "", "app", fmt.Sprintf(`
signals: [{name: qps, total: %d, perReplica: 1}]
windows: [{name: promo, start: "12:10", end: "13:00", min: %d}]
budgets: [{name: db, capacity: %d, accesses: 1}]`, start, floor, ceiling), start, d.spec())
		a.run(noon.Add(-time.Duration(d.IntN(15))*time.Second), 10*time.Minute+sync) // the last sync is just before the start

		tooFar := a.hpa.Spec.NearestUp(a.replicas) > ceiling
		switch {
		case a.replicas > ceiling:
			t.Errorf("%d replicas are over the ceiling of %d", a.replicas, ceiling)
		case a.replicas < floor && !tooFar:
			t.Errorf("%d replicas at the start of a floor of %d, under a ceiling of %d", a.replicas, floor, ceiling)
		case a.replicas < floor && !a.warned(decide.OutOfReach) && !a.warned(decide.FloorHeldBack):
			t.Errorf("a floor of %d is missed at %d in silence", floor, a.replicas)
		}
	})
}

func TestAnUnusableReadingNeverScalesDown(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, d dice) {
		start := d.between(1, 200)
		a := newApp(t, "", "app", `
signals:
  - {name: qps, total: 0, perReplica: 100}
  - {name: cpu, podUsage: 0, target: 80}
  - {name: pool, level: 0, above: 0.8, below: 0.2, step: 30%}
  - {name: q, backlog: 0, perReplica: 100, drainWithin: 10m, partitions: 1000, oldestAge: 0, processedRate: 0}`,
			start, d.spec())
		spoilt := a.policy.Inputs[d.IntN(len(a.policy.Inputs))]
		for now := noon; now.Before(noon.Add(20 * time.Minute)); {
			a.set("qps", float64(d.IntN(100*start)))
			a.set("cpu", float64(d.IntN(80)))
			a.spoil(spoilt.Name)
			if d.IntN(2) == 0 {
				a.readings[spoilt.Index] = decide.Reading{Quality: decide.Default, Value: 1}
			}
			before := a.replicas
			now, _ = a.run(now, sync)
			if a.replicas < before {
				t.Fatalf("%d → %d with %s unusable", before, a.replicas, spoilt.Name)
			}
		}
	})
}

func TestSteadyLoadSettlesAndDoesNotFlap(t *testing.T) {
	forSeeds(t, 400, func(t *testing.T, d dice) {
		load, spec := float64(d.between(100, 12_000)), d.spec()
		spec.Min, spec.Max = d.between(1, 30), d.between(30, 200)
		a := newApp(t, "", "app", fmt.Sprintf(`
scaleDown: {for: %dm}
signals:
  - {name: qps, total: %v, perReplica: 100, headroom: %d%%}
  - {name: cpu, podUsage: 0, target: 80}
  - {name: pool, level: 0, above: 0.9, below: 0.5}
windows: [{name: day, start: "00:00", end: "24:00", min: %d}, {name: cap, start: "00:00", end: "24:00", max: %d}]
budgets: [{name: db, capacity: %d, accesses: 1}]`,
			d.IntN(3), load, d.IntN(50), d.between(1, 80), d.between(20, 200), d.between(2000, 20_000)),
			d.between(spec.Min, spec.Max), spec)
		var counts []int
		for now := noon; now.Before(noon.Add(4 * time.Hour)); {
			a.set("cpu", load/float64(a.replicas))
			a.set("pool", load/float64(a.replicas)/100)
			now, _ = a.run(now, sync)
			counts = append(counts, a.replicas)
		}
		if last := counts[len(counts)-120:]; !steady(last) {
			t.Errorf("still moving after 3½ hours: %v", slices.Compact(last))
		}
	})
}

func TestMoreLoadNeverAsksForFewerReplicas(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, d dice) {
		a := newApp(t, "", "app", `
startup: 2m
signals:
  - {name: qps, total: 0, perReplica: 70, headroom: 30%}
  - {name: cpu, podUsage: 0, target: 80}
  - {name: q, backlog: 0, perReplica: 90, drainWithin: 5m}`,
			d.between(1, 50), d.spec())
		input, least := []string{"qps", "cpu", "q", "q.arrivalRate"}[d.IntN(4)], 0
		for load := 0.1; load < 1e308; load *= 1 + d.Float64()*d.Float64()*float64(d.between(1, 100)) {
			a.set(input, load)
			got := decide.Decide(a.policy, a.observe(noon)).Desired
			if got < least {
				t.Fatalf("%s = %g asks for %d, and less asked for %d", input, load, got, least)
			}
			least = got
		}
	})
}

// Whole replicas and the tolerance can only make a drain sooner, so the bound is on how late it is.
func TestADrainEndsWithinATenthOfItsGoal(t *testing.T) {
	forSeeds(t, 400, func(t *testing.T, d dice) {
		arriving, goal := float64(d.between(1, 40)*100), time.Duration(d.between(10, 30))*time.Minute
		backlog := goal.Seconds() * arriving * (0.02 + d.Float64()*d.Float64()*2)
		a := newApp(t, "", "app", fmt.Sprintf(`
signals: [{name: q, backlog: 0, arrivalRate: %v, perReplica: 100, drainWithin: %vm}]
budgets: [{name: db, capacity: 100000, accesses: 3}]`, arriving, goal.Minutes()), int(arriving/100), d.spec())
		now := noon
		// The last half-minute's worth drains as the replicas leave; a second's arrivals count as empty.
		for backlog > arriving {
			if now.Sub(noon) > goal+goal/10 {
				t.Fatalf("%.0f events are left after %v, at %d replicas", backlog, now.Sub(noon), a.replicas)
			}
			a.set("q", backlog)
			now, _ = a.run(now, sync)
			backlog += (arriving - float64(a.replicas)*100) * sync.Seconds()
		}
	})
}
