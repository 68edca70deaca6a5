package status

import (
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

// Health is what the page, the API, the metrics, Events and notifications say of a trigger.
type Health struct {
	State State
	Worst *decide.Warning // the warning behind State, if one is
	// Floors are those whose pods are due. One that is short makes the state WindowNotReady, if nothing is worse.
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
	for i := range h.Floors {
		if h.Floors[i].Short() {
			return &h.Floors[i]
		}
	}
	return nil
}

// Health works out the trigger's state.
func (s *Status) Health() Health {
	switch {
	case s.Crashed():
		return Health{State: InternalError, status: s}
	case s.Err != nil:
		return Health{State: BrokenPolicy, status: s}
	case s.Fault != nil:
		return Health{State: NoTarget, status: s}
	}
	h := Health{State: s.activity(), Worst: s.worstWarning(), Floors: s.dueFloors(), status: s}
	if h.Worst != nil {
		h.State = State(h.Worst.Kind)
	}
	if s.Decision.Blind {
		h.State = NoReadings
	}
	if h.Late() != nil && h.State.Severity() != Critical {
		h.State = WindowNotReady
		h.Worst = nil
	}
	return h
}

// activity is the state of a trigger that has no warning.
func (s *Status) activity() State {
	d := &s.Decision
	expected := s.Expected()
	switch {
	case s.Observation.KEDA.Pause.All:
		return Paused
	case d.Bound.Kind == decide.ByMaximum:
		return AtMaximum
	case s.Shadow:
		return Steady
	case expected > d.Current:
		return ScalingUp
	case expected < d.Current && !s.Others.Exist():
		return ScalingDown
	case s.Warming() > 0:
		return WarmingUp
	case len(d.Overrides) > 0:
		return Overridden
	}
	return Steady
}

// worstWarning returns the first of the most severe, or nil.
func (s *Status) worstWarning() (worst *decide.Warning) {
	for i := range s.Decision.Warnings {
		w := &s.Decision.Warnings[i]
		if worst == nil || State(w.Kind).Severity() < State(worst.Kind).Severity() {
			worst = w
		}
	}
	return worst
}

// Warning returns the first warning of a kind, or nil.
func (s *Status) Warning(kind decide.WarningKind) *decide.Warning {
	for i := range s.Decision.Warnings {
		if s.Decision.Warnings[i].Kind == kind {
			return &s.Decision.Warnings[i]
		}
	}
	return nil
}

func (s *Status) dueFloors() (floors []Floor) {
	o := &s.Observation
	if s.Shadow || !o.Target.PodsKnown {
		return nil
	}
	paused := o.KEDA.Pause.All || o.KEDA.Pause.ScaleOut
	// A budget or a bound that lowers a floor has a warning of its own.
	// A pause excuses nothing: it is often one that was forgotten.
	mostNeeded := s.Decision.Desired
	if paused {
		mostNeeded = o.HPA.Max
	}
	for i := range s.Decision.Windows {
		w := &s.Decision.Windows[i]
		due := w.Start
		if !w.Opens.Before(w.Start) {
			due = due.Add(4 * o.HPA.SyncPeriod()) // with no lead, the replicas are only asked for at the start
		}
		if w.Floor == 0 || o.Now.Before(due) {
			continue
		}
		needed := min(w.Floor, mostNeeded)
		floors = append(floors, Floor{Opening: w, Due: due, Ready: s.Pods().Ready, Needed: needed, Paused: paused})
	}
	return floors
}
