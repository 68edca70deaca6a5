package overrides

import (
	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
	"github.com/headroom/headroom/pkg/policy"
)

// Basis is what the overrides act on.
type Basis struct {
	Signals rule.Multiplied
	Windows rule.Bounds
}

// Effect is one constraint for each term, and what the terms leave of one another.
type Effect struct {
	rule.Ruling
	Floor       int        // that a factor or a min sets
	WindowFloor rule.Floor // as far as a max or a hold leaves it
	Wakes       bool       // there is a min

	terms    *Terms
	wanted   int              // Floor, or N under a hold
	wantedBy *policy.Override // asks for wanted
	lastStep *policy.Override
	unread   bool // a signal has no reading for the factor to multiply
}

// Apply returns the terms' constraints.
func (t *Terms) Apply(f *observed.Facts, basis Basis) Effect {
	e := Effect{terms: t, WindowFloor: basis.Windows.Floor, unread: basis.Signals.Unread}
	for _, o := range t.InForce {
		if !t.prevails(o) {
			e.add(o, rule.Constraint{High: rule.Unlimited})
		}
	}
	if t.factor != nil {
		e.multiply(t.factor, basis)
	}
	if t.hold != nil {
		e.hold(t.hold, f.HighestPossibleReplicas)
	}
	if t.min != nil {
		e.raiseToMin(t.min)
	}
	if t.max != nil {
		e.lowerToMax(t.max, f)
	}
	return e
}

// multiply asks for what load and floors need under a factor. That lifts no window's ceiling.
func (e *Effect) multiply(o *policy.Override, basis Basis) {
	signals, windows := basis.Signals, basis.Windows
	forFloor := round.Up(float64(windows.CertainFloor) * o.Factor)
	if windows.Floor.Replicas <= windows.Ceiling { // a floor that overrules a ceiling has removed it
		forFloor = min(forFloor, windows.Ceiling)
	}
	e.Floor = max(min(signals.Replicas, windows.Ceiling), forFloor)
	certain := max(forFloor, min(signals.Certain, e.Floor))
	e.raise(o, rule.Constraint{Low: e.Floor, Force: rule.Must, Certain: certain})
}

func (e *Effect) hold(o *policy.Override, replicas int) {
	e.raise(o, rule.Constraint{Low: replicas, Wakes: replicas > 0})
	if o.Hold == policy.HoldAll {
		e.lower(o, replicas, rule.Freeze)
		e.Floor = 0
		e.WindowFloor.Replicas = 0
	}
}

func (e *Effect) raiseToMin(o *policy.Override) {
	e.raise(o, rule.Constraint{Low: o.Min, Force: rule.Must, Certain: o.Min, Wakes: true})
	e.Floor = max(e.Floor, o.Min)
	e.Wakes = true
}

func (e *Effect) lowerToMax(o *policy.Override, f *observed.Facts) {
	if f.Target.Stale { // it may have been ended unseen, so it only stops growth
		e.lower(o, max(*o.Max, f.HighestPossibleReplicas), rule.Tolerant)
	} else {
		e.lower(o, *o.Max, rule.Overrule)
	}
}

func (e *Effect) raise(o *policy.Override, c rule.Constraint) {
	c.High = rule.Unlimited
	c.WithoutBacklog = c.Low
	e.add(o, c)
	if c.Low > e.wanted {
		e.wanted = c.Low
		e.wantedBy = o
	}
}

func (e *Effect) lower(o *policy.Override, to int, force rule.Force) {
	e.add(o, rule.Constraint{High: to, Force: force})
	floor, other := e.WindowFloor, e.wantedBy
	if to < floor.Replicas {
		e.Warn(rule.Conflict, floor.Window, "override.overFloor", o.Name, to, floor.Window, format.Replicas(floor.Replicas))
	}
	if to < e.wanted && other != o && other != e.terms.hold {
		e.Warn(rule.OverrideLimited, other.Name, "override.overruled", other.Name, format.Replicas(e.wanted), o.Name, to)
	}
	e.WindowFloor.Replicas = min(floor.Replicas, to)
	e.Floor = min(e.Floor, to)
	e.wanted = min(e.wanted, to)
}

// add gives an override one step for all of its terms that follow one another.
func (e *Effect) add(o *policy.Override, c rule.Constraint) {
	c.Rule = rule.ByOverride.Named(o.Name)
	if o != e.lastStep {
		c.Reason = Describe(o)
	}
	e.lastStep = o
	e.Add(c)
}
