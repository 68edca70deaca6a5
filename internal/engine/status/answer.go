package status

import (
	"errors"
	"slices"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
)

// Answer is what KEDA is told of a trigger.
type Answer struct {
	Value  float64
	Active bool

	Err         error // if it is set, it takes the place of Value
	ActiveKnown bool  // if it is not set, Err takes the place of Active too
	NeedsEdit   bool  // Err is in the trigger as it is written, so it will not pass
}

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
	s.Decision.Blind = d.Blind && !s.TakingOver
	if s.Rejected != nil {
		why := message.New("policy.lastValid", decode.Problems(s.Rejected))
		warning := decide.Warning{Kind: decide.InvalidEdit, Message: why}
		s.Decision.Warnings = slices.Insert(d.Warnings, 0, warning)
	}
}

func (s *Status) answer() Answer {
	o, d := &s.Observation, &s.Decision
	held := func() Answer { return Answer{Value: s.holdValue(), Active: o.Target.Replicas > 0, ActiveKnown: true} }
	switch {
	case s.Shadow && s.OtherTriggers && !s.Formula:
		return Answer{ActiveKnown: true}
	case s.TargetKnown && (s.Shadow || s.Err != nil && o.KEDA.ErrorScalesDown(o.Target.Replicas)):
		return held()
	case s.Err != nil:
		return Answer{Err: s.Err, NeedsEdit: true}
	case s.Fault != nil:
		return Answer{Err: s.Fault}
	case o.KEDA.Pause.All && o.Target.Stale: // KEDA asks about no paused object, so the pause has been lifted unseen
		return Answer{Err: s.blindError()}
	case o.KEDA.Pause.All:
		return held()
	case d.Blind:
		// Of an object that is known only from calls, a count of 0 may only mean that there has been no answer yet.
		return Answer{Err: s.blindError(), Active: d.Active, ActiveKnown: d.Active || !s.Object.Partial}
	}
	return Answer{Value: d.Reported, Active: d.Active, ActiveKnown: true}
}

// holdValue keeps the count where it is, even if the policy is broken.
func (s *Status) holdValue() float64 {
	o := &s.Observation
	value, exact := o.HPA.ValueFor(o.Target.Replicas, o.Target.Running)
	switch {
	case s.Spec().MetricType == "Value":
		return 1 // the HPA multiplies this by the pods
	case !o.Target.Frozen:
		return s.Decision.Reported
	case exact && o.Target.Replicas > 0:
		return value
	}
	return float64(o.Target.Replicas)
}

func (s *Status) blindError() error {
	text := s.Object.Key() + ": no signal is usable, so the count holds"
	if s.Observation.Target.Stale {
		text = s.Object.Key() + ": headroom cannot tell how many replicas run, so the count holds"
	}
	for _, w := range s.Decision.Warnings {
		if w.Kind == decide.BadReading {
			text += "; " + w.String()
		}
	}
	return errors.New(text)
}
