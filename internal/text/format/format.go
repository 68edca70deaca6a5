// Package format writes figures the way people read them: 240,000 and 13m20s.
// It imports only the standard library, so the pure packages may use it.
package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Percent is a share that prints as one: 0.3 is 30%.
type Percent float64

func (p Percent) String() string { return Number(float64(p)*100) + "%" }

// Replicas is a count that prints with its noun.
type Replicas int

func (r Replicas) String() string {
	if r == 1 {
		return "1 replica"
	}
	return Number(float64(r)) + " replicas"
}

// Sprintf is fmt.Sprintf with numbers, durations and times formatted for people. Use %v for each.
func Sprintf(text string, args ...any) string {
	formatted := make([]any, len(args))
	for i, arg := range args {
		switch v := arg.(type) {
		case float64:
			arg = Number(v)
		case int:
			arg = Number(float64(v))
		case time.Duration:
			arg = Duration(v)
		case time.Time:
			arg = v.Format("2006-01-02 15:04 MST")
		}
		formatted[i] = arg
	}
	return fmt.Sprintf(text, formatted...)
}

// Number groups thousands and keeps the digits that matter: 1,154 and 827.6 and 3.12 and 0.0266.
func Number(v float64) string {
	size := math.Abs(v)
	switch {
	case size >= 1e15 || size < 1 || math.IsNaN(v):
		return strconv.FormatFloat(v, 'g', 3, 64)
	case size < 999.95:
		return strconv.FormatFloat(v, 'g', 4, 64)
	}
	digits := strconv.FormatFloat(size, 'f', 0, 64)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if v < 0 {
		return "-" + digits
	}
	return digits
}

// Duration rounds to the second and leaves out empty units: 10m, 13m20s, 2d3h.
func Duration(d time.Duration) string {
	if d.Abs() < time.Second {
		return d.Round(time.Millisecond).String()
	}
	var b strings.Builder
	if d < 0 {
		b.WriteByte('-')
	}
	d = d.Abs().Round(time.Second)
	for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		if d >= unit {
			fmt.Fprintf(&b, "%d%c", d/unit, "dhms"[i])
			d %= unit
		}
	}
	return b.String()
}

// Seconds converts to a Duration, saturating where a plain conversion would overflow.
func Seconds(s float64) time.Duration {
	const century = 100 * 365 * 24 * 3600
	return time.Duration(min(s, century) * float64(time.Second))
}

// Quoted puts text in quotes, with what is not printable escaped.
func Quoted(text string) string { return strconv.Quote(text) }

// Clip shortens text from outside to at most limit characters, for quoting in a message.
func Clip(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// OneLine joins the lines of text from outside, and drops what is not printable. Quoted in a message,
// it can then neither pose as another line nor steer a terminal.
func OneLine(text string) string {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsPrint(r):
			return r
		}
		return -1
	}, strings.Join(lines, "; "))
}
