package convert

import (
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/text/format"
)

type verdict string

const (
	converted verdict = "converted"
	kept      verdict = "kept"
	refused   verdict = "not converted"
	noted     verdict = "note"
)

// Summary is what became of each object, and why.
type Summary struct {
	lines   []line
	objects map[verdict]int
	changed map[*yaml.Node]bool

	filesLeftOut int
}

type line struct {
	verdict    verdict
	place, key string
	text       string
}

func newLine(v verdict, o manifest.Found, text string, args ...any) line {
	return line{v, o.Place, o.Key(), format.OneLine(fmt.Sprintf(text, args...))}
}

// Refused returns how many objects could not be converted faithfully.
func (s *Summary) Refused() int { return s.objects[refused] }

// Write lists the notes, then the objects by what became of them, and then how many there are of each.
func (s *Summary) Write(w io.Writer) {
	order := []verdict{noted, converted, kept, refused}
	slices.SortStableFunc(s.lines, func(a, b line) int { return slices.Index(order, a.verdict) - slices.Index(order, b.verdict) })
	for _, l := range s.lines {
		if l.verdict == noted {
			fmt.Fprintf(w, "%s: note: %s: %s\n", l.place, l.key, l.text)
		} else {
			fmt.Fprintf(w, "%s: %s: %s: %s\n", l.place, l.key, l.verdict, l.text)
		}
	}
	fmt.Fprintf(w, "converted: %d, kept: %d, refused: %d", s.objects[converted], s.objects[kept], s.objects[refused])
	if s.filesLeftOut > 0 {
		fmt.Fprintf(w, ", files left out: %d", s.filesLeftOut)
	}
	fmt.Fprintln(w)
}
