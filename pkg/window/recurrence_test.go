package window

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	cron "github.com/netresearch/go-cron"
)

func randomCron(random *rand.Rand) string {
	var fields []string
	for _, choices := range []string{
		"* 0 59 */7 15,45 50-10", "* 0 23 2 */5 22-2", "* * ? 1 29 30 31 8-14 */2 1-31 28-3 L L-2 1,L", "* * 2 feb 4,6 12 nov-feb */5", "* * ? 0 7 mon 1-5 */2 0-6 fri-mon",
	} {
		list := strings.Fields(choices)
		fields = append(fields, list[random.IntN(len(list))])
	}
	return strings.Join(fields, " ")
}

func TestSearchAgreesWithTheCronLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		text := randomCron(random)
		r, reference := must(ParseMoment(text)).recurs, must(cron.MustNewParser(cronOptions).WithMaxSearchYears(9).Parse(text)).(*cron.SpecSchedule)
		at := time.Unix(random.Int64N(5e9), 0).UTC()
		if never := reference.Next(at).IsZero(); r.never() != never {
			t.Fatalf("%s: never is %v, want %v", text, r.never(), never)
		} else if never {
			continue
		}
		for range 3 {
			if got, want := r.latest(at), reference.Prev(at.Add(time.Second)); !got.Equal(want) {
				t.Fatalf("%s: the latest by %v is %v, want %v", text, at, got, want)
			}
			want := reference.Next(at)
			if got := r.next(at); !got.Equal(want) {
				t.Fatalf("%s: the next after %v is %v, want %v", text, at, got, want)
			}
			at = want
		}
	}
}

func TestDaysAndExceptAgreeWithAWalk(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	now := time.Date(2026, 6, 15, 0, 0, 0, 0, time.UTC)
	for range 500 {
		text := "0 9 " + strings.SplitN(randomCron(random), " ", 3)[2]
		spec := Spec{Start: must(ParseMoment(text)), Duration: time.Hour, Days: Days(1 + random.IntN(127))}
		excepted := map[time.Time]bool{}
		for range random.IntN(30) {
			first, length := now.AddDate(0, 0, random.IntN(90)), random.IntN(20)
			spec.Except = append(spec.Except, Dates{first: first, last: first.AddDate(0, 0, length)})
			for i := range length + 1 {
				excepted[first.AddDate(0, 0, i)] = true
			}
		}
		s, err := New(spec)
		if spec.Start.recurs.never() {
			continue
		}
		want := spec.Start.recurs.next(now)
		for want.Year() < 2100 && (excepted[want.Truncate(day)] || spec.Days&(1<<want.Weekday()) == 0) {
			want = spec.Start.recurs.next(want)
		}
		if opens := want.Year() < 2100; opens != (err == nil) {
			t.Fatalf("%s on days %07b: got %v, but the walk ends at %v", text, spec.Days, err, want)
		} else if !opens {
			continue
		}
		if span, _ := s.Next(now); !span.Start.Equal(want) {
			t.Fatalf("%s on days %07b: opens at %v, want %v", text, spec.Days, span.Start, want)
		}
	}
}

// A comparison that samples occurrences is slow for rare ones, and wrong for frequent ones that differ late in the year.
func TestStartAndEndAreComparedWithoutASearch(t *testing.T) {
	for pair, want := range map[[2]string]error{
		{"0 0 29 2 *", "0 0 29 feb *"}:    errSame,
		{"0 0 29-31 2 *", "0 0 29 2 *"}:   errSame,
		{"0 8 * * 7", "0 8 * * sun"}:      errSame,
		{"0 8 1-31 * mon", "8:00"}:        errSame,
		{"24:00", "24:00"}:                errSame,
		{"0 0 * * *", "24:00"}:            nil,
		{"8:00", "8:00:30"}:               nil,
		{"* * * * *", "* * * jan-nov *"}:  nil,
		{"0 0 1 * *", "0 0 30,31 feb *"}:  errEndNever,
		{"2026-01-01 0:00", "0 0 31 4 *"}: errEndNever,
	} {
		if _, err := New(Spec{Start: must(ParseMoment(pair[0])), End: must(ParseMoment(pair[1]))}); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", pair, err, want)
		}
	}
}

// leapMondays is the costliest search there is: a start every 28 years, with each of the next 250 excepted.
func leapMondays() (spec Spec, opens time.Time) {
	spec = Spec{Start: must(ParseMoment("0 0 29 2 *")), End: must(ParseMoment("1:00")), Days: must(ParseDays("Mon"))}
	for year := 2028; ; year += 4 {
		date := time.Date(year, 2, 29, 0, 0, 0, 0, time.UTC)
		if date.Day() != 29 || date.Weekday() != time.Monday {
			continue
		}
		if len(spec.Except) == 250 {
			return spec, date
		}
		spec.Except = append(spec.Except, Dates{first: date, last: date})
	}
}

// A search that tries each start in turn has to give up long before this one.
func TestDaysAreSkippedWithoutASearch(t *testing.T) {
	spec, want := leapMondays()
	if span, ok := must(New(spec)).Next(time.Date(2026, 6, 15, 0, 0, 0, 0, time.UTC)); !ok || !span.Start.Equal(want) {
		t.Errorf("opens at %v, %v; want %v", span.Start, ok, want)
	}
}

// BenchmarkWindow compiles a window and finds its next opening. Compare the others with the daily one.
func BenchmarkWindow(b *testing.B) {
	window := func(start, end string, days Days) Spec {
		return Spec{Start: must(ParseMoment(start)), End: must(ParseMoment(end)), Days: days, Location: must(time.LoadLocation("America/New_York"))}
	}
	excepted, _ := leapMondays()
	now := time.Date(2026, 6, 15, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		name string
		spec Spec
	}{
		{"daily", window("9:00", "17:00", 0)},
		{"start equals end", window("0 0 29 2 *", "0 0 29 feb *", 0)},
		{"never opens", window("0 0 * 2 mon", "1:00", 1<<time.Tuesday)},
		{"always in a gap", window("15 2 8-14 3 *", "2:45", 1<<time.Sunday)},
		{fmt.Sprint(len(excepted.Except), " leap days excepted"), excepted},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if s, err := New(c.spec); err == nil {
					s.Next(now)
				}
			}
		})
	}
}
