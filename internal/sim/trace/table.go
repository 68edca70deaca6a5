package trace

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

const (
	maxPreamble = 50 // rows of titles and headers above the data
	maxColumns  = 1000
)

// A cell is a field, and the line it is on.
type cell struct {
	text string
	line int
}

func (c cell) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %.60q %s", c.line, c.text, fmt.Sprintf(format, args...))
}

// A row has no empty field at its end, and at least one field.
type row struct {
	fields []string
	line   int
}

func (r row) at(column int) cell {
	if column >= len(r.fields) {
		return cell{line: r.line}
	}
	return cell{r.fields[column], r.line}
}

// isData tells a row of data from a title or a header, such as "Exported,2026-11-11 20:00".
func (r row) isData() bool {
	return slices.ContainsFunc(r.fields, looksLikeTime) && (len(r.fields) > 2 || !r.hasLabelFirst())
}

// A table keeps only its first rows, and reads the rest from the text each time that they are needed.
// Kept as fields, a wide file would take 16 bytes for each of its commas.
type table struct {
	header row                   // the last row above the data that names two columns; empty if there is none
	head   []row                 // the first rows of data
	all    iter.Seq2[row, error] // with the titles and the header
	// mayGroupWithPoints is set by a separator that spreadsheets use where a thousand is written 1.000.
	mayGroupWithPoints bool
	fromCloudWatch     bool
}

// parseTable splits text at the first separator that gives a time and something beside it. The comma comes
// after the tab and the semicolon, whose files may use it in numbers.
func parseTable(text string) (table, error) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if strings.TrimSpace(text) == "" {
		return table{}, errors.New("is empty")
	}
	if strings.Count(text, "\n") > maxRows {
		return table{}, fmt.Errorf("has over %d lines; export a coarser step", maxRows)
	}
	var unread error
	for _, separator := range "\t;, " {
		all := readRows(text, separator)
		head, err := firstRows(all, 2*maxPreamble) // a fault shows again later, if this is the separator
		if slices.ContainsFunc(head, func(r row) bool { return r.isData() && r.hasNumberBesideTime() }) {
			t := splitHeader(head)
			t.all, t.mayGroupWithPoints = all, separator == ';' || separator == '\t'
			return t, nil
		}
		if errors.Is(err, errLongRow) || errors.Is(err, errOpenQuote) {
			unread = err
		}
	}
	if unread != nil {
		return table{}, unread
	}
	return table{}, errors.New("found no row with a time and a plain number, such as 2026-11-11T20:00:00Z,1800. " +
		"A time needs its date (not a spreadsheet's day number), or is in Unix seconds or milliseconds; a number has no unit (in Grafana, turn off Formatted data)")
}

func (r row) hasNumberBesideTime() bool {
	column := slices.IndexFunc(r.fields, looksLikeTime)
	return slices.ContainsFunc(r.fields[:column], looksLikeNumber) || slices.ContainsFunc(r.fields[column+1:], looksLikeNumber)
}

func splitHeader(rows []row) table {
	first := slices.IndexFunc(rows, row.isData)
	// A row whose time is mistyped, or whose value is missing, is still data and must not be taken for a header.
	for first > 0 && (rows[first-1].startsWithDigits() || looksLikeTime(rows[first-1].at(1).text) && rows[first].hasLabelFirst()) {
		first--
	}
	t := table{head: rows[first:]}
	for _, r := range rows[:first] {
		isUnits := len(r.fields) == len(t.header.fields) && len(r.fields) > 2 && r.fields[0] == "" && t.header.fields[0] != ""
		if len(r.fields) > 1 && !isUnits {
			t.header = r
		}
		t.fromCloudWatch = t.fromCloudWatch || r.fields[0] == "Full label"
	}
	return t
}

func (r row) hasLabelFirst() bool {
	return slices.IndexFunc(r.fields, looksLikeTime) == 1 && !looksLikeNumber(r.fields[0])
}

func (r row) startsWithDigits() bool {
	return len(r.fields) > 1 && !slices.ContainsFunc(r.fields[:2], func(f string) bool { return f == "" || f[0] < '0' || f[0] > '9' })
}

