package report

import (
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// Inactive returns what KEDA makes of an object that is not active, and the answer that lets it.
// This comes after Aim, since the HPA goes on acting until cooldownPeriod is over.
func Inactive(f *observed.Facts, replicas int, a Answer) (Answer, rule.Ruling) {
	var r rule.Ruling
	if goesIdle(f, replicas) {
		idle := *f.KEDA.Idle
		r.Add(rule.AtMost(rule.Rule{Kind: rule.ByIdle}, idle, message.New("keda.idle")))
		a = toIdle(f, replicas, a)
		replicas = idle
	}
	if !formulaWouldWake(f, replicas) {
		return a, r
	}

	a.Value = 0
	if f.CanShrink() || f.Target.Replicas == 0 {
		r.Add(rule.AtMost(rule.Rule{Kind: rule.ByIdle}, f.HPA.Min, message.New("keda.formula")))
	}
	if f.CanShrink() {
		a.Landing = min(replicas, f.HPA.Min)
	}
	return a, r
}

func goesIdle(f *observed.Facts, replicas int) bool {
	k := f.KEDA
	if k.Idle == nil || k.Others.CanWake() {
		return false
	}
	isPausedAboveIt := k.Pause.ScaleIn && f.Target.Replicas > *k.Idle
	return replicas > *k.Idle && !isPausedAboveIt
}

func toIdle(f *observed.Facts, replicas int, a Answer) Answer {
	if f.Policy.Shadow {
		return a
	}
	a.Landing = *f.KEDA.Idle
	if replicas <= f.HPA.Min {
		a.Value = float64(a.Landing)
	}
	return a
}

// formulaWouldWake reports whether any value but 0 would wake the object, or keep it awake.
// One that never goes to zero is told what it needs, as it is without a formula.
func formulaWouldWake(f *observed.Facts, replicas int) bool {
	needsItsValue := !f.KEDA.ReachesZero(f.HPA) && replicas > f.HPA.Min
	return f.KEDA.Formula && !f.Policy.Shadow && !needsItsValue
}
