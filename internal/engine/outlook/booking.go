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

func (o *Outlook) book(s *status.Status) (bookings []*Booking) {
	if s.Fault != nil || s.Shadow {
		return nil
	}
	for i := range s.Decision.Windows {
		b := &Booking{Status: s, Next: &s.Decision.Windows[i]}
		b.Window = &s.Policy.Windows[slices.IndexFunc(s.Policy.Windows, func(w policy.Window) bool { return w.Name == b.Next.Name })]
		if o.findSpans(b); len(b.Spans) > 0 {
			bookings = append(bookings, b)
		}
	}
	return bookings
}

// findSpans counts a floor in full through its ramps, so that the need is never understated.
func (o *Outlook) findSpans(b *Booking) {
	var early, late time.Duration
	if b.Window.HasFloor() || b.Window.Headroom > 0 {
		early, late = b.Next.Start.Sub(b.Next.Opens)+b.Window.Ramp, b.Window.RampDown
	}
	span, ok := b.Next.Span, true
	if !span.End.After(o.Start) {
		span, ok = b.Window.Schedule.Next(o.Start.Add(-late))
	}
	for found := 1; ok; found++ {
		from := max(0, int(span.Start.Add(-early).Sub(o.Start)/time.Minute))
		to := min(o.Minutes, int((span.End.Add(late).Sub(o.Start)-1)/time.Minute)+1)
		if from >= o.Minutes {
			return
		}
		if b.Dense = found == mostOpenings; b.Dense && b.Window.HasFloor() {
			to = o.Minutes
		}
		if n := len(b.Spans); n > 0 && from <= b.Spans[n-1].To {
			b.Spans[n-1].To = to
		} else if from < to {
			b.Spans = append(b.Spans, Minutes{from, to})
		}
		if b.Dense {
			return
		}
		span, ok = b.Window.Schedule.Next(span.End)
	}
}

// period is a stretch in which the same bookings are open. Each byte of open is 1 for one that is.
type period struct {
	from int
	open string
}

// periods divides the time at the bookings' edges, rounded to a grain so that floors grow and ceilings shrink.
func (o *Outlook) periods(bookings []*Booking, grain int) []period {
	type edge struct{ minute, booking, by int }
	edges := []edge{{}}
	for i, b := range bookings {
		for _, s := range b.Spans {
			from, to := s.From/grain*grain, (s.To+grain-1)/grain*grain
			if !b.Window.HasFloor() {
				from, to = (s.From+grain-1)/grain*grain, s.To/grain*grain
			}
			if from < to {
				edges = append(edges, edge{from, i, 1}, edge{to, i, -1})
			}
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.minute - b.minute })
	var all []period
	depth, open := make([]int, len(bookings)), make([]byte, len(bookings))
	for i, e := range edges {
		if e.by != 0 {
			depth[e.booking] += e.by
			open[e.booking] = byte(min(max(depth[e.booking], 0), 1))
		}
		if e.minute < o.Minutes && (i+1 == len(edges) || edges[i+1].minute > e.minute) {
			all = append(all, period{e.minute, string(open)})
		}
	}
	return all
}
