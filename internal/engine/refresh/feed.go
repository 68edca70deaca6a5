package refresh

import (
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// Patience is how long calls wait for a feed's first answer, counted from when it was first wanted.
// So a source that hangs costs the HPA's five workers two seconds in all, not two for each object.
const Patience = 2 * time.Second

// feed is one distinct query, and its latest result.
type feed struct {
	request source.Request
	result  atomic.Pointer[source.Result] // nil until the first attempt ends
	first   atomic.Pointer[firstAnswer]   // nil from then on

	// The rest is guarded by the Scheduler's lock.
	tickets  []*ticket // one for each namespace that uses it
	hash     uint64
	slot     int64 // the last that it was started in
	failures int
	state    feedState
}

type feedState uint8

const (
	idle feedState = iota
	queued
	inFlight
)

type firstAnswer struct {
	came     chan struct{}
	deadline time.Time // on the real clock
}

// inputFeeds are the feeds behind one input. A number has neither.
type inputFeeds struct{ value, freshness *ticket }

func (in inputFeeds) each(visit func(*ticket)) {
	if in.value != nil {
		visit(in.value)
	}
	if in.freshness != nil {
		visit(in.freshness)
	}
}

// Subscription is the feeds of each of a policy's inputs.
type Subscription []inputFeeds

// Pending reports whether any feed has yet to end its first attempt.
func (sub Subscription) Pending() (waiting bool) {
	for _, in := range sub {
		in.each(func(t *ticket) { waiting = waiting || t.feed.result.Load() == nil })
	}
	return waiting
}

// Await waits for first answers, for what is left of their Patience, and reports whether there were any to wait for.
func (sub Subscription) Await() (waited bool) {
	for _, in := range sub {
		in.each(func(t *ticket) {
			if first := t.feed.first.Load(); first != nil {
				waited = true
				select {
				case <-first.came:
				case <-time.After(time.Until(first.deadline)):
				}
			}
		})
	}
	return waited
}

// Read returns the readings of a policy's inputs, from memory.
func (s *Scheduler) Read(inputs []*policy.Input, feeds Subscription, now time.Time) []decide.Reading {
	readings := make([]decide.Reading, len(inputs))
	for i, in := range inputs {
		if in.Query == nil {
			readings[i] = decide.Read(in, in.Value)
		} else {
			readings[i] = source.Reading(in, s.result(feeds[i].value, now), s.result(feeds[i].freshness, now), now)
		}
	}
	return readings
}

func (s *Scheduler) result(t *ticket, now time.Time) (result source.Result) {
	if t == nil {
		return result
	}
	if latest := t.feed.result.Load(); latest != nil {
		result = *latest
		if result.Err == nil && now.Sub(result.At) > 2*s.wheel.interval+30*time.Second {
			result.Err = errOverdue
		}
	}
	return result
}

var errOverdue = message.NewError("source.overdue", message.Subject)
