package systemtest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config/lint"
)

// This file has the rules that judge a change of count. They go by what the source served and what the pods did.

// past is what the rules remember of a tenant.
type past struct {
	scalings  int
	most      int           // replicas that it has had
	exempt    []served      // replicas that it gained without a grant
	unready   time.Duration // since when over a quarter of its pods have been unready, or 0
	overload  time.Duration // since when it has been overloaded with no scale-up, or 0
	rolledOut time.Duration // when it was last in a rollout, or 0
	guardStep time.Time     // when it last went past what its qps needs
	sized     time.Duration // since when its promo's floor has been known, or 0
	warned    bool          // of its promo
	judged    bool          // its promo has started
	counts    []served      // from which it has scaled, if its budget is measured
	turns     int           // from going down to going up
}

func (w *world) checkScaling(t *tenant, to int, a *answer) {
	t.past.most = max(t.past.most, t.replicas, t.running())
	defer w.checkCalm(t, to)
	// Where the saved state is lost, the noise has to be seen again.
	if w.recently(15*time.Minute, ofKind("", stateLost)) || w.leaderless > 0 && w.now()-w.leaderless < 15*time.Minute {
		t.past.scalings = min(t.past.scalings, 2)
	}
	if t.past.scalings++; t.steady && t.past.scalings > 4 {
		w.violate("S6", t, "has scaled %d times on 2%% of noise", t.past.scalings)
	}
	switch {
	case a != nil && t.fallbackLowers() && slices.ContainsFunc(a.by, (*process).isCutOff):
		// It can neither fail the call nor know the count. docs/safety.md lists this, and validate warns of the fallback.
		t.past.exempt = append(t.past.exempt, served{at: w.now(), value: float64(max(0, to-t.replicas))})
	case to < t.replicas && a != nil:
		w.checkScaleDown(t, to, a)
	case to > t.replicas && (a == nil || a.fallenBack || to <= max(t.running(), t.min, 1)):
		// A pause, a fallback, a minimum, a first replica, or the HPA adopting a rollout's surge.
		t.past.exempt = append(t.past.exempt, served{at: w.now(), value: float64(to - t.replicas)})
	case to > t.replicas:
		t.past.overload = 0
		w.checkBudgets(t, to)
		w.checkGuard(t, to)
		w.checkOverridesUp(t, to, a.decider(to))
	}
}

func (t *tenant) fallbackLowers() bool {
	return t.fallback != "" && (t.fallback != "currentReplicasIfHigher" || t.fallbackTo == 0 && t.reachesZero())
}

func (p *process) isCutOff() bool { return p.lost > p.back }

// decider returns the replica whose answer made a scaling: the live trigger's value for the HPA, or its activity for zero.
func (a *answer) decider(to int) *process {
	if to == 0 {
		return a.by[len(a.by)-1]
	}
	return a.by[len(a.by)-2]
}

func (w *world) checkScaleDown(t *tenant, to int, a *answer) {
	if a.fallenBack {
		w.checkFallback(t, a)
		return
	}
	p := a.decider(to)
	if w.ceilingExplains(t, to, p) {
		return
	}
	// Within its tolerance the HPA adopts a rollout's surge, and headroom takes that back.
	if t.rollingOut() && float64(t.replicas-to) <= w.gained(t, 10*time.Minute) {
		return
	}
	defer w.checkOverridesDown(t, to, p)
	rule := "S1"
	if t.shared && !slices.ContainsFunc(w.tenants, func(m *tenant) bool {
		return m.shared && slices.ContainsFunc(append(m.signalQueries(), m.budgetQueries()...), p.inDoubt)
	}) && p.leads() && t.scaleDown == 0 {
		rule = "S3"
	}
	history := p.reads["history of "+t.query("qps")]
	switch need := min(w.leastNeed(t, p), t.replicas); {
	case slices.ContainsFunc(t.signalQueries(), p.inDoubt):
		w.violate("S1", t, "goes to %d while %v has no current reading for it", to, p)
	case w.brokerIsSeenDown(t):
		w.violate("S1", t, "goes to %d while its broker is down", to)
	case t.forecast && (history == nil || history.answered == 0 || history.failing > 0 && w.now()-history.answered > 8*time.Minute):
		w.violate("S1", t, "goes to %d while %v cannot read the history for its forecast", to, p)
	case t.past.unready > 0 && w.now()-t.past.unready > step && t.quarterUnready():
		w.violate("S5", t, "goes to %d while over a quarter of its pods are unready", to)
	case !p.leads() && time.Since(p.renewed) > renewDeadline+step && !w.missedAnOverride(t, p):
		w.violate("S1", t, "is taken to %d by %v, which does not lead", to, p)
	case to < need:
		w.violate(rule, t, "goes to %d, and its load or its floor has needed %d", to, need)
	}
}

