package windows

import (
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// Promo says whether a window with a floor has started, and whether its load is due to fall. The end of a floor of 3
// explains no fall in the load on 29 replicas, so one counts only if it is at least half the count.
func (c *Calendar) Promo() (p rule.Promo) {
	const fallBegins, fallLasts = 5 * time.Minute, 15 * time.Minute // before its end, and after it
	now := c.facts.Now
	for w, o := range c.upcoming {
		if !w.HasFloor() || now.Before(o.Start) {
			continue
		}
		p.IsOn = true
		fallEnds := o.End.Add(fallLasts)
		isEnding := o.End.Sub(now) <= fallBegins && 2*o.Floor >= c.facts.Replicas
		if isEnding && fallEnds.After(p.FallsUntil) {
			p.FallsUntil = fallEnds
		}
	}
	return p
}
