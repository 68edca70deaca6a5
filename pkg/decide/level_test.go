package decide_test

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// newSlowService has a load that needs so many replicas, and a latency that is over its line.
func newSlowService(t *testing.T, replicas int, keys string) *timeline {
	return newTimeline(t, fmt.Sprintf(`
scaleDown: {for: 0s}
signals:
  - {name: qps, total: %d, perReplica: 100, max: %d}
  - {name: p99, level: 0.9, above: 0.4, %s}`, 100*replicas, replicas, keys), replicas)
}

func TestAGuardThatDoesNotHelpStopsAtDouble(t *testing.T) {
	l := newSlowService(t, 33, "step: 25%")
	l.expect(time.Hour, 42, 53, 66)
	l.wantSaid("more replicas do not help")
	l.failOver(t, l.now)
	l.expect(time.Hour, 66)
	l.set("p99", 0.1)
	l.expect(time.Hour, 66, 49, 36, 33)
}

func TestNeitherAStepNorTheHPAsToleranceTakesAGuardPastDouble(t *testing.T) {
	for _, step := range []string{"1", "3", "10%", "25%", "60%"} {
		for replicas := 3; replicas <= 120; replicas++ {
			l := newSlowService(t, replicas, "step: "+step)
			_, counts := l.run(l.now, 20*time.Minute)
			if slices.Max(counts) != 2*replicas {
				t.Fatalf("steps of %s from %d went through %v", step, replicas, slices.Compact(counts))
			}
		}
	}
}

func TestADipDoesNotLetAGuardDoubleAgain(t *testing.T) {
	l := newSlowService(t, 33, "step: 25%")
	l.expect(time.Minute, 42)
	l.set("p99", 0.3)
	l.expect(30*time.Second, 42)
	l.set("p99", 0.9)
	l.expect(10*time.Minute, 53, 66)
	for range 5 {
		for _, p99 := range []float64{0.6, 0.3, 0.3, 0.6, 0.9, 0.9} {
			l.set("p99", p99)
			l.failOver(t, l.now)
			l.expect(time.Minute, 66)
		}
	}
}

func TestNoiseTakesAGuardAtMostOneStepPastDouble(t *testing.T) {
	forSeeds(t, 20, func(t *testing.T, d dice) {
		l := newSlowService(t, 33, "step: 25%")
		for range 240 {
			l.set("p99", 0.8+0.2*d.Float64())
			l.now, _ = l.run(l.now, sync)
		}
		if l.replicas > 84 {
			t.Errorf("after an hour it runs %d", l.replicas)
		}
	})
}

func TestAGuardGoesOnWhileItHelps(t *testing.T) {
	l := newSlowService(t, 4, "step: 25%")
	for range 120 {
		l.set("p99", 12/float64(l.replicas))
		l.now, _ = l.run(l.now, sync)
	}
	if l.replicas < 30 || l.replicas > 38 {
		t.Errorf("it needs 30 replicas, and runs %d", l.replicas)
	}
}

func TestAGuardThatStoppedGoesOnOnceTheLevelHasStayedLower(t *testing.T) {
	l := newSlowService(t, 10, "step: 50%")
	l.expect(10*time.Minute, 15, 20)
	l.set("p99", 0.6)
	l.expect(3*time.Minute, 20)
	l.expect(time.Hour, 30, 40)
}

func TestAGuardStartsAgainAfterTenCalmMinutes(t *testing.T) {
	l := newSlowService(t, 10, "step: 50%")
	l.expect(10*time.Minute, 15, 20)
	l.set("p99", 0.1)
	l.expect(11*time.Minute, 20)
	l.set("p99", 0.9)
	l.expect(time.Hour, 30, 40)
}

func TestAGuardWithAMaxGoesOnToIt(t *testing.T) {
	l := newSlowService(t, 10, "step: 50%, max: 50")
	l.expect(time.Hour, 15, 23, 35, 50)
}

func TestABandThatDoesNotHelpSlowsDownBesideASignalOfLoad(t *testing.T) {
	l := newSlowService(t, 10, "below: 0.1, step: 5")
	l.expect(16*time.Minute, 15, 20)
	l.expect(15*time.Minute, 25)
	l.expect(15*time.Minute, 30)
}

// A pool reads 100% whether the load is twice what the replicas can take or five times.
func TestABandThatIsAloneIsNotSlowedDown(t *testing.T) {
	l := newTimeline(t, "signals: [{name: pool, level: 1, above: 0.8, below: 0.3, step: 10}]", 10)
	l.expect(4*time.Minute, 20, 30, 40, 50)
	l.wantSaid("more replicas do not help")
}
