// Package plot draws series over time, as sparklines for a terminal and as SVG for a page.
// It imports only the standard library and package format.
package plot

import (
	"slices"
	"time"
)

// A Chart is series that share a scale and a time axis.
type Chart struct {
	Title  string
	Unit   string
	Start  time.Time
	Step   time.Duration
	Series []Series
}

// A Series has a value, never negative, for each step. Those of a Chart are equally long.
type Series struct {
	Name   string
	Class  string // its CSS class
	Values []float64
	Area   bool // filled, where others are lines
}

// Zoom returns the part of c that covers steps from first up to last.
func (c Chart) Zoom(first, last int) Chart {
	c.Start = c.Start.Add(time.Duration(first) * c.Step)
	c.Series = slices.Clone(c.Series)
	for i := range c.Series {
		c.Series[i].Values = c.Series[i].Values[first:last]
	}
	return c
}

func (c Chart) length() time.Duration { return time.Duration(len(c.Series[0].Values)) * c.Step }

// fit returns each series in width columns, and the highest value among them. A column of several
// steps shows their peak, since a minute of errors must not vanish from the plot of a month.
func (c Chart) fit(width int) (columns [][]float64, top float64) {
	for _, s := range c.Series {
		fitted := make([]float64, width)
		for i := range fitted {
			first := i * len(s.Values) / width
			fitted[i] = slices.Max(s.Values[first:max(first+1, (i+1)*len(s.Values)/width)])
		}
		columns, top = append(columns, fitted), max(top, slices.Max(fitted))
	}
	return columns, top
}
