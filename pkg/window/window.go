// Package window says when a one-off, daily or cron window is open.
// It imports the standard library and a cron parser, and never reads the clock.
//
// Recurring windows are worked out on the wall clock, where every day has 24 hours, and only
// then mapped to instants. That one mapping contains every daylight-saving rule.
package window

import (
	"cmp"
	"time"

	"github.com/headroom/headroom/internal/text/message"
)

// Span is one opening of a window: from Start, inclusive, to End, exclusive.
type Span struct{ Start, End time.Time }

// Spec describes a window. It has either an End or a Duration.
type Spec struct {
	Start    Moment
	End      Moment
	Duration time.Duration
	Location *time.Location // of moments that carry no offset of their own; nil is UTC
	Days     Days           // the start's local weekday; none means every day
	Except   []Dates        // local dates on which it does not start
	KEDA     bool           // it follows the rule of KEDA's cron trigger, and has only a Start and an End that recur
}

// Schedule is a Spec that is known to open at least once. A copy shares the original's memory.
type Schedule struct{ *compiled }

type compiled struct {
	spec   Spec
	once   *Span
	starts *recurrence // spec.Start on spec.Days, if it recurs
	yearly *[12]set    // the days that are excepted every year, or nil
}

// New checks spec and compiles it.
func New(spec Spec) (*Schedule, error) {
	if spec.Location == nil {
		spec.Location = time.UTC
	}
	s := &Schedule{&compiled{spec: spec, yearly: everyYear(spec.Except)}}
	s.spec.Days, s.spec.Except = cmp.Or(spec.Days, everyDay), merged(spec.Except)
	if (spec.Duration > 0) == (spec.End != Moment{}) || spec.Start == (Moment{}) {
		return nil, message.NewError("window.incomplete")
	}
	if spec.KEDA {
		if !s.fitsKEDA() {
			return nil, message.NewError("window.notForKEDA")
		}
		s.spec.Start.recurs, s.spec.End.recurs = spec.Start.forKEDA, spec.End.forKEDA
	}
	if spec.Start.recurs == nil {
		return s, s.fixOnce()
	}
	s.starts = s.spec.Start.recurs.on(s.spec.Days, s.yearly)
	return s, s.checkRecurring()
}

func (s *Schedule) fixOnce() error {
	loc := s.spec.Location
	start := s.spec.Start.instant(loc)
	end := start.Add(s.spec.Duration)
	if recurs := s.spec.End.recurs; recurs != nil {
		if recurs.never() {
			return errEndNever
		}
		end = instant(recurs.next(latestWall(start, loc)), loc)
	} else if s.spec.Duration == 0 {
		end = s.spec.End.instant(loc)
	}
	switch {
	case end.Equal(start):
		return errSame
	case end.Before(start):
		return message.NewError("window.endBeforeStart")
	case !s.allows(wallOf(start)):
		return message.NewError("window.onlyStartExcluded")
	}
	s.once = &Span{start, end}
	return nil
}

var (
	errSame     = message.NewError("window.startEqualsEnd")
	errEndNever = message.NewError("window.endNeverComes")
)

func (s *Schedule) checkRecurring() error {
	start, end := s.spec.Start, s.spec.End
	switch {
	case end.recurs == nil && s.spec.Duration == 0:
		return message.NewError("window.dateAfterRepeat")
	case s.starts.never():
		return message.NewError("window.neverOpens")
	case end.recurs == nil:
		return nil
	case end.recurs.never():
		return errEndNever
	case end.endOfDay && !start.endOfDay:
		return nil // 00:00 to 24:00 is the whole day
	case start.recurs.equal(end.recurs):
		return errSame
	}
	return nil
}

// Once reports whether the window opens only once.
func (s *Schedule) Once() bool { return s.once != nil }

// Next returns the opening that t lies in, or else the first one after t. It is false when none is left.
func (s *Schedule) Next(t time.Time) (Span, bool) {
	if s.once != nil {
		return *s.once, t.Before(s.once.End)
	}
	if s.spec.KEDA {
		return s.nextForKEDA(t), true
	}
	loc, ends := s.spec.Location, s.spec.End.recurs
	if ends == nil {
		start := instant(s.nextStart(latestWall(t.Add(-s.spec.Duration), loc)), loc)
		return Span{start, start.Add(s.spec.Duration)}, true
	}
	// The opening belongs to the first start at or after the last end. One that a daylight-saving
	// gap swallows whole, such as 02:15 to 02:45, is skipped, and so might be next year's.
	lastEnd := ends.latest(latestWall(t, loc))
	for range 100 {
		start := s.nextStart(lastEnd.Add(-time.Second))
		lastEnd = ends.next(start)
		if span := (Span{instant(start, loc), instant(lastEnd, loc)}); span.End.After(span.Start) {
			return span, true
		}
	}
	return Span{}, false
}

// nextStart returns the first allowed start after a wall time. It passes each run of excepted dates in one step.
func (s *Schedule) nextStart(after time.Time) time.Time {
	for {
		start := s.starts.next(after)
		dates, excepted := find(s.spec.Except, start)
		if !excepted {
			return start
		}
		after = dates.end().Add(-time.Second)
	}
}

func (s *Schedule) allows(wall time.Time) bool {
	_, excepted := find(s.spec.Except, wall)
	excepted = excepted || s.yearly != nil && s.yearly[wall.Month()-1].has(wall.Day())
	return !excepted && s.spec.Days&(1<<wall.Weekday()) != 0
}
