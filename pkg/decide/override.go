package decide

import (
	"cmp"
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/policy"
)

// overrides are those in force, and what they have made of the count.
type overrides struct {
	// Each is the one whose term of that name prevails, or nil.
	factor, hold, min, max *policy.Override

	load, sureLoad int  // what the signals ask for under the factor; the second, on good readings alone
	unread         bool // a signal has no reading for the factor to multiply

	least  int              // the floor that a factor or a min sets
	wanted int              // least, or N under a hold
	by     *policy.Override // that asks for wanted
}

func (r *run) findOverrides() {
	v := &r.overrides
	for i := range r.o.Overrides {
		o := &r.o.Overrides[i]
		if !o.InForce(r.o.Now) {
			continue
		}
		r.Overrides = append(r.Overrides, o)
		if o.Factor > 1 && (v.factor == nil || o.Factor > v.factor.Factor) {
			v.factor = o
		}
		if o.Hold != "" && (v.hold == nil || o.Hold == policy.HoldAll) {
			v.hold = o
		}
		if o.Min > 0 && (v.min == nil || o.Min > v.min.Min) {
			v.min = o
		}
		if o.Max != nil && (v.max == nil || *o.Max < *v.max.Max) {
			v.max = o
		}
	}
}

func (v *overrides) multiply(replicas int) int { return round.Up(float64(replicas) * v.factor.Factor) }

// multiplySignal applies a factor to the part of a proposal that does not derive from N, so that it cannot compound.
func (r *run) multiplySignal(p *proposal) {
	v := &r.overrides
	if v.factor == nil {
		return
	}
	v.unread = v.unread || p.unusable
	asked := min(v.multiply(p.load), cmp.Or(p.mostMultiplied, policy.MaxReplicas))
	if asked < r.n {
		asked = min(asked+p.cold, r.n)
	}
	if v.load = max(v.load, asked); !p.doubted {
		v.sureLoad = max(v.sureLoad, asked)
	}
}

// applyOverrides takes the terms from the weakest to the strongest: factor, hold, min, max.
func (r *run) applyOverrides() {
	if len(r.Overrides) == 0 {
		return
	}
	v, count, last := &r.overrides, r.Desired, (*policy.Override)(nil)
	raise := func(o *policy.Override, to int) {
		if to > count || to == count && r.Bound.Kind == ByScaleDown { // which is waiting on what this one asked for
			count, last = to, o
		}
		if to > v.wanted {
			v.wanted, v.by = to, o
		}
		if to > r.ceiling.replicas {
			r.ceiling = bound{replicas: policy.MaxReplicas}
		}
	}
	lower := func(o *policy.Override, to int) {
		if to < count {
			count, last = to, o
		}
		if to < r.floor.replicas {
			r.warn(Conflict, r.floor.window, "override.overFloor", o.Name, to, r.floor.window, replicas(r.floor.replicas))
		}
		if to < v.wanted && v.by != o && v.by != v.hold {
			r.warn(OverrideLimited, v.by.Name, "override.overruled", v.by.Name, replicas(v.wanted), o.Name, to)
		}
		r.floor.replicas, v.least, v.wanted = min(r.floor.replicas, to), min(v.least, to), min(v.wanted, to)
	}

	if v.factor != nil {
		v.least = r.multipliedDemand()
		raise(v.factor, v.least)
		r.sure = max(r.sure, min(v.sureLoad, v.least))
	}
	if v.hold != nil {
		if raise(v.hold, r.stay); v.hold.Hold == policy.HoldAll {
			lower(v.hold, r.stay)
			r.floor.replicas, v.least, r.stepsUp, r.drainIsLate = 0, 0, false, false // nothing is pushed through the HPA's tolerance
		}
		r.awake, r.stepsDown, r.Blind = r.awake || r.stay > 0, false, false
	}
	if v.min != nil {
		raise(v.min, v.min.Min)
		v.least, r.sure = max(v.least, v.min.Min), max(r.sure, v.min.Min)
		r.awake, r.Blind, r.memory.idle = true, false, time.Time{}
	}
	if v.max != nil && r.o.Target.Stale { // it may have been ended unseen, so it only stops growth
		lower(v.max, max(*v.max.Max, r.stay))
	} else if v.max != nil {
		lower(v.max, *v.max.Max)
		r.ceiling.replicas = min(r.ceiling.replicas, *v.max.Max)
	}
	r.live = min(max(r.live, v.wanted), count)
	if highs := &r.memory.highs; highs.span > 0 {
		*highs = highs.replace(max(highs.current, v.least))
	}
	r.recordOverrides(last, count)
}

