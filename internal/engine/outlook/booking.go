package outlook

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// mostOpenings bounds the search of a schedule. It is enough for a week of one that opens every half hour.
const mostOpenings = 2*7*24 + 2

// Booking is a window that is open at some time in the period.
type Booking struct {
	*status.Status
	Window *policy.Window
	Next   *decide.Opening
	Spans  []Minutes
	Dense  bool // it opens too often to list, and counts as open from its last listed opening on

	Short *Shortfall // the worst that a budget holds its floor back, or nil
}

// Minutes is a part of the period, From inclusive and To exclusive.
type Minutes struct{ From, To int }

// reachable is the floor, as far as the object's bounds allow it.
func (b *Booking) reachable() int { return min(b.Next.Floor, b.Observation.HPA.Max) }

func (b *Booking) addsReplicas() bool { return b.Window.HasFloor() || b.Window.Headroom > 0 }

func (o *Outlook) book(s *status.Status) (bookings []*Booking) {
	if s.Fault != nil || s.Shadow {
		return nil
	}
	for i := range s.Decision.Windows {
		next := &s.Decision.Windows[i]
		index := slices.IndexFunc(s.Policy.Windows, func(w policy.Window) bool { return w.Name == next.Name })
		b := &Booking{Status: s, Window: &s.Policy.Windows[index], Next: next}
		o.findSpans(b)
		if len(b.Spans) > 0 {
			bookings = append(bookings, b)
		}
	}
	return bookings
}

// findSpans counts a floor in full through its ramps, so that the need is never understated.
func (o *Outlook) findSpans(b *Booking) {
	var early, late time.Duration
	if b.addsReplicas() {
		early = b.Next.Start.Sub(b.Next.Opens) + b.Window.Ramp
		late = b.Window.RampDown
	}
	span, ok := b.Next.Span, true
	if !span.End.After(o.Start) {
		span, ok = b.Window.Schedule.Next(o.Start.Add(-late))
	}
	for found := 1; ok && !b.Dense; found++ {
		open := o.within(span.Start.Add(-early), span.End.Add(late))
		if open.From >= o.Minutes {
			return
		}
		b.Dense = found == mostOpenings
		if b.Dense && b.Window.HasFloor() {
			open.To = o.Minutes
		}
		b.Spans = joined(b.Spans, open)
		span, ok = b.Window.Schedule.Next(span.End)
	}
}

// within returns the minutes of the period that a stretch of time touches. From is not under To if there are none.
func (o *Outlook) within(from, until time.Time) Minutes {
	return Minutes{max(0, o.minuteOf(from)), min(o.Minutes, o.minutesUntil(until))}
}

// joined appends a span, or extends the last one if they meet.
func joined(spans []Minutes, next Minutes) []Minutes {
	last := len(spans) - 1
	switch {
	case last >= 0 && next.From <= spans[last].To:
		spans[last].To = next.To
	case next.From < next.To:
		spans = append(spans, next)
	}
	return spans
}
