package decide_test

import (
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/keda"
)

func TestUnreadyPodsCountTowardAScaleUp(t *testing.T) {
	l := newTimeline(t, "{warmup: 1m, signals: [{name: cpu, podUsage: 100, target: 80}]}", 10)
	l.pods(func(i int, p *decide.Pod, _ time.Time) { p.Ready = i >= 2 })
	l.expect(15*time.Second, 13)

	// Out of the load balancer, they use nothing.
	l.replicas, l.now = 10, l.now.Add(time.Minute)
	l.readings[0].Pods = map[string]float64{"pod-0": 0}
	for _, name := range "23456789" {
		l.readings[0].Pods["pod-"+string(name)] = 100
	}
	l.expect(15*time.Second, 12)
}

func TestSignalsDoNotScaleDownWhilePodsAreDown(t *testing.T) {
	for name, fault := range map[string]func(p *decide.Pod, now time.Time){
		"in a crash loop":       func(p *decide.Pod, _ time.Time) { *p = decide.Pod{Created: p.Created, Restarted: true} },
		"lost with their nodes": func(p *decide.Pod, now time.Time) { *p = decide.Pod{Created: now} },
	} {
		t.Run(name, func(t *testing.T) {
			l, down := newTimeline(t, atOnce+"signals: [{name: qps, total: 2000, perReplica: 100}]", 20), false
			l.pods(func(i int, p *decide.Pod, now time.Time) {
				if down && i >= 2 {
					fault(p, now)
				}
			})
			l.expect(time.Minute, 20)
			down = true
			l.set("qps", 300)
			l.expect(30*time.Minute, 20)
			l.wantSaid("only 2 of the 20 pods that had started are ready")
			down = false
			l.expect(90*time.Second, 20) // the reading lags
			l.expect(time.Minute, 20, 3)
		})
	}
}

const guardPolicy = `
startup: 30s
signals:
  - {name: qps, total: 1200, perReplica: 100}
  - {name: p99, level: 0.9, above: 0.4, step: 25%}`

func TestALevelDoesNotStepOverPodsThatHaveNotStarted(t *testing.T) {
	for _, unschedulable := range []bool{true, false} {
		l := newTimeline(t, guardPolicy, 12)
		l.pods(func(i int, p *decide.Pod, _ time.Time) {
			if i >= 12 {
				*p = decide.Pod{Created: noon}
				if unschedulable {
					p.Stage = decide.Unschedulable
				}
			}
		})
		l.expect(time.Hour, 15)
		if !l.warned(decide.PodsNotReady) {
			t.Errorf("no warning in:\n%s", l.says())
		}
	}
}

func TestALevelWarnsWhenDoublingHasNotHelped(t *testing.T) {
	l := newTimeline(t, guardPolicy, 12)
	l.expect(2*time.Minute, 15, 19)
	l.wantSaid("!do not help")
	l.expect(time.Minute, 24)
	l.wantSaid("p99 is 0.9 with 24 replicas, and was 0.9 with 12: more replicas do not help")
	l.set("p99", 0.5)
	l.expect(time.Minute, 30)
	l.wantSaid("!do not help")
}

func TestAStalledRolloutIsAWarning(t *testing.T) {
	l := newTimeline(t, "signals: [{name: qps, total: 100, perReplica: 100}]", 4)
	l.surge = 1
	l.pods(func(_ int, p *decide.Pod, _ time.Time) { p.Created = noon })
	l.expect(29*time.Minute, 4)
	l.wantSaid("!has created no pod")
	l.expect(2*time.Minute, 4)
	l.wantSaid("the rollout has created no pod for 30m")
}

