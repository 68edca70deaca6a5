package decide

import (
	"time"

	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
)

// Decision is how many replicas should run, and why.
type Decision struct {
	Current int
	Desired int
	Active  bool

	Bound Rule // the last that changed the count
	// Driver is the highest signal, or the window or override that overruled it. Under a budget or maxReplicaCount, it is still why the count moves.
	Driver Rule

	Reported float64 // the value for KEDA
	Landing  int     // the count that the HPA makes of it
	Blind    bool    // nothing can be said: fail the call, so that the HPA holds and KEDA's fallback works

	Steps     []Step
	Signals   []Measure // one for each of the policy's, in their order
	Windows   []Opening
	Overrides []*policy.Override // those of the observation that are in force
	Budgets   []BudgetUse
	Drains    []Drain
	Warnings  []Warning

	Memory Memory // for the next Observation

	binding int // one more than the index of the step that set Desired
}

// Binding returns the step that set the count, or nil if none did. For a hold, that may be the signal which is held.
func (d *Decision) Binding() *Step {
	if d.binding == 0 {
		return nil
	}
	return &d.Steps[d.binding-1]
}

// Rule is a part of a policy or of a ScaledObject that can set the count.
type Rule struct {
	Kind RuleKind
	Name string // of a signal, a window, an override or a budget
}

func (r Rule) String() string {
	if r.Name == "" {
		return string(r.Kind)
	}
	return string(r.Kind) + "/" + r.Name
}

// RuleKind lets a program tell rules apart.
type RuleKind string

// The kinds of rule, in the order in which they are applied.
const (
	BySignal    RuleKind = "signal"
	ByRollout   RuleKind = "rollout"
	ByHold      RuleKind = "hold"
	ByScaleUp   RuleKind = "scaleUp"
	ByScaleDown RuleKind = "scaleDown"
	ByWindow    RuleKind = "window"
	ByOverride  RuleKind = "override"
	ByBudget    RuleKind = "budget"
	ByMinimum   RuleKind = "minReplicaCount"
	ByMaximum   RuleKind = "maxReplicaCount"
	ByPause     RuleKind = "paused"
	ByIdle      RuleKind = "idle"
)

// Step is a signal's proposal, or the count after a later rule.
type Step struct {
	Rule     Rule
	Replicas int
	Reason   Message
}

// Measure is what a signal reads, and what that is compared with. The figures are 0 while its Quality is Unusable.
type Measure struct {
	Quality Quality // of its main reading
	Value   float64 // for podUsage, the mean of the warm pods
	Load    float64 // for podUsage, the sum over all of the target's pods; otherwise Value

	// Threshold is what one replica should take or, for a level, the line over which it adds replicas.
	// LowerThreshold is the same, except for a level that has a below.
	Threshold, LowerThreshold float64
}

// Opening is a window's current or next opening.
type Opening struct {
	Name string
	window.Span
	Opens   time.Time // when its floor takes effect: Start, less the lead
	Floor   int       // the whole of it, whatever a ramp has reached
	Unsized bool      // its expected load cannot be read, so Floor is only its min, or the current count
	Ceiling *int
}

// BudgetUse is what a budget makes of this object. A figure that cannot be worked out is nil.
type BudgetUse struct {
	Name        string
	MaxReplicas int

	AccessesPerEvent   *float64
	MaxEventsPerSecond *float64 // the permitted rate
	RequiredCapacity   *float64 // accesses/s that would drain the backlog in time

	Shared          bool
	Held            int     // the replicas that count against the budget
	Accesses        float64 // per second, that those can make
	Connections     float64
	AccessLimit     *float64 // the capacity, less what is reserved
	ConnectionLimit *float64

	Measured   *float64 // the accesses/s that the downstream sees, if they are read now
	Correction float64  // by which that has multiplied the costs above; 0 if the budget is not measured

	CostUnknown     bool // so Accesses is 0, whatever the replicas make
	CapacityUnknown bool
	InDoubt         bool // a figure is a default, or is remembered from before its reading failed
}

// Drain is how long a backlog will take, in seconds. A backlog that does not shrink has no time.
type Drain struct {
	Signal      string
	Seconds     *float64
	BestSeconds *float64 // at the permitted rate, ignoring rounding
}
