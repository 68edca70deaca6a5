package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/report/plot"
	"github.com/headroom/headroom/pkg/decide"
)

const windowsPageSize = 30

type windowsView struct {
	Search search
	Rows   []windowRow
	Pager  pager

	Objects   int
	Doubts    doubts
	Chart     plot.Figure
	Days      []day
	Now, Peak int
	PeakAt    time.Time
}

// day is the part of the week that lies on one local date.
type day struct {
	stretch
	Date time.Time
}

// Middle returns where the day's label goes, in percent.
func (d day) Middle() float64 { return d.From + d.Width/2 }

type windowRow struct {
	*booking
	Open     bool
	Bars     []stretch
	Warnings []decide.Warning // of a decision for its next start
}

func (p *Page) windows(w http.ResponseWriter, r *http.Request) {
	p.render(w, r, http.StatusOK, "windows", p.comingWeek(r))
}

func (p *Page) comingWeek(r *http.Request) windowsView {
	p.weekTurn.Lock()
	defer p.weekTurn.Unlock()
	v, now := windowsView{Search: searchOf(r)}, p.local(p.now())
	week := &week{start: now.Truncate(time.Minute)}
	for _, triggers := range status.ByObject(p.scaler.Ask("", "")) {
		if r.Context().Err() != nil {
			return v // nobody is left to see it
		}
		if v.Search.findsObject(triggers) {
			week.add(triggers)
			v.Objects++
			v.Doubts.add(triggers)
		}
	}
	need := week.need()
	peak := slices.Max(need)
	v.Now, v.Peak, v.PeakAt, v.Days = int(need[0]), int(peak), week.time(slices.Index(need, peak)), days(week)
	v.Chart = plot.Chart{Start: week.start, Step: time.Minute, Series: []plot.Series{{Class: "asked", Values: need, Area: true}}}.Figure()
	v.Chart.Levels = wholeLevels(v.Chart.Levels)

	slices.SortStableFunc(week.bookings, func(a, b *booking) int {
		switch {
		case a.short && !b.short:
			return -1
		case b.short && !a.short:
			return 1
		}
		return cmp.Or(cmp.Compare(a.spans[0].from, b.spans[0].from), cmp.Compare(b.Next.Floor, a.Next.Floor))
	})
	bookings, pager := paged(r, week.bookings, windowsPageSize)
	for _, b := range bookings {
		row := windowRow{booking: b, Open: !now.Before(b.Next.Opens), Warnings: p.obstacles(b, now)}
		for _, span := range b.spans {
			const thinnest = 0.25
			from := week.percent(week.time(span.from))
			row.Bars = append(row.Bars, stretch{from, max(thinnest, week.percent(week.time(span.to))-from)})
		}
		v.Rows = append(v.Rows, row)
	}
	v.Pager = pager
	return v
}

func days(w *week) (all []day) {
	for date, end := w.start, w.time(weekMinutes); date.Before(end); {
		next := time.Date(date.Year(), date.Month(), date.Day()+1, 0, 0, 0, 0, date.Location())
		if next.Day() == date.Day() {
			next = next.Add(time.Hour) // midnight falls in a daylight-saving gap
		}
		from := w.percent(date)
		all, date = append(all, day{stretch{from, min(100, w.percent(next)) - from}, date}), next
	}
	return all
}

// obstacles returns what will limit a floor at its next start, with the other members of its budgets at theirs.
func (p *Page) obstacles(b *booking, now time.Time) (warnings []decide.Warning) {
	if !b.window.HasFloor() {
		return nil
	}
	statuses := []*status.Status{b.Status}
	if now.Before(b.Next.Start) {
		statuses = p.scaler.AskAt(b.Object.Metadata.Namespace, b.Object.Metadata.Name, b.Next.Start)
	}
	for _, s := range statuses {
		for _, w := range s.Decision.Warnings {
			if s.Index == b.Index && slices.Contains([]decide.WarningKind{decide.FloorHeldBack, decide.FloorAtRisk, decide.Conflict, decide.OutOfReach}, w.Kind) {
				warnings = append(warnings, w)
			}
		}
	}
	return warnings
}
