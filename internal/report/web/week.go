package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
)

const weekMinutes = 7 * 24 * 60

// mostOpenings bounds the search of a schedule. It is enough for one that opens every half hour.
const mostOpenings = 2*7*24 + 2

// week is the seven days from start, by the minute.
type week struct {
	start    time.Time
	changes  [weekMinutes + 1]int // in the replicas that the fleet needs
	bookings []*booking
}

// booking is a window that is open at some time in the week.
type booking struct {
	*status.Status
	Next  *decide.Opening
	Dense bool // it opens too often to list, and counts as open from its last listed opening on

	window *policy.Window
	spans  []minutes
	short  bool // something keeps the count under its floor
}

// minutes is a part of the week, from inclusive and to exclusive.
type minutes struct{ from, to int }

// add books the windows of one object's triggers, and adds what it will need to the fleet's need.
func (w *week) add(triggers []*status.Status) {
	type edge struct {
		minute, booking int
		by              int8
	}
	var edges []edge
	first := len(w.bookings)
	for _, s := range triggers {
		w.book(s)
	}
	bookings := w.bookings[first:]
	for i, b := range bookings {
		for _, span := range b.spans {
			edges = append(edges, edge{span.from, i, 1}, edge{span.to, i, -1})
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.minute, b.minute) })

	// At the present load the count depends only on which windows are open, so a daily one costs two decisions, not fourteen.
	open, needs, last := make([]byte, len(bookings)), map[string]int{}, 0
	settle := func(minute int) {
		need, known := needs[string(open)]
		if !known {
			for _, s := range triggers {
				need = max(need, needWith(s, bookings, open))
			}
			needs[string(open)] = need
			for i, b := range bookings {
				b.short = b.short || open[i] > 0 && need < b.Next.Floor
			}
		}
		w.changes[minute] += need - last
		last = need
	}
	settle(0)
	for i, e := range edges {
		open[e.booking] += byte(e.by)
		if i+1 == len(edges) || edges[i+1].minute > e.minute {
			settle(e.minute)
		}
	}
}

func (w *week) book(s *status.Status) {
	if s.Fault != nil || s.Shadow {
		return
	}
	for i := range s.Decision.Windows {
		b := &booking{Status: s, Next: &s.Decision.Windows[i]}
		b.window = &s.Policy.Windows[slices.IndexFunc(s.Policy.Windows, func(w policy.Window) bool { return w.Name == b.Next.Name })]
		if w.findSpans(b); len(b.spans) > 0 {
			w.bookings = append(w.bookings, b)
		}
	}
}

// findSpans counts a floor from the start of its ramp, so that the fleet's need is never understated.
func (w *week) findSpans(b *booking) {
	early := b.Next.Start.Sub(b.Next.Opens) + b.window.Ramp
	span, ok := b.Next.Span, true
	for found := 1; ok; found++ {
		from := max(0, int(span.Start.Add(-early).Sub(w.start)/time.Minute))
		to := min(weekMinutes, int((span.End.Sub(w.start)-1)/time.Minute)+1)
		if from >= weekMinutes {
			return
		}
		if b.Dense = found == mostOpenings; b.Dense && b.window.HasFloor() {
			to = weekMinutes
		}
		if n := len(b.spans); n > 0 && from <= b.spans[n-1].to {
			b.spans[n-1].to = to
		} else if from < to {
			b.spans = append(b.spans, minutes{from, to})
		}
		if b.Dense {
			return
		}
		span, ok = b.window.Schedule.Next(span.End)
	}
}

var alwaysOpen = func() *window.Schedule {
	start, _ := window.ParseMoment("2000-01-01 00:00")
	schedule, _ := window.New(window.Spec{Start: start, Duration: 250 * 365 * 24 * time.Hour})
	return schedule
}()

// needWith returns a trigger's count at the present load, with these windows open, its others closed, and no override.
func needWith(s *status.Status, bookings []*booking, open []byte) int {
	if s.Shadow || s.Fault != nil {
		return s.Observation.Target.Replicas
	}
	if len(s.Decision.Overrides) == 0 && !slices.ContainsFunc(bookings, func(b *booking) bool { return b.Status == s }) {
		return s.Decision.Desired
	}
	p, o := *s.Policy, s.Observation
	p.Windows, o.NoPast, o.Resumed, o.Standby, o.Overrides = nil, true, false, false, nil
	for i, b := range bookings {
		if b.Status == s && open[i] > 0 {
			w := *b.window
			w.Schedule = alwaysOpen
			p.Windows = append(p.Windows, w)
		}
	}
	if len(p.Signals)+len(p.Windows) == 0 {
		return o.HPA.Min
	}
	return decide.Decide(&p, o).Desired
}

// need returns the replicas that the fleet needs in each minute.
func (w *week) need() []float64 {
	need, sum := make([]float64, weekMinutes), 0
	for i := range need {
		sum += w.changes[i]
		need[i] = float64(sum)
	}
	return need
}

func (w *week) time(minute int) time.Time { return w.start.Add(time.Duration(minute) * time.Minute) }

func (w *week) percent(t time.Time) float64 { return 100 * t.Sub(w.start).Minutes() / weekMinutes }
