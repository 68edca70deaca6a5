package status

import (
	"github.com/headroom/headroom/pkg/decide"
)

// Verdict is whether a trigger has a problem. Of several triggers' verdicts, the greatest counts.
type Verdict int

// The verdicts.
const (
	Absent  Verdict = iota
	Unknown         // such as a backlog whose source is down, which has not caught up just because it cannot be seen
	Present
)

// Has says whether the trigger has a problem, even if a worse one is its State. The problem is
// BrokenPolicy, WindowNotReady, Overridden or a kind of warning.
func (h Health) Has(problem State) Verdict {
	s := h.status
	switch {
	case problem == BrokenPolicy:
		return presentIf(s.Err != nil || s.Rejected != nil)
	case s.Shadow:
		return Absent
	case s.Fault != nil:
		return Unknown
	case problem == Overridden:
		return presentIf(len(s.Decision.Overrides) > 0)
	case problem == WindowNotReady:
		return presentIf(h.Late() != nil)
	case s.Warning(decide.WarningKind(problem)) != nil:
		return Present
	case s.Observation.Target.Frozen, problem == State(decide.CannotCatchUp) && !s.knowsEveryDrain():
		return Unknown
	}
	return Absent
}

func presentIf(is bool) Verdict {
	if is {
		return Present
	}
	return Absent
}

func (s *Status) knowsEveryDrain() bool {
	backlogs := 0
	for i := range s.Policy.Signals {
		if s.Policy.Signals[i].DrainWithin > 0 {
			backlogs++
		}
	}
	return len(s.Decision.Drains) == backlogs
}
