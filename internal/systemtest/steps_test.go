package systemtest

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// This file has the rules that are checked at every step: what must have happened by now, and what is shown.

func (w *world) checkStep() {
	for _, p := range w.processes {
		if p == nil {
			continue
		}
		var statuses []*status.Status
		w.unlocked(func() { statuses = status.Explain(p.scaler.Reporting()) })
		for _, t := range w.tenants {
			if i := slices.IndexFunc(statuses, func(st *status.Status) bool { return st.Object == t.object && !st.Shadow }); i >= 0 {
				w.checkShown(t, p, statuses[i])
			}
		}
		if w.hits(viewed, "", p.index) && w.steps%3 == 0 || w.steps%60 == 20*p.index {
			w.checkPermittedRates(p)
		}
	}
	if w.now()-w.lease.renewed.Sub(began) > 2*time.Minute {
		w.leaderless = w.now()
	}
	w.checkReturnsUnderCapacity()
	for _, t := range w.tenants {
		t.past.unready = w.since(t.past.unready, t.quarterUnready())
		if t.rollingOut() {
			t.past.rolledOut = w.now()
		}
		w.checkFloor(t)
		w.checkOverload(t)
		w.checkComesDown(t)
		w.checkFollowsLoad(t)
	}
}

func (t *tenant) quarterUnready() bool {
	had := t.count(func(p *pod) bool { return p.wasReady || p.restarts > 0 })
	return 4*(had-t.ready()) > had
}

func (w *world) since(began time.Duration, isTrue bool) time.Duration {
	switch {
	case !isTrue:
		return 0
	case began == 0:
		return w.now()
	}
	return began
}

// checkShown compares a status with the world. It may be a sync and a tick old.
func (w *world) checkShown(t *tenant, p *process, st *status.Status) {
	const age = syncPeriod + 2*step
	d := &st.Decision
	t.past.warned = t.past.warned || st.Fault != nil || t.promo != nil && w.now() > t.promo.start-15*time.Minute &&
		slices.ContainsFunc(d.Warnings, func(warning decide.Warning) bool {
			return slices.Contains([]decide.WarningKind{decide.FloorAtRisk, decide.FloorHeldBack, decide.OutOfReach, decide.PodsNotReady}, warning.Kind)
		})
	if st.Fault != nil || w.recently(time.Minute, ofKind("", noAPI)) {
		return
	}
	w.checkPromoShown(t, p, d)
	working := t.count(func(pod *pod) bool { return !pod.unschedulable || time.Since(pod.created) < age })
	arriving, _ := w.extremes(t.query("arrivals"), 3*time.Minute)
	switch {
	case time.Since(st.Observation.Now) > age && p.leads() && w.now()-p.leading > age:
		w.violate("S7", t, "is shown by the leader as it was %v ago", time.Since(st.Observation.Now))
	case t.edits.frozen() && (d.Bound.String() != "paused" || t.edits.pausedAt > 0 && d.Desired != t.edits.pausedAt):
		w.violate("S7", t, "is paused, and is shown as going to %d, bound by %s", d.Desired, d.Bound.String())
	case t.edits.pausedAt == 0 && (t.edits.noIn && d.Desired < d.Current || t.edits.noOut && d.Desired > max(d.Current, t.min)):
		w.violate("S7", t, "is shown as going from %d to %d, in a direction that is paused", d.Current, d.Desired)
	case d.Bound.String() == "rollout" && t.revision == 0:
		w.violate("S7", t, "is shown as bound by a rollout, and has had none")
	case len(d.Drains) > 0 && d.Drains[0].Seconds != nil && working < t.running() && float64(working)*perReplica < arriving &&
		time.Since(t.lastScaled) > age && !w.recently(4*time.Minute, ofKind(t.name, unreadable...)):
		w.violate("S7", t, "is promised a drain in %.0fs, by %d pods that can start, against %.0f/s arriving", *d.Drains[0].Seconds, working, arriving)
	}
}

// checkPermittedRates opens a replica's page, as a person or a consumer would.
func (w *world) checkPermittedRates(p *process) {
	reply, by, err := p.call(pb.DecisionService_ListDecisions_FullMethodName, new(pb.ListDecisionsRequest))
	if err != nil {
		w.t.Fatal(err)
	}
	for _, d := range reply.(*pb.ListDecisionsResponse).GetDecisions() {
		t, _ := w.tenantOf(d.GetNamespace())
		for _, b := range d.GetBudgets() {
			if b.MaxEventsPerSecond != nil && slices.ContainsFunc(t.budgetQueries(), func(query string) bool { return by.reads[query] == nil || by.reads[query].answered == 0 }) {
				w.violate("S1", t, "is permitted %.0f/s by %v, which has not read its budget since it woke", b.GetMaxEventsPerSecond(), by)
			}
		}
	}
}

// checkFloor looks at a promo when it starts.
func (w *world) checkFloor(t *tenant) {
	if t.past.judged || !t.promo.open(w.now()) {
		return
	}
	const longestLead = 12 * time.Minute
	t.past.judged = true
	switch ready := t.ready(); {
	case ready >= t.promo.replicas:
	case w.recently(longestLead, ofKind("", outages...)):
		// headroom's own outages have their own alerts, and may have kept it from warning.
	case w.nothingStandsInTheWay(t, longestLead):
		w.violate("S4", t, "has %d of its %d replicas ready at the start, with nothing in the way", ready, t.promo.replicas)
	case t.kind == cpu && t.count(func(p *pod) bool { return p.wasReady }) >= t.promo.replicas:
		// They came in time, and overload has just made some fail their probes.
	case !t.past.warned && !w.recently(30*time.Second, ofKind(t.name, podFaults...)):
		w.violate("S4", t, "has %d of its %d replicas ready at the start, with no warning", ready, t.promo.replicas)
	}
}

