// Package trace represents recorded load, and reads it from the files that Grafana, Prometheus, InfluxDB, spreadsheets and scripts save.
package trace

import (
	"slices"
	"time"
)

// A Point is a value at a time.
type Point struct {
	Time  time.Time
	Value float64
}

// A Trace is at least two points in order of time. Its value runs straight from each to the next.
type Trace []Point

// Start is the time of the first point.
func (t Trace) Start() time.Time { return t[0].Time }

// End is the time of the last point.
func (t Trace) End() time.Time { return t[len(t)-1].Time }

func byTime(p Point, at time.Time) int { return p.Time.Compare(at) }

// Step is the median time between two points.
func (t Trace) Step() time.Duration {
	steps := make([]time.Duration, len(t)-1)
	for i := range steps {
		steps[i] = t[i+1].Time.Sub(t[i].Time)
	}
	slices.Sort(steps)
	return steps[len(steps)/2]
}

// Sample returns n values, step apart from start. Outside the trace, the nearest end's value is used.
func (t Trace) Sample(start time.Time, step time.Duration, n int) []float64 {
	values := make([]float64, n)
	next, _ := slices.BinarySearchFunc(t, start, byTime)
	for i := range values {
		at := start.Add(time.Duration(i) * step)
		for next < len(t) && !t[next].Time.After(at) {
			next++
		}
		switch next {
		case 0:
			values[i] = t[0].Value
		case len(t):
			values[i] = t[next-1].Value
		default:
			a, b := t[next-1], t[next]
			values[i] = a.Value + (b.Value-a.Value)*(float64(at.Sub(a.Time))/float64(b.Time.Sub(a.Time)))
		}
	}
	return values
}

// LongestGap returns the longest time between two points and when it starts, if it is over ten times the usual.
func (t Trace) LongestGap() (from time.Time, length time.Duration, found bool) {
	for i, p := range t[1:] {
		if gap := p.Time.Sub(t[i].Time); gap > length {
			from, length = t[i].Time, gap
		}
	}
	// A handful of rows is a sketch of a load, where long straight stretches are meant.
	return from, length, len(t) > 21 && length/10 > t.Step()
}
