package status

import (
	"github.com/headroom/headroom/internal/crash"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
)

// Crashed reports whether the Fault is a panic of headroom's own.
func (s *Status) Crashed() bool { return s.Fault != nil && crash.Is(s.Fault) }

// Crash makes a Status hold its count, after a panic in the work on it. It must be decided again.
//
// The first time, its pods are still charged to its shared budgets, as those of a broken policy are.
// If even that panics, a second call leaves it no policy at all.
func (s *Status) Crash(caught error) {
	if s.Crashed() {
		s.Runs = nil
	} else {
		s.Fault = message.NewError("at", s.Object.Key(), message.NewError("object.crashed", caught))
	}
	s.Observation.Target.Frozen = true
	s.Observation.KEDA.Pause.All = false // or its signals and windows would be looked at
	s.Decision = decide.Decision{}
}
