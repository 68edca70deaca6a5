package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/text/format"
)

const (
	textWidth = 48
	nameWidth = 12
)

// Text draws charts that cover the same time, a line for each series, above one time axis.
func Text(charts ...Chart) string {
	var b strings.Builder
	for _, c := range charts {
		fmt.Fprintf(&b, "  %s\n", c.Title)
		columns, top := c.fit(textWidth)
		for i, s := range c.Series {
			peak := "none"
			if v := slices.Max(s.Values); v > 0 {
				peak = "up to " + format.Number(v) + c.Unit
			}
			fmt.Fprintf(&b, "    %-*s %s  %s\n", nameWidth, s.Name, sparkline(columns[i], top), peak)
		}
	}
	start := charts[0].Start
	end, layout := start.Add(charts[0].length()), "Jan 2 15:04"
	if end.Sub(start) < 12*time.Hour {
		layout = "15:04"
	}
	fmt.Fprintf(&b, "    %*s %-*s%*s\n", nameWidth, "", textWidth/2, start.Format(layout), textWidth/2, end.Format(layout+" MST"))
	return b.String()
}

// sparkline draws nothing as a dot, so that the lowest bar always means something.
func sparkline(values []float64, top float64) string {
	bars := []rune("·▁▂▃▄▅▆▇█")
	line := make([]rune, len(values))
	for i, v := range values {
		line[i] = bars[0]
		if v > 0 {
			line[i] = bars[max(1, int(math.Round(v/top*8)))]
		}
	}
	return string(line)
}