// multipliedDemand is what load and floors ask for under a factor. That lifts no window's ceiling.
func (r *run) multipliedDemand() int {
	v := &r.overrides
	floor := min(v.multiply(r.floor.sized), r.ceiling.replicas) // a floor that overrules a ceiling has removed it
	r.sure = max(r.sure, floor)
	return max(min(v.load, r.windowCeiling), floor)
}

// recordOverrides gives each override a step. The one that set the count goes last.
func (r *run) recordOverrides(last *policy.Override, count int) {
	for _, o := range r.Overrides {
		if o != last {
			r.record(Rule{ByOverride, o.Name}, r.Desired, Describe(o))
		}
	}
	if last != nil {
		r.Driver = Rule{ByOverride, last.Name}
		r.record(r.Driver, count, Describe(last))
		r.bind(r.Driver, count)
	}
}

// Describe says what an override asks for, until when, and why.
func Describe(o *policy.Override) Message {
	var terms Message
	add := func(has bool, term Message) {
		if has && terms.Code() == "" {
			terms = term
		} else if has {
			terms = say("list", terms, term)
		}
	}
	add(o.Factor > 0, say("override.factor", o.Factor))
	add(o.Hold == policy.HoldScaleDown, say("override.holdScaleDown"))
	add(o.Hold == policy.HoldAll, say("override.holdAll"))
	add(o.Min > 0, say("override.min", o.Min))
	if o.Max != nil {
		add(true, say("override.max", *o.Max))
	}
	return say("override.terms", terms, o.Until, o.Reason)
}

// warnOfOverrides names each override that does not get what it asks for.
func (r *run) warnOfOverrides() {
	v := &r.overrides
	if r.o.Target.Frozen {
		for _, o := range r.Overrides {
			r.warn(OverrideLimited, o.Name, "override.paused", o.Name)
		}
		return
	}
	switch {
	case r.Desired < v.wanted:
		r.warn(OverrideLimited, v.by.Name, "override.limited", v.by.Name, replicas(v.wanted), r.Bound.String(), r.Desired)
	case r.Landing < v.least && !r.p.Shadow:
		r.warn(OverrideLimited, v.by.Name, "override.outOfReach", v.by.Name, replicas(v.least), r.Landing)
	}
	if v.unread {
		r.warn(OverrideLimited, v.factor.Name, "override.unread", v.factor.Name)
	}
	if v.max != nil && !r.o.Target.Stale {
		r.warnOfMax(v.max)
	}
	if o := v.ceiling(); o != nil && r.o.KEDA.OtherTriggers && !r.p.Shadow {
		r.warn(OverrideLimited, o.Name, "override.otherTriggers", o.Name)
	}
}

func (r *run) warnOfMax(lowest *policy.Override) {
	switch wait := r.o.HPA.ScaleDownWindow(); {
	case r.Desired > *lowest.Max:
		r.warn(OverrideLimited, lowest.Name, "override.exceeded", lowest.Name, *lowest.Max, r.Bound.String(), r.Desired)
	case r.n > *lowest.Max && wait > time.Minute && !r.p.Shadow:
		r.warn(OverrideLimited, lowest.Name, "override.waits", lowest.Name, wait, r.Desired)
	}
	for _, o := range r.Overrides {
		if o.Max != nil && *o.Max > *lowest.Max && r.Bound == (Rule{ByOverride, lowest.Name}) {
			r.warn(OverrideLimited, o.Name, "override.lowerMax", o.Name, *o.Max, lowest.Name, *lowest.Max)
		}
	}
}

// ceiling returns an override that can keep the count from rising, or nil.
func (v *overrides) ceiling() *policy.Override {
	if v.max == nil && v.hold != nil && v.hold.Hold == policy.HoldAll {
		return v.hold
	}
	return v.max
}

// overrideAgainst returns an override that will keep the count under a floor that is yet to start, or nil.
func (r *run) overrideAgainst(floor *Opening) *policy.Override {
	for _, o := range r.Overrides {
		if o.Until.After(floor.Opens) && r.o.Now.Before(floor.Start) && (o.Hold == policy.HoldAll || o.Max != nil && *o.Max < floor.Floor) {
			return o
		}
	}
	return nil
}
