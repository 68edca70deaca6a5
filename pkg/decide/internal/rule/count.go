package rule

import (
	"slices"

	"github.com/headroom/headroom/internal/text/message"
)

// Demand is what constraints add up to. It is all that a later rule can know of the earlier ones.
type Demand struct {
	Replicas int
	Certain  int // the most that any constraint asks for on good readings
	Doubt    Doubt
	Awake    bool
	Push     Push

	withoutBacklog int
}

// WithoutBacklog returns what Replicas would be if there were no backlog and no hold.
func (d *Demand) WithoutBacklog() int { return min(d.withoutBacklog, d.Replicas) }

func (d *Demand) add(c *Constraint) {
	d.Replicas = min(max(d.Replicas, c.Low), c.High)
	d.withoutBacklog = max(d.withoutBacklog, c.WithoutBacklog)
	d.Certain = max(d.Certain, c.Certain)
	d.Doubt = max(d.Doubt, c.Doubt)
	d.Awake = d.Awake || c.Wakes
	d.Push.add(c)
}

// Step is a signal's proposal, or the count after a later rule.
type Step struct {
	Rule     Rule
	Replicas int
	Reason   message.Message
}

// Count folds constraints into a number of replicas, and keeps the steps that led there.
type Count struct {
	Demand
	Warnings

	Steps  []Step
	Bound  Rule // the last rule that moved the count
	Driver Rule // the highest signal, or the window or override that overruled it
	// StepsToBound is the number of steps up to and including Bound's, or 0 if it has none.
	StepsToBound int
}

// NewCount returns the count of an object for which nothing has asked, with room for so many steps.
func NewCount(steps int) Count {
	return Count{
		Demand: Demand{Push: Push{Ceiling: Unlimited, Room: Unlimited, Hard: Unlimited}},
		Steps:  make([]Step, 0, steps),
		Bound:  Rule{Kind: ByIdle},
	}
}

// Fixed returns a count that one rule sets alone. It has a step if it has a reason.
func Fixed(kind Kind, replicas int, reason message.Message) Count {
	c := NewCount(1)
	c.Replicas = replicas
	c.Bound = Rule{Kind: kind}
	if reason.Code() != "" {
		c.Steps = append(c.Steps, Step{c.Bound, replicas, reason})
	}
	c.StepsToBound = len(c.Steps)
	return c
}

// Fold applies a ruling's constraints in their order, and keeps its warnings.
func (c *Count) Fold(r Ruling) {
	for i := range r.Constraints {
		c.apply(&r.Constraints[i])
	}
	c.Note(r.Warnings)
}

// Note keeps the warnings of a rule that changes no count.
func (c *Count) Note(w Warnings) { c.Warnings = append(c.Warnings, w...) }

func (c *Count) apply(next *Constraint) {
	before := c.Replicas
	c.add(next)

	kind := next.Rule.Kind
	moved := c.Replicas != before
	winsATie := next.Low == before && c.losesTieTo(next)
	binds := moved || winsATie
	if binds || kind.alwaysExplained() {
		c.explain(next)
	}
	if binds {
		c.bind(next)
	}

	isFirstSignal := kind == BySignal && c.Driver == Rule{}
	isTiedSignal := kind == BySignal && !moved
	drives := binds && kind.drives() && !isTiedSignal
	if isFirstSignal || drives {
		c.Driver = next.Rule
	}
}

// losesTieTo reports whether a constraint that asks for exactly the count so far is the better reason for it.
func (c *Count) losesTieTo(next *Constraint) bool {
	switch {
	case next.Held:
		return next.Low == 0 // the object is not known to be idle
	case next.Rule.Kind == BySignal:
		return next.Low > 0 && c.Bound.Kind == ByHold
	case next.Rule.Kind == ByOverride:
		return c.isKeptByScaleDown() // which is waiting on what the override asked for
	}
	return false
}

func (c *Count) isKeptByScaleDown() bool {
	return slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Rule.Kind == ByScaleDown && s.Replicas == c.Replicas })
}

func (c *Count) explain(next *Constraint) {
	switch {
	case next.Rule.Kind == BySignal:
		c.Steps = append(c.Steps, Step{next.Rule, next.Low, next.Reason})
	case next.Reason.Code() == "": // it is another term of the same override
		c.Steps[len(c.Steps)-1].Replicas = c.Replicas
	default:
		c.Steps = append(c.Steps, Step{next.Rule, c.Replicas, next.Reason})
	}
}

func (c *Count) bind(next *Constraint) {
	c.StepsToBound = len(c.Steps)
	c.Bound = next.Rule
	if next.Held {
		c.Bound = Rule{Kind: ByHold}
	}
}