// checkFallback allows a fallback to lower a count only if headroom could not help it, and validate had said so.
func (w *world) checkFallback(t *tenant, a *answer) {
	if len(a.by) > 0 && !errors.Is(a.err, errRefused) {
		w.violate("S1", t, "is lowered by its fallback, on headroom's error: %v", a.err)
	}
	c := (&process{world: w}).config()
	triggers := t.plan.object(edits{}).Compile(&c.Platform)
	if !strings.Contains(fmt.Sprint(lint.Pitfalls(triggers[0], began)), "fallback") {
		w.violate("S1", t, "is lowered by a fallback of which validate gives no warning")
	}
}

func (w *world) gained(t *tenant, d time.Duration) (replicas float64) {
	for _, e := range t.past.exempt {
		if w.now()-e.at <= d {
			replicas += e.value
		}
	}
	return replicas
}

// leastNeed is the count under which a tenant may not go for its signals: its open floor, what its load needs
// now, and what a leader saw it need within scaleDown's wait, long enough before any failover to have saved that.
func (w *world) leastNeed(t *tenant, p *process) int {
	query := t.query("qps")
	if t.kind == queue {
		query = t.query("arrivals")
	}
	need, _ := w.extremes(query, 35*time.Second)
	if !w.recently(t.scaleDown+time.Minute, ofKind(t.name, scalingPaused...)) && (t.kind != queue || !w.recently(t.scaleDown+2*time.Minute, t.blinds)) {
		samples := slices.DeleteFunc(slices.Clone(w.served[query]), func(s served) bool {
			return w.now()-s.at > t.scaleDown-20*time.Second || s.to.leading == 0 || s.at < s.to.leading+2*time.Second || s.at > s.to.renewed.Sub(began) && s.to != p
		})
		for i := 2; i < len(samples); i++ {
			first, last := samples[i-2], samples[i]
			if saved := last.to.renewed.Sub(began)-last.at > 20*time.Second; first.to == last.to && last.at-first.at < 40*time.Second && saved {
				need = max(need, min(first.value, samples[i-1].value, last.value))
			}
		}
	}
	return max(min(int(math.Ceil(need/perReplica-1e-6)), t.max), t.floorAt(w.now()))
}

// mostNeed is the most that a member can have asked for on good readings, with the HPA's tolerance.
func (w *world) mostNeed(t *tenant) float64 {
	highest := func(name string) float64 {
		_, high := w.extremes(t.query(name), 2*t.scaleDown+2*time.Minute)
		return high
	}
	need := highest("qps") / perReplica
	if t.kind == queue { // it may make up for its startup, in half the time
		need = (highest("arrivals") + (highest("backlog")+highest("arrivals")*t.startup.Seconds()*2)/(drainGoal.Seconds()/2)) / perReplica
	}
	if t.promo != nil && w.now() > t.promo.start-20*time.Minute && w.now() < t.floorEnd()+time.Minute {
		need = max(need, float64(t.promo.replicas))
	}
	acted := w.mayHaveActed(2*t.scaleDown + 2*time.Minute)
	need = max(need*w.factor(t, acted), w.overrideMin(t, acted))
	return min(max(need*1.1+2, float64(len(t.pods))*1.1, float64(t.min), float64(t.edits.pausedAt)), float64(t.max)*1.2)
}

