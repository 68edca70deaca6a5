package decide

// This file models what KEDA does after headroom has answered.

// freeze is the decision for an object that KEDA does not scale.
func (r *run) freeze() {
	pause := &r.o.KEDA.Pause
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

func (r *run) canGrow() bool { return r.o.KEDA.CanGrow(r.o.HPA) }

func (o *Observation) canShrink() bool { return o.KEDA.CanShrink(o.HPA) }

func (r *run) unmoved() int { return r.o.KEDA.Unmoved(r.o.HPA, r.Current) }

func (r *run) applyPause() {
	switch n := r.unmoved(); {
	case r.o.KEDA.Pause.ScaleOut && r.Desired > n:
		r.step(Rule{Kind: ByPause}, n, say("keda.pausedScaleOut"))
	case r.o.KEDA.Pause.ScaleIn && r.Desired < n:
		r.step(Rule{Kind: ByPause}, n, say("keda.pausedScaleIn"))
	}
}

// applyIdle comes after the value for the HPA has been found, since the HPA goes on acting until cooldownPeriod is over.
func (r *run) applyIdle() {
	idle := r.o.KEDA.Idle
	if idle == nil || r.Active || r.Desired <= *idle || r.o.KEDA.Pause.ScaleIn && r.Current > *idle || r.o.KEDA.OtherTriggers {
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
	if !r.o.KEDA.Formula || r.Active || r.p.Shadow || least > 0 && r.o.KEDA.Idle == nil && r.Desired > least {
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
	return r.o.KEDA.ErrorScalesDown(max(r.Current, r.stay))
}
