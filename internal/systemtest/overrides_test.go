package systemtest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
)

// This file has what people do in an incident, overrides and bad edits, and the rules for them.

// Overrides of a tenant. The fault's count is the figure, and for a factor twice the figure.
const (
	multiplied faultKind = "has an override with a factor"
	raised     faultKind = "has an override with a min"
	capped     faultKind = "has an override with a max"
	heldUp     faultKind = "has an override that holds scale-downs"
	heldStill  faultKind = "has an override that holds all"
)

var overridden = []faultKind{multiplied, raised, capped, heldUp, heldStill}

// drawIncidents adds overrides and typos, most of them while something else is going wrong.
func drawIncidents(d dice, s *scenario) (faults []*fault) {
	plans := slices.DeleteFunc(slices.Clone(s.plans), func(p *plan) bool { return p.steady })
	for range pick(d, 0, 0, 1, 2, 4) {
		from := max(3*time.Minute, pick(d, s.faults...).from+d.duration(0, 6*time.Minute)-4*time.Minute)
		f := &fault{
			kind: pick(d, multiplied, multiplied, multiplied, raised, capped, heldUp, heldStill, broken), subject: pick(d, plans[len(plans)-1], pick(d, plans...)).name,
			from: from, to: from + pick(d, time.Minute, 5*time.Minute, 12*time.Minute), count: d.between(1, 30), replica: everyReplica,
		}
		if f.deleted = d.oneIn(3); f.kind == multiplied {
			f.count = d.between(3, 5)
		}
		if faults = append(faults, f); f.kind == broken {
			faults = append(faults, surgeDuring(f))
		}
	}
	for _, p := range plans { // where nothing else limits the count, a typo's harm is plain
		if from := d.duration(4*time.Minute, 40*time.Minute); p.kind == web && p.budgetQueries() == nil && d.oneIn(2) {
			typo := &fault{kind: broken, subject: p.name, from: from, to: from + 6*time.Minute, replica: everyReplica}
			faults = append(faults, typo, surgeDuring(typo))
		}
	}
	return faults
}

// surgeDuring moves the load, without which a typo does no harm.
func surgeDuring(f *fault) *fault {
	return &fault{kind: surges, subject: f.subject, from: f.from + 30*time.Second, to: f.to, replica: everyReplica}
}

// overrides are those in the cluster. One that is not deleted stays there after its end.
func (w *world) overrides() (texts []string) {
	for i, f := range w.faults {
		if !f.begun || f.over && f.deleted || !slices.Contains(overridden, f.kind) {
			continue
		}
		until := began.Add(f.to)
		if f.deleted {
			until = until.Add(time.Hour)
		}
		term := map[faultKind]string{
			multiplied: fmt.Sprint("factor: ", float64(f.count)/2), raised: fmt.Sprint("min: ", f.count), capped: fmt.Sprint("max: ", f.count),
			heldUp: "hold: scaleDown", heldStill: "hold: all",
		}[f.kind]
		texts = append(texts, fmt.Sprintf("{apiVersion: %s/%s, kind: Override, metadata: {name: inc-%d, namespace: %s}, spec: {until: %s, reason: incident, %s}}",
			manifest.OverrideGroup, manifest.OverrideVersion, i, f.subject, until.Format(time.RFC3339), term))
	}
	return texts
}

func (p *process) watchOverrides(texts []string) {
	if slices.Equal(texts, p.seenOverrides) {
		return
	}
	all := make([]*manifest.Override, len(texts))
	for i, text := range texts {
		var err error
		if all[i], err = manifest.ParseOverride(text); err != nil {
			p.t.Fatal(err)
		}
	}
	p.seenOverrides = texts
	p.unlocked(func() { p.scaler.SetOverrides(all) })
}

// figures returns those of a tenant's overrides of one kind that match.
func (w *world) figures(t *tenant, k faultKind, matches func(*fault) bool) (counts []float64) {
	for _, f := range w.faults {
		if f.begun && f.kind == k && f.subject == t.name && matches(f) {
			counts = append(counts, float64(f.count))
		}
	}
	return counts
}

// mayHaveActed matches an override that a replica can have taken to be in force in the last d.
// One that is cut off does not see a deletion.
func (w *world) mayHaveActed(d time.Duration) func(*fault) bool {
	return func(f *fault) bool {
		return f.to > w.now()-d || f.deleted && w.recently(d+time.Minute, ofKind("", noAPI))
	}
}

// missedAnOverride reports whether one has raised a tenant since a replica was cut off. It cannot know that, and may
// take the count back to what the policy needs. docs/safety.md lists this.
func (w *world) missedAnOverride(t *tenant, p *process) bool {
	return p.isCutOff() && w.recently(runFor, func(f *fault) bool { return ofKind(t.name, multiplied, raised)(f) && f.from >= p.lost })
}

