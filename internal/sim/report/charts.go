package report

import (
	"slices"

	"github.com/headroom/headroom/internal/report/plot"
	"github.com/headroom/headroom/internal/sim"
)

// mostCharted is the number of objects that get charts. The table and the timeline have them all.
const mostCharted = 8

// A gallery collects charts of headroom beside KEDA.
type gallery struct {
	*sim.Comparison
	charts []plot.Chart
}

// A look is how the two runs' series are drawn.
type look int

const (
	lines look = iota
	areas
)

// add charts one series from each run, over any others that they share.
func (g *gallery) add(title, unit string, as look, of func(*sim.Run) []float64, shared ...plot.Series) {
	chart := plot.Chart{Title: title, Unit: unit, Start: g.From, Step: g.Step, Series: shared}
	for _, run := range []*sim.Run{g.Headroom, g.KEDA} {
		chart.Series = append(chart.Series, plot.Series{Name: run.Name, Class: run.Name, Values: of(run), Area: as == areas})
	}
	g.charts = append(g.charts, chart)
}

func charts(c *sim.Comparison, withReplicas bool) []plot.Chart {
	g := gallery{Comparison: c}
	objects := c.Headroom.Objects
	for i, o := range objects[:min(len(objects), mostCharted)] {
		prefix := ""
		if len(objects) > 1 {
			prefix = o.Key + " "
		}
		for j, s := range o.Signals {
			g.addSignal(prefix+s.Name, func(run *sim.Run) *sim.SignalRun { return &run.Objects[i].Signals[j] })
		}
		if withReplicas || !slices.ContainsFunc(o.Signals, func(s sim.SignalRun) bool { return s.Counts == sim.Lost || s.Counts == sim.Waiting }) {
			g.add(prefix+"replicas", "", lines, func(run *sim.Run) []float64 { return run.Objects[i].Replicas })
		}
	}
	for i, d := range c.Headroom.Downstreams[:min(len(c.Headroom.Downstreams), mostCharted)] {
		if d.Accesses != nil {
			g.add(d.Name+": accesses asked of it", "/s", lines, func(run *sim.Run) []float64 { return run.Downstreams[i].Accesses },
				plot.Series{Name: "limit", Class: "limit", Values: d.AccessLimit, Area: true})
		}
		if d.Connections != nil {
			g.add(d.Name+": connections", "", lines, func(run *sim.Run) []float64 { return run.Downstreams[i].Connections },
				plot.Series{Name: "limit", Class: "limit", Values: d.ConnectionLimit, Area: true})
		}
	}
	return g.charts
}

func (g *gallery) addSignal(name string, of func(*sim.Run) *sim.SignalRun) {
	s := of(g.Headroom)
	load := plot.Series{Name: "load", Class: "load", Values: s.Load, Area: true}
	capacity := func(run *sim.Run) []float64 { return of(run).Capacity }
	excess := func(run *sim.Run) []float64 { return of(run).Excess }
	switch s.Counts {
	case sim.Lost:
		g.add(name+": load and ready capacity", "", lines, capacity, load)
		g.add(name+": unserved", "", areas, excess)
	case sim.Waiting:
		load.Name = "arriving"
		g.add(name+": arrivals and ready capacity", "/s", lines, capacity, load)
		g.add(name+": backlog", "", lines, excess)
	case sim.Spikes:
		g.add(name+": usage in all", "", lines, func(run *sim.Run) []float64 {
			usage := slices.Clone(s.Load)
			for i, spikes := range excess(run) {
				usage[i] += spikes
			}
			return usage
		}, load)
	case sim.NoExcess:
		g.charts = append(g.charts, plot.Chart{Title: name + ": level", Start: g.From, Step: g.Step, Series: []plot.Series{load}})
	}
}
