package trace

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	// writtenTime is a date, then perhaps a clock, AM or PM, and an offset.
	writtenTime = regexp.MustCompile(`(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|\d\d?[- ][a-z]{3,9}[- ]\d{4}|[a-z]{3,9} \d\d?,? \d{4})` +
		`(?:(?:T|,? +)(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?)[ \x{202f}]?([AP]M)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$`)
	dateSeparators = strings.NewReplacer("/", "-", ".", "-", ", ", "-", " ", "-")

	unambiguousDates = []string{"2006-1-2", "2-Jan-2006", "2-January-2006", "Jan-2-2006", "January-2-2006"}
	dayFirstDates    = []string{"2-1-2006", "2-1-06"}
	monthFirstDates  = []string{"1-2-2006", "1-2-06"}
)

func looksLikeTime(text string) bool {
	_, ok := parseUnix(text)
	return ok || writtenTime.MatchString(text)
}

// parseUnix reads seconds, milliseconds, microseconds or nanoseconds. Between 1973 and 2096 their ranges do not meet.
func parseUnix(text string) (time.Time, bool) {
	if text == "" || text[0] < '1' || text[0] > '9' {
		return time.Time{}, false
	}
	n, err := strconv.ParseFloat(text, 64)
	for perSecond := 1.0; err == nil && perSecond <= 1e9; perSecond *= 1000 {
		if seconds := n / perSecond; seconds >= 1e8 && seconds < 4e9 {
			return time.UnixMilli(int64(math.Round(seconds * 1000))).UTC(), true
		}
	}
	return time.Time{}, false
}

// parseTimes reads a column of times, and reports whether any had to be taken as in zone.
func parseTimes(cells []cell, zone *time.Location) (times []time.Time, zoneless bool, err error) {
	layouts, err := dateLayouts(cells)
	if err != nil {
		return nil, false, err
	}
	times = make([]time.Time, len(cells))
	var local []int
	for i, c := range cells {
		t, hasZone, ok := parseTime(c.text, layouts)
		if !ok {
			return nil, false, c.errorf("is not a time; write it like 2026-11-11T20:00:00Z, or remove the row")
		}
		if times[i] = t; !hasZone {
			local = append(local, i)
		}
	}
	newestFirst := times[0].After(times[len(times)-1])
	var previous time.Time
	for n := range local {
		i := local[n]
		if newestFirst {
			i = local[len(local)-1-n]
		}
		t, ok := inZone(times[i], zone, previous)
		if !ok {
			return nil, false, cells[i].errorf("never happened in %s, where the clocks went forward; name the file's zone with --timezone", zone)
		}
		times[i], previous = t, t
	}
	return times, len(local) > 0, nil
}

// parseTime returns a time that has no zone as if it were in UTC.
func parseTime(text string, layouts []string) (t time.Time, hasZone, ok bool) {
	if t, ok := parseUnix(text); ok {
		return t, true, true
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, true, true
	}
	parts := writtenTime.FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return t, false, false
	}
	date, ok := parseDate(parts[1], layouts)
	clock, half, offset := cmp.Or(parts[2], "0:00"), parts[3], strings.ReplaceAll(parts[4], ":", "")
	if strings.Count(clock, ":") == 1 {
		clock += ":00"
	}
	layout := "15:04:05"
	if half != "" {
		layout = "3:04:05PM"
	}
	if hasZone = offset != ""; !strings.ContainsAny(offset, "+-") {
		offset = "+00"
	}
	t, err := time.Parse(time.DateOnly+" "+layout+"-0700", date.Format(time.DateOnly)+" "+clock+half+(offset + "00")[:5])
	return t.UTC(), hasZone, ok && err == nil
}

func parseDate(text string, layouts []string) (time.Time, bool) {
	text = dateSeparators.Replace(text)
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// dateLayouts settles whether 01/02/2026 has its day or its month first, from the dates that fit only one way.
func dateLayouts(cells []cell) ([]string, error) {
	var doubtful *cell
	for i, c := range cells {
		if !strings.ContainsAny(c.text[:min(3, len(c.text))], "-/.") {
			continue
		}
		date := c.text[:strings.IndexAny(c.text+" ", " ,T")]
		asDay, dayFirst := parseDate(date, dayFirstDates)
		asMonth, monthFirst := parseDate(date, monthFirstDates)
		switch {
		case dayFirst && (!monthFirst || strings.Contains(date, ".")): // nobody puts the month first with dots
			return slices.Concat(dayFirstDates, unambiguousDates), nil
		case monthFirst && !dayFirst:
			return slices.Concat(monthFirstDates, unambiguousDates), nil
		case doubtful == nil && !asDay.Equal(asMonth):
			doubtful = &cells[i]
		}
	}
	if doubtful != nil {
		return nil, doubtful.errorf("may have its day or its month first, and no other row settles it; save the dates like 2026-11-30")
	}
	return slices.Concat(unambiguousDates, dayFirstDates), nil
}

// inZone returns when the clocks of zone showed wall. In the hour that repeats as they go back, that is
// the first time, unless the previous row is already that late.
func inZone(wall time.Time, zone *time.Location, previous time.Time) (t time.Time, ok bool) {
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(near).In(zone).Zone()
		candidate := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := candidate.Zone(); actual == offset && (!ok || !t.After(previous)) {
			t, ok = candidate, true
		}
	}
	return t, ok
}
