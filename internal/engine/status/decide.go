package status

import (
	"slices"

	"github.com/headroom/headroom/pkg/decide"
)

// Decidable reports whether there is a policy to decide by, and a target to decide for.
func (s *Status) Decidable() bool { return s.TargetKnown && s.Runs != nil }

// Decide gives a Status its Decision, as if no other shared its budgets.
func (s *Status) Decide() {
	if s.Decidable() {
		s.Take(decide.Decide(s.Runs, s.Observation))
	} else if s.TargetKnown {
		n := s.Observation.Target.Replicas
		s.Decision = decide.Decision{Current: n, Desired: n, Reported: float64(n), Landing: n, Active: n > 0}
	}
}

// Take makes a decision the Status's own.
func (s *Status) Take(d decide.Decision) {
	s.Decision = d
	if s.Rejected != nil {
		warning := decide.Warning{Kind: decide.InvalidEdit, Message: s.Rejection()}
		s.Decision.Warnings = slices.Insert(d.Warnings, 0, warning)
	}
}
