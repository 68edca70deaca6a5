package decide

import "github.com/headroom/headroom/pkg/hpa"

// This file models what KEDA does after headroom has answered.

// freeze is the decision for an object that KEDA does not scale.
func (r *run) freeze() {
	pause := &r.o.Pause
	count := r.Current
	if pause.Replicas != nil {
		count = *pause.Replicas
		r.record(Rule{Kind: ByPause}, count, say("keda.pausedAt"))
	}
	r.bind(Rule{Kind: ByPause}, count)
	r.Active, r.Reported, r.Landing = r.Desired > 0, float64(r.Desired), r.Desired
	if pause.All {
		r.findWindows()
		r.measureSignals()
		r.warnOfFloors()
		r.warnOfOverrides()
	}
}

func (r *run) canGrow() bool {
	b := r.o.HPA.Behavior
	return !r.o.Pause.ScaleOut && (b == nil || b.Up.Select != hpa.SelectDisabled)
}

func (o *Observation) canShrink() bool {
	b := o.HPA.Behavior
	return !o.Pause.ScaleIn && (b == nil || b.Down.Select != hpa.SelectDisabled)
}

// unmoved is the count when the HPA makes no move of its own. It still enforces the object's bounds, except at zero.
func (r *run) unmoved() int {
	if r.Current == 0 && (r.o.Idle != nil || r.o.HPA.Min == 0) {
		return 0
	}
	return max(min(r.Current, r.o.HPA.Max), r.o.HPA.Min)
}

func (r *run) applyPause() {
	switch n := r.unmoved(); {
	case r.o.Pause.ScaleOut && r.Desired > n:
		r.step(Rule{Kind: ByPause}, n, say("keda.pausedScaleOut"))
	case r.o.Pause.ScaleIn && r.Desired < n:
		r.step(Rule{Kind: ByPause}, n, say("keda.pausedScaleIn"))
	}
}

// applyIdle comes after the value for the HPA has been found, since the HPA goes on acting until cooldownPeriod is over.
func (r *run) applyIdle() {
	idle := r.o.Idle
	if idle == nil || r.Active || r.Desired <= *idle || r.o.Pause.ScaleIn && r.Current > *idle || r.o.OtherTriggers {
		return
	}
	if r.Desired <= r.o.HPA.Min && !r.p.Shadow {
		r.Reported = float64(*idle)
	}
	r.step(Rule{Kind: ByIdle}, *idle, say("keda.idle"))
	if !r.p.Shadow {
		r.Landing = *idle
	}
}

// applyFormula reports 0 for an object that is not active, since any other value would wake it or keep it awake.
// One that never goes to zero is told what it needs, as it is without a formula.
func (r *run) applyFormula() {
	least := r.o.HPA.Min
	if !r.o.Formula || r.Active || r.p.Shadow || least > 0 && r.o.Idle == nil && r.Desired > least {
		return
	}
	if r.Reported = 0; r.Desired > least && (r.o.canShrink() || r.Current == 0) {
		r.step(Rule{Kind: ByIdle}, least, say("keda.formula"))
	}
	if r.o.canShrink() {
		r.Landing = r.Desired
	}
}

// errorScalesDown reports whether KEDA would answer a failed call by lowering the count.
func (r *run) errorScalesDown() bool {
	return r.o.FallbackLowers && r.o.Fallback < max(r.Current, r.stay)
}