// inForceFor matches an override that has been in force throughout the last d.
func (w *world) inForceFor(d time.Duration) func(*fault) bool {
	return func(f *fault) bool { return !f.over && f.from <= w.now()-d }
}

func (w *world) factor(t *tenant, matches func(*fault) bool) float64 {
	return slices.Max(append(w.figures(t, multiplied, matches), 2)) / 2
}

func (w *world) overrideMin(t *tenant, matches func(*fault) bool) float64 {
	return slices.Max(append(w.figures(t, raised, matches), 0))
}

func (w *world) overrideMax(t *tenant, matches func(*fault) bool) float64 {
	return slices.Min(append(w.figures(t, capped, matches), math.Inf(1)))
}

// checkOverridesUp judges a scale-up. It may go no further than a factor times the load, and not past a max.
func (w *world) checkOverridesUp(t *tenant, to int, p *process) {
	known := w.inForceFor(step)
	// An HPA with no behavior climbs on to a count for five minutes after that is withdrawn.
	if t.behavior != nil && !w.recently(time.Minute, ofKind("", noAPI)) {
		most := w.overrideMax(t, known)
		if w.figures(t, heldStill, known) != nil {
			most = min(most, 1.12*w.overrideMin(t, w.mayHaveActed(step))+1)
		}
		if float64(to) > most {
			w.violate("O3", t, "is taken up to %d by %v, against an override", to, p)
		}
	}
	if t.kind != web && t.kind != guarded || t.forecast {
		return
	}
	span := t.scaleDown + 6*time.Minute
	_, qps := w.extremes(t.query("qps"), span)
	need := math.Ceil(qps / perReplica)
	if t.hasDefault {
		need = max(need, 30)
	}
	if t.promo != nil && w.now() < t.floorEnd()+span {
		need = max(need, float64(t.promo.replicas))
	}
	most := max(need*w.factor(t, w.mayHaveActed(span)), w.overrideMin(t, w.mayHaveActed(span)))
	if t.kind == guarded && w.recently(span+5*time.Minute, ofKind(t.name, hotDownstream)) {
		most = max(most, 1.25*float64(t.past.most))
	}
	if float64(to) > 1.12*most+2 && w.recently(runFor, ofKind(t.name, multiplied)) && !w.recently(span, ofKind(t.name, unreadable...)) {
		w.violate("O1", t, "goes to %d, where its load and its overrides explain %.0f", to, most)
	}
}

// checkOverridesDown judges a scale-down that no ceiling explains.
func (w *world) checkOverridesDown(t *tenant, to int, p *process) {
	known := w.inForceFor(step)
	if w.recently(time.Minute, ofKind("", noAPI)) {
		return
	}
	qps, _ := w.extremes(t.query("qps"), 35*time.Second)
	least := w.overrideMin(t, known)
	if t.kind == web {
		least = max(least, math.Floor(qps/perReplica*w.factor(t, known)))
	}
	if float64(to) < min(least, float64(t.max)) || w.figures(t, heldUp, known) != nil || w.figures(t, heldStill, known) != nil {
		w.violate("O3", t, "is taken down to %d by %v, against an override", to, p)
	}
}

// checkFollowsLoad has a service that nothing limits grow with its load: under an override, after one, and with a typo.
func (w *world) checkFollowsLoad(t *tenant) {
	const settle = 2 * time.Minute
	lostPolicy := w.recently(settle, ofKind(t.name, broken)) && w.mayHaveLostState()
	if t.kind != web || t.budgetQueries() != nil || t.metered() || t.ceiling != nil || w.now() < 2*settle || lostPolicy ||
		w.recently(settle, ofKind("", outages...)) || w.recently(settle, ofKind(t.name, slices.Concat(unreadable, pauses)...)) ||
		w.figures(t, heldStill, w.mayHaveActed(settle)) != nil {
		return
	}
	qps, _ := w.extremes(t.query("qps"), settle)
	if t.edits.broken { // a frozen object asks for no reading, so go by the load itself, which a source may report a minute late
		qps = slices.MinFunc(t.metrics[len(t.metrics)-int((settle+time.Minute)/step):], func(a, b metrics) int { return cmp.Compare(a.qps, b.qps) }).qps
	}
	need := max(qps/perReplica*w.factor(t, w.inForceFor(settle)), w.overrideMin(t, w.inForceFor(settle)))
	need = min(need, w.overrideMax(t, w.mayHaveActed(settle)), float64(t.max))
	if float64(t.replicas) >= 0.85*need-1 {
		return
	}
	rule := "O2"
	if t.edits.broken {
		rule = "E1"
	} else if slices.ContainsFunc(overridden, func(k faultKind) bool { return w.has(k, t.name) }) {
		rule = "O3"
	}
	w.violate(rule, t, "stays at %d, though its load and its overrides have needed %.0f for %v", t.replicas, need, settle)
}
