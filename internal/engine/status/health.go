package status

import (
	"slices"
	"time"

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
	case BrokenPolicy, NoTarget, NoReadings, WindowNotReady,
		State(decide.CannotCatchUp), State(decide.FloorHeldBack), State(decide.Stuck), State(decide.Overdrawn), State(decide.InvalidEdit):
		return Critical
	default:
		return Warning
	}
}

// Health is what the page, the API, the metrics, Events and notifications say of a trigger.
type Health struct {
	State State
	Worst *decide.Warning // the warning behind State, if one is
	// Floors are those whose pods are due. The first that is short makes the state WindowNotReady, if nothing is worse.
	Floors []Floor

	status *Status
}

// Floor is a window's floor, from the time when its pods should be ready.
type Floor struct {
	*decide.Opening
	Due           time.Time
	Ready, Needed int
	Paused        bool // and so the count is not following the floor
}

// Short reports whether too few pods are ready.
func (f *Floor) Short() bool { return f.Ready < f.Needed }

// Late returns the first floor that is short, or nil.
func (h Health) Late() *Floor {
	if i := slices.IndexFunc(h.Floors, func(f Floor) bool { return f.Short() }); i >= 0 {
		return &h.Floors[i]
	}
	return nil
}

// Health works out the trigger's state.
func (s *Status) Health() Health {
	h, d := Health{State: Steady, status: s}, &s.Decision
	switch {
	case s.Err != nil:
		return Health{State: BrokenPolicy, status: s}
	case s.Fault != nil:
		return Health{State: NoTarget, status: s}
	case s.Observation.KEDA.Pause.All:
		h.State = Paused
	case d.Bound.Kind == decide.ByMaximum:
		h.State = AtMaximum
	case s.Shadow:
	case s.Expected() > d.Current:
		h.State = ScalingUp
	case s.Expected() < d.Current && !s.OtherTriggers:
		h.State = ScalingDown
	case s.Warming() > 0:
		h.State = WarmingUp
	case len(d.Overrides) > 0:
		h.State = Overridden
	}
	for i, w := range d.Warnings {
		if state := State(w.Kind); h.Worst == nil || state.Severity() < h.State.Severity() {
			h.State, h.Worst = state, &d.Warnings[i]
		}
	}
	if d.Blind {
		h.State = NoReadings
	}
	if h.Floors = s.dueFloors(); h.Late() != nil && h.State.Severity() != Critical {
		h.State, h.Worst = WindowNotReady, nil
	}
	return h
}

func (s *Status) dueFloors() (floors []Floor) {
	o := &s.Observation
	if s.Shadow || !o.Target.PodsKnown {
		return nil
	}
	for i := range s.Decision.Windows {
		f := Floor{Opening: &s.Decision.Windows[i], Paused: o.KEDA.Pause.All || o.KEDA.Pause.ScaleOut}
		if f.Due = f.Start; !f.Opens.Before(f.Start) {
			f.Due = f.Due.Add(4 * o.HPA.SyncPeriod()) // with no lead, the replicas are only asked for at the start
		}
		if f.Floor == 0 || o.Now.Before(f.Due) {
			continue
		}
		// A budget or a bound that lowers the floor has a warning of its own. A pause excuses nothing: it is often one that was forgotten.
		if f.Ready, f.Needed = s.Pods().Ready, min(f.Floor, s.Decision.Desired); f.Paused {
			f.Needed = min(f.Floor, o.HPA.Max)
		}
		floors = append(floors, f)
	}
	return floors
}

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
	switch s := h.status; {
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

// Warning returns the first warning of a kind, or nil.
func (s *Status) Warning(kind decide.WarningKind) *decide.Warning {
	if i := slices.IndexFunc(s.Decision.Warnings, func(w decide.Warning) bool { return w.Kind == kind }); i >= 0 {
		return &s.Decision.Warnings[i]
	}
	return nil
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
