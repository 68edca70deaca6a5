package hpa

import (
	"slices"
	"testing"
	"time"
)

var start = time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)

// These were measured on Kubernetes 1.34.
func TestTheToleranceSwallowsSmallMoves(t *testing.T) {
	for _, c := range []struct {
		running int
		value   float64
		want    int
	}{{22, 24, 22}, {22, 25, 25}, {11, 10, 11}, {11, 9.001, 10}, {50, 48, 50}, {50, 44.999, 45}, {88, 89, 88}, {88, 97, 97}, {22, 19.001, 20}, {0, 3, 3}} {
		if got := (Spec{Max: 100}).Landing(c.value, c.running); got != c.want {
			t.Errorf("%d running, told %v: %d, want %d", c.running, c.value, got, c.want)
		}
	}
}

func TestValueForFindsEveryCountThatCanBeReached(t *testing.T) {
	spec := Spec{Min: 21, Max: 60}
	for running := range 70 {
		reachable := map[int]bool{}
		for v := range 80_000 {
			reachable[spec.Landing(float64(v)/1000, running)] = true
		}
		for want := spec.Min; want <= spec.Max; want++ {
			if v, ok := spec.ValueFor(want, running); ok != reachable[want] || ok && spec.Landing(v, running) != want {
				t.Errorf("%d from %d: %v, %v; reachable is %v", want, running, v, ok, reachable[want])
			}
		}
	}
}

func counts(spec Spec, from int, values ...float64) []int {
	c, counts := Controller{Spec: spec}, []int{}
	for i, v := range values {
		from = c.Sync(start.Add(time.Duration(i)*spec.SyncPeriod()), v, from, from)
		counts = append(counts, from)
	}
	return counts
}

func TestOnlyTheOldRulesKeepClimbingAfterTheMetricFalls(t *testing.T) {
	if got := counts(Spec{Max: 100}, 1, 30, 1, 1, 1); !slices.Equal(got, []int{4, 8, 16, 30}) {
		t.Errorf("with no behavior: %v", got)
	}
	if got := counts(Spec{Max: 100, Behavior: DefaultBehavior()}, 1, 30, 30, 1, 1); !slices.Equal(got, []int{5, 10, 10, 10}) {
		t.Errorf("with a behavior: %v", got)
	}
}

func TestScaleDownWaitsOutItsWindow(t *testing.T) {
	got := counts(Spec{Max: 100, Behavior: DefaultBehavior()}, 10, slices.Repeat([]float64{2}, 21)...)
	if got[19] != 10 || got[20] != 2 {
		t.Errorf("%v, want the drop after five minutes", got)
	}
}

func TestClimbTimeIsLongEnough(t *testing.T) {
	slow := DefaultBehavior()
	slow.Up.Policies = []Policy{{Value: 2, Period: time.Minute}, {Percent: true, Value: 10, Period: time.Minute}}
	slowest := *slow
	slowest.Up.Select, slowest.Up.Window = SelectMin, 30*time.Second
	for _, behavior := range []*Behavior{nil, DefaultBehavior(), slow, &slowest} {
		for to := 2; to < 100; to++ {
			spec := Spec{Max: to, Behavior: behavior}
			syncs := int(spec.ClimbTime(1, to) / spec.SyncPeriod())
			if got := counts(spec, 1, slices.Repeat([]float64{1000}, syncs)...); got[syncs-1] != to {
				t.Fatalf("%+v: after %d syncs it is at %d of %d", behavior, syncs, got[syncs-1], to)
			}
		}
	}
}

// KEDA 2.17 to 2.19 pass on int64(value * 1000) thousandths.
func TestAFractionSurvivesTruncation(t *testing.T) {
	spec := Spec{Max: 1_000_000}
	for running := 2; running < 20_000; running++ {
		want := spec.NearestDown(running)
		value, _ := spec.ValueFor(want, running)
		if got := spec.Landing(float64(int64(value*1000))/1000, running); got != want {
			t.Fatalf("%d → %d is reported as %v, and lands on %d", running, want, value, got)
		}
	}
}

func TestTheClustersToleranceAppliesWhereTheHPAHasNone(t *testing.T) {
	own := DefaultBehavior()
	own.Up.Tolerance = new(0.0)
	for _, c := range []struct {
		behavior *Behavior
		up, down int
	}{{nil, 121, 80}, {DefaultBehavior(), 121, 80}, {own, 101, 80}} {
		spec := Spec{Max: 200, Behavior: c.behavior, Tolerance: new(0.2)}
		if up, down := spec.NearestUp(100), spec.NearestDown(100); up != c.up || down != c.down {
			t.Errorf("%+v: from 100 the nearest counts are %d and %d, want %d and %d", c.behavior, down, up, c.down, c.up)
		}
	}
}
