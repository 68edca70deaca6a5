package systemtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

// This file has promos, which may expect a multiple of the usual peak, and the rules for them.

const day = 24 * time.Hour

// lastSale took three of the six days that have history, so a median that counted it would be far too high.
var lastSale = fmt.Sprintf("{name: last-sale, start: %q, duration: 72h, expect: 8x}", began.Add(-5*day).Format(time.RFC3339))

// drawPromos has some promos give their floor as a multiple, take it from the calendar, or ramp down.
func drawPromos(d dice, s *scenario) {
	for _, p := range s.plans {
		if p.promo != nil && p.kind != cpu && !p.forecast && d.oneIn(2) {
			p.times = pick(d, 2.0, 4, 8)
		}
	}
	for _, p := range s.plans {
		if p.promo != nil {
			p.inCalendar, p.rampDown = p.times > 0 && d.oneIn(2), pick(d, 0, 0, 3*time.Minute, 8*time.Minute)
		}
	}
}

// promoFields are its times and its floor, as a window or a calendar entry gives them.
func (p *plan) promoFields() string {
	if p.times > 0 {
		return fmt.Sprintf("%s, expect: %vx", p.promo.span(), p.times)
	}
	return fmt.Sprintf("%s, min: %d", p.promo.span(), p.promo.replicas)
}

func (p *plan) promoWindow() string {
	fields := p.promoFields()
	if p.inCalendar {
		fields = "calendar: " + p.name
	}
	if p.rampDown > 0 {
		fields += fmt.Sprintf(", rampDown: %.0fs", p.rampDown.Seconds())
	}
	return "{name: promo, " + fields + "}"
}

func (s *scenario) calendar() string {
	entries := []string{lastSale}
	for _, p := range s.plans {
		if p.inCalendar {
			entries = append(entries, fmt.Sprintf("{name: %s, %s}", p.name, p.promoFields()))
		}
	}
	return strings.Join(entries, ", ")
}

// floorEnd is when the promo has ended and ramped down.
func (p *plan) floorEnd() time.Duration { return p.promo.end + p.rampDown }

// floorAt leaves out the lead, which headroom chooses.
func (p *plan) floorAt(at time.Duration) int {
	switch {
	case p.promo.open(at):
		return p.promo.replicas
	case p.promo == nil || at < p.promo.start || at >= p.floorEnd():
		return 0
	}
	return int(float64(p.promo.replicas) * (p.floorEnd() - at).Seconds() / p.rampDown.Seconds())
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
