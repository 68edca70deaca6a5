package decide_test

import (
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

const endlessQueue = "signals: [{name: q, backlog: 9e7, arrivalRate: 0, perReplica: 100, drainWithin: 10m}]\n"

// forOwnAndSharedBudgets runs a consumer that has room for 12 replicas with no poison, and for 4 with only poison.
func forOwnAndSharedBudgets(t *testing.T, story func(l *timeline)) {
	const cost = "accesses: 3, classes: [{name: poison, share: p, factor: 3}]"
	for name, c := range map[string]struct{ platform, budget string }{
		"own":    {"", "{name: db, capacity: 3600, " + cost + "}"},
		"shared": {"budgets: [{name: db, capacity: 3600}]", "{name: db, " + cost + "}"},
	} {
		t.Run(name, func(t *testing.T) {
			policy := endlessQueue + "budgets: [" + c.budget + "]"
			l := &timeline{t, newApp(t, c.platform, "app", policy, 11, promptHPA()), noon}
			l.set("db.poison", 0.02)
			l.expect(5*time.Minute, 11)
			story(l)
		})
	}
}

func (l *timeline) wantPermitted(want float64) {
	l.Helper()
	got := l.last.Budgets[0].MaxEventsPerSecond
	if got == nil || *got < want-1 || *got > want+1 {
		l.Errorf("the budget is %+v, want a permitted rate of %v", l.last.Budgets[0], want)
	}
}

// empty is an answer with no series, which a share reads as 0.
func (a *app) empty(name string) {
	a.readings[a.input(name).Index] = decide.Reading{Quality: decide.Good, Empty: true}
}

func TestOneSampleOfPoisonLowersOnlyThePermittedRate(t *testing.T) {
	forOwnAndSharedBudgets(t, func(l *timeline) {
		l.set("db.poison", 1)
		l.expect(sync, 11)
		l.wantPermitted(400)
		l.wantSaid("has not lasted 1m")
		l.failOver(l, l.now)
		l.expect(30*time.Second, 11)
		l.set("db.poison", 0.02)
		l.expect(5*time.Minute, 11)
	})
}

func TestPoisonThatLastsAMinuteCutsTheCount(t *testing.T) {
	forOwnAndSharedBudgets(t, func(l *timeline) {
		l.set("db.poison", 1)
		l.expect(time.Minute, 11)
		l.expect(sync, 4)
	})
}

func TestACutOfUpToAQuarterDoesNotWait(t *testing.T) {
	forOwnAndSharedBudgets(t, func(l *timeline) {
		l.set("db.poison", 0.15)
		l.expect(sync, 9)
	})
}

func TestSmallCutsDoNotAddUpToOverAQuarterWithinAMinute(t *testing.T) {
	forOwnAndSharedBudgets(t, func(l *timeline) {
		for _, share := range []float64{0.15, 0.35, 0.5, 0.7} { // room for 9, 7, 6 and 5
			l.set("db.poison", share)
			l.expect(sync, 9)
		}
		l.expect(2*time.Minute, 9, 7, 6, 5)
	})
}

func TestOneSampleThatIsKeptThroughAnOutageHasNotLasted(t *testing.T) {
	forOwnAndSharedBudgets(t, func(l *timeline) {
		l.set("db.poison", 1)
		l.expect(sync, 11)
		l.keep("db.poison")
		l.expect(2*time.Minute, 11)
		l.set("db.poison", 1)
		l.expect(sync, 11)
	})
}

func TestALowerCapacityDoesNotWaitForAShare(t *testing.T) {
	l := newTimeline(t, endlessQueue+
		"budgets: [{name: db, capacity: 3600, accesses: 3, classes: [{name: poison, share: 0, factor: 3}]}]", 12)
	l.expect(5*time.Minute, 12)
	l.set("db.poison", 1)
	l.set("db.capacity", 1800)
	l.expect(time.Minute, 6)
	l.expect(sync, 2)
}

func TestOneMembersPoisonNeitherCutsNorGrowsAnotherForAMinute(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, d dice) {
		const platform = "budgets: [{name: db, capacity: 3600, members: [{name: first, priority: 1}, {name: second}]}]"
		const policy = "signals: [{name: qps, total: 0, perReplica: 100}]\n" +
			"budgets: [{name: db, accesses: 3, classes: [{name: poison, share: 0, factor: 3}]}]"
		first := newApp(t, platform, "first", policy, 3, promptHPA())
		second := newApp(t, platform, "second", policy, 7, promptHPA())
		f := &fleet{apps: []*app{first, second}, now: noon}
		expect := func(syncs int, want ...int) {
			t.Helper()
			for range syncs {
				f.decide(d)
				first.obey(f.now)
				second.obey(f.now)
				f.now = f.now.Add(sync)
				if !slices.Equal(f.counts(), want) {
					t.Fatalf("by %v the counts are %v, want %v", f.now.Sub(noon), f.counts(), want)
				}
			}
		}
		first.set("qps", 300)
		second.set("qps", 700)
		expect(20, 3, 7)
		first.set("db.poison", 1)
		second.set("qps", 900) // which would have fitted
		expect(4, 3, 7)
		expect(4, 3, 3)
	})
}

func TestAShareThatTurnsEmptyIsDoubtfulForFifteenMinutes(t *testing.T) {
	forOwnAndSharedBudgets(t, func(l *timeline) {
		l.set("db.poison", 0.1)
		l.expect(5*time.Minute, 10)
		l.empty("db.poison")
		l.expect(7*time.Minute, 10)
		l.wantPermitted(1000)
		l.wantSaid("db.poison was 10% and is now empty")
		l.failOver(l, l.now)
		l.expect(8*time.Minute, 10)
		l.expect(5*time.Minute, 12)
		l.wantSaid("!is now empty")
	})
}

func TestAShareThatReallyFallsToZeroIsBelieved(t *testing.T) {
	forOwnAndSharedBudgets(t, func(l *timeline) {
		l.set("db.poison", 0.1)
		l.expect(5*time.Minute, 10)
		l.set("db.poison", 0)
		l.expect(time.Minute, 12)
		l.empty("db.poison")
		l.expect(time.Minute, 12)
		if l.last.Budgets[0].InDoubt {
			l.Error("a share of 0 that turned empty is in doubt")
		}
	})
}
