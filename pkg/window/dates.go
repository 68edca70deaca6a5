package window

import (
	"cmp"
	"slices"
	"time"
)

// end returns the midnight after the last day.
func (d Dates) end() time.Time { return d.last.Add(day) }

// everyYear returns the days of each month that the yearly runs have, or nil.
func everyYear(runs []Dates) (days *[12]set) {
	for _, d := range runs {
		if !d.yearly {
			continue
		}
		days = cmp.Or(days, new([12]set))
		for date := d.first; ; date = date.Add(day) {
			if date.Year() > d.first.Year() {
				date = date.AddDate(-1, 0, 0)
			}
			if days[date.Month()-1] |= 1 << date.Day(); date.Equal(d.last) {
				break
			}
		}
	}
	return days
}

// merged returns the days that have a year in order, as runs that neither overlap nor touch.
func merged(runs []Dates) []Dates {
	var all []Dates
	for _, d := range slices.SortedFunc(slices.Values(runs), func(a, b Dates) int { return a.first.Compare(b.first) }) {
		switch n := len(all); {
		case d.yearly:
		case n == 0 || d.first.After(all[n-1].end()):
			all = append(all, d)
		case d.last.After(all[n-1].last):
			all[n-1].last = d.last
		}
	}
	return all
}

// find returns the one of the merged runs that a wall time lies in.
func find(runs []Dates, wall time.Time) (Dates, bool) {
	i, _ := slices.BinarySearchFunc(runs, wall.Truncate(day), func(d Dates, date time.Time) int { return d.last.Compare(date) })
	if i == len(runs) || wall.Before(runs[i].first) {
		return Dates{}, false
	}
	return runs[i], true
}
