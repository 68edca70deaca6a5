package decide_test

import (
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

func TestAKeptReadingNeverScalesDown(t *testing.T) {
	l := newTimeline(t, "{scaleDown: {for: 1m}, signals: [{name: qps, total: 4000, perReplica: 100, activeAbove: 500}]}", 40)
	l.expect(5*time.Minute, 40)
	l.set("qps", 300)
	l.expect(15*time.Second, 40)
	l.keep("qps")
	l.expect(2*time.Minute, 40)
	if !l.last.Active {
		t.Error("a kept reading under activeAbove lets KEDA scale to zero")
	}
}

func TestABudgetThatCannotBeReadForcesNothingDown(t *testing.T) {
	const policy = `
signals: [{name: qps, total: 200, perReplica: 100}]
budgets: [{name: db, capacity: 200, accesses: 1, holdWhen: {level: 0.9, above: 0.8}}]`
	for _, input := range []string{"db.capacity", "db.accesses"} {
		l := newTimeline(t, policy, 2)
		l.expect(time.Minute, 2)
		l.replicas = 16 // by another replica of headroom, on newer figures
		l.set("qps", 1600)
		l.spoil("db.holdWhen")
		l.spoil(input)
		l.expect(10*time.Minute, 16)
	}
}

func TestAPromoOpensOnARememberedCost(t *testing.T) {
	for _, platform := range []string{"", "budgets: [{name: db, capacity: 10000}]"} {
		capacity := map[bool]string{true: "capacity: 10000, "}[platform == ""]
		l := &timeline{t, newApp(t, platform, "app", `
signals: [{name: qps, total: 300, perReplica: 100}]
windows: [{name: promo, start: "12:10", end: "13:00", min: 40, lead: 0s}]
budgets: [{name: db, `+capacity+`accesses: 1, classes: [{name: poison, share: 1%, factor: 3}]}]`, 3, promptHPA()), noon}
		l.expect(5*time.Minute, 3)
		l.spoil("db.poison")
		l.failOver(t, l.now)
		l.expect(10*time.Minute, 3, 7, 14, 28, 40)
		if rate := l.last.Budgets[0].MaxEventsPerSecond; rate != nil {
			t.Errorf("a cost from before the takeover permits %v/s", *rate)
		}
	}
}

func TestARampDoesNotFallBackOnADoubtfulLoad(t *testing.T) {
	l := newTimeline(t, `
signals: [{name: qps, total: 100, perReplica: 100}]
windows: [{name: promo, start: "12:20", end: "13:00", expect: {qps: 800}, lead: 0s, ramp: 20m}]`, 1)
	l.expect(10*time.Minute, 1, 2, 3, 4)
	l.spoil("promo.qps")
	l.expect(15*time.Minute, 4)
}

func TestAFailedCallNeverSetsOffAFallbackThatScalesDown(t *testing.T) {
	for fallback, blind := range map[int]bool{0: false, 9: false, 10: true} {
		a := newApp(t, "", "app", "signals: [{name: qps, total: q, perReplica: 100}]", 10, promptHPA())
		o := a.observe(noon)
		o.KEDA.Fallback, o.KEDA.FallbackLowers = fallback, true
		if d := decide.Decide(a.policy, o); d.Blind != blind || d.Landing != 10 || !d.Active {
			t.Errorf("with a fallback of %d: Blind is %v, Active %v, and it lands on %d", fallback, d.Blind, d.Active, d.Landing)
		}
	}
}

func TestAStandbyScalesUpAndOnlyCeilingsScaleItDown(t *testing.T) {
	l := newTimeline(t, `
signals: [{name: qps, total: 100, perReplica: 100}]
windows:
  - {name: promo, start: "12:10", end: "12:15", min: 14, lead: 0s}
  - {name: night, start: "12:30", end: "13:00", max: 6}`, 8)
	l.adjust = func(o *decide.Observation) { o.Standby = true }
	l.expect(5*time.Minute, 8)
	l.set("qps", 1000)
	l.expect(time.Minute, 10)
	l.set("qps", 100)
	l.expect(30*time.Minute, 10, 14, 6)
	l.wantSaid("cannot reach a leader")
}

func TestAStandbyThatIsCutOffAnswersOnlyWhatItCanVouchFor(t *testing.T) {
	cutOff := func() *timeline {
		l := newTimeline(t, `
signals:
  - {name: qps, total: 500, perReplica: 100}
  - {name: p99, level: 0.1, above: 0.4, step: 2}`, 5)
		l.lastSeen, l.adjust = 5, func(o *decide.Observation) { o.Standby = true }
		l.set("qps", 900)
		l.expect(time.Minute, 9)
		l.set("qps", 100)
		l.expect(time.Minute, 9)
		return l
	}
	for name, fault := range map[string]func(*timeline){
		"it missed a reading": func(l *timeline) { l.spoil("qps") },
		"it missed a call": func(l *timeline) {
			l.adjust = func(o *decide.Observation) { o.Standby, o.LastAsked = true, noon }
		},
		"a guard has been above": func(l *timeline) { l.set("p99", 0.9) },
	} {
		l := cutOff()
		fault(l)
		l.expect(time.Minute, 9)
		l.replicas = 30 // by the leader
		l.set("qps", 1200)
		l.set("p99", 0.1)
		l.expect(10*time.Minute, 30)
		if !l.last.Blind {
			t.Errorf("%s, and it still answers", name)
		}
	}
}

// A leader may have woken the object since, and a value of 0 would take it to its minimum.
func TestAStandbyThatIsCutOffDoesNotAnswerThatAnObjectIsIdle(t *testing.T) {
	l := newTimeline(t, "signals: [{name: qps, total: 0, perReplica: 100}]", 30)
	l.adjust = func(o *decide.Observation) {
		o.KEDA.Idle = new(0)
		o.Standby = true
		o.Target = decide.Target{Stale: true} // at 0 replicas
	}
	l.expect(5*time.Minute, 30)
	l.set("qps", 4000)
	l.expect(time.Minute, 40)
}

func TestTheWaitToScaleDownGoesOnThroughFailovers(t *testing.T) {
	l := newTimeline(t, "{scaleDown: {for: 60m}, signals: [{name: qps, total: 6000, perReplica: 100}]}", 60)
	l.expect(61*time.Minute, 60)
	for range 2 {
		l.set("qps", 500)
		l.expect(25*time.Minute, 60)
		l.failOver(t, l.now)
		l.now = l.now.Add(2 * time.Minute)
		l.spoil("qps") // the successor has yet to read it
		l.expect(15*time.Second, 60)
	}
	l.set("qps", 500)
	l.expect(5*time.Minute+30*time.Second, 60)
	l.expect(15*time.Second, 5)
}

func TestTheWaitStartsAgainForWhatNobodySaw(t *testing.T) {
	for name, miss := range map[string]func(*timeline){
		"the state is too old":   func(l *timeline) { l.failOver(t, l.now.Add(-6*time.Minute)) },
		"the count rose unsaved": func(l *timeline) { l.replicas--; l.run(l.now, sync); l.failOver(t, l.now); l.replicas++ },
		"a long outage":          func(l *timeline) { l.spoil("qps"); l.expect(2*time.Minute, 60); l.set("qps", 500) },
	} {
		t.Run(name, func(t *testing.T) {
			l := newTimeline(t, "{scaleDown: {for: 30m}, signals: [{name: qps, total: 500, perReplica: 100}]}", 60)
			l.expect(20*time.Minute, 60)
			l.wantSaid("has watched the signals for only 19m45s of the 30m")
			miss(l)
			l.expect(30*time.Minute, 60)
			l.expect(time.Minute, 5)
		})
	}
}

func TestAGuardsHoldAndAnOpenFloorSurviveAFailover(t *testing.T) {
	l := newTimeline(t, atOnce+`
signals:
  - {name: qps, total: 400, perReplica: 100}
  - {name: p99, level: 0.9, above: 0.4, step: 2, holdFor: 10m}`, 4)
	l.expect(15*time.Second, 6)
	l.set("p99", 0.1)
	l.expect(5*time.Minute, 6)
	l.failOver(t, l.now)
	l.expect(4*time.Minute, 6)
	l.expect(2*time.Minute, 6, 4)

	l = newTimeline(t, `windows: [{name: promo, start: "12:05", end: "13:00", min: 4}]`, 1)
	l.adjust = func(o *decide.Observation) { o.Target.Startup = 6 * time.Minute }
	l.expect(time.Minute, 4)
	l.adjust = nil
	l.failOver(t, l.now)
	l.expect(5*time.Minute, 4)
}

// This is what version 1 of the saved state contains. Every later release must read it.
const savedVersion1 = `{"replicas":12,"highs":{"span":1800000000000,"current":4,"past":[[12,1781524200000]]},` +
	`"signals":[{"name":"p99","guard":{"base":4,"replicas":8,"since":1781524800000,"wait":1800000000000}}],` +
	`"budgets":[{"name":"db","figures":{"db.capacity":2000}}]}`

func TestASavedMemoryOfVersion1IsRead(t *testing.T) {
	l := newTimeline(t, `
scaleDown: {for: 30m}
signals: [{name: qps, total: 400, perReplica: 100}, {name: p99, level: 0.1, above: 0.4}]
budgets: [{name: db, capacity: q, accesses: 1}]`, 12)
	var err error
	if l.last.Memory, err = decide.RestoreMemory([]byte(savedVersion1), noon); err != nil {
		t.Fatal(err)
	}
	l.expect(20*time.Minute, 12)
	l.expect(5*time.Minute, 8)
	l.set("qps", 9000)
	l.expect(5*time.Minute, 16, 20)
}

func TestASteadyMemoryIsSavedAsTheSameBytes(t *testing.T) {
	l := newTimeline(t, `
scaleDown: {for: 5m}
signals: [{name: qps, total: 400, perReplica: 100}]
budgets: [{name: db, capacity: 900, accesses: 1}]`, 4)
	l.expect(6*time.Minute, 4)
	before := string(l.last.Memory.Save())
	l.expect(time.Hour, 4)
	if string(l.last.Memory.Save()) != before {
		t.Errorf("%s became %s", before, l.last.Memory.Save())
	}
}

func FuzzRestoreMemory(f *testing.F) {
	for _, seed := range []string{
		savedVersion1,
		`{"highs":{"span":1,"current":-5}}`,
		`{"floors":[{"name":"promo"}]}`,
		`{"signals":[{"name":"qps","load":{"top":1e308,"turned":1781524800000}}]}`,
	} {
		f.Add([]byte(seed))
	}
	a := newApp(f, "budgets: [{name: db, capacity: 9000}]", "app", `
scaleDown: {for: 30m}
signals: [{name: qps, total: 400, perReplica: 100}, {name: p99, level: 0.1, above: 0.4}]
windows: [{name: promo, start: "13:00", end: "14:00", min: 2}]
budgets: [{name: db, accesses: 1}]`, 12, promptHPA())
	f.Fuzz(func(t *testing.T, data []byte) {
		o := a.observe(noon)
		o.Memory, _ = decide.RestoreMemory(data, noon)
		if d := decide.Decide(a.policy, o); d.Desired < 4 || d.Desired > 12 {
			t.Errorf("%d replicas, from 12 with a need of 4", d.Desired)
		}
	})
}

func TestACountThatRoseDuringAFailoverWaitsForScaleDown(t *testing.T) {
	l := newTimeline(t, "{scaleDown: {for: 10m}, signals: [{name: qps, total: 2000, perReplica: 100}]}", 20)
	l.expect(11*time.Minute, 20)
	l.set("qps", 1500)
	l.expect(time.Minute, 20)
	l.failOver(t, l.now)
	l.replicas = 30 // a standby's answer
	l.expect(9*time.Minute, 30)
	l.expect(2*time.Minute, 30, 15)
}

func TestAStandbyThatIsCutOffNeverAnswersWithTheCountThatItLastSaw(t *testing.T) {
	l := newTimeline(t, `
signals: [{name: cpu, podUsage: 10, target: 80}]
windows: [{name: promo, start: "12:10", end: "13:00", min: 8, lead: 0s}]`, 12)
	l.lastSeen, l.adjust = 2, func(o *decide.Observation) { // a leader elsewhere has gone from 2 to 12
		o.Standby, o.Target.PodsKnown, o.Target.Pods = true, true, []decide.Pod{{Name: "a", Ready: true}, {Name: "b", Ready: true}}
	}
	l.expect(5*time.Minute, 12)
	l.readings[0].Pods = map[string]float64{"a": 10, "b": 10, "c": 10}
	l.expect(10*time.Minute, 12) // nor with a floor, once it reads a pod that it has not seen
}

func TestAScaleDownThatARolloutDelayedIsNotFinishedOnOldFigures(t *testing.T) {
	l := newTimeline(t, `
signals: [{name: qps, total: 1600, perReplica: 100}]
budgets: [{name: db, capacity: 1600, accesses: 1}]`, 16)
	l.expect(time.Minute, 16)
	l.surge = 2
	l.set("db.capacity", 1000)
	l.last = decide.Decide(l.policy, l.observe(l.now)) // the HPA does not see this one
	l.keep("db.capacity")
	if d := decide.Decide(l.policy, l.observe(l.now.Add(sync))); d.Desired != 16 {
		t.Errorf("it goes to %d", d.Desired)
	}
}

func TestAMemberWhoseShareOfPoisonHasNeverBeenReadIsChargedTheMost(t *testing.T) {
	const platform, qps = "budgets: [{name: db, capacity: 4000}]", "signals: [{name: qps, total: 4000, perReplica: 100}]\n"
	grows := newApp(t, platform, "grows", qps+"budgets: [{name: db, accesses: 1}]", 5, promptHPA())
	const poisoned = "budgets: [{name: db, accesses: 1, classes: [{name: poison, share: q, factor: 3}]}]"
	unread := newApp(t, platform, "unread", qps+poisoned, 10, promptHPA())
	d := decide.Together([]decide.Object{grows.object(noon), unread.object(noon)})
	if d[0].Desired != 10 || d[1].Desired != 10 {
		t.Errorf("they go to %d and %d; the second's 10 replicas may be taking 3,000", d[0].Desired, d[1].Desired)
	}
}
