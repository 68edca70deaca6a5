package decide

import (
	"slices"
	"time"

	"github.com/headroom/headroom/pkg/policy"
)

// peak tracks the highest value of a sliding window. A value lasts until the next one replaces it.
type peak struct {
	span    time.Duration
	current int
	past    []pastValue // falling, since a value hides every lower one before it
}

type pastValue struct {
	value int
	until time.Time
}

// add records the value at now. Before the record begins, the value is taken to have been unknown.
func (p peak) add(now time.Time, value int, span time.Duration, unknown int) peak {
	if p.span != span {
		p = peak{span: span, current: unknown}
	}
	p.past = p.recent(now)
	if value < p.current {
		p.past = append(slices.Clip(p.past), pastValue{p.current, now})
	}
	return p.replace(value)
}

// replace sets the current value, and drops the past ones that it hides.
func (p peak) replace(value int) peak {
	for len(p.past) > 0 && p.past[len(p.past)-1].value <= value {
		p.past = p.past[:len(p.past)-1]
	}
	p.current = value
	return p
}

func (p peak) recent(now time.Time) []pastValue {
	past := p.past
	for len(past) > 0 && now.Sub(past[0].until) >= p.span {
		past = past[1:]
	}
	return past
}

func (p peak) highest(now time.Time) int {
	if past := p.recent(now); len(past) > 0 {
		return past[0].value
	}
	return p.current
}

// unknownHigh is above any proposal, so a record that lacks history allows no scale-down.
const unknownHigh = policy.MaxReplicas + 1

// watched returns how far back a record goes whose highest value is still unknownHigh.
func (p peak) watched(now time.Time) time.Duration {
	if past := p.recent(now); len(past) > 0 {
		return now.Sub(past[0].until)
	}
	return 0
}
