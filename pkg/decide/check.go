package decide

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/headroom/headroom/pkg/policy"
)

// Check finds the mistakes of a program that builds a policy or an observation by hand. Given one, Decide holds the
// count, with a warning of the kind InvalidCall. What package parse and Observe return has none.
func Check(p *policy.Policy, o *Observation) error {
	switch t := &o.Target; {
	case p == nil:
		return errors.New("the policy is nil")
	case o.HPA.Min < 0 || o.HPA.Max < max(o.HPA.Min, 1):
		return fmt.Errorf("HPA.Min is %d and HPA.Max is %d; set them to the ScaledObject's bounds", o.HPA.Min, o.HPA.Max)
	case t.Replicas < 0 || t.Running < 0:
		return fmt.Errorf("Target.Replicas is %d and Target.Running is %d; neither may be negative", t.Replicas, t.Running)
	case len(p.Signals)+len(p.Windows) == 0 && !t.Frozen:
		return errors.New("the policy asks for nothing; give it a signal or a window")
	case o.Now.IsZero() && len(p.Windows) > 0:
		return errors.New("the observation has no time; set Now")
	case slices.Contains(p.Inputs, nil):
		return errors.New("the policy has a nil in Inputs")
	case len(o.Readings) < len(p.Inputs):
		return fmt.Errorf("the policy has %d inputs and the observation %d readings; start from Constants or Observe", len(p.Inputs), len(o.Readings))
	}
	c := checker{p: p, o: o}
	if !o.Target.Frozen || o.KEDA.Pause.All { // of a broken policy, only the shared budgets are read
		c.signals()
		c.windows()
	}
	c.budgets()
	c.overrides()
	return c.err
}

type checker struct {
	p        *policy.Policy
	o        *Observation
	unlisted map[int]*policy.Input // by Index, the inputs that are not at that place in Policy.Inputs
	err      error                 // the first
}

func (c *checker) need(ok bool, kind, name, fault string) {
	if !ok && c.err == nil {
		c.err = fmt.Errorf("%s %q %s", kind, name, fault)
	}
}

// inputs requires each input to have a reading of its own, which makes sense for it.
func (c *checker) inputs(inputs ...*policy.Input) {
	for _, in := range inputs {
		if in == nil || c.err != nil {
			continue
		}
		if c.need(in.Index >= 0 && in.Index < len(c.o.Readings), "input", in.Name, "has an Index for which there is no reading"); c.err != nil {
			return
		}
		owner := c.owner(in)
		c.need(owner == in || *owner == *in, "input", in.Name, "has the Index of another; set each Index to its place in Policy.Inputs")
		if r := &c.o.Readings[in.Index]; r.Quality != Unusable {
			c.need(r.Value >= 0 && !math.IsInf(r.Value, 0), "input", in.Name, "has a usable reading that is negative, infinite or NaN; make readings with Read")
		}
	}
}

// owner returns the input whose reading is at this one's Index.
func (c *checker) owner(in *policy.Input) *policy.Input {
	if in.Index < len(c.p.Inputs) {
		return c.p.Inputs[in.Index]
	}
	if c.unlisted == nil {
		c.unlisted = map[int]*policy.Input{}
	}
	if c.unlisted[in.Index] == nil {
		c.unlisted[in.Index] = in
	}
	return c.unlisted[in.Index]
}

func (c *checker) signals() {
	for i := range c.p.Signals {
		s := &c.p.Signals[i]
		kind := signalKinds[s.Kind]
		c.need(kind != nil && s.Main != nil && kind.complete(s) && (s.Max == nil || *s.Max > 0), "signal", s.Name, "lacks its Kind, its Main or a field that its kind needs, or has one out of range")
		c.inputs(s.Main, s.PerReplica, s.ArrivalRate, s.Partitions, s.OldestAge, s.ProcessedRate)
		if c.err == nil && s.PerReplica != nil {
			r := &c.o.Readings[s.PerReplica.Index]
			c.need(r.Quality == Unusable || r.Value > 0, "signal", s.Name, "has a PerReplica of 0")
		}
	}
}

func (c *checker) windows() {
	for i := range c.p.Windows {
		w := &c.p.Windows[i]
		c.need(w.Schedule != nil, "window", w.Name, "has no Schedule")
		c.need(w.Headroom >= 0 && w.Headroom < 1 && (w.Max == nil || *w.Max >= 0), "window", w.Name, "has a Headroom or a Max out of range")
		for _, e := range w.Expect {
			c.need(e.Load != nil && c.hasRate(e.Signal), "window", w.Name, "expects a load with no Load, or on no signal that has a PerReplica")
			c.need(e.Times >= 0 && e.Times <= policy.MaxReplicas, "window", w.Name, "has a Times out of range")
			c.inputs(e.Load)
		}
	}
}

func (c *checker) budgets() {
	for i := range c.p.Budgets {
		b := &c.p.Budgets[i]
		if c.o.Target.Frozen && b.Member == nil {
			continue
		}
		c.need(b.Member == nil || b.Member.Weight > 0 && b.Member.MaxShare > 0, "budget", b.Name, "has a Member whose Weight or MaxShare is not above 0")
		c.inputs(b.Capacity, b.Accesses, b.HoldWhen, b.Measured, b.MaxConnections, b.ConnectionsPerReplica)
		c.need(b.Measured == nil || b.Capacity != nil && b.MeasuredLag > 0, "budget", b.Name, "has Measured, and no Capacity or no MeasuredLag")
		for _, in := range b.Reserved {
			c.need(in != nil, "budget", b.Name, "has a nil in Reserved")
			c.inputs(in)
		}
		for _, class := range b.Classes {
			c.need(class.Share != nil, "budget", b.Name, "has a class with no Share")
			c.inputs(class.Share)
		}
		if c.need(b.Accesses == nil || c.hasRate(b.Signal), "budget", b.Name, "has Accesses, and its Signal has no PerReplica"); c.err == nil && b.Accesses != nil {
			c.inputs(c.p.Signals[b.Signal].PerReplica)
		}
	}
}

func (c *checker) overrides() {
	for i := range c.o.Overrides {
		o := &c.o.Overrides[i]
		c.need(!o.Until.IsZero() && !c.o.Now.IsZero(), "override", o.Name, "has no Until, or the observation has no Now")
		c.need((o.Factor == 0 || o.Factor >= 1 && o.Factor <= policy.MaxReplicas) && o.Min >= 0 && (o.Max == nil || *o.Max >= 0) &&
			(o.Hold == "" || o.Hold == policy.HoldAll || o.Hold == policy.HoldScaleDown), "override", o.Name, "has a Factor, a Min, a Max or a Hold out of range")
	}
}

func (c *checker) hasRate(signal int) bool {
	return signal >= 0 && signal < len(c.p.Signals) && c.p.Signals[signal].PerReplica != nil
}

// refuse is the decision for what Check refuses.
func refuse(o *Observation, err error) Decision {
	n := max(o.Target.Replicas, 0)
	r := run{Decision: Decision{Current: n, Active: n > 0, Reported: float64(n), Landing: n, Blind: true, Memory: o.Memory.Interrupted()}}
	r.record(Rule{Kind: ByHold}, n, say("call.invalid", err))
	r.bind(Rule{Kind: ByHold}, n)
	r.warn(InvalidCall, "", "call.invalid", err)
	return r.Decision
}
