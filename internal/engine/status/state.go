package status

import (
	"github.com/headroom/headroom/pkg/decide"
)

// State is a trigger's condition in a word: one of these, or the kind of its worst warning.
type State string

// The states that are not warnings.
const (
	Steady         State = "steady"
	Paused         State = "paused"
	Overridden     State = "overridden"
	ScalingUp      State = "scaling-up"
	ScalingDown    State = "scaling-down"
	WarmingUp      State = "warming-up"
	AtMaximum      State = "at-maximum"
	WindowNotReady State = "window-not-ready"
	NoReadings     State = "no-readings"
	NoTarget       State = "no-target"
	BrokenPolicy   State = "broken-policy"
	InternalError  State = "internal-error"
)

// Severity is how much a state should worry its reader. The worst sorts first.
type Severity int

// The severities.
const (
	Critical Severity = iota
	Warning
	Busy
	Calm
)

// Severity is Warning for most kinds of warning.
func (s State) Severity() Severity {
	switch s {
	case Steady, Paused:
		return Calm
	case ScalingUp, ScalingDown, WarmingUp, Overridden:
		return Busy
	case BrokenPolicy, InternalError, NoTarget, NoReadings, WindowNotReady,
		State(decide.CannotCatchUp), State(decide.FloorHeldBack),
		State(decide.Stuck), State(decide.Overdrawn), State(decide.InvalidEdit), State(decide.HPACannotAct):
		return Critical
	default:
		return Warning
	}
}
