package decide_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// override puts overrides in force from now, for a while, in place of any others.
func (l *timeline) override(d time.Duration, overrides ...policy.Override) {
	for i := range overrides {
		overrides[i].Name, overrides[i].Reason, overrides[i].Until = fmt.Sprint("inc-", i), "retries", l.now.Add(d)
	}
	l.adjust = func(o *decide.Observation) { o.Overrides = overrides }
}

const tenByLoad = "signals: [{name: qps, total: 1000, perReplica: 100}]\n"

func TestWhichTermPrevails(t *testing.T) {
	type overrides = []policy.Override
	const (
		floor   = `windows: [{name: promo, start: "11:00", end: "13:00", min: 20}]`
		ceiling = `windows: [{name: night, start: "11:00", end: "13:00", max: 12}]`
		budget  = "budgets: [{name: db, capacity: 1300, accesses: 1}]"
	)
	for name, c := range map[string]struct {
		rest      string
		overrides overrides
		want      string
		limited   bool
	}{
		"the highest factor":       {"", overrides{{Factor: 1.2}, {Factor: 1.55}}, "16 override/inc-1", false},
		"a factor on a floor":      {floor, overrides{{Factor: 1.5}}, "30 override/inc-0", false},
		"a factor under a ceiling": {ceiling, overrides{{Factor: 3}}, "12 override/inc-0", false},
		"a min over a ceiling":     {ceiling, overrides{{Min: 40}}, "40 override/inc-0", false},
		"a min over a hold":        {"", overrides{{Hold: policy.HoldAll}, {Min: 40}}, "40 override/inc-1", false},
		"a hold under a floor":     {floor, overrides{{Hold: policy.HoldAll}}, "14 override/inc-0", false},
		"a hold over a ceiling":    {ceiling, overrides{{Hold: policy.HoldScaleDown}}, "14 override/inc-0", false},
		"the lowest max":           {floor, overrides{{Min: 40}, {Max: new(7)}, {Max: new(5)}}, "5 override/inc-2", true},
		"a max under a min":        {"", overrides{{Min: 12}, {Max: new(9)}}, "9 override/inc-1", true},
		"a hold under a factor":    {"", overrides{{Factor: 2}, {Hold: policy.HoldAll}}, "14 override/inc-1", true},
		"a max alone":              {"", overrides{{Max: new(9)}}, "9 override/inc-0", false},
		"a budget":                 {budget, overrides{{Min: 40}}, "13 budget/db", true},
		"the object's maximum":     {"", overrides{{Min: 900}}, "500 maxReplicaCount", true},
		"the object's minimum":     {"", overrides{{Max: new(0)}}, "1 minReplicaCount", true},
	} {
		l := newTimeline(t, atOnce+tenByLoad+c.rest, 14)
		l.override(time.Hour, c.overrides...)
		l.last = decide.Decide(l.policy, l.observe(noon))
		if got := fmt.Sprint(l.last.Desired, " ", l.last.Bound.String()); got != c.want || l.warned("override-limited") != c.limited {
			t.Errorf("%s: got %s, want %s and limited %v:\n%s", name, got, c.want, c.limited, l.says())
		}
	}
}

func TestAFactorNeverCompounds(t *testing.T) {
	for name, c := range map[string]struct {
		policy string
		fault  func(*timeline)
		most   int
	}{
		"a load":           {tenByLoad, func(*timeline) {}, 15},
		"a wait":           {tenByLoad + "scaleDown: {for: 30m}", func(l *timeline) { l.set("qps", 100) }, 15},
		"a failed reading": {tenByLoad, func(l *timeline) { l.spoil("qps") }, 15},
		"a kept reading":   {tenByLoad, func(l *timeline) { l.keep("qps") }, 15},
		"a rollout":        {tenByLoad, func(l *timeline) { l.surge = 1 }, 17},
		"a level":          {"signals: [{name: pool, level: 0.5, above: 0.8, below: 0.2}]", func(*timeline) {}, 10},
		"a backlog": {
			"signals: [{name: q, backlog: 0, arrivalRate: 1000, perReplica: 100, drainWithin: 5m}]", func(*timeline) {}, 15,
		},
	} {
		l := newTimeline(t, c.policy, 10)
		l.override(3*time.Hour, policy.Override{Factor: 1.5})
		var first, later []int
		l.now, first = l.run(l.now, time.Minute)
		c.fault(l)
		_, later = l.run(l.now, time.Hour)
		if slices.Max(append(first, later...)) > c.most || first[0] < min(c.most, 15) {
			t.Errorf("%s: went through %v, want at most %d", name, slices.Compact(append(first, later...)), c.most)
		}
	}
}

