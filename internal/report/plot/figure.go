package plot

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/text/format"
)

// A Figure is a Chart laid out for an SVG with viewBox="0 0 1000 1000". Its ticks are in percent, so
// that a page can set their labels as HTML, which stays legible at any width.
type Figure struct {
	Chart
	Paths  []Path
	Times  []Tick // from the left
	Levels []Tick // from the bottom
}

// A Path is one series drawn as a line, from the left edge to the right.
type Path struct {
	Series
	D string
}

// A Tick is a labeled place on an axis.
type Tick struct {
	Percent float64
	Label   string
}

// Figure lays c out.
func (c Chart) Figure() Figure {
	const side, maxColumns = 1000, 600
	width := min(maxColumns, len(c.Series[0].Values))
	columns, top := c.fit(width)
	f := Figure{Chart: c, Times: timeTicks(c.Start, c.length())}
	f.Levels, top = levelTicks(top)
	for i, s := range c.Series {
		var d strings.Builder
		for j, v := range columns[i] {
			fmt.Fprintf(&d, "L%.1f %.0f", float64(j)*side/float64(width), side*(1-v/top))
		}
		f.Paths = append(f.Paths, Path{s, "M" + d.String()[1:] + "H1000"})
	}
	return f
}

// levelTicks returns round levels from 0 to just past highest, and the last of them.
func levelTicks(highest float64) (ticks []Tick, top float64) {
	if highest < 1e-9 {
		highest = 1
	}
	step := math.Pow(10, math.Floor(math.Log10(highest))-1)
	for _, factor := range []float64{2, 5, 10, 20, 50} {
		if highest/(step*factor) < 5 {
			step *= factor
			break
		}
	}
	count := math.Floor(highest/step+1e-9) + 1
	unit, suffix := unitFor(count * step)
	ticks = []Tick{{0, "0"}}
	for i := 1.0; i <= count; i++ {
		ticks = append(ticks, Tick{100 * i / count, format.Number(i*step/unit) + suffix})
	}
	return ticks, count * step
}

// unitFor keeps an axis's labels inside the margin, and all in one unit: 0.5G, 1G, 1.5G.
func unitFor(top float64) (unit float64, suffix string) {
	for i, suffix := range []string{"M", "G", "T"} {
		if unit := math.Pow10(6 + 3*i); top >= unit && top < 1000*unit {
			return unit, suffix
		}
	}
	return 1, ""
}

// timeTicks returns up to eight round times, by the clocks of start's zone.
func timeTicks(start time.Time, length time.Duration) []Tick {
	const day = 24 * 60
	var minutes int
	for _, minutes = range []int{1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, day, 2 * day, 4 * day, 7 * day, 14 * day, 28 * day, 56 * day} {
		if length.Minutes() <= 8*float64(minutes) {
			break
		}
	}
	var ticks []Tick
	year, month, date := start.Date()
	for i := 0; ; i += minutes {
		t := time.Date(year, month, date, 0, i, 0, 0, start.Location())
		percent, layout := 100*float64(t.Sub(start))/float64(length), "15:04"
		if percent > 98 {
			return ticks
		}
		if i%day == 0 {
			layout = "Jan 2"
		}
		if percent >= 0 {
			ticks = append(ticks, Tick{percent, t.Format(layout)})
		}
	}
}
