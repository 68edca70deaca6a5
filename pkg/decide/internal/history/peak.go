package history

import (
	"slices"
	"time"

	"github.com/headroom/headroom/pkg/policy"
)

// UnknownHigh is above any count, so a Peak that begins with it allows no scale-down until it has a whole span.
const UnknownHigh = policy.MaxReplicas + 1

// Peak tracks the highest value of a sliding window. A value lasts until the next one replaces it.
type Peak struct {
	span    time.Duration
	current int
	past    []pastValue // falling, since a value hides every lower one before it
}

type pastValue struct {
	value int
	until time.Time
}

// Span returns the length of the window, which is 0 before the first value.
func (p Peak) Span() time.Duration { return p.span }

// Current returns the latest value.
func (p Peak) Current() int { return p.current }

// Add records the value at now. If the span is new, the record starts again, as if the value had been initial.
func (p Peak) Add(now time.Time, value int, span time.Duration, initial int) Peak {
	if p.span != span {
		p = Peak{span: span, current: initial}
	}
	p.past = p.recent(now)
	if value < p.current {
		p.past = append(slices.Clip(p.past), pastValue{p.current, now})
	}
	return p.replace(value)
}

// Raise makes the latest value at least this one.
func (p Peak) Raise(value int) Peak { return p.replace(max(p.current, value)) }

// replace sets the current value, and drops the past ones that it hides.
func (p Peak) replace(value int) Peak {
	for len(p.past) > 0 && p.past[len(p.past)-1].value <= value {
		p.past = p.past[:len(p.past)-1]
	}
	p.current = value
	return p
}

func (p Peak) recent(now time.Time) []pastValue {
	past := p.past
	for len(past) > 0 && now.Sub(past[0].until) >= p.span {
		past = past[1:]
	}
	return past
}

// Highest returns the highest value of the window that ends now, and how long ago that value ended.
func (p Peak) Highest(now time.Time) (value int, ago time.Duration) {
	past := p.recent(now)
	if len(past) == 0 {
		return p.current, 0
	}
	return past[0].value, now.Sub(past[0].until)
}

// SavedPeak is a Peak as it is stored.
type SavedPeak struct {
	Span    time.Duration `json:"span"`
	Current int           `json:"current"`
	Past    [][2]int64    `json:"past,omitempty"` // each a value, and until when it lasted
}

// Save keeps at most 32 past values. Each that it leaves out is covered by a higher one that lasts longer.
func (p Peak) Save() *SavedPeak {
	const most = 32
	if p.span == 0 {
		return nil
	}
	saved := &SavedPeak{Span: p.span, Current: p.current}
	past := p.past
	if len(past) > 0 && past[0].value == UnknownHigh {
		saved.Past = append(saved.Past, [2]int64{UnknownHigh, past[0].until.UnixMilli()})
		past = past[1:]
	}
	for group := range slices.Chunk(past, len(past)/most+1) {
		highest, last := group[0], group[len(group)-1]
		saved.Past = append(saved.Past, [2]int64{int64(highest.value), last.until.UnixMilli()})
	}
	return saved
}

// Restore undoes Save. The values are counts, multiplied by sign.
func (s *SavedPeak) Restore(sign int) (Peak, error) {
	if s == nil {
		return Peak{}, nil
	}
	p := Peak{span: s.Span, current: s.Current}
	counts := []int{sign * s.Current}
	for _, past := range s.Past {
		p.past = append(p.past, pastValue{int(past[0]), time.UnixMilli(past[1])})
		counts = append(counts, sign*int(past[0]))
	}
	return p, CheckCounts(counts...)
}
