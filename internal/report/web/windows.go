package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/engine/outlook"
	"github.com/headroom/headroom/internal/report/plot"
)

const (
	windowsPageSize = 30
	week            = 7 * 24 * time.Hour
)

type windowsView struct {
	Search search
	Rows   []windowRow
	Pager  pager

	Objects, HeldBack int
	Doubts            doubts
	Chart             plot.Figure
	Days              []day
	Now, Peak         int
	PeakAt            time.Time
}

// day is the part of the week that lies on one local date.
type day struct {
	stretch
	Date time.Time
}

// Middle returns where the day's label goes, in percent.
func (d day) Middle() float64 { return d.From + d.Width/2 }

type windowRow struct {
	*outlook.Booking
	Open     bool
	Bars     []stretch
	Findings []outlook.Finding
}

func (p *Page) windows(w http.ResponseWriter, r *http.Request) {
	p.render(w, r, http.StatusOK, "windows", p.comingWeek(r))
}

func (p *Page) comingWeek(r *http.Request) windowsView {
	p.weekTurn.Lock()
	defer p.weekTurn.Unlock()
	v, now := windowsView{Search: searchOf(r)}, p.local(p.now())
	ahead := outlook.New(r.Context(), p.scaler.Ask("", ""), v.Search.findsObject, now.Truncate(time.Minute), week)
	var bookings []*outlook.Booking
	for _, o := range ahead.Objects {
		v.Doubts.add(o.Object)
		for _, b := range o.Bookings {
			if bookings = append(bookings, b); b.HeldBack() {
				v.HeldBack++
			}
		}
	}
	need := ahead.Need()
	peak := slices.Max(need)
	v.Objects, v.Now, v.Peak, v.PeakAt, v.Days = len(ahead.Objects), int(need[0]), int(peak), ahead.Time(slices.Index(need, peak)), days(ahead.Start)
	v.Chart = plot.Chart{Start: ahead.Start, Step: time.Minute, Series: []plot.Series{{Class: "asked", Values: need, Area: true}}}.Figure()
	v.Chart.Levels = wholeLevels(v.Chart.Levels)

	slices.SortStableFunc(bookings, func(a, b *outlook.Booking) int {
		switch {
		case a.HeldBack() && !b.HeldBack():
			return -1
		case b.HeldBack() && !a.HeldBack():
			return 1
		}
		return cmp.Or(cmp.Compare(a.Spans[0].From, b.Spans[0].From), cmp.Compare(b.Next.Floor, a.Next.Floor))
	})
	bookings, v.Pager = paged(r, bookings, windowsPageSize)
	for _, b := range bookings {
		row := windowRow{Booking: b, Open: !now.Before(b.Next.Opens), Findings: ahead.Findings(b)}
		for _, span := range b.Spans {
			const thinnest = 0.25
			row.Bars = append(row.Bars, stretch{ofWeek(time.Duration(span.From) * time.Minute), max(thinnest, ofWeek(time.Duration(span.To-span.From)*time.Minute))})
		}
		v.Rows = append(v.Rows, row)
	}
	return v
}

// ofWeek returns a duration in percent of the week.
func ofWeek(d time.Duration) float64 { return 100 * d.Minutes() / week.Minutes() }

func days(start time.Time) (all []day) {
	for date := start; date.Sub(start) < week; {
		next := time.Date(date.Year(), date.Month(), date.Day()+1, 0, 0, 0, 0, date.Location())
		if next.Day() == date.Day() {
			next = next.Add(time.Hour) // midnight falls in a daylight-saving gap
		}
		from := ofWeek(date.Sub(start))
		all, date = append(all, day{stretch{from, min(100, ofWeek(next.Sub(start))) - from}, date}), next
	}
	return all
}
