package calibrate

import (
	_ "embed"
	"html/template"
	"io"

	"github.com/headroom/headroom/internal/report/plot"
	"github.com/headroom/headroom/pkg/calibrate"
)

//go:embed report.html
var pageText string

type section struct {
	*calibrate.Estimate
	Owner, Declared, Value, Range string
	Plot                          *plot.Scatter
}

// HTML writes one page that needs no other file, and runs no script.
func (r *Result) HTML(w io.Writer) error {
	page, err := template.New("page").Parse(pageText)
	if err != nil {
		return err
	}
	var sections []section
	for _, e := range r.Estimates {
		s := section{Estimate: &e, Owner: owner(&e), Declared: figure(e.Declared), Value: figure(e.Value), Range: interval(&e)}
		if f := e.Fit; f != nil && len(f.Used)+len(f.LeftOut) > 0 {
			var mark []calibrate.Point
			if level := f.Line[0].Y; e.Value != nil && level > 0 && level == f.Line[1].Y && (e.Key == "perReplica" || e.Key == "capacity") {
				mark = []calibrate.Point{{X: *e.Value}, {X: *e.Value, Y: level}}
			}
			s.Plot = plot.NewScatter(points(f.Used), points(f.LeftOut), points(f.Line[:]), points(mark))
		}
		sections = append(sections, s)
	}
	return page.Execute(w, map[string]any{"Period": r.period(), "Sections": sections, "Paste": r.paste(), "Notes": r.Notes})
}

func points(all []calibrate.Point) []plot.Point {
	converted := make([]plot.Point, len(all))
	for i, p := range all {
		converted[i] = plot.Point(p)
	}
	return converted
}
