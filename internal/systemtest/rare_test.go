package systemtest

import (
	"slices"
	"time"
)

// This file has tenants and faults that only some seeds draw, each for one rule that can move a count.

const (
	allPoison    faultKind = "reads 100% for a moment"
	noPoisonRows faultKind = "turns empty"
	panics       faultKind = "makes headroom panic"
	entryRemoved faultKind = "has its calendar entry removed from the config"
)

var (
	keepsConsumers     = newCheck("S8", "with no arrivalRate, consumers that keep up are not all removed at once")
	guardStopsAtDouble = newCheck("S5", "a guard that does not help stops at double")
	holdsAfterAPanic   = newCheck("S1", "no fall while headroom cannot decide for the object")
)

func drawRareCases(d dice, s *scenario) {
	for _, p := range s.plans {
		from := d.duration(6*time.Minute, 38*time.Minute)
		queries := p.budgetQueries()
		switch {
		case p.steady || p.calm:
		case p.inCalendar && d.oneIn(2):
			s.faults = append(s.faults, removeEntry(p)...)
		case p.kind == guarded && d.oneIn(2):
			s.faults = append(s.faults, during(from, from+10*time.Minute, p.name, hotDownstream))
		case queries != nil && d.oneIn(5):
			spike := during(from, from+syncPeriod, queries[1], allPoison)
			gap := during(from, from+8*time.Minute, queries[1], noPoisonRows)
			s.faults = append(s.faults, pick(d, spike, gap))
		case !p.metered() && p.fallback == "" && d.oneIn(25):
			s.faults = append(s.faults, during(from, from+3*time.Minute, p.name, panics))
		}
	}
	if d.oneIn(4) {
		p := drawPlan(d, "mailer", queue)
		p.hidesArrivals, p.hasProcessedRate = true, d.oneIn(2)
		p.promo, p.afterDrop, p.noWait = nil, time.Hour, d.oneIn(2)
		s.plans = append(s.plans, p)
		s.faults = append(s.faults, drawOwnFaults(d, []*plan{p})...)
	}
	if d.oneIn(6) {
		p := constantLoad("stateful", web, 2.5)
		p.startsInTurn, p.declared = true, d.oneIn(2)
		start := d.duration(15*time.Minute, 38*time.Minute)
		p.promo = &window{start, start + 5*time.Minute, d.between(8, 24)}
		s.plans = append(s.plans, p)
	}
	drawPlainCases(d, s)
}

// drawPlainCases adds tenants with one thing wrong, for checks that a storm of faults would nearly always excuse.
func drawPlainCases(d dice, s *scenario) {
	from := d.duration(3*time.Minute, 10*time.Minute)
	if d.oneIn(3) {
		override := during(from, from+3*time.Minute, "overridden", pick(d, multiplied, raised))
		override.count = d.between(4, 12)
		s.plans = append(s.plans, constantLoad("overridden", web, 2.5))
		s.faults = append(s.faults, override)
	}
	if d.oneIn(8) {
		p := constantLoad("guarded", guarded, 5.5)
		p.min = 12 // far from the pods' limit, so that only the guard explains a step
		s.plans = append(s.plans, p)
		s.faults = append(s.faults, during(from, from+8*time.Minute, "guarded", hotDownstream))
		if d.oneIn(2) {
			s.faults = append(s.faults, during(from, from+4*time.Minute, "guarded", pending))
		}
	}
}

// removeEntry takes a promo out of the config while it is on. The reload is refused, and then headroom restarts.
func removeEntry(p *plan) []*fault {
	from, restored := p.promo.start+30*time.Second, p.floorEnd()+time.Minute
	return []*fault{
		during(from, restored, p.name, entryRemoved),
		during(restored, restored+90*time.Second, "", reloaded),
		during(from, from+90*time.Second, "", reloaded),
		during(from+2*time.Minute, from+2*time.Minute+step, "", stopped),
	}
}

// consumersToKeep is what a processedRate shows to be busy or, with none, what is left after the largest trial.
func (t *tenant) consumersToKeep() float64 {
	busy := func(m *metrics) float64 { return min(m.sent, m.completed) / perReplica }
	if t.hasProcessedRate {
		return 0.88 * t.least(readingLag, busy)
	}
	// An empty queue hides a rise in the arrivals, so the estimate is from when events last waited.
	empty := 0
	for empty < len(t.metrics) && t.metrics[len(t.metrics)-1-empty].backlog == 0 {
		empty++
	}
	return 0.4 * t.least(time.Duration(empty)*step+2*readingLag, busy)
}

// checkGuardStops judges a scale-up under a slow downstream, which no number of pods can help.
func (w *world) checkGuardStops(t *tenant, to int) {
	var base int
	for _, f := range w.faults {
		if f.begun && ofKind(t.name, hotDownstream)(f) {
			base = max(base, slices.Max(t.past.running[:max(1, f.from/step)]))
		}
	}
	forgot := unless("a replica with no record of its steps has answered",
		w.within(t.past.unled, 10*time.Minute) || w.mayHaveLostState())
	if base > 0 && w.applies(guardStopsAtDouble, forgot) && to > 2*max(base, t.past.explained) {
		w.violate(guardStopsAtDouble, t, "goes to %d, from %d before its downstream was slow", to, base)
	}
}
