package systemtest

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// This file has a downstream that measures its accesses, members whose declared costs are wrong, and their rules.

const (
	measuredQuery   = "platform:measured"
	meteredCapacity = 30 * perReplica
	measuredLag     = 2 * time.Minute // headroom's default

	otherTraffic faultKind = "has traffic that nobody declared"
)

var (
	returnsUnderCapacity = newCheck("C1", "an excess ends within two cuts")
	doesNotOscillate     = newCheck("C2", "a steady load does not go down and up again three times")
)

// The known faults of C1, which docs/safety.md lists.
const (
	// A web service that is sent 3,200 requests/s and serves 500 is taken to do all 3,200. The members then seem to
	// declare more than is measured, and nothing is corrected.
	turnedAwayLoadHidesCost = "load that an overloaded web service turns away hides a cost that is too low"
	// Only a member that is over its part is cut, and only by the excess's share of its own count.
	// So 7 + 20 become 7 + 12, then 7 + 9, and so on, with a lag between each.
	sharedExcessTakesManyCuts = "a shared excess takes many cuts, since one member bears it"
	// At 9 + 3 replicas the excess is a fifth, and a fifth of 3 replicas is none.
	smallMemberIsNotCut = "a shared excess stays, since its share of a small member is under one replica"
)

// meter is what the downstream has really seen.
type meter struct {
	accesses   []float64 // per second, for each step so far
	declared   []float64 // the same, by the members' declared costs
	correction float64   // the most times over what was declared that it has read

	over   time.Duration // since when it has been over its capacity with no excuse, or 0
	hidden time.Duration // when load that was turned away last hid that, or 0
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
		if calm {
			p.levels = []level{{0, float64(d.between(22, 40))}}
		}
		members[i] = p
	}
	s.plans = append(s.plans, members...)
	if calm {
		return
	}
	s.faults = append(s.faults, drawOwnFaults(d, members)...)
	for range d.between(0, 3) {
		from := d.duration(6*time.Minute, 38*time.Minute)
		kind := pick(d, otherTraffic, otherTraffic, fails, spikes, noisy)
		length := pick(d, 15*time.Second, 3*time.Minute, 8*time.Minute)
		if kind == spikes {
			length = 15 * time.Second
		}
		s.faults = append(s.faults, during(from, from+length, measuredQuery, kind))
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
	var accesses, declared float64
	for _, t := range w.meteredTenants() {
		completed := t.metrics[len(t.metrics)-1].completed
		accesses += completed * t.trueCost
		declared += completed * t.accesses
	}
	if w.has(otherTraffic, measuredQuery) {
		accesses += 0.4 * meteredCapacity
	}
	m := &w.meter
	m.accesses = append(m.accesses, accesses)
	m.declared = append(m.declared, declared)
	withinLag := m.declared[max(0, len(m.declared)-int(measuredLag/step)):]
	m.correction = max(m.correction, 1, m.read()/max(slices.Max(withinLag), 0.1*meteredCapacity))
}

// read returns a rate over a minute that ended a minute ago.
func (m *meter) read() (rate float64) {
	const samples = int(time.Minute / step)
	for i := range samples {
		rate += m.accesses[max(0, len(m.accesses)-1-samples-i)] / float64(samples)
	}
	return rate
}

// lowestMeasuredCeiling is a member's part at the declared costs. An excess takes that lower in proportion, and a
// handover with no excess takes it lower too, but neither goes under its part at the costs that were really seen.
func (w *world) lowestMeasuredCeiling(t *tenant, p *process) float64 {
	partAt := func(correction float64) float64 {
		return w.leastPart(t, p, meteredCapacity, func(m *tenant) float64 { return m.cost(0) * correction })
	}
	declared, corrected := partAt(1), partAt(1.05*w.meter.correction)
	_, measured := w.extremes(measuredQuery, t.hpa.Spec.ScaleDownWindow()+measuredLag)
	switch {
	case t.sharesMeter && measured <= 1.1*meteredCapacity:
		return corrected
	case measured <= meteredCapacity:
		return declared
	}
	had := w.mostReplicas(t, measuredLag) // a second cut for the same excess is no better than one that is too deep
	return min(declared, max(corrected, math.Floor(had*meteredCapacity/measured)))
}

