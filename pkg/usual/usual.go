// Package usual works out a signal's usual peak: the median of its daily peaks on the last seven whole days,
// within fifteen, that had no promo. The days are fixed 24 hours before a window starts, so no promo's load is ever multiplied.
package usual

import (
	"slices"
	"time"

	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
)

// The numbers in the definition.
const (
	FewestDays = 3
	mostDays   = 7
	withinDays = 15
	fixedAhead = 24 * time.Hour
)

// Days are the fifteen before a midnight.
type Days struct {
	Until  time.Time
	Promos uint16 // bit i is set if a promo was open on the day that ends i days before Until
}

// DaysFor returns the days behind the window's opening at a time, with history up to now. It reports whether those are
// final, and ok if there is such an opening.
func DaysFor(u *policy.Usual, at, now time.Time) (d Days, final, ok bool) {
	span, ok := u.Schedule.Next(at.Add(-u.RampDown))
	if !ok {
		return d, false, false
	}
	last := midnight(span.Start.Add(-fixedAhead).In(u.Zone), 0)
	if d.Until, final = last, !now.Before(last); !final {
		d.Until = midnight(now.In(u.Zone), 0)
	}
	from := d.From()
	for _, promo := range u.Promos {
		for i := 0; i < withinDays && overlap(promo, from, d.Until); i++ {
			if overlap(promo, midnight(d.Until, -i-1), midnight(d.Until, -i)) {
				d.Promos |= 1 << i
			}
		}
	}
	return d, final, true
}

// From returns the start of the first day.
func (d Days) From() time.Time { return midnight(d.Until, -withinDays) }

func overlap(s window.Span, from, until time.Time) bool {
	return s.Start.Before(until) && s.End.After(from)
}

// midnight returns the start of the day that is so many after t's.
func midnight(t time.Time, days int) time.Time {
	year, month, day := t.Date()
	start := time.Date(year, month, day+days, 0, 0, 0, 0, t.Location())
	if start.Hour() == 23 { // the clocks skip midnight
		return start.Add(time.Hour)
	}
	return start
}

// Peaks has the highest sample of each day.
type Peaks struct {
	zone *time.Location
	days []day // in order
}

type day struct {
	start, end int64 // in Unix seconds
	peak       float64
	minutes    int
}

// New returns Peaks for the days of a zone.
func New(zone *time.Location) *Peaks { return &Peaks{zone: zone} }

// Observe adds a sample. They come in order, one for each minute that has any.
func (p *Peaks) Observe(t time.Time, value float64) {
	if len(p.days) == 0 || t.Unix() >= p.days[len(p.days)-1].end {
		t = t.In(p.zone)
		p.days = append(p.days, day{start: midnight(t, 0).Unix(), end: midnight(t, 1).Unix()})
	}
	last := &p.days[len(p.days)-1]
	last.peak, last.minutes = max(last.peak, value), last.minutes+1
}

// Usual returns the usual peak, and how many days it comes from. With under FewestDays there is none.
// A day that lacks over half of its minutes is left out, since its peak may be among them.
func (p *Peaks) Usual(d Days) (peak float64, days int) {
	var peaks []float64
	for i := 0; i < withinDays && len(peaks) < mostDays; i++ {
		at, found := slices.BinarySearchFunc(p.days, midnight(d.Until, -i-1).Unix(), func(d day, start int64) int { return int(d.start - start) })
		if found && d.Promos&(1<<i) == 0 && p.days[at].minutes >= 12*60 {
			peaks = append(peaks, p.days[at].peak)
		}
	}
	if len(peaks) < FewestDays {
		return 0, len(peaks)
	}
	slices.Sort(peaks)
	return peaks[len(peaks)/2]/2 + peaks[(len(peaks)-1)/2]/2, len(peaks)
}
