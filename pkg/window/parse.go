package window

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/text/message"
)

// Moment is a window's start or end: a date and time, a time of day, or a cron schedule.
type Moment struct {
	recurs   *recurrence
	forKEDA  *recurrence // the same text as KEDA reads it
	endOfDay bool        // it was written 24:00
	wall     time.Time
	zone     *time.Location // the date's own offset, if it was written with one
}

func (m Moment) instant(loc *time.Location) time.Time {
	if m.zone != nil {
		loc = m.zone
	}
	return instant(m.wall, loc)
}

const (
	datePattern  = `(\d{4}[-/]\d\d?[-/]\d\d?)`
	clockPattern = `(\d\d?):(\d\d)(?::(\d\d)(?:\.0+)?)?`
)

var (
	clockForm = regexp.MustCompile(`^` + clockPattern + `$`)
	dateForm  = regexp.MustCompile(`(?i)^` + datePattern + `(?:[T ]` + clockPattern + ` ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$`)
)

// ParseMoment reads "2026-11-11 20:00", with or without an offset, "9:30", or five-field cron.
func ParseMoment(text string) (Moment, error) { return parseMoment(text, cronOptions) }

// ParseKEDAMoment is ParseMoment for what KEDA's cron trigger takes, which includes a step as long as its field: */60.
func ParseKEDAMoment(text string) (Moment, error) { return parseMoment(text, lenientOptions) }

func parseMoment(text string, options cronOption) (Moment, error) {
	fields := strings.Fields(strings.ReplaceAll(text, "：", ":"))
	text = strings.Join(fields, " ")
	if m := clockForm.FindStringSubmatch(text); m != nil {
		clock, err := parseClock(m[1:])
		recurs := daily(clock % day)
		return Moment{recurs: recurs, forKEDA: recurs, endOfDay: clock == day}, err
	}
	if m := dateForm.FindStringSubmatch(text); m != nil {
		return parseDateTime(m[1], m[2:5], m[5])
	}
	switch {
	case strings.Contains(text, "TZ="):
		return Moment{}, message.NewError("time.zoneInCron", message.Subject)
	case len(fields) != 5:
		return Moment{}, message.NewError("time.notATime", message.Subject)
	}
	return parseCron(fields, options)
}

func parseDateTime(date string, clock []string, zone string) (Moment, error) {
	midnight, err := parseDate(date)
	if err != nil {
		return Moment{}, err
	}
	sinceMidnight, err := parseClock(clock)
	if err != nil {
		return Moment{}, err
	}
	m := Moment{wall: midnight.Add(sinceMidnight)}
	switch zone = strings.ToUpper(zone); zone {
	case "":
	case "Z", "UTC":
		m.zone = time.UTC
	default:
		t, err := time.Parse("-0700", (strings.ReplaceAll(zone, ":", "") + "00")[:5])
		if err != nil || offset(t).Abs() > 14*time.Hour {
			return Moment{}, message.NewError("time.badOffset", message.Subject)
		}
		m.zone = time.FixedZone(zone, int(offset(t).Seconds()))
	}
	return m, nil
}

// parseClock takes hours, minutes and seconds as matched by clockPattern: digits, or empty for 0.
func parseClock(parts []string) (time.Duration, error) {
	var hms [3]int
	for i, part := range parts {
		hms[i], _ = strconv.Atoi(part)
	}
	d := time.Duration(hms[0]*3600+hms[1]*60+hms[2]) * time.Second
	if hms[1] > 59 || hms[2] > 59 || d > day {
		return 0, message.NewError("time.notATimeOfDay", message.Subject)
	}
	return d, nil
}

func parseDate(text string) (time.Time, error) {
	t, err := time.Parse("2006-1-2", strings.ReplaceAll(strings.TrimSpace(text), "/", "-"))
	if err != nil || t.Year() < 1970 {
		return t, message.NewError("time.notADate", message.Subject)
	}
	return t, nil
}

// Dates is a run of whole local days.
type Dates struct {
	first, last time.Time
	yearly      bool
}

var yearlyForm = regexp.MustCompile(`^\s*\d\d?[-/]\d\d?\s*$`)

// ParseDates reads "2026-10-01" or "2026-10-01..2026-10-07", both ends included. With no year, as in "11-15"
// or "12-24..01-02", they are those days of every year.
func ParseDates(text string) (Dates, error) {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		to = from
	}
	yearly := yearlyForm.MatchString(from) && yearlyForm.MatchString(to)
	if yearly {
		const leapYear = "2000-"
		from, to = leapYear+strings.TrimSpace(from), leapYear+strings.TrimSpace(to)
	}
	first, errFirst := parseDate(from)
	last, errLast := parseDate(to)
	switch {
	case errFirst != nil || errLast != nil:
		return Dates{}, message.NewError("time.notADateRange", message.Subject)
	case last.Before(first) && !yearly:
		return Dates{}, message.NewError("time.rangeBackwards", message.Subject)
	}
	return Dates{first, last, yearly}, nil
}

// Days is a set of weekdays. Sets join with |.
type Days uint8

var dayRanges = strings.NewReplacer("..", "-", "–", "-")

// ParseDays reads "mon", "Monday", "Sat-Mon" or "Mon, Wed".
func ParseDays(text string) (Days, error) {
	var days Days
	for part := range strings.SplitSeq(dayRanges.Replace(text), ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, okFirst := parseWeekday(from)
		last, okLast := parseWeekday(to)
		if !okFirst || !okLast {
			return 0, message.NewError("time.notADay", message.Subject)
		}
		for days |= 1 << first; first != last; days |= 1 << first {
			first = (first + 1) % 7
		}
	}
	return days, nil
}

func parseWeekday(text string) (time.Weekday, bool) {
	text = strings.TrimSpace(text)
	for d := time.Sunday; d <= time.Saturday && len(text) >= 3; d++ {
		if name := d.String(); len(text) <= len(name) && strings.EqualFold(name[:len(text)], text) {
			return d, true
		}
	}
	return 0, false
}
