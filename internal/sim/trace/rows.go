package trace

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

const maxRowBytes = 256 << 10

var (
	errOpenQuote = errors.New("a quote is not closed on its line; close it, or remove the line break inside it")
	errLongRow   = fmt.Errorf("starts a row of over %d KiB; export one series with a row for each time, and close any open quote", maxRowBytes>>10)
)

// readRows yields each row, or else one error. A row's fields last until the next.
func readRows(text string, separator rune) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		// The CSV reader takes 40 bytes for each field before it returns a row, so it must not see all of a long one.
		limited := &io.LimitedReader{R: strings.NewReader(text)}
		r := csv.NewReader(limited)
		r.Comma, r.Comment, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, '#', -1, true, separator != '\t'
		r.ReuseRecord = true
		for {
			limited.N = maxRowBytes
			start := r.InputOffset()
			next, err := readRow(r)
			if limited.N == 0 {
				err = fmt.Errorf("line %d %w", 1+strings.Count(text[:start], "\n"), errLongRow)
			}
			switch {
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				yield(row{}, err)
				return
			case len(next.fields) == 0 || strings.HasPrefix(next.fields[0], "```"):
			case !yield(next, nil):
				return
			}
		}
	}
}

func readRow(r *csv.Reader) (row, error) {
	fields, err := r.Read()
	if err != nil {
		return row{}, err
	}
	line, _ := r.FieldPos(0)
	if len(fields) > maxColumns {
		return row{}, fmt.Errorf("line %d has over %d columns; export one series", line, maxColumns)
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
		if strings.Contains(fields[i], "\n") {
			return row{}, fmt.Errorf("line %d: %w", line, errOpenQuote)
		}
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return row{fields, line}, nil
}

func firstRows(all iter.Seq2[row, error], limit int) ([]row, error) {
	var rows []row
	for r, err := range all {
		if err != nil || len(rows) == limit {
			return rows, err
		}
		rows = append(rows, row{slices.Clone(r.fields), r.line})
	}
	return rows, nil
}
