package plot

import (
	"fmt"
	"strings"
)

// A Point is a sample of one figure against another.
type Point struct{ X, Y float64 }

// A Scatter is points laid out like a [Figure]'s lines. Each path of dots needs round line caps.
type Scatter struct {
	Dots, OtherDots, Lines string
	Across, Levels         []Tick
}

// NewScatter scales to the dots and the lines, or else to the other dots. What lies beyond is drawn at the edge.
func NewScatter(dots, others []Point, lines ...[]Point) *Scatter {
	const side, mostDots = 1000, 3000
	var top Point
	scaled := dots
	if len(dots) == 0 {
		scaled = others
	}
	for _, points := range append([][]Point{scaled}, lines...) {
		for _, p := range points {
			top = Point{max(top.X, p.X), max(top.Y, p.Y)}
		}
	}
	s := new(Scatter)
	s.Across, top.X = levelTicks(top.X)
	s.Levels, top.Y = levelTicks(top.Y)
	place := func(p Point) string {
		return fmt.Sprintf("%.0f %.0f", side*min(max(p.X/top.X, 0), 1), side*(1-min(max(p.Y/top.Y, 0), 1)))
	}
	draw := func(points []Point) string {
		var path strings.Builder
		for i := 0; i < len(points); i += len(points)/mostDots + 1 {
			path.WriteString("M" + place(points[i]) + "h0")
		}
		return path.String()
	}
	s.Dots, s.OtherDots = draw(dots), draw(others)
	for _, line := range lines {
		if len(line) == 2 {
			s.Lines += "M" + place(line[0]) + "L" + place(line[1])
		}
	}
	return s
}
