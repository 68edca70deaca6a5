package window

import (
	"math/bits"
	"time"
)

// A recurrence is a repeating wall time: some times of day, on some dates.
//
// It is searched a month at a time, and whether it ever occurs is worked out with no search at all. The cron
// library walks day by day, and a tenant could make it walk for thousands of years.
type recurrence struct {
	second         time.Duration
	minutes, hours set

	months, days set
	beforeLast   set      // adds to days: 0 is the month's last, 1 the day before that
	skipped      *[12]set // days of each month that are taken out again; nil if there are none
	weekdays     Days     // narrows days
	orWeekdays   Days     // adds to days, as cron's day of the week does when both fields are restricted
}

const everyDay Days = 1<<7 - 1

func daily(clock time.Duration) *recurrence {
	return &recurrence{
		second: clock % time.Minute, minutes: 1 << (clock % time.Hour / time.Minute), hours: 1 << (clock / time.Hour),
		months: between(1, 12), days: between(1, 31), weekdays: everyDay,
	}
}

// on returns r on some weekdays only, and never on some days of the year.
func (r recurrence) on(weekdays Days, skipped *[12]set) *recurrence {
	r.weekdays &= weekdays
	r.orWeekdays &= weekdays
	r.skipped = skipped
	return &r
}

// daysIn returns the days on which r occurs in a month that starts on a weekday.
func (r *recurrence) daysIn(month time.Month, isLeap bool, first time.Weekday) set {
	if !r.months.has(int(month)) {
		return 0
	}
	length := [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]
	if isLeap && month == time.February {
		length++
	}
	days := r.days | set(bits.Reverse64(uint64(r.beforeLast))>>(63-length))
	days = (days&r.weekdays.inMonth(first) | r.orWeekdays.inMonth(first)) & between(1, length)
	if r.skipped != nil {
		days &^= r.skipped[month-1]
	}
	return days
}

// inMonth returns the days that fall on these weekdays, in a month that starts on first.
func (d Days) inMonth(first time.Weekday) set {
	const sixWeeks = 1 | 1<<7 | 1<<14 | 1<<21 | 1<<28 | 1<<35
	return (set(d) * sixWeeks) >> first << 1
}

// calendar returns daysIn for every kind of month. Each kind comes at least once in 40 years, so this is all of r's dates.
func (r *recurrence) calendar() (days [13][7]set) {
	for first := range time.Weekday(7) {
		days[0][first] = r.daysIn(time.February, true, first)
		for month := time.January; month <= time.December; month++ {
			days[month][first] = r.daysIn(month, false, first)
		}
	}
	return days
}

func (r *recurrence) never() bool {
	return r.minutes == 0 || r.hours == 0 || r.calendar() == [13][7]set{}
}

// equal sees through spelling: "0 8 * * 7" is "0 8 * * sun", and "0 8 * * *" is "8:00".
func (r *recurrence) equal(other *recurrence) bool {
	return r.second == other.second && r.minutes == other.minutes && r.hours == other.hours && r.calendar() == other.calendar()
}

// daysOf is daysIn for a real month.
func (r *recurrence) daysOf(year int, month time.Month) set {
	if !r.months.has(int(month)) {
		return 0
	}
	isLeap := year%4 == 0 && (year%100 != 0 || year%400 == 0)
	return r.daysIn(month, isLeap, time.Date(year, month, 1, 0, 0, 0, 0, time.UTC).Weekday())
}

// next returns the first occurrence after a wall time. r must have one: see never.
func (r *recurrence) next(after time.Time) time.Time {
	return r.search(after.Add(time.Minute-r.second), forward)
}

// latest returns the last occurrence at or before a wall time. r must have one: see never.
func (r *recurrence) latest(until time.Time) time.Time {
	return r.search(until.Add(-r.second), backward)
}

// search returns the nearest occurrence in one direction, starting with the minute that from lies in.
func (r *recurrence) search(from time.Time, dir direction) time.Time {
	year, month, date := from.Date()
	hour, minute, _ := from.Clock()
	at := func(date, hour, minute int) time.Time {
		return time.Date(year, month, date, hour, minute, 0, 0, time.UTC).Add(r.second)
	}
	days := r.daysOf(year, month)
	if days.has(date) {
		if minutes := dir.from(r.minutes, minute); minutes != 0 && r.hours.has(hour) {
			return at(date, hour, dir.first(minutes))
		}
		if hours := dir.past(r.hours, hour); hours != 0 {
			return at(date, dir.first(hours), dir.first(r.minutes))
		}
	}
	for days = dir.past(days, date); days == 0; days = r.daysOf(year, month) {
		months := dir.past(r.months, int(month))
		if months == 0 {
			year, months = year+int(dir), r.months
		}
		month = time.Month(dir.first(months))
	}
	return at(dir.first(days), dir.first(r.hours), dir.first(r.minutes))
}

// A set contains numbers from 0 to 62, one to a bit.
type set uint64

func between(least, most int) set { return 1<<(most+1) - 1<<least }

func (s set) has(n int) bool { return s&(1<<n) != 0 }

// A direction is the order in which a set is read.
type direction int

const forward, backward direction = 1, -1

// from returns the members of s from n on.
func (d direction) from(s set, n int) set {
	if d == forward {
		return s & between(n, 62)
	}
	return s & between(0, n)
}

// past returns the members of s that come after n.
func (d direction) past(s set, n int) set { return d.from(s, n) &^ (1 << n) }

func (d direction) first(s set) int {
	if d == forward {
		return bits.TrailingZeros64(uint64(s))
	}
	return bits.Len64(uint64(s)) - 1
}
