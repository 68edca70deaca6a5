package web

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/status"
	"github.com/headroom/headroom/pkg/decide"
)

// tone is how much a state should worry its reader. The worst sorts first.
type tone int

const (
	bad tone = iota
	warn
	busy
	calm
)

// String returns the tone's CSS class.
func (t tone) String() string { return [...]string{"bad", "warn", "busy", "calm"}[t] }

// state is a trigger's condition in a few words.
type state struct {
	Tone  tone
	Label string
}

func (s state) troubled() bool { return s.Tone <= warn }

var warningStates = map[decide.WarningKind]state{
	decide.CannotCatchUp:  {bad, "Cannot catch up"},
	decide.FloorHeldBack:  {bad, "Window held back"},
	decide.Stuck:          {bad, "Queue stuck"},
	decide.Overdrawn:      {bad, "Budget overdrawn"},
	decide.PodsNotReady:   {warn, "Pods not ready"},
	decide.FloorAtRisk:    {warn, "Window at risk"},
	decide.RolloutStalled: {warn, "Rollout stalled"},
	decide.NoLeader:       {warn, "No leader"},
	decide.BadReading:     {warn, "Bad reading"},
	decide.SlowDrain:      {warn, "Slow drain"},
	decide.Bottleneck:     {warn, "Bottleneck"},
	decide.Conflict:       {warn, "Rules conflict"},
	decide.OutOfReach:     {warn, "Out of reach"},
}

// subject is a trigger's status, with what the views say of it.
type subject struct {
	*status.Status
	State state
	Worst *decide.Warning // nil if there are no warnings
	Late  *decide.Opening // a window that has started with too few replicas ready
}

func describe(s *status.Status) subject {
	sub, d := subject{Status: s, State: state{calm, "Steady"}}, &s.Decision
	switch {
	case s.Err != nil:
		sub.State = state{bad, "Broken policy"}
		return sub
	case s.Fault != nil:
		sub.State = state{bad, "No target"}
		return sub
	case s.Object.Paused():
		sub.State = state{calm, "Paused"}
	case d.BoundBy == "maxReplicaCount":
		sub.State = state{warn, "At the maximum"}
	case s.Shadow:
	case d.Landing > d.Current:
		sub.State = state{busy, "Scaling up"}
	case d.Landing < d.Current:
		sub.State = state{busy, "Scaling down"}
	default:
		if _, warming := s.Pods(); warming > 0 {
			sub.State = state{busy, "Warming up"}
		}
	}
	for i, w := range d.Warnings {
		st, known := warningStates[w.Kind]
		if !known {
			st = state{warn, "Warning"}
		}
		if sub.Worst == nil || st.Tone < sub.State.Tone {
			sub.State, sub.Worst = st, &d.Warnings[i]
		}
	}
	if d.Blind {
		sub.State = state{bad, "No readings"}
	}
	if sub.Late = lateWindow(s); sub.Late != nil && sub.State.Tone != bad {
		sub.State, sub.Worst = state{bad, "Window not ready"}, nil
	}
	return sub
}

func lateWindow(s *status.Status) *decide.Opening {
	if s.Shadow {
		return nil
	}
	for i, o := range s.Decision.Windows {
		if !s.Observation.Now.Before(o.Start) && s.Ready() < s.Expected(&o) {
			return &s.Decision.Windows[i]
		}
	}
	return nil
}

// Faults returns the lines of the status's Fault, less the object's name.
func (s subject) Faults() (lines []string) {
	if s.Fault == nil {
		return nil
	}
	for line := range strings.SplitSeq(s.Fault.Error(), "\n") {
		lines = append(lines, strings.TrimPrefix(line, s.Object.Key()+": "))
	}
	return lines
}

// Binding returns the step that binds the count or, for a hold, the first that proposes it.
func (s subject) Binding() *decide.Step {
	d := &s.Decision
	for i, step := range slices.Backward(d.Steps) {
		if step.Name == d.BoundBy {
			return &d.Steps[i]
		}
	}
	if i := slices.IndexFunc(d.Steps, func(step decide.Step) bool { return step.Replicas == d.Desired }); i >= 0 && d.BoundBy == "hold" {
		return &d.Steps[i]
	}
	return nil
}

// byObject splits statuses, which are in order, into the triggers of each object.
func byObject(statuses []*status.Status) (objects [][]*status.Status) {
	for len(statuses) > 0 {
		n := 1
		for n < len(statuses) && statuses[n].Object == statuses[0].Object {
			n++
		}
		objects, statuses = append(objects, statuses[:n]), statuses[n:]
	}
	return objects
}

// wanted is the count that a trigger leaves its object with. The HPA takes the highest of an object's.
func wanted(s *status.Status) int {
	if s.Shadow || s.Fault != nil {
		return s.Observation.Target.Replicas
	}
	return s.Decision.Desired
}
