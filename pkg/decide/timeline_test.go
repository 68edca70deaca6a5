package decide_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/keda"
)

// timeline simulates an app minute by minute.
type timeline struct {
	*testing.T
	*app
	now time.Time
}

func newTimeline(t *testing.T, policy string, replicas int) *timeline {
	return &timeline{t, newApp(t, "", "app", policy, replicas, promptHPA()), noon}
}

// expect runs for a while, and checks the distinct counts on the way.
func (l *timeline) expect(d time.Duration, want ...int) {
	l.Helper()
	var counts []int
	l.now, counts = l.run(l.now, d)
	if got := slices.Compact(counts); !slices.Equal(got, want) {
		l.Fatalf("by %v the counts were %v, want %v (%s)", l.now.Sub(noon), got, want, l.last.Bound.String())
	}
}

// wantSaid checks the last decision's reasons and warnings for a phrase, or with a leading ! for its absence.
func (l *timeline) wantSaid(phrase string) {
	l.Helper()
	if phrase, absent := strings.CutPrefix(phrase, "!"); strings.Contains(l.says(), phrase) == absent {
		l.Errorf("%q is there: %v, in:\n%s", phrase, absent, l.says())
	}
}

func TestScaleUpAndScaleDownWaitForTheirTime(t *testing.T) {
	l := newTimeline(t, `
scaleUp: {for: 1m}
scaleDown: {for: 60m}
signals: [{name: qps, total: 1000, perReplica: 100}]`, 10)
	l.expect(2*time.Minute, 10)
	l.set("qps", 2000)
	l.expect(45*time.Second, 10)
	l.set("qps", 1500)
	l.expect(15*time.Second, 10)
	l.expect(15*time.Second, 15) // the least that was asked for throughout
	l.set("qps", 500)
	l.expect(60*time.Minute, 15)
	l.expect(15*time.Second, 5)
}

func TestWithNoHistorySignalsDoNotScaleDownButCeilingsDo(t *testing.T) {
	l := newTimeline(t, `
scaleDown: {for: 30m}
signals: [{name: qps, total: 100, perReplica: 100}]
windows: [{name: night, start: "12:25", end: "13:30", max: 6}]`, 10)
	l.expect(20*time.Minute, 10)
	l.restartScaler()
	l.expect(5*time.Minute, 10)
	l.expect(25*time.Minute, 6)
	l.expect(time.Minute, 1)
}

func TestAClockThatStepsScalesNothingDown(t *testing.T) {
	for _, step := range []time.Duration{2 * time.Hour, -2 * time.Hour} {
		l := newTimeline(t, "{scaleDown: {for: 30m, afterDrop: 0s}, signals: [{name: qps, total: 1000, perReplica: 100}]}", 10)
		l.expect(40*time.Minute, 10)
		l.set("qps", 100)
		l.expect(time.Minute, 10)
		l.now, l.hpa = l.now.Add(step), hpa.Controller{Spec: l.hpa.Spec}
		l.expect(30*time.Minute, 10)
		l.expect(time.Minute, 1)
	}
}

func TestWithTheAPIServerUnreachableOnlyACeilingScalesDown(t *testing.T) {
	l := newTimeline(t, atOnce+`
signals: [{name: qps, total: 500, perReplica: 100}, {name: p99, level: 0.1, above: 0.4, step: 2, holdFor: 1m}]
windows: [{name: night, start: "12:30", end: "13:30", max: 6}]`, 5)
	l.expect(time.Minute, 5)
	l.lastSeen = 5
	l.set("p99", 0.9)
	l.expect(9*time.Minute, 7) // one step, since its effect cannot be seen
	l.set("qps", 900)
	l.expect(time.Minute, 9)
	l.set("qps", 100)
	l.spoil("p99")
	l.expect(19*time.Minute, 9)
	l.expect(time.Minute, 6)
	l.lastSeen = 0
	l.set("p99", 0.1)
	l.expect(10*time.Minute, 6, 1) // p99 was doubtful
}