func TestAFactorDoesNotCompoundOnUsageThatEveryPodHas(t *testing.T) {
	l := newTimeline(t, "signals: [{name: heap, podUsage: 64, target: 80}]", 10)
	l.override(3*time.Hour, policy.Override{Factor: 1.5})
	l.expect(time.Hour, 12)
}

func TestAnOverrideEndsThroughScaleDownsWait(t *testing.T) {
	for name, o := range map[string]policy.Override{"a factor": {Factor: 2}, "a min": {Min: 20}} {
		t.Run(name, func(t *testing.T) {
			l := newTimeline(t, tenByLoad+"scaleDown: {for: 10m}", 10)
			l.override(30*time.Minute, o)
			l.expect(15*time.Minute, 20)
			l.wantSaid("until 2026-06-15 12:30 UTC: retries")
			l.set("qps", 100)
			l.expect(time.Minute, 20)
			l.set("qps", 1000)
			l.expect(23*time.Minute, 20)
			l.wantSaid("!retries")
			l.expect(2*time.Minute, 20, 10)
		})
	}
}

func TestAMaxAndAHoldEndAtOnce(t *testing.T) {
	l := newTimeline(t, tenByLoad+"scaleDown: {for: 60m}", 10)
	l.override(10*time.Minute, policy.Override{Max: new(5)})
	l.expect(10*time.Minute, 5)
	l.expect(time.Minute, 10)
	l.override(10*time.Minute, policy.Override{Hold: policy.HoldAll})
	l.set("qps", 2000)
	l.expect(10*time.Minute, 10)
	l.expect(time.Minute, 20)
}

func TestAnOverrideActsWithNoReading(t *testing.T) {
	l := newTimeline(t, tenByLoad, 10)
	l.spoil("qps")
	l.override(5*time.Minute, policy.Override{Min: 20})
	l.expect(10*time.Minute, 20)
	l.override(5*time.Minute, policy.Override{Max: new(4)})
	l.expect(10*time.Minute, 4)
}

func TestAMaxThatMayHaveBeenEndedUnseenScalesNothingDown(t *testing.T) {
	l := newTimeline(t, tenByLoad, 10)
	l.expect(time.Minute, 10)
	l.lastSeen = 10
	l.override(time.Hour, policy.Override{Max: new(4)})
	l.expect(10*time.Minute, 10)
}

func TestAnOverrideThatWillHoldAPromoBackWarnsBeforehand(t *testing.T) {
	l := newTimeline(t, tenByLoad+`windows: [{name: promo, start: "12:20", end: "13:00", min: 20, lead: 1m}]`, 10)
	l.override(time.Hour, policy.Override{Max: new(12)})
	l.expect(10*time.Minute, 10)
	if !l.warned(decide.FloorAtRisk) {
		t.Errorf("no warning in:\n%s", l.says())
	}
	l.expect(15*time.Minute, 10, 12)
	l.wantSaid("overrules window promo")
}

func TestAnOverrideThatCannotActYetSaysWhy(t *testing.T) {
	l := newTimeline(t, tenByLoad, 10)
	l.hpa.Spec.Behavior = nil
	l.expect(time.Minute, 10)
	l.override(time.Hour, policy.Override{Max: new(3)})
	l.expect(4*time.Minute, 10)
	l.wantSaid("only after the HPA's scale-down window of 5m")
	l.hpa.Spec = promptHPA() // as it advises
	l.expect(time.Minute, 3)

	l.spoil("qps")
	l.override(time.Hour, policy.Override{Factor: 3})
	l.expect(time.Minute, 3)
	l.wantSaid("no usable reading; use min")
}