// each visits the rows of data.
func (t table) each(visit func(row)) error {
	for r, err := range t.all {
		switch n := len(t.header.fields); {
		case err != nil:
			return err
		case r.line < t.head[0].line, n > 0 && slices.Equal(r.fields, t.header.fields): // InfluxDB repeats the header for each table
		case n > 0 && len(r.fields) > n:
			return fmt.Errorf("line %d has %d fields, and the header on line %d has %d; quote any number that has a comma in it", r.line, len(r.fields), t.header.line, n)
		default:
			visit(r)
		}
	}
	return nil
}

// columns are the parts of a table that matter.
type columns struct {
	times, values []cell
	labels        []int // the columns that have a value in every row, and may tell series apart
	chosen        bool  // the user's choice named the values
}

// columns takes the values from the column that the user chose, if they did.
func (t table) columns(choice string) (c columns, err error) {
	date := t.timeColumn()
	clock := -1
	if first := t.head[0]; first.at(date+1).text != "" && looksLikeTime(first.at(date).text+" "+first.at(date+1).text) {
		clock = date + 1
	}
	var numeric, varies [maxColumns]bool
	var filled [maxColumns]int
	rows := 0
	if err := t.each(func(r row) {
		rows++
		for i, f := range r.fields {
			if varies[i] = varies[i] || f != t.head[0].at(i).text; f != "" {
				numeric[i] = numeric[i] || i != date && looksLikeNumber(f)
				filled[i]++
			}
		}
	}); err != nil {
		return c, err
	}
	value, err := t.valueColumn(choice, numeric[:])
	if c.chosen = choice != "" && err == nil; err != nil && choice != "" && slices.ContainsFunc(t.header.fields, namesASeries) {
		value, err = t.valueColumn("", numeric[:])
	}
	if err != nil {
		return c, err
	}
	for i := range varies {
		if name := t.header.at(i).text; varies[i] && i != date && i != clock && i != value && (namesASeries(name) || filled[i] == rows && !looksLikeTime(t.head[0].at(i).text)) {
			c.labels = append(c.labels, i)
		}
	}
	c.times, c.values = make([]cell, 0, rows), make([]cell, 0, rows)
	err = t.each(func(r row) {
		when := r.at(date)
		if clock >= 0 {
			when.text += " " + r.at(clock).text
		}
		c.times, c.values = append(c.times, when), append(c.values, r.at(value))
	})
	return c, err
}

// timeColumn prefers a written date, then a name, because a large value can pass for a Unix time.
func (t table) timeColumn() int {
	fields := t.head[slices.IndexFunc(t.head, row.isData)].fields
	if i := slices.Index(t.header.fields, "_time"); i >= 0 { // InfluxDB has the query's own start and stop before it
		return i
	}
	if i := slices.IndexFunc(fields, func(f string) bool { return looksLikeTime(f) && !looksLikeNumber(f) }); i >= 0 {
		return i
	}
	for i, f := range fields {
		if looksLikeTime(f) && strings.HasPrefix(strings.ToLower(t.header.at(i).text), "time") {
			return i
		}
	}
	return slices.IndexFunc(fields, looksLikeTime)
}

func (t table) valueColumn(chosen string, numeric []bool) (int, error) {
	var columns []int
	var names []string
	for i, isNumeric := range numeric {
		name := t.header.at(i).text
		// pandas and R write row numbers first, under no name.
		if isRowNumbers := i == 0 && name == "" && len(t.header.fields) > 2; !isNumeric || isRowNumbers || name == "table" && slices.Contains(t.header.fields, "_time") {
			continue
		}
		if name != "" && strings.EqualFold(name, cmp.Or(chosen, "value")) || chosen == "" && name == "_value" || chosen == strconv.Itoa(i+1) {
			return i, nil
		}
		columns, names = append(columns, i), append(names, fmt.Sprintf("%d %.60q", i+1, name))
	}
	list := strings.Join(names[:min(len(names), 10)], ", ")
	switch {
	case len(columns) == 0:
		return 0, errors.New("has no column of numbers beside its times")
	case chosen != "":
		return 0, fmt.Errorf("has no column of numbers called %q; it has %s", chosen, list)
	case len(columns) > 1:
		return 0, fmt.Errorf("has several columns of numbers (%s); choose one by its name or number, as in FILE#%d, or quote numbers that have a comma in them", list, columns[0]+1)
	}
	return columns[0], nil
}
