package systemtest

import (
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

// This file has promos that expect a multiple of the usual peak, and the rules for them.

const day = 24 * time.Hour

// lastSale took three of the six days that have history, so a median that counted it would be far too high.
var lastSale = fmt.Sprintf("calendar: [{name: last-sale, start: %q, duration: 72h, expect: 8x}]", began.Add(-5*day).Format(time.RFC3339))

// drawMultiples has some promos give their floor as a multiple.
func drawMultiples(d dice, s *scenario) {
	for _, p := range s.plans {
		if p.promo != nil && p.kind != cpu && !p.forecast && d.oneIn(2) {
			p.times = pick(d, 2.0, 4, 8)
		}
	}
}

// pastLoad is a tenant's load on the days before the run. The last day's is already the promo's.
func (p *plan) pastLoad(at time.Time) float64 {
	usual := float64(p.promo.replicas) * perReplica / p.times
	switch ago := began.Sub(at); {
	case ago <= day || ago > 2*day && ago <= 5*day:
		return 8 * usual
	case at.Hour() == 12:
		return usual
	}
	return usual / 2
}

// checkPromoShown requires the promo's true floor. That of a multiple may be unknown, until a leader has had time to save it.
func (w *world) checkPromoShown(t *tenant, p *process, d *decide.Decision) {
	i := slices.IndexFunc(d.Windows, func(o decide.Opening) bool { return o.Name == "promo" })
	switch {
	case t.promo == nil || w.now() >= t.promo.end:
	case i < 0:
		w.violate("S4", t, "has no figures for its promo, so no alert can fire")
	case t.times == 0 || !d.Windows[i].Unsized:
		if floor := d.Windows[i].Floor; floor != t.promo.replicas {
			w.violate("M1", t, "has a floor of %d, where its promo needs %d", floor, t.promo.replicas)
		}
		t.past.sized = w.since(t.past.sized, true)
	case p.leads() && w.now()-p.leading > syncPeriod+2*step && t.past.sized > 0 && !w.mayHaveLostState():
		w.violate("M2", t, "has lost its usual peak in a failover")
	}
}

func (w *world) mayHaveLostState() bool {
	return w.leaderless > 0 || w.recently(runFor, ofKind("", stateLost))
}
