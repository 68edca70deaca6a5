// Package outlook works out what objects will run through a period, at their present load, with each window open in
// its time and shared budgets divided. The week on the page, preflight and the notices before a promo all come from it.
package outlook

import (
	"context"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
)

// mostDecisions bounds the work for one group. Past it, the windows' times are rounded.
const mostDecisions = 50_000

// Outlook is a period, by the minute. Overrides are left out of it.
type Outlook struct {
	Start   time.Time
	Minutes int
	Objects []*Object // those that were wanted, in order

	advisor advisor
}

// Object is one ScaledObject's part.
type Object struct {
	status.Object
	Bookings []*Booking

	tracks [][]change // for each trigger
}

// change is a trigger's count from a minute on.
type change struct{ minute, count int }

// New looks ahead for the objects that are wanted. The statuses are in order, and include the other members of their budgets.
// If ctx ends, what it returns is not complete.
func New(ctx context.Context, statuses []*status.Status, wanted func(status.Object) bool, start time.Time, length time.Duration) *Outlook {
	o := &Outlook{Start: start.Truncate(time.Minute), advisor: advisor{}}
	o.Minutes = int((start.Add(length).Sub(o.Start)-1)/time.Minute) + 1
	var members []*member
	for _, triggers := range status.ByObject(statuses) {
		object := &Object{Object: triggers, tracks: make([][]change, len(triggers))}
		isWanted := wanted(triggers)
		if isWanted {
			o.Objects = append(o.Objects, object)
		}
		for i, s := range triggers {
			members = append(members, &member{Status: s, object: object, track: &object.tracks[i], wanted: isWanted})
		}
	}
	for _, g := range groupsOf(members) {
		if ctx.Err() == nil && slices.ContainsFunc(g, func(m *member) bool { return m.wanted }) {
			o.follow(ctx, g)
		}
	}
	return o
}

// Time returns when a minute begins.
func (o *Outlook) Time(minute int) time.Time { return o.Start.Add(time.Duration(minute) * time.Minute) }

// Need returns the replicas that the objects run together in each minute.
func (o *Outlook) Need() []float64 {
	need := make([]float64, o.Minutes)
	for _, object := range o.Objects {
		last := 0
		for _, c := range object.changes() {
			need[c.minute], last = need[c.minute]+float64(c.count-last), c.count
		}
	}
	for i := 1; i < len(need); i++ {
		need[i] += need[i-1]
	}
	return need
}

// Peak returns the most that the object runs.
func (o *Object) Peak() (peak int) {
	for _, c := range o.changes() {
		peak = max(peak, c.count)
	}
	return peak
}

// changes merges the triggers' counts. The HPA takes the highest.
func (o *Object) changes() (all []change) {
	if len(o.tracks) == 1 {
		return o.tracks[0]
	}
	all = slices.SortedFunc(slices.Values(slices.Concat(o.tracks...)), func(a, b change) int { return a.minute - b.minute })
	for i := range all {
		all[i].count = 0
		for _, track := range o.tracks {
			if after, _ := slices.BinarySearchFunc(track, all[i].minute+1, func(c change, minute int) int { return c.minute - minute }); after > 0 {
				all[i].count = max(all[i].count, track[after-1].count)
			}
		}
	}
	return all
}

// follow decides for a group in each period. The counts depend only on which windows are open, so a daily one
// costs two decisions a week, not fourteen.
func (o *Outlook) follow(ctx context.Context, g group) {
	for _, m := range g {
		m.bookings = o.book(m.Status)
		m.object.Bookings = append(m.object.Bookings, m.bookings...)
	}
	parts := []group{g}
	if len(g) > 1 && g.hasRoomForAll() {
		parts = slices.Collect(slices.Chunk(g, 1))
	}
	for _, part := range parts {
		bookings, counts := part.bookings(), map[string][]int{}
		periods := o.periods(bookings, 1)
		for grain := 5; distinct(periods)*len(part) > mostDecisions && grain < o.Minutes; grain *= 3 {
			periods = o.periods(bookings, grain)
		}
		for _, p := range periods {
			if ctx.Err() != nil {
				return
			}
			if counts[p.open] == nil {
				counts[p.open] = o.settle(part, p)
			}
			for i, m := range part {
				if n := len(*m.track); n == 0 || (*m.track)[n-1].count != counts[p.open][i] {
					*m.track = append(*m.track, change{p.from, counts[p.open][i]})
				}
			}
		}
	}
}

func distinct(periods []period) int {
	seen := map[string]bool{}
	for _, p := range periods {
		seen[p.open] = true
	}
	return len(seen)
}

// settle returns each member's count in a period, and notes the floors that are held back.
func (o *Outlook) settle(g group, p period) []int {
	counts, open := make([]int, len(g)), p.open
	for i, d := range settled(g.objects(p.open)) {
		m := g[i]
		if counts[i] = d.Desired; m.Shadow || m.Fault != nil {
			counts[i] = m.Observation.Target.Replicas
		}
		for j, b := range m.bookings {
			if open[j] > 0 && d.Bound.Kind == decide.ByBudget && d.Desired < b.reachable() && (b.Short == nil || d.Desired < b.Short.Allowed) {
				b.Short = &Shortfall{At: o.Time(p.from), Allowed: d.Desired, Budget: d.Bound.Name, group: g, member: i, open: p.open}
			}
		}
		open = open[len(m.bookings):]
	}
	return counts
}

// reachable is the floor, as far as the object's bounds allow it.
func (b *Booking) reachable() int { return min(b.Next.Floor, b.Observation.HPA.Max) }
