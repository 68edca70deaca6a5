package window

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"
)

func kedaCron(random *rand.Rand) string {
	var fields []string
	for _, choices := range []string{"0 0 30 */60 */20 0,45 *", "8 18 2 1 */24 9-17 */6 *", "* * * ? 1 28-31 */2", "* * * 3,10,11", "* * 1-5 0,6 1/2 fri"} {
		list := strings.Fields(choices)
		fields = append(fields, list[random.IntN(len(list))])
	}
	return strings.Join(fields, " ")
}

// The reference is the comparison that KEDA's cron trigger makes, on the library that it uses.
func TestKEDAsRuleAgreesWithKEDAEveryMinute(t *testing.T) {
	random, differing := rand.New(rand.NewPCG(5, 6)), 0
	for _, near := range [][2]string{
		{"UTC", "2026-06-26"}, {"Europe/Berlin", "2026-03-27"}, {"Europe/Berlin", "2026-10-23"}, {"America/New_York", "2026-10-29"}, {"Asia/Kolkata", "2028-02-26"},
	} {
		loc, from := must(time.LoadLocation(near[0])), must(time.Parse(time.DateOnly, near[1])).Add(20*time.Second)
		for range 60 {
			start, end := kedaCron(random), kedaCron(random)
			ours, err := New(Spec{Start: must(ParseKEDAMoment(start)), End: must(ParseKEDAMoment(end)), Location: loc})
			if err != nil || ours.InKEDA() == ours {
				continue // the two are the same
			}
			differs, _ := ours.DiffersFromKEDA(from)
			starts, ends := must(cron.ParseStandard(start)), must(cron.ParseStandard(end))
			var nextStart, nextEnd time.Time
			theirs, own := watcher{Schedule: ours.InKEDA()}, watcher{Schedule: ours}
			for now := from.In(loc); now.Sub(from) < 6*day; now = now.Add(time.Minute) {
				if !now.Before(nextStart) || !now.Before(nextEnd) {
					nextStart, nextEnd = starts.Next(now), ends.Next(now)
				}
				active := !nextStart.Before(nextEnd)
				if theirs.open(now) != active {
					t.Fatalf("%q to %q at %v: KEDA is active: %v; the opening is %v", start, end, now, active, theirs.span)
				}
				if own.open(now) != active && (differs.IsZero() || differs.After(now)) {
					t.Fatalf("%q to %q: the rules differ at %v, and the first difference is said to be at %v", start, end, now, differs)
				}
			}
			if !differs.IsZero() {
				differing++
			}
		}
	}
	if differing < 50 {
		t.Errorf("only %d schedules differ, so little was tested", differing)
	}
}

// watcher asks again only when an opening is over, as a decision does, and now and then from the middle of one.
type watcher struct {
	*Schedule
	span Span
}

func (w *watcher) open(now time.Time) bool {
	if !now.Before(w.span.End) || now.Unix()/60%97 == 0 {
		w.span, _ = w.Next(now)
	}
	return !now.Before(w.span.Start) && now.Before(w.span.End)
}

func TestStartsAndEndsThatAlternateAreTheSameInKEDA(t *testing.T) {
	s := must(New(Spec{Start: must(ParseMoment("0 8 * * 1-5")), End: must(ParseMoment("0 18 * * 1-5")), Location: must(time.LoadLocation("Europe/Berlin"))}))
	if at, sure := s.DiffersFromKEDA(time.Unix(18e8, 0)); !at.IsZero() || !sure {
		t.Errorf("they differ at %v, and that is sure: %v", at, sure)
	}
}

func TestDatesExceptedEveryYear(t *testing.T) {
	spec := Spec{Start: must(ParseMoment("9:00")), End: must(ParseMoment("18:00")), Except: []Dates{must(ParseDates("12-24..1-2")), must(ParseDates("02-29"))}}
	for from, want := range map[string]string{"2031-12-24": "2032-01-03", "2032-02-29": "2032-03-01", "2033-02-28": "2033-02-28"} {
		if span, _ := must(New(spec)).Next(must(time.Parse(time.DateOnly, from))); span.Start.Format(time.DateOnly) != want {
			t.Errorf("from %s it opens at %v, want %s", from, span.Start, want)
		}
	}
	spec.Except = []Dates{must(ParseDates("03-01..02-29"))}
	if _, err := New(spec); err == nil {
		t.Error("a window whose every day is excepted was accepted")
	}
}
