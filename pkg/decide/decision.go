package decide

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/phrase"
	"github.com/headroom/headroom/pkg/window"
)

// Decision is how many replicas should run, and why.
type Decision struct {
	Current int
	Desired int
	BoundBy string // the last step that changed the count
	Active  bool

	Reported float64 // the value for KEDA
	Landing  int     // the count that the HPA makes of it
	Blind    bool    // nothing can be said: fail the call, so that the HPA holds and KEDA's fallback works

	Steps    []Step
	Windows  []Opening
	Budgets  []BudgetUse
	Drains   []Drain
	Warnings []Warning

	Memory Memory // for the next Observation
}

// Step is a signal's proposal, or the count after a later rule.
type Step struct {
	Name     string
	Replicas int
	Reason   Message
}

// Opening is a window's current or next opening.
type Opening struct {
	Name string
	window.Span
	Opens   time.Time // when its floor takes effect: Start, less the lead
	Floor   int       // the whole of it, whatever a ramp has reached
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
	Held            int     // replicas' worth that this object holds
	Accesses        float64 // per second, that those can make
	Connections     float64
	AccessLimit     *float64 // the capacity, less what is reserved
	ConnectionLimit *float64
}

// Drain is how long a backlog will take, in seconds. A backlog that does not shrink has no time.
type Drain struct {
	Signal      string
	Seconds     *float64
	BestSeconds *float64 // at the permitted rate, were replicas divisible
}

// WarningKind lets a program tell warnings apart.
type WarningKind string

// The kinds of warning.
const (
	BadReading     WarningKind = "bad-reading"
	CannotCatchUp  WarningKind = "cannot-catch-up"
	SlowDrain      WarningKind = "slow-drain"
	Stuck          WarningKind = "stuck"
	Bottleneck     WarningKind = "bottleneck"
	FloorHeldBack  WarningKind = "floor-held-back" // by a budget
	Conflict       WarningKind = "conflict"
	Overdrawn      WarningKind = "overdrawn"
	OutOfReach     WarningKind = "out-of-reach"
	FloorAtRisk    WarningKind = "floor-at-risk" // from a pause, disabled scale-up, an unknown startup or late pods
	PodsNotReady   WarningKind = "pods-not-ready"
	RolloutStalled WarningKind = "rollout-stalled"
	NoLeader       WarningKind = "no-leader"
)

// Warning is something that a person should look at.
type Warning struct {
	Kind WarningKind
	Message
}

// Message is a sentence that is put together only when someone reads it. Most never are.
type Message struct {
	format string
	args   []any
}

func say(format string, args ...any) Message { return Message{format, args} }

func (m Message) String() string { return phrase.Sprintf(m.format, m.args...) }

// Parts returns the sentence's English format and its arguments, for translating it. An argument may be a Message.
func (m Message) Parts() (format string, args []any) { return m.format, slices.Clone(m.args) }

// and continues the sentence.
func (m Message) and(format string, args ...any) Message {
	return say("%v%v", m, say(format, args...))
}

type (
	percent  = phrase.Percent
	replicas = phrase.Replicas
)