// nothingStandsInTheWay leaves out faults of the source: a floor needs no reading, and a budget remembers its figures.
func (w *world) nothingStandsInTheWay(t *tenant, lead time.Duration) bool {
	faulty := func(m *tenant) bool {
		return w.recently(lead, ofKind(m.name, slices.Concat(podFaults, scalingPaused, overridden)...)) || m.rollingOut()
	}
	queries := t.budgetQueries()
	if faulty(t) || !t.declared && w.recently(runFor, ofKind(t.name, podFaults...)) || t.kind == cpu || !t.declared && w.recently(runFor, ofKind("", outages...)) {
		return false
	}
	if t.times > 0 && w.mayHaveLostState() && w.recently(lead, ofKind(t.name, unreadable...)) {
		return false // the usual peak has to be read again
	}
	if queries == nil {
		return true
	}
	if w.recently(runFor, ofKind("", outages...)) && w.recently(runFor, func(f *fault) bool { return slices.Contains(unreadable, f.kind) }) {
		return false // the figures may have been lost
	}
	capacity, _ := w.extremes(queries[0], runFor)
	costliest := func(m *tenant) float64 { _, poison := w.extremes(m.query("poison"), runFor); return m.cost(poison) }
	need := (1.1*float64(t.promo.replicas) + 2) * costliest(t)
	if t.ownBudget {
		return need <= capacity
	}
	left, handsOver := capacity, !w.recently(lead, func(f *fault) bool { return slices.Contains(unreadable, f.kind) })
	// A member of the same priority, or one whose load changes in the middle of a handover, can start another.
	handsOver = handsOver && !slices.ContainsFunc(w.tenants, func(m *tenant) bool {
		changed := slices.ContainsFunc(m.levels, func(l level) bool { return l.from > w.now()-lead && l.from < w.now() })
		return m.shared && m != t && (m.priority >= t.priority || changed || w.recently(lead, ofKind(m.name, dips, surges)))
	})
	for _, m := range w.tenants {
		switch {
		case !m.shared || m == t:
		case handsOver && !faulty(m):
			left -= min(float64(max(m.min, 1))*costliest(m), m.share*capacity)
		default:
			left -= min(float64(m.max)*costliest(m), m.share*capacity)
		}
	}
	return need <= min(left, t.share*capacity)
}

// checkOverload allows a podUsage target to stay overloaded only for as long as its new pods take.
func (w *world) checkOverload(t *tenant) {
	if t.kind != cpu {
		return
	}
	excused := t.ceiling != nil || t.rollingOut() || w.recently(2*time.Minute, ofKind("", outages...)) ||
		w.recently(3*time.Minute, ofKind(t.name, slices.Concat(unreadable, scalingPaused, []faultKind{pending, crashLoops, lags, capped, heldStill})...))
	t.past.overload = w.since(t.past.overload, !excused && w.demand(t) > 1.4*float64(t.replicas) && t.replicas < t.max)
	if t.past.overload > 0 && w.now()-t.past.overload > t.startup+90*time.Second {
		w.violate("S5", t, "stays at %d, with a load for %.0f", t.replicas, w.demand(t))
	}
}

// checkComesDown keeps safety from being bought by never scaling down. Failovers must not restart the wait for ever.
func (w *world) checkComesDown(t *tenant) {
	wait := t.scaleDown + t.hpa.Spec.ScaleDownWindow() + 4*time.Minute
	if t.kind != web || t.forecast || w.steps%12 != 0 || w.now()-t.past.rolledOut < wait {
		return
	}
	longOutage := func(f *fault) bool {
		restartsHPAWindow := t.hpa.Spec.ScaleDownWindow() > 0 // as any answer of N does
		return f.kind == stateLost || slices.Contains(outages, f.kind) && (restartsHPAWindow || f.to-f.from > 20*time.Second || f.kind == noAPI || f.replica == everyReplica)
	}
	if w.recently(wait+2*time.Minute, longOutage) || w.recently(wait+5*time.Minute, ofKind(t.name, slices.Concat(unreadable, podFaults, scalingPaused)...)) ||
		t.promo != nil && w.now() > t.promo.start-15*time.Minute && w.now() < t.floorEnd()+wait {
		return
	}
	acted := w.mayHaveActed(wait)
	if w.figures(t, heldUp, acted) != nil || w.figures(t, heldStill, acted) != nil {
		return
	}
	rule := "S6"
	if w.recently(runFor, ofKind(t.name, overridden...)) {
		rule = "O2"
	}
	_, qps := w.extremes(t.query("qps"), wait)
	if need := max(qps/perReplica*w.factor(t, acted), w.overrideMin(t, acted)); float64(t.replicas) > max(1.3*need+2*w.factor(t, acted), float64(t.min)) {
		w.violate(rule, t, "stays at %d, though %.0f qps is the most that it has read in %v", t.replicas, qps, wait)
	}
}