func TestAGuardKeepsWhatItAddedThenGivesItBack(t *testing.T) {
	l := newTimeline(t, atOnce+`
signals:
  - {name: qps, total: 400, perReplica: 100}
  - {name: p99, level: 0.9, above: 0.4, step: 2, holdFor: 10m}`, 4)
	l.expect(75*time.Second, 6, 8)
	l.set("p99", 0.1)
	l.expect(9*time.Minute+45*time.Second, 8)
	l.expect(time.Minute, 6)
	l.expect(5*time.Minute, 4)
}

func TestARolloutNeitherRatchetsUpNorScalesDown(t *testing.T) {
	for _, replicas := range []int{4, 20, 50, 100} {
		for surge := 1; surge <= max(1, replicas/4); surge++ {
			l := newTimeline(t, `
signals:
  - {name: qps, total: 0, perReplica: 100}
  - {name: pool, level: 0.5, above: 0.8, below: 0.2}`, replicas)
			l.set("qps", float64(replicas*50))
			l.expect(time.Minute, replicas)
			l.surge = surge
			_, counts := l.run(l.now, time.Hour)
			if slices.Min(counts) < replicas || slices.Max(counts) > replicas+replicas/9+1 {
				t.Errorf("%d replicas with a surge of %d went through %v", replicas, surge, slices.Compact(counts))
			}
		}
	}
}

func TestAHotDownstreamDoesNotShrinkARollout(t *testing.T) {
	l := newTimeline(t, `
signals: [{name: qps, total: 4000, perReplica: 100}]
budgets: [{name: db, holdWhen: {level: 0.9, above: 0.8}}]`, 20)
	l.expect(time.Minute, 20)
	l.surge = 1
	if _, counts := l.run(l.now, 10*time.Minute); slices.Min(counts) < 20 || slices.Max(counts) > 22 {
		t.Errorf("went through %v", slices.Compact(counts))
	}
}

func TestABudgetKeepsItsLastCapacityWhileItCannotBeRead(t *testing.T) {
	l := newTimeline(t, `
signals: [{name: qps, total: 400, perReplica: 100}]
budgets: [{name: db, capacity: 2400, accesses: 3}]`, 4)
	l.expect(time.Minute, 4)
	l.spoil("db.capacity")
	l.set("qps", 5000)
	l.expect(time.Minute, 8)
	if rate := l.last.Budgets[0].MaxEventsPerSecond; rate == nil || *rate != 800 {
		t.Errorf("the permitted rate is %v, want the last one, 800", rate)
	}
}

func TestAFloorStaysOpenWhenTheLearnedStartupShrinks(t *testing.T) {
	l := newTimeline(t, `windows: [{name: promo, start: "12:05", end: "13:00", min: 4}]`, 1)
	o := l.observe(noon)
	o.Target.Startup = 6 * time.Minute
	l.last = decide.Decide(l.policy, o)
	l.expect(6*time.Minute, 4)
}

func TestAFloorThatMayHaveOpenedIsOpenAfterAFailover(t *testing.T) {
	l := newTimeline(t, `windows: [{name: promo, start: "12:05", end: "13:00", min: 4}]`, 4)
	for slowest, want := range map[time.Duration]int{6 * time.Minute: 4, 3 * time.Minute: 1} {
		o := l.observe(noon)
		o.Target.Startup, o.Target.SlowestStartup = time.Second, slowest
		if got := decide.Decide(l.policy, o).Desired; got != want {
			t.Errorf("five minutes ahead, with a slowest start of %v: got %d replicas, want %d", slowest, got, want)
		}
	}
}

func TestBlindOnlyWhenAFallbackWouldDoNoHarm(t *testing.T) {
	for name, c := range map[string]struct {
		rest     string
		fallback int
		blind    bool
	}{
		"nothing else":                     {blind: true},
		"a ceiling above both":             {rest: "budgets: [{name: db, capacity: 6000, accesses: 3}]", fallback: 20, blind: true},
		"a ceiling under the fallback":     {rest: "budgets: [{name: db, capacity: 6000, accesses: 3}]", fallback: 21},
		"a ceiling under the count":        {rest: `windows: [{name: w, start: "11:00", end: "13:00", max: 9}]`},
		"an open floor, even under N":      {rest: `windows: [{name: w, start: "11:00", end: "13:00", min: 2}]`},
		"a shadow trigger never says that": {rest: "shadow: true"},
	} {
		a := newApp(t, "", "app", "signals: [{name: qps, total: q, perReplica: 100}]\n"+c.rest, 10, promptHPA())
		o := a.observe(noon)
		o.KEDA.Fallback = c.fallback
		if got := decide.Decide(a.policy, o).Blind; got != c.blind {
			t.Errorf("%s: Blind is %v", name, got)
		}
	}
}

