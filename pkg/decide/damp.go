package decide

import "time"

// damp moves the count only as far as the signals have asked for throughout scaleUp or scaleDown.
func (r *run) damp() {
	up, down, now, m := r.p.ScaleUpFor, r.p.ScaleDownFor, r.o.Now, r.memory
	m.idle, m.doubted = since(m.idle, !r.awake, now), since(m.doubted, r.doubt, now)
	if r.o.NoPast || len(r.p.Signals) == 0 {
		return
	}
	asked := r.Desired
	m.lows = m.lows.add(now, -asked, up, 0)
	m.highs = m.highs.add(now, r.evidence(), down, unknownHigh)

	if allowed := max(r.n, -m.lows.highest(now)); up > 0 && asked > allowed {
		r.step(Rule{Kind: ByScaleUp}, allowed, say("wait.scaleUp", up))
	}
	highest := m.highs.highest(now)
	if allowed := min(r.n, highest); down > 0 && asked < allowed {
		reason := say("wait.scaleDown", down)
		if highest == unknownHigh {
			reason = say("wait.noHistory", m.highs.watched(now).Truncate(time.Second), down)
		}
		r.step(Rule{Kind: ByScaleDown}, allowed, reason)
		r.awake = m.idle.IsZero() || r.within(m.idle, down)
		r.stepsDown = false
	}
}

// evidence is what scaleDown records of this decision. A hold at N starts the wait again, so a short one is recorded as
// what was last asked for. Otherwise a failover, or one failed query, every half hour would keep an hour's wait from ending.
func (r *run) evidence() int {
	m := r.memory
	short := r.o.Now.Sub(m.doubted) <= min(time.Minute, r.p.ScaleDownFor/2)
	if r.doubt && (short || r.onlyLearning) && !r.o.Target.RollingOut && m.highs.span == r.p.ScaleDownFor {
		return max(r.sure, m.highs.current)
	}
	return r.Desired
}

// since returns when a condition became true, given when it had at the last look, or zero if it is false.
func since(began time.Time, isTrue bool, now time.Time) time.Time {
	switch {
	case !isTrue:
		return time.Time{}
	case began.IsZero() || began.After(now):
		return now
	}
	return began
}
