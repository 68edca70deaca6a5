package status

import (
	"errors"

	"github.com/headroom/headroom/pkg/decide"
)

// Answer is what KEDA is told of a trigger. Package decide says whether that is an error, and this one words it.
type Answer struct {
	decide.Answer
	Err       error // what goes in place of a value or an activity that there is not
	NeedsEdit bool  // Err is in the trigger as it is written, so it will not pass
}

func (s *Status) answer() Answer {
	a := s.Decision.Answer()
	if s.Fault != nil {
		errorIsSafer := s.TargetRecalled && s.Object.Spec.Fallback == nil // it keeps the real count, whatever that is
		trigger := decide.Undecided{
			Shadow:        s.Shadow,
			TargetUnknown: !s.TargetKnown || errorIsSafer,
			ValuePerPod:   s.Spec().MetricType == "Value",
		}
		a = trigger.Answer(&s.Observation)
		if s.Crashed() {
			a = trigger.Hold(&s.Observation)
		}
	}
	if !a.NoValue {
		return Answer{Answer: a}
	}
	// With no cluster the count is the last answer, so 0 may only mean that there has been none yet.
	if s.Object.Partial && !a.Active {
		a.NoActivity = true
	}
	return Answer{Answer: a, Err: s.whyNoValue(), NeedsEdit: s.Err != nil}
}

func (s *Status) whyNoValue() error {
	if s.Fault != nil {
		return s.Fault
	}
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