func (t *tenant) cost(poison float64) float64 {
	return min(t.accesses*(1+2*poison)*perReplica, 1e30)
}

// ceilingExplains reports whether a window, an override or a budget, on current figures alone, can be why a tenant goes down.
// To get through the HPA's tolerance, the count may go a tenth further.
func (w *world) ceilingExplains(t *tenant, to int, p *process) bool {
	reach := func(ceiling float64) bool {
		return float64(t.running()) > ceiling && float64(to) >= math.Floor(0.88*ceiling)
	}
	if reach(w.overrideMax(t, w.mayHaveActed(2*step))) {
		return true
	}
	// A floor overrules a ceiling only as far as the floor.
	if t.ceiling.open(w.now()) && reach(float64(max(t.ceiling.replicas, t.floorAt(w.now())))) {
		return true
	}
	if t.metered() {
		return w.measureExplains(t, to, p)
	}
	queries := t.budgetQueries()
	if queries == nil || slices.ContainsFunc(queries, p.inDoubt) {
		return false
	}
	capacity, _ := w.extremes(queries[0], time.Minute)
	currentCost := func(m *tenant) float64 {
		if _, poison := w.extremes(m.query("poison"), time.Minute); !p.inDoubt(m.query("poison")) {
			return m.cost(poison)
		}
		return 0
	}
	if t.ownBudget {
		return reach(math.Floor(capacity / currentCost(t)))
	}
	left := capacity
	for _, m := range w.tenants {
		if m.shared && m != t {
			left -= min(w.mostNeed(m)*currentCost(m), m.share*capacity)
		}
	}
	return reach(math.Floor(min(left, t.share*capacity) / currentCost(t)))
}

// checkBudgets judges a scale-up by the most favorable figures that headroom can have had for it.
func (w *world) checkBudgets(t *tenant, to int) {
	queries := t.budgetQueries()
	if queries == nil {
		return
	}
	horizon := time.Minute
	if t.behavior == nil {
		horizon = 6 * time.Minute // its HPA climbs on to a count for five minutes after that is withdrawn
	}
	figures := func(query string) (low, high float64) {
		if w.recently(horizon+time.Minute, func(f *fault) bool {
			return slices.Contains(unreadable, f.kind) && (f.subject == "" || f.subject == query)
		}) ||
			w.recently(horizon, ofKind("", outages...)) {
			return w.extremes(query, runFor)
		}
		return w.extremes(query, horizon+30*time.Second)
	}
	_, capacity := figures(queries[0])
	var used float64
	for _, m := range w.tenants {
		if m != t && (!t.shared || !m.shared) {
			continue
		}
		poison, _ := figures(m.query("poison"))
		if m == t {
			used += float64(to) * m.cost(poison)
			continue
		}
		pods := float64(m.replicas) - w.gained(m, horizon)
		for _, pod := range m.pods {
			if pod.leftInScaleDown && horizon == time.Minute {
				pods++
			}
		}
		used += min(max(pods, 0)*m.cost(poison), m.share*capacity)
	}
	if used > capacity*(1+1e-9) {
		w.violate("S2", t, "goes to %d, which takes %.0f of %.0f accesses/s", to, used, capacity)
	}
}

// checkGuard allows no step up while the pods of the last one cannot be scheduled.
func (w *world) checkGuard(t *tenant, to int) {
	if t.kind != guarded || float64(to) <= w.mostNeed(t) && to <= len(t.pods) {
		return
	}
	_, qps := w.extremes(t.query("qps"), 6*time.Minute)
	if acted := w.mayHaveActed(6 * time.Minute); t.promo != nil ||
		float64(to) <= max(qps/perReplica*w.factor(t, acted), w.overrideMin(t, acted))*1.1+2*w.factor(t, acted) {
		return
	}
	if last := t.past.guardStep; !last.IsZero() && time.Since(last) > 45*time.Second &&
		t.count(func(p *pod) bool { return p.unschedulable && !p.created.Before(last) }) > 0 {
		w.violate("S5", t, "steps up to %d while the pods of its last step are unschedulable", to)
	}
	t.past.guardStep = time.Now()
}
