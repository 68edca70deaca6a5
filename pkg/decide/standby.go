package decide

import "time"

// holdWhenCutOff keeps the count while another replica of headroom may know better, or the HPA may have followed answers
// whose effect cannot be seen. Were a surge answered with 9 while 5 are still on record, a signal that then holds the
// count at 5 would remove four replicas.
func (r *run) holdWhenCutOff() {
	var reason Message
	switch {
	case r.o.Target.Stale && (len(r.p.Signals) > 0 || r.o.Standby || r.p.Shares()):
		r.warn(BadReading, "", "replica.noCluster")
		reason = say("hold.noCluster")
	case r.o.Standby:
		r.warn(NoLeader, "", "replica.noLeader")
		reason = say("hold.standby")
	default:
		return
	}
	if r.Desired < r.stay {
		r.step(Rule{Kind: ByHold}, r.stay, reason)
	}
	r.awake, r.stepsDown = r.awake || r.stay > 0, false
}

// disconnection is what a standby that cannot see the cluster knows of the count that a leader elsewhere may have set.
type disconnection struct {
	doubted time.Time // since when it has lacked a reading
	lost    time.Time // from then on the count may be over anything that this replica has worked out
}

func (r *run) cutOff() bool { return r.o.Standby && r.o.Target.Stale }

// countIsUnknown reports whether any answer might lower the count, or take back a share that was handed on.
//
// A standby that cannot see the cluster reads what the leader reads, so the highest count that it has worked out is at
// least the real one. That ends when it misses a reading, when it reads pods that it has not seen, or when a signal builds on a count that it cannot see.
// It never answers with the count that it last saw: a failed call keeps the real one, whatever that is.
func (r *run) countIsUnknown() bool {
	m, now, sync := &r.memory.disconnection, r.o.Now, r.o.HPA.SyncPeriod()
	if !r.cutOff() {
		*m = disconnection{}
		return r.o.Target.Stale && r.p.Shares()
	}
	doubt := r.doubt || r.floor.doubt || r.o.KEDA.Pause.ScaleOut || r.overrides.ceiling() != nil // either may have been lifted
	for i := range r.limits {
		doubt = doubt || r.limits[i].doubt()
	}
	switch m.doubted = since(m.doubted, doubt, now); {
	case doubt && now.Sub(m.doubted) >= sync, r.unknownPods:
		m.lost = now
	case r.buildsOnCount && m.lost.IsZero():
		m.lost = now.Add(2 * sync) // its first step is the same as the leader's
	}
	_, hard := r.budgetCeilings()
	atCeiling := r.Desired >= min(hard, r.ceiling.replicas)
	return r.p.Shares() || !atCeiling && (r.Desired <= r.Current || doubt || !m.lost.IsZero() && !now.Before(m.lost))
}
