// Package report writes a simulation's results as text, JSON, CSV and one HTML page.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/internal/text/format"
)

// title names the objects that were simulated.
func title(c *sim.Comparison) string {
	if objects := c.Headroom.Objects; len(objects) > 3 {
		return format.Sprintf("%v and %v other objects", objects[0].Key, len(objects)-1)
	}
	var keys []string
	for _, o := range c.Headroom.Objects {
		keys = append(keys, o.Key)
	}
	return strings.Join(keys, ", ")
}

func period(c *sim.Comparison) string {
	return format.Sprintf("%v of load from %v, in steps of %v", c.Time(c.Steps).Sub(c.From), c.From, c.Step)
}

func hasSignal(run *sim.Run, kind sim.Excess) bool {
	return slices.ContainsFunc(run.Objects, func(o sim.ObjectRun) bool {
		return slices.ContainsFunc(o.Signals, func(s sim.SignalRun) bool { return s.Counts == kind })
	})
}

// A table has only the columns that mean something for the load.
type table struct {
	Header []string
	Rows   []row
}

type row struct {
	Name     string
	IsObject bool // one object's part of the run above
	Cells    []string
}

type column struct {
	name  string
	shown bool
	cell  func(*sim.Score, *sim.Run) string // the run is nil in the row of an object
}

func columns(c *sim.Comparison) []column {
	figure := func(name string, shown bool, cell func(*sim.Score) any) column {
		return column{name, shown, func(s *sim.Score, _ *sim.Run) string { return format.Sprintf("%v", cell(s)) }}
	}
	setting := func(name string, cell func(*sim.Settings) any) column {
		return column{name, c.Goal != nil, func(_ *sim.Score, run *sim.Run) string {
			if run == nil || run.Settings == nil {
				return ""
			}
			return format.Sprintf("%v", cell(run.Settings))
		}}
	}
	change := func(_ *sim.Score, run *sim.Run) string {
		if run == nil || run == c.Headroom || c.Headroom.ReplicaHours == 0 {
			return ""
		}
		return fmt.Sprintf("%+.1f%%", 100*(run.ReplicaHours/c.Headroom.ReplicaHours-1))
	}
	return slices.DeleteFunc([]column{
		figure("replica-hours", true, func(s *sim.Score) any { return s.ReplicaHours }),
		{"cost", len(c.Runs()) > 2, change},
		figure("unserved", hasSignal(c.Headroom, sim.Lost), func(s *sim.Score) any { return share(s.Unserved) }),
		figure("drain", hasSignal(c.Headroom, sim.Waiting), func(s *sim.Score) any { return drain(s) }),
		figure("overdrawn", len(c.Headroom.Downstreams) > 0, func(s *sim.Score) any { return s.Overdrawn }),
		figure("peak", true, func(s *sim.Score) any { return s.PeakReplicas }),
		figure("scalings", true, func(s *sim.Score) any { return s.ScaleEvents }),
		setting("headroom", func(s *sim.Settings) any { return format.Percent(s.Headroom) }),
		setting("scale-down", func(s *sim.Settings) any { return s.ScaleDownWindow }),
	}, func(c column) bool { return !c.shown })
}

func newTable(c *sim.Comparison) (t table) {
	columns := columns(c)
	for _, column := range columns {
		t.Header = append(t.Header, column.name)
	}
	add := func(r row, score *sim.Score, run *sim.Run) {
		for _, column := range columns {
			r.Cells = append(r.Cells, column.cell(score, run))
		}
		t.Rows = append(t.Rows, r)
	}
	for _, run := range c.Runs() {
		add(row{Name: run.Name}, &run.Score, run)
		if len(run.Objects) > 1 && (run == c.Headroom || run == c.KEDA) {
			for _, o := range run.Objects {
				add(row{Name: o.Key, IsObject: true}, &o.Score, nil)
			}
		}
	}
	return t
}

// share never rounds a loss to nothing.
func share(s float64) string {
	switch {
	case s == 0:
		return "none"
	case s < 1e-5:
		return "<0.001%"
	case s < 0.01:
		return fmt.Sprintf("%.3f%%", 100*s)
	}
	return fmt.Sprintf("%.1f%%", 100*s)
}

func drain(s *sim.Score) string {
	if s.Undrained {
		return "over " + format.Duration(s.Drain)
	}
	return format.Duration(s.Drain)
}

// advice is what a search for a goal found.
type advice struct {
	Verdict []string
	Paste   string // YAML; empty if the goal cannot be met
}

func newAdvice(c *sim.Comparison) (a advice) {
	if c.Goal == nil {
		return a
	}
	goal, best := format.Percent(*c.Goal), c.Headroom
	add := func(text string, args ...any) { a.Verdict = append(a.Verdict, format.Sprintf(text, args...)) }
	if best.Unserved > *c.Goal {
		add("No setting leaves at most %v unserved: the most generous leaves %v.", goal, share(best.Unserved))
		add("Look for a maxReplicaCount or a budget that binds, or a surge that needs a window.")
		return a
	}
	add("The cheapest settings that leave at most %v unserved cost %v replica-hours:", goal, best.ReplicaHours)
	add("%v the policy as written (unserved: %v),", against(best, c.AsWritten), share(c.AsWritten.Unserved))
	if c.KEDA.Unserved > *c.Goal {
		add("and no setting takes stock KEDA to that goal.")
	} else {
		add("and %v stock KEDA at its own cheapest.", against(best, c.KEDA))
	}

	var names []string
	for _, o := range best.Objects {
		for _, s := range o.Signals {
			if s.Counts == sim.Lost && !slices.Contains(names, s.Name) {
				names = append(names, s.Name)
			}
		}
	}
	a.Paste = fmt.Sprintf(`# in the policy, on %s
headroom: %v

# in the ScaledObject's spec
advanced:
  horizontalPodAutoscalerConfig:
    behavior:
      scaleDown:
        stabilizationWindowSeconds: %.0f
`, strings.Join(names, " and "), format.Percent(best.Settings.Headroom), best.Settings.ScaleDownWindow.Seconds())
	return a
}

// against compares two costs, to be followed by the name of the second.
func against(run, other *sim.Run) string {
	switch more := run.ReplicaHours - other.ReplicaHours; {
	case more < 0:
		return fmt.Sprintf("%.1f%% less than", -100*more/other.ReplicaHours)
	case more > 0:
		return fmt.Sprintf("%.1f%% more than", 100*more/other.ReplicaHours)
	}
	return "the same as"
}

// notes are the model's own, and the first warning of each kind that headroom gave.
func notes(c *sim.Comparison) []string {
	all := slices.Clone(c.Notes)
	for _, o := range c.Headroom.Objects {
		for _, w := range o.Warnings {
			all = append(all, format.Sprintf("%v warned at %v: %v", o.Key, w.Time, w.Message))
		}
	}
	return all
}