func TestNoDrainIsPromisedThatCannotHappen(t *testing.T) {
	const signal = "signals: [{name: q, backlog: 9000000, perReplica: 100, drainWithin: 5h}]\n"
	l := newTimeline(t, signal, 5)
	l.pods(func(_ int, p *decide.Pod, now time.Time) { *p = decide.Pod{Created: now, Stage: decide.Unschedulable} })
	l.expect(time.Minute, 5)
	if l.last.Drains[0].Seconds != nil {
		t.Errorf("with no pod scheduled, it drains in %vs", *l.last.Drains[0].Seconds)
	}
	l.wantSaid("5 of its pods are not starting")

	l = newTimeline(t, signal+`windows: [{name: day, start: "13:00", end: "20:00", max: 0}]`, 5)
	l.hpa.Spec.Min = 0
	l.expect(time.Minute, 5)
	if l.last.Drains[0].Seconds != nil {
		t.Errorf("an hour before a stop, it drains in %vs", *l.last.Drains[0].Seconds)
	}
	l.wantSaid("will not have drained when window day limits the count to 0")
	if d := decide.Decide(l.policy, l.observe(noon.Add(2*time.Hour))); d.Desired != 0 || len(d.Warnings) > 0 {
		t.Errorf("in a planned stop: %d replicas, and %v", d.Desired, d.Warnings)
	}
}

func TestWhatPutsAFloorAtRiskIsAWarningBeforehand(t *testing.T) {
	const promo = `windows: [{name: promo, start: "12:03", end: "13:00", min: 8}]` + "\n"
	for said, c := range map[string]struct {
		startup string
		adjust  func(*decide.Observation)
	}{
		"is paused at 2": {"startup: 1m", func(o *decide.Observation) {
			o.Target.Frozen, o.KEDA.Pause = true, keda.Pause{All: true, Replicas: new(2)}
		}},
		"scale-up is paused":   {"startup: 1m", func(o *decide.Observation) { o.KEDA.Pause.ScaleOut = true }},
		"scale-up is disabled": {"startup: 1m", func(o *decide.Observation) { o.HPA.Behavior.Up.Select = hpa.SelectDisabled }},
		"set startup":          {"", func(*decide.Observation) {}},
		"only 1 are ready or on time": {"startup: 4m", func(o *decide.Observation) {
			o.Target.PodsKnown, o.Target.Pods = true, []decide.Pod{{Ready: true}}
		}},
	} {
		a := newApp(t, "", "app", promo+c.startup, 1, promptHPA())
		a.adjust = c.adjust
		l := &timeline{t, a, noon}
		l.last = decide.Decide(a.policy, a.observe(noon))
		l.wantSaid(said)
		if !a.warned(decide.FloorAtRisk) || len(a.last.Windows) != 1 || a.last.Windows[0].Floor != 8 {
			t.Errorf("%s: the floor is not shown as at risk: %+v", said, a.last.Windows)
		}
	}
}

func TestAFloorThatNeedsAHandoverIsReadyAtItsStart(t *testing.T) {
	forSeeds(t, 30, func(t *testing.T, d dice) {
		const platform = "budgets: [{name: db, capacity: 4000}]"
		f := &fleet{capacity: 4000, pool: 1, accesses: []float64{100, 100}, connections: []float64{0, 0}, now: noon}
		f.apps = []*app{
			newApp(t, platform, "drain", `
signals: [{name: q, backlog: 9e9, perReplica: 100, drainWithin: 10m}]
budgets: [{name: db, accesses: 1}]`, 39, d.spec()),
			newApp(t, platform, "sale", `
signals: [{name: qps, total: 100, perReplica: 100}]
windows: [{name: promo, start: "12:20", end: "13:00", min: 30}]
budgets: [{name: db, accesses: 1}]`, 1, d.spec()),
		}
		for f.now.Before(noon.Add(20 * time.Minute)) {
			f.round(t, d)
		}
		if counts := f.counts(); !slices.Equal(counts, []int{10, 30}) {
			t.Errorf("at the start the members run %v", counts)
		}
	})
}

func TestARolloutsSurgeDoesNotShrinkAMemberWithRoomToSpare(t *testing.T) {
	a := newApp(t, "budgets: [{name: db, capacity: 90000}]", "app", `
signals: [{name: qps, total: 2200, perReplica: 100}]
budgets: [{name: db, accesses: 1}]`, 22, promptHPA())
	a.surge = 1
	if _, counts := a.run(noon, 10*time.Minute); slices.Min(counts) < 22 {
		t.Errorf("went through %v", slices.Compact(counts))
	}
}
