package systemtest

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// This file has a downstream that measures its accesses, with members whose declared costs are wrong, and the rules for it.

const (
	measuredQuery   = "platform:measured"
	meteredCapacity = 30 * perReplica
	measuredLag     = 2 * time.Minute // headroom's default

	otherTraffic faultKind = "has traffic that nobody declared"
)

// meter is what the downstream has really seen.
type meter struct {
	accesses []float64     // per second, for each step so far
	over     time.Duration // since when it has been over its capacity with no excuse, or 0
}

// drawMeasured adds one member with a budget of its own, or two that share one.
func drawMeasured(d dice, s *scenario) {
	if !d.oneIn(3) {
		return
	}
	members, calm := make([]*plan, d.between(1, 2)), d.oneIn(2)
	for i := range members {
		p := drawPlan(d, fmt.Sprint("metered-", i), pick(d, queue, queue, web))
		p.trueCost, p.calm, p.sharesMeter, p.priority = pick(d, 1, 1.5, 3, 3), calm, len(members) > 1, d.IntN(2)
		p.accesses, p.min, p.idle, p.promo, p.hasDefault = 1, min(p.min, 1), false, nil, false
		if members[i] = p; calm {
			p.levels = []level{{0, float64(d.between(22, 40))}}
		}
	}
	if s.plans = append(s.plans, members...); calm {
		return
	}
	s.faults = append(s.faults, drawOwnFaults(d, members)...)
	for range d.between(0, 3) {
		from := d.duration(6*time.Minute, 38*time.Minute)
		s.faults = append(s.faults, &fault{
			kind: pick(d, otherTraffic, otherTraffic, fails, spikes, noisy), subject: measuredQuery, replica: everyReplica,
			from: from, to: from + pick(d, 15*time.Second, 3*time.Minute, 8*time.Minute),
		})
		if f := s.faults[len(s.faults)-1]; f.kind == spikes {
			f.to = from + 15*time.Second
		}
	}
}

func (p *plan) metered() bool { return p.trueCost > 0 }

func (p *plan) measuredBudget() string {
	if p.sharesMeter {
		return "{name: metered, accesses: 1}"
	}
	return fmt.Sprintf("{name: own, capacity: %v, measured: %q, accesses: 1}", meteredCapacity, measuredQuery)
}

func (w *world) meteredTenants() []*tenant {
	return slices.DeleteFunc(slices.Clone(w.tenants), func(t *tenant) bool { return !t.metered() })
}

// meterStep counts the accesses of the events that were completed in this step.
func (w *world) meterStep() {
	var accesses float64
	for _, t := range w.meteredTenants() {
		accesses += t.metrics[len(t.metrics)-1].completed * t.trueCost
	}
	if w.has(otherTraffic, measuredQuery) {
		accesses += 0.4 * meteredCapacity
	}
	w.meter.accesses = append(w.meter.accesses, accesses)
}

// read returns a rate over a minute that ended a minute ago.
func (m *meter) read() (rate float64) {
	const minute = int(time.Minute / step)
	for i := range minute {
		rate += m.accesses[max(0, len(m.accesses)-1-minute-i)] / float64(minute)
	}
	return rate
}

// measureExplains reports whether a measured budget can be why a member goes down to less than it needs.
func (w *world) measureExplains(t *tenant, to int, p *process) bool {
	if p.inDoubt(measuredQuery) {
		return false
	}
	// fit is what the other member leaves it, if every replica costs so many times what is declared.
	fit := func(times float64) float64 {
		left := meteredCapacity / perReplica / times
		for _, m := range w.meteredTenants() {
			if m != t {
				left -= w.mostNeed(m)
			}
		}
		return math.Floor(0.88 * math.Floor(left))
	}
	_, ever := w.extremes(measuredQuery, runFor)
	wait := t.hpa.Spec.ScaleDownWindow() + measuredLag
	_, measured := w.extremes(measuredQuery, wait)
	switch {
	case float64(to) >= fit(1):
		return true
	case t.sharesMeter && float64(to) >= fit(ever/(0.1*meteredCapacity)) && measured <= 1.1*meteredCapacity:
		return true // a handover, at the corrected costs
	}
	had := float64(t.replicas)
	for _, s := range t.past.counts {
		if w.now()-s.at < measuredLag { // a second cut for the same excess is no better than one that is too deep
			had = max(had, s.value)
		}
	}
	return measured > meteredCapacity && (float64(to) >= math.Floor(0.88*had*meteredCapacity/measured))
}

// checkCalm counts how often a member whose load never changes has turned from going down to going up.
func (w *world) checkCalm(t *tenant, to int) {
	if !t.metered() {
		return
	}
	last := len(t.past.counts) - 1
	if last >= 0 && to > t.replicas && t.past.counts[last].value > float64(t.replicas) {
		t.past.turns++
	}
	if t.past.counts = append(t.past.counts, served{at: w.now(), value: float64(t.replicas)}); w.mayHaveLostState() {
		t.past.turns = 0
	}
	if t.calm && t.past.turns > 2 {
		w.violate("C2", t, "has gone down and up again %d times under a steady load", t.past.turns)
	}
}

// checkReturnsUnderCapacity allows an excess to last for two cuts, each after its wait.
func (w *world) checkReturnsUnderCapacity() {
	members := w.meteredTenants()
	excused, longest := len(members) == 0, time.Duration(0)
	for _, t := range members {
		// The load of a web service that is turning requests away is not what it completes, and headroom cannot know that.
		excused = excused || t.kind == web && w.demand(t) > float64(t.ready()) || t.rollingOut() ||
			w.recently(time.Minute, ofKind(t.name, slices.Concat(unreadable, podFaults, scalingPaused, []faultKind{lags, noisy, spikes, rebalances})...))
		longest = max(longest, 2*(t.startup+t.hpa.Spec.ScaleDownWindow()+2*measuredLag))
	}
	excused = excused || w.recently(time.Minute, func(f *fault) bool { return f.subject == measuredQuery || slices.Contains(outages, f.kind) })
	accesses := w.meter.accesses[len(w.meter.accesses)-1]
	if w.meter.over = w.since(w.meter.over, !excused && accesses > 1.1*meteredCapacity); w.meter.over > 0 && w.now()-w.meter.over > longest {
		w.violate("C1", members[0], "has had its downstream at %.0f of %v accesses/s for %v", accesses, meteredCapacity, longest)
	}
}
