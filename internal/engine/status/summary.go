package status

import (
	"math"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// ChartedSignals is how many of a policy's signals have their loads in a Summary.
const ChartedSignals = 2

// Summary is what is kept of a live Status: the answer, what went into it, and a few facts for those who read the
// whole fleet. The steps and their reasons are left out, since few are ever read and Explain can work them out again.
// Nothing changes a Summary.
type Summary struct {
	*manifest.Trigger
	Answer         Answer
	Observation    decide.Observation      // with the Memory that the decision began from
	Loads          [ChartedSignals]float32 // negative where a signal has no reading of its own
	TargetKnown    bool
	TargetRecalled bool
	// Quiet is set if the trigger is Steady, asks for no other count, and no window has overruled its signals.
	Quiet bool

	runs       *policy.Policy
	fault      error
	comparison *Comparison // nil unless it is a shadow

	// member is the whole Status of a member of a shared budget. Its decision depends on every other member's
	// observation, so to explain it again would take as long, and as much memory, as to divide the budget.
	member *Status
}

// Summary returns what to keep of a Status that has been decided.
func (s *Status) Summary() Summary {
	summary := Summary{
		Trigger:        s.Trigger,
		Answer:         s.answer(),
		Observation:    s.Observation,
		Loads:          s.Loads(),
		TargetKnown:    s.TargetKnown,
		TargetRecalled: s.TargetRecalled,
		Quiet:          s.Health().State == Steady && !s.AsksForChange() && s.Decision.Driver.Kind != decide.ByWindow,
		runs:           s.Runs,
		fault:          s.Fault,
	}
	if s.Shadow {
		summary.comparison = new(s.Comparison)
	}
	if s.Runs != nil && s.Runs.Shares() {
		summary.Observation.Memory = decide.Memory{}
		summary.member = new(*s)
		summary.member.Observation = summary.Observation
	}
	return summary
}

// Shares reports whether the trigger is a member of a shared budget.
func (s *Summary) Shares() bool { return s.member != nil }

// Explain returns the Status that gave the Answer. Decide is pure, so the same observation gives the same decision.
func (s *Summary) Explain() *Status {
	if s.member != nil {
		return s.member
	}
	st := &Status{
		Trigger:        s.Trigger,
		Runs:           s.runs,
		Observation:    s.Observation,
		Fault:          s.fault,
		TargetKnown:    s.TargetKnown,
		TargetRecalled: s.TargetRecalled,
	}
	if s.comparison != nil {
		st.Comparison = *s.comparison
	}
	st.Decide()
	st.Observation.Memory = decide.Memory{}
	return st
}

// Explain returns the Status of each Summary.
func Explain(summaries []*Summary) []*Status { return convert(summaries, (*Summary).Explain) }

// AsksForChange reports whether the decision could be why the count changes next.
func (s *Status) AsksForChange() bool {
	d := &s.Decision
	goesIdle := !d.Active && d.Current > 0
	return d.Desired != d.Current || d.Landing != d.Current || goesIdle
}

// Loads returns those of the first signals. It is negative for one that has no reading of its own.
func (s *Status) Loads() (loads [ChartedSignals]float32) {
	measures := s.Decision.Signals
	for i := range loads {
		loads[i] = -1
		if s.Fault == nil && i < len(measures) && measures[i].Quality > decide.Default {
			loads[i] = float32(min(measures[i].Load, math.MaxFloat32))
		}
	}
	return loads
}
