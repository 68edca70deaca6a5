package trace

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of a file.
const (
	maxBytes = 64 << 20
	maxRows  = 2_000_000
	// MaxSpan is the longest trace that may be replayed.
	MaxSpan = 400 * 24 * time.Hour
)

// Options say what a file cannot.
type Options struct {
	// Column is the name or the number (from 1) of the column of values, when several have numbers.
	Column string
	// Zone is the zone of times that have none.
	Zone *time.Location
}

// Read reads a table with a column of times and a column of values. The notes say what it assumed or left out.
// Where a file can be read in two ways, it returns an error that says how to settle it.
func Read(r io.Reader, o Options) (t Trace, notes []string, err error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return nil, nil, err
	}
	if len(text) > maxBytes {
		return nil, nil, fmt.Errorf("larger than %d MiB; export fewer columns or a coarser step", maxBytes>>20)
	}
	table, err := parseTable(string(text))
	if err != nil {
		return nil, nil, err
	}
	timeCells, valueCells, err := table.columns(o.Column)
	if err != nil {
		return nil, nil, err
	}
	times, zoneless, err := parseTimes(timeCells, o.Zone)
	if err != nil {
		return nil, nil, err
	}
	values, err := parseNumbers(valueCells, table.mayGroupWithPoints)
	if err != nil {
		return nil, nil, err
	}
	if zoneless {
		notes = append(notes, fmt.Sprintf("its times name no zone, so they are read as %s; --timezone changes that", o.Zone))
	}

	rows := make([]linePoint, 0, len(values))
	var blank []int
	for i, v := range values {
		if line := valueCells[i].line; v.present {
			rows = append(rows, linePoint{Point{times[i], v.value}, line})
		} else {
			blank = append(blank, line)
		}
	}
	if len(blank) > 0 {
		notes = append(notes, fmt.Sprintf("rows with no value are left out: %d, the first on line %d", len(blank), blank[0]))
	}
	t, err = inOrder(rows)
	return t, notes, err
}

type linePoint struct {
	Point
	line int
}

func inOrder(rows []linePoint) (Trace, error) {
	slices.SortStableFunc(rows, func(a, b linePoint) int { return a.Time.Compare(b.Time) })
	t := make(Trace, 0, len(rows))
	for i, row := range rows {
		if i == 0 || !row.Time.Equal(rows[i-1].Time) {
			t = append(t, row.Point)
		} else if row.Value != rows[i-1].Value {
			return nil, fmt.Errorf("lines %d and %d give different values for %s; export one series (wrap the query in sum()), with times as fine as its step",
				rows[i-1].line, row.line, row.Time.Format(time.RFC3339))
		}
	}
	if len(t) < 2 {
		return nil, errors.New("needs values at two times or more")
	}
	if t.End().Sub(t.Start()) > MaxSpan {
		return nil, fmt.Errorf("runs from %s (line %d) to %s (line %d); the limit is %d days", t.Start().Format(time.DateOnly), rows[0].line,
			t.End().Format(time.DateOnly), rows[len(rows)-1].line, MaxSpan/(24*time.Hour))
	}
	return t, nil
}