func TestDecidingLeavesAnOldMemoryAsItWas(t *testing.T) {
	l := newTimeline(t, "{scaleDown: {for: 10m}, signals: [{name: qps, total: 0, perReplica: 100}]}", 10)
	for _, load := range []float64{1000, 1000, 900, 800} {
		l.set("qps", load)
		l.now, _ = l.run(l.now, 4*time.Minute)
	}
	before := l.observe(l.now)
	want := decide.Decide(l.policy, before).Desired
	before.Readings = slices.Clone(l.readings)
	for _, load := range []float64{5000, 100, 3000, 200} {
		l.set("qps", load)
		l.now, _ = l.run(l.now, time.Minute)
	}
	if got := decide.Decide(l.policy, before).Desired; got != want {
		t.Errorf("the same observation gave %d, then %d", want, got)
	}
}

func TestLosingTheAPIServerWakesNoIdleObject(t *testing.T) {
	l := newTimeline(t, "signals: [{name: qps, total: 0, perReplica: 100}]", 0)
	l.hpa.Spec.Min = 3
	for _, stale := range []bool{false, true, true} {
		o := l.observe(l.now)
		o.KEDA.Idle, o.Target.Stale, o.Standby, l.now = new(0), stale, true, l.now.Add(15*time.Second)
		l.last = decide.Decide(l.policy, o)
		if l.last.Active {
			t.Fatalf("it is woken:\n%s", l.says())
		}
	}
}

func TestUnderAFormulaOnlyAValueOfZeroIsInactive(t *testing.T) {
	const policy = "signals: [{name: mail, total: {trigger: queue}, perReplica: 10, activeAbove: 50}]"
	for _, c := range []struct {
		min      int
		idle     *int
		policy   string
		waiting  float64
		reported float64
	}{
		{0, nil, policy, 30, 0}, {0, nil, policy, 60, 6}, {2, new(0), policy, 30, 0},
		{1, nil, policy, 30, 3}, // it never goes to zero, so activity means nothing
		{0, nil, policy + "\nshadow: true", 30, 9},
	} {
		l := newTimeline(t, atOnce+c.policy, 9)
		l.set("mail", c.waiting)
		o := l.observe(noon)
		o.HPA.Min = c.min
		o.KEDA = keda.Spec{Idle: c.idle, Formula: true, Others: keda.OnlyResources}
		if d := decide.Decide(l.policy, o); d.Reported != c.reported {
			t.Errorf("%+v: reports %v", c, d.Reported)
		}
	}
}

func TestATriggerThatCannotBeReadHoldsWithNoError(t *testing.T) {
	l := newTimeline(t, "signals: [{name: mail, total: {trigger: queue}, perReplica: 10}]", 9)
	l.expect(time.Minute, 9)
	if l.last.Blind || l.last.Reported != 9 {
		t.Errorf("got %+v", l.last)
	}
}

func TestNoiseDoesNotFlapBetweenTwoDivisorsOfThePartitions(t *testing.T) {
	l := newTimeline(t, "signals: [{name: q, backlog: 0, arrivalRate: 400, perReplica: 100, drainWithin: 10m, partitions: 12}]", 6)
	var counts []int
	for i := range 60 {
		l.set("q.arrivalRate", 404-8*float64(i%2))
		l.now, _ = l.run(l.now, sync)
		counts = append(counts, l.replicas)
	}
	if !steady(counts[4:]) || counts[4] != 6 {
		t.Errorf("the counts were %v", counts)
	}
}
