package decide

import "github.com/headroom/headroom/pkg/policy"

// report finds the value to tell KEDA. The HPA ignores one within its tolerance, so 22 replicas would
// never become a promo's 24, nor 11 a budget's 10, if the count were simply reported as it is.
func (r *run) report() {
	ceiling, hard := r.budgetCeilings()
	r.Reported, r.Landing = r.aim(r.Desired, r.stepsUp || r.drainIsLate, ceiling, hard)
	if r.Desired > r.o.HPA.Max {
		r.Reported = max(r.Reported, float64(r.Desired))
	}
	r.overshoots = r.Reported > float64(r.Desired)

	lowest := min(ceiling, r.ceiling.replicas)
	r.Blind = r.Blind && r.least() == 0 && lowest >= max(r.n, r.o.KEDA.Fallback)
	r.Blind = r.Blind && !r.p.ReadsTriggers() // KEDA would count the error, and its count of errors is what shows a trigger to be failing
	r.Blind = (r.countIsUnknown() || r.Blind) && !r.errorScalesDown()

	switch n := r.unmoved(); {
	case r.Landing > n && !r.canGrow() && (n > 0 || r.o.KEDA.Pause.ScaleOut), r.Landing < n && !r.o.canShrink() && (r.Landing > 0 || r.o.KEDA.Pause.ScaleIn):
		r.Reported, r.Landing, r.overshoots = float64(r.Desired), n, false
	case !r.canGrow(), r.Desired > r.o.HPA.Max:
	case r.Landing < min(r.Desired, r.floor.replicas):
		r.warn(OutOfReach, r.floor.window, "floor.outOfReach",
			r.floor.window, r.Landing, r.Desired)
	case r.Landing < r.Desired && r.Desired > r.n && (r.Bound.Kind == ByBudget || r.Desired == ceiling && r.stepsUp):
		r.warn(OutOfReach, r.Bound.Name, "limit.outOfReach",
			replicas(r.Desired), r.Landing)
	}
	if r.p.Shadow {
		r.shadow()
	}
}

// least is the highest floor, of a window or of an override, that must get through the HPA's tolerance.
func (r *run) least() int { return max(r.floor.replicas, r.overrides.least) }

// shadow leaves the count to the object's other triggers, or holds it if there are none.
func (r *run) shadow() {
	r.Blind, r.overshoots = false, false
	r.Reported, r.Landing = 0, r.Current
	if !r.o.KEDA.OtherTriggers || r.o.KEDA.Formula {
		r.Reported = float64(r.n)
		if value, ok := r.o.HPA.ValueFor(r.n, r.o.Target.Running); ok {
			r.Reported = value
		}
	}
}

// budgetCeilings returns the count that no scale-up may pass, and the count over which the object must come down.
func (r *run) budgetCeilings() (ceiling, hard int) {
	ceiling, hard = policy.MaxReplicas, policy.MaxReplicas
	for i := range r.limits {
		ceiling, hard = min(ceiling, r.limits[i].ceiling), min(hard, r.limits[i].hard)
	}
	return ceiling, hard
}

// aim returns the value that takes the HPA to count, or as near as it must go, and where it lands.
func (r *run) aim(count int, urgent bool, ceiling, hard int) (value float64, landing int) {
	if count == 0 {
		return 0, 0 // KEDA, not the HPA, scales to zero
	}
	spec, running := r.o.HPA, r.o.Target.Running
	if value, ok := spec.ValueFor(count, running); ok {
		return value, count
	}

	stays := spec.Landing(float64(count), running)
	up, down := min(spec.NearestUp(running), spec.Max), max(spec.NearestDown(running), spec.Min, 1)
	landing = stays
	switch {
	case stays < count:
		if must := stays < r.least() || urgent && count > r.n; must && up <= min(ceiling, r.ceiling.replicas) {
			landing = up
		}
	case stays > hard,
		stays > r.ceiling.replicas && (down >= r.least() || r.overrides.max != nil && stays > *r.overrides.max.Max),
		r.stepsDown && count < r.n && down >= max(r.least(), r.others):
		landing = down
	}
	if value, ok := spec.ValueFor(landing, running); ok && landing != stays {
		return value, landing
	}
	return float64(count), stays
}
