// Package table writes lines and columns for a terminal.
package table

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/headroom/headroom/internal/text/format"
)

// Section writes a blank line and then aligned columns, if there is anything to write.
func Section(w io.Writer, write func(io.Writer)) {
	var b strings.Builder
	Columns(&b, write)
	if b.Len() > 0 {
		fmt.Fprint(w, "\n", b.String())
	}
}

// Columns aligns the cells, separated by tabs, of the lines that write writes.
func Columns(w io.Writer, write func(io.Writer)) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	write(table)
	_ = table.Flush() // nothing can be done about a closed output
}

// Line writes one line. Text from a policy or a source stays text: it cannot move the terminal's cursor, or a column.
func Line(w io.Writer, text string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = strings.Map(func(r rune) rune {
				if unicode.IsControl(r) {
					return ' '
				}
				return r
			}, text)
		}
	}
	fmt.Fprintln(w, format.Sprintf(text, args...))
}
