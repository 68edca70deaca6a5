package decide

// Hold is Answer for a trigger whose owner has nothing to fix. It gives an error only if the count is not known,
// since an error sets off KEDA's fallback, which could also raise the count past a shared budget.
func (u Undecided) Hold(o *Observation) Answer {
	if u.TargetUnknown || u.ValuePerPod || o.Target.Stale {
		return u.Answer(o)
	}
	return call{Observation: o, shadow: u.Shadow}.hold(valueToStay(o))
}