// mostReplicas is the highest count that a member has had in the last d.
func (w *world) mostReplicas(t *tenant, d time.Duration) float64 {
	most := float64(t.replicas)
	for _, count := range t.past.counts {
		if w.now()-count.at < d {
			most = max(most, count.value)
		}
	}
	return most
}

// noteTurn counts how often a member has turned from going down to going up.
func (w *world) noteTurn(t *tenant, to int) {
	if !t.metered() {
		return
	}
	last := len(t.past.counts) - 1
	if last >= 0 && to > t.replicas && t.past.counts[last].value > float64(t.replicas) {
		t.past.turns++
	}
	t.past.counts = append(t.past.counts, served{at: w.now(), value: float64(t.replicas)})
}

func (w *world) checkCalm(t *tenant) {
	if !t.calm {
		return
	}
	if w.applies(doesNotOscillate, unless("the saved state was lost", w.mayHaveLostState())) && t.past.turns > 2 {
		w.violate(doesNotOscillate, t, "has gone down and up again %d times under a steady load", t.past.turns)
	}
}

// checkReturnsUnderCapacity allows an excess to last for two cuts, each after its wait.
func (w *world) checkReturnsUnderCapacity() {
	m, members := &w.meter, w.meteredTenants()
	accesses := m.accesses[len(m.accesses)-1]
	if len(members) == 0 || accesses <= 1.1*meteredCapacity {
		m.over = 0
		return
	}
	anyMember := func(kinds ...faultKind) bool {
		hadIt := func(t *tenant) bool { return w.recently(time.Minute, ofKind(t.name, kinds...)) }
		return slices.ContainsFunc(members, hadIt)
	}
	m.over = w.since(m.over, w.applies(returnsUnderCapacity,
		unless("no leader has answered for a member",
			slices.ContainsFunc(members, func(t *tenant) bool { return w.within(t.past.unled, time.Minute) })),
		unless("a member's reading is unusable or wrong", anyMember(unreadable...) || anyMember(lags, spikes)),
		unless("the measurement is unusable or wrong", w.recently(time.Minute, ofQuery(measuredQuery, fails, spikes))),
		unless("a member is paused", anyMember(scalingPaused...)),
		unless("a member's pods keep changing",
			anyMember(podFaults...) || anyMember(rebalances) || slices.ContainsFunc(members, (*tenant).rollingOut)),
		unless("other traffic comes and goes", w.recently(time.Minute, ofQuery(measuredQuery, otherTraffic))),
	))

	var longest time.Duration
	var turnedAway float64
	for _, t := range members {
		longest = max(longest, 2*(t.startup+t.hpa.Spec.ScaleDownWindow()+2*measuredLag))
		if t.kind == web {
			now := t.metrics[len(t.metrics)-1]
			turnedAway += (now.sent - now.completed) * t.accesses
		}
	}
	if turnedAway > 0 && accesses <= m.declared[len(m.declared)-1]+turnedAway {
		m.hidden = w.now()
	}
	if m.over == 0 || w.now()-m.over <= longest {
		return
	}
	m.over = 0
	if cause, isKnown := w.knownCause(accesses/meteredCapacity, longest); isKnown {
		w.knownFault(returnsUnderCapacity, cause)
		return
	}
	w.violate(returnsUnderCapacity, members[0], "has had its downstream at %.0f of %v accesses/s for %v",
		accesses, meteredCapacity, longest)
}

// knownCause names the known fault that has kept a downstream at so many times its capacity for the last d.
func (w *world) knownCause(times float64, d time.Duration) (name string, isKnown bool) {
	members := w.meteredTenants()
	isTooSmallToCut := func(t *tenant) bool {
		yields := slices.ContainsFunc(w.others(t), func(other *tenant) bool { return other.priority >= t.priority })
		return yields && t.replicas > 1 && float64(t.replicas)*(1-1/times) < 0.75
	}
	wasCut := func(t *tenant) bool { return t.sharesMeter && w.mostReplicas(t, d) > float64(t.replicas) }
	switch {
	case w.within(w.meter.hidden, d):
		return turnedAwayLoadHidesCost, true
	case slices.ContainsFunc(members, isTooSmallToCut):
		return smallMemberIsNotCut, true
	case slices.ContainsFunc(members, wasCut):
		return sharedExcessTakesManyCuts, true
	}
	return "", false
}
