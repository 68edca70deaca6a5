// Package measured corrects a budget's declared costs by what its downstream really sees.
//
// A reading that is late, or a backlog that may or may not keep its consumers busy, gives a range for the correction
// and not one value. The correction moves only as far as it must to be in that range, which is what keeps it calm.
package measured

import (
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

const (
	leastDeclared = 0.1  // of the limit. Under that, other traffic would be taken for the members' own
	mostMoving    = 0.05 // of what is declared. In a large budget some member is always scaling
	cutSlack      = 0.25 // of a replica, or a reading that is a little low would leave a whole one too many
	clearExcess   = 1.1  // times the limit. A smaller one may be noise, or too small for any cut to end
	warnAbove     = 1.2
)

// Verdict is what a budget's readings say of all of its members.
type Verdict struct {
	feedback feedback

	membersAreBusy bool          // they declare enough to be the cause of what is measured
	isOverNow      bool          // the latest reading is over the limit
	staysOver      bool          // so are the recent ones, with the members busy
	excess         float64       // what is measured over the limit, once that has lasted half a lag; otherwise 0
	settlingTime   time.Duration // after a change of count, until the reading shows it
}

// Correction returns the factor by which the costs are over those that were declared. It is at least 1.
func (v *Verdict) Correction() float64 { return v.feedback.correction }

// SupportedCorrection returns the part of the Correction that may take replicas from one member for another.
// The rest is remembered from earlier readings, such as those of other traffic that has gone. It is at least 1.
func (v *Verdict) SupportedCorrection() float64 { return max(v.feedback.supported, 1) }

// LastCorrection returns the Correction of the last decision.
func LastCorrection(members []Member) float64 { return lastFeedback(members).correction }

// Review compares what the members declare with what the downstream sees.
func Review(members []Member) Verdict {
	v := Verdict{feedback: lastFeedback(members)}
	reader := findReader(members)
	if reader == nil {
		v.feedback.samples = nil
		return v
	}

	room, lag := reader.Room, reader.Budget.MeasuredLag
	now := takeSample(reader, members)
	v.feedback.add(now, lag)
	recent, whole := v.feedback.extremes(lag/2), v.feedback.extremes(lag+lag/2)

	v.membersAreBusy = now.declared.high >= leastDeclared*room && now.declared.high > 0
	v.isOverNow = now.measured.low > room
	v.staysOver = recent.measured.low > room && v.membersAreBusy && !reader.NoPast
	v.settlingTime = lag
	if recent.measured.high > 1.1*recent.measured.low {
		v.settlingTime += lag / 2 // the reading may still be catching up
	}

	hasWatchedLongEnough := reader.NoPast || !reader.Within(v.feedback.samples[0].from, lag/2)
	if !hasWatchedLongEnough {
		return v
	}
	if recent.measured.low > room {
		v.excess = recent.measured.low / room
	}
	countsAreSteady := movingAccesses(members, v.settlingTime) <= mostMoving*whole.declared.high
	if v.membersAreBusy && countsAreSteady {
		v.feedback.update(recent.measured, v.declaredRange(whole), lag)
	}
	if v.feedback.extremes(lag).measured.high > clearExcess*room {
		v.feedback.supported = 0 // members are cut for that excess, and a handover would cut them for it again
	}
	return v
}

// declaredRange leaves out load that replicas held back by a correction may be turning away, which then costs nothing.
func (v *Verdict) declaredRange(past sample) extent {
	if v.staysOver && v.feedback.correction > 1 && past.served > 0 {
		return extent{past.declared.low, past.served}
	}
	return past.declared
}

// movingAccesses returns the declared accesses per second of the replicas that have come or gone within wait.
func movingAccesses(members []Member, wait time.Duration) (accesses float64) {
	for i := range members {
		m := &members[i]
		if m.hasScaledWithin(wait) {
			moved := m.Loop.lastMove.warmPods
			accesses += (moved.high - moved.low) * m.AccessesPerReplica
		}
	}
	return accesses
}

// Apply records the verdict in a member's loop, which must not be nil, and returns its warnings.
func (v *Verdict) Apply(m *Member) (w rule.Warnings) {
	loop, name := m.Loop, m.Budget.Name
	hasLastingExcess := v.excess > 0 && !m.hasScaledWithin(v.settlingTime)
	loop.feedback = v.feedback
	loop.staysOver = v.staysOver
	switch {
	case !v.isOverNow:
		loop.cutTo = 0
	case hasLastingExcess:
		loop.cutTo = max(1, round.Up(float64(m.Replicas)/v.excess-cutSlack))
	}

	if v.Correction() > warnAbove && m.Budget.Accesses != nil {
		w.Warn(rule.CostTooLow, name, "limit.costTooLow", name, v.Correction())
	}
	aCutWillEndIt := v.membersAreBusy && loop.cutTo < m.Replicas
	switch capacity := m.Room + m.Reserved; {
	case !hasLastingExcess, m.Measured == nil, aCutWillEndIt:
	case v.membersAreBusy && m.Replicas > 1:
		w.Warn(rule.Overdrawn, name, "limit.slightExcess", name, *m.Measured, capacity)
	default:
		w.Warn(rule.Overdrawn, name, "limit.otherTraffic", name, *m.Measured, capacity)
	}
	return w
}
