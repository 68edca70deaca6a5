package trace

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// This file is for exports that have several series, one after another or in turns.

const maxSeries = 1000

type series struct {
	names  []string // its labels' values
	metric string   // what it measures, if the file says
	Trace
}

func (s *series) String() string { return fmt.Sprintf("%.60q", strings.Join(s.names, " ")) }

var (
	metricColumns = []string{"_field", "_measurement", "__name__"}
	seriesColumns = []string{
		"series", "metric", "name", "label", "labels", "legend", "tags", "table",
		"host", "hostname", "instance", "pod", "container", "node", "server", "job", "partition", "shard", "region", "zone",
	}
)

func namesASeries(column string) bool {
	column = strings.ToLower(column)
	return slices.Contains(seriesColumns, column) || slices.Contains(metricColumns, column)
}

// split divides the rows by the columns whose names say that they tell series apart. Any other column that seems to is a doubt.
func (t table) split(rows []linePoint, labels []int) ([]series, error) {
	const mostDoubted = 8 // each costs a pass over the file
	var named, others []int
	for _, column := range labels {
		if namesASeries(t.header.at(column).text) {
			named = append(named, column)
		} else {
			others = append(others, column)
		}
	}
	for i := 0; named == nil && i < min(len(others), mostDoubted); i++ {
		if all, err := t.groups(rows, others[i:i+1]); err == nil && len(all) > 1 && all[0].overlaps(all[1].Trace) && all[1].overlaps(all[0].Trace) {
			return nil, fmt.Errorf("column %d seems to tell several series apart, such as %v and %v; name it Series to have them summed, or remove it if the rows are one series",
				others[i]+1, &all[0], &all[1])
		}
	}
	if named == nil {
		line, again := startsAgain(rows)
		one, err := inOrder(rows)
		if err == nil && again && len(one) == len(rows) {
			err = fmt.Errorf("line %d goes back over the same period, as a second series would; add a column named Series to have them summed, or sort the rows by time if they are one series", line)
		}
		return []series{{Trace: one}}, err
	}
	return t.groups(rows, named)
}

// startsAgain reports whether the first two runs of rising times are long and cover the same period, and where the second begins.
func startsAgain(rows []linePoint) (line int, again bool) {
	const fewest = 10 // rows in any order make shorter runs
	var runs [2]Trace
	for i := range runs {
		for len(rows) > 0 && (runs[i] == nil || rows[0].Time.After(runs[i].End())) {
			if runs[i] == nil {
				line = rows[0].line
			}
			runs[i], rows = append(runs[i], rows[0].Point), rows[1:]
		}
	}
	return line, min(len(runs[0]), len(runs[1])) >= fewest && runs[0].overlaps(runs[1]) && runs[1].overlaps(runs[0])
}

var errManySeries = fmt.Errorf("has over %d series; wrap the query in sum()", maxSeries)

func (t table) groups(rows []linePoint, columns []int) (all []series, err error) {
	index, parts := map[string]int{}, [][]linePoint{}
	_ = t.each(func(r row) { // it has been read once without a fault
		if len(rows) == 0 || rows[0].line != r.line || len(all) > maxSeries {
			return
		}
		var s series
		for _, column := range columns {
			if s.names = append(s.names, r.at(column).text); slices.Contains(metricColumns, t.header.at(column).text) {
				s.metric += r.at(column).text
			}
		}
		key := strings.Join(s.names, "\n")
		if _, seen := index[key]; !seen {
			index[key], all, parts = len(all), append(all, s), append(parts, nil)
		}
		parts[index[key]], rows = append(parts[index[key]], rows[0]), rows[1:]
	})
	if len(all) > maxSeries {
		return nil, errManySeries
	}
	for i := 0; i < len(all) && err == nil; i++ {
		all[i].Trace, err = inOrder(parts[i])
	}
	return all, err
}

// overlaps reports whether most of the other's points fall between two of t's that are no further apart than usual.
func (t Trace) overlaps(other Trace) bool {
	if len(t) < 3 {
		return false
	}
	step, within, between := t.Step(), 0, 0
	for _, p := range other {
		if i, _ := slices.BinarySearchFunc(t, p.Time, byTime); i > 0 && i < len(t) {
			if within++; t[i].Time.Sub(t[i-1].Time) < step*5/4 {
				between++
			}
		}
	}
	return between >= 2 && 10*between >= 9*within
}

// combine returns the series that the user chose or, if they are parts of one load, their sum.
func (r *reader) combine(all []series) (Trace, error) {
	list := func() string {
		var names []string
		for i := range min(len(all), 10) {
			names = append(names, all[i].String())
		}
		return strings.Join(names, ", ")
	}
	if r.Choice != "" {
		chosen := slices.DeleteFunc(slices.Clone(all), func(s series) bool { return !slices.Contains(s.names, r.Choice) })
		if len(chosen) == 0 {
			return nil, fmt.Errorf("has no column or series called %q; its series are %s", r.Choice, list())
		}
		all = chosen
	}
	all = slices.DeleteFunc(all, func(s series) bool { return len(s.Trace) == 0 })
	isWhole := func(s series) bool {
		return s.metric != all[0].metric || slices.ContainsFunc(s.names, func(name string) bool {
			return slices.Contains([]string{"total", "sum", "all"}, strings.ToLower(name))
		})
	}
	switch {
	case !slices.ContainsFunc(all, func(s series) bool { return len(s.Trace) > 1 }):
		return nil, errors.New("needs values at two times or more")
	case len(all) == 1:
		return all[0].Trace, nil
	case !r.Additive || slices.ContainsFunc(all, isWhole):
		return nil, fmt.Errorf("has %d series (%s) that cannot be summed; choose one by a name, as in FILE#%s", len(all), list(), all[0].names[len(all[0].names)-1])
	}
	r.note("its %d series (%s) are summed; FILE#NAME chooses one", len(all), list())
	return sum(all)
}

// sum adds the series on the grid of their usual step. Each counts from its first point to its last, and for under a step
// beyond, since servers are sampled at different moments.
func sum(all []series) (Trace, error) {
	start, end := all[0].Start(), all[0].End()
	var steps []time.Duration
	for _, s := range all {
		start, end = slices.MinFunc([]time.Time{start, s.Start()}, time.Time.Compare), slices.MaxFunc([]time.Time{end, s.End()}, time.Time.Compare)
		if len(s.Trace) > 1 {
			steps = append(steps, s.Step())
		}
	}
	slices.Sort(steps)
	step := steps[(len(steps)-1)/2]
	points := int(end.Sub(start)/step) + 1
	if end.Sub(start) > MaxSpan || points > maxRows || points*len(all) > 50*maxRows {
		return nil, errors.New("has too many series over too long a time to sum; wrap the query in sum()")
	}
	total := make(Trace, points)
	for i := range total {
		total[i].Time = start.Add(time.Duration(i) * step)
	}
	for _, s := range all {
		first, last := int(s.Start().Sub(start)/step), min(int((s.End().Sub(start)+step-1)/step), points-1)
		for i, value := range s.Sample(total[first].Time, step, last-first+1) {
			total[first+i].Value += value
		}
	}
	return total, nil
}
