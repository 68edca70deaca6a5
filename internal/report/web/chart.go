package web

import (
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/report/plot"
	"github.com/headroom/headroom/pkg/policy"
)

// chart is a figure, and the stretches of it that have no data.
type chart struct {
	plot.Figure
	Kind   policy.Kind // of a signal's chart
	Latest *float64
	Gaps   []stretch
}

// stretch is a part of a width, in percent.
type stretch struct{ From, Width float64 }

// charts draws a track: the load on each of its signals, then the replicas.
func charts(s *status.Status, t *track, start time.Time) []chart {
	draw := func(title string, series ...plot.Series) chart {
		c := chart{Figure: plot.Chart{Title: title, Start: start, Step: time.Minute, Series: series}.Figure()}
		for i, tick := range c.Times {
			if !strings.Contains(tick.Label, ":") {
				c.Times[i].Label = "00:00" // plot names the date there, in English
			}
		}
		return c
	}
	var all []chart
	for i := range trackSignals {
		if s.Fault != nil || i >= len(s.Policy.Signals) {
			break
		}
		values := t.values(func(m *sample) float64 { return float64(m.loads[i]) })
		latest := values[len(values)-1]
		gaps := bridgeGaps(values)
		c := draw(t.signals[i], plot.Series{Class: "load", Values: values, Area: true})
		if c.Kind, c.Gaps = s.Policy.Signals[i].Kind, gaps; latest >= 0 {
			c.Latest = &latest
		}
		all = append(all, c)
	}
	replicas := draw("",
		plot.Series{Class: "ready", Values: t.values(func(m *sample) float64 { return float64(m.ready) }), Area: true},
		plot.Series{Class: "asked", Values: t.values(func(m *sample) float64 { return float64(m.replicas) })})
	replicas.Levels = wholeLevels(replicas.Levels)
	return append(all, replicas)
}

// wholeLevels drops the ticks at half a replica.
func wholeLevels(ticks []plot.Tick) []plot.Tick {
	return slices.DeleteFunc(ticks, func(tick plot.Tick) bool { return strings.Contains(tick.Label, ".") })
}

// bridgeGaps returns the stretches where values are missing, which the chart covers over.
// It fills them from their neighbors, so that the line does not seem to fall to zero at their edges.
func bridgeGaps(values []float64) (gaps []stretch) {
	each := 100 / float64(len(values))
	for i := 0; i < len(values); i++ {
		first := i
		for i < len(values) && values[i] < 0 {
			i++
		}
		if i == first {
			continue
		}
		gaps = append(gaps, stretch{float64(first) * each, float64(i-first) * each})
		for j := first; j < i; j++ {
			if values[j] = 0; first > 0 {
				values[j] = values[first-1]
			}
		}
	}
	return gaps
}
