package windows

import (
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// Promo says whether a window with a floor has started, and whether its load is due to fall.
func (c *Calendar) Promo() (p rule.Promo) {
	const fallBegins, fallLasts = 5 * time.Minute, 15 * time.Minute // before its end, and after it
	now := c.facts.Now
	for w, o := range c.upcoming {
		if !w.HasFloor() || now.Before(o.Start) {
			continue
		}
		p.IsOn = true
		fallEnds := o.End.Add(max(fallLasts, w.RampDown))
		if o.End.Sub(now) <= fallBegins && fallEnds.After(p.FallsUntil) {
			p.FallsUntil = fallEnds
		}
	}
	return p
}
