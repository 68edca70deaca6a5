package refresh

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// Subscription is the feeds of each of a policy's inputs.
type Subscription []inputFeeds

// inputFeeds are the feeds behind one input. A number has none.
type inputFeeds struct{ value, freshness, series *ticket }

func (sub Subscription) tickets(yield func(*ticket) bool) {
	for _, in := range sub {
		for _, t := range [...]*ticket{in.value, in.freshness, in.series} {
			if t != nil && !yield(t) {
				return
			}
		}
	}
}

// Subscribe has the queries of a policy's inputs refreshed, in the lane of its namespace, until Unsubscribe.
func (s *Scheduler) Subscribe(namespace string, inputs []*policy.Input) Subscription {
	s.mu.Lock()
	defer s.mu.Unlock()
	feeds := make(Subscription, len(inputs))
	for i, in := range inputs {
		if in.Query == nil {
			continue
		}
		feeds[i].value = s.use(namespace, source.ValueRequest(in))
		if request, ok := source.FreshnessRequest(in); ok {
			feeds[i].freshness = s.use(namespace, request)
			feeds[i].series = s.use(namespace, source.SeriesRequest(in))
		}
	}
	s.dispatch()
	return feeds
}

func (s *Scheduler) use(namespace string, request source.Request) *ticket {
	if request.Platform {
		namespace = platformLane
	}
	f, known := s.feeds[request]
	if !known {
		f = newFeed(request)
		s.feeds[request] = f
		s.wheel.add(f)
	}
	for _, t := range f.tickets {
		if t.lane.namespace == namespace {
			t.users++
			return t
		}
	}
	if s.pools[request.Source] == nil {
		s.pools[request.Source] = &pool{lanes: map[string]*lane{}}
	}
	t := &ticket{feed: f, lane: s.pools[request.Source].join(namespace), users: 1}
	f.tickets = append(f.tickets, t)
	t.lane.series += f.size()
	if f.state == queued {
		t.wait()
	} else if !known && s.awake {
		s.startFirst(f)
	}
	return t
}

// Borrow returns the feeds that others already have for a policy's inputs.
// It starts no query, and needs no Unsubscribe.
func (s *Scheduler) Borrow(inputs []*policy.Input) Subscription {
	s.mu.Lock()
	defer s.mu.Unlock()
	borrow := func(request source.Request) *ticket {
		if f, ok := s.feeds[request]; ok {
			return &ticket{feed: f}
		}
		return nil
	}
	feeds := make(Subscription, len(inputs))
	for i, in := range inputs {
		if in.Query != nil {
			freshness, _ := source.FreshnessRequest(in)
			feeds[i] = inputFeeds{value: borrow(source.ValueRequest(in)), freshness: borrow(freshness)}
		}
	}
	return feeds
}

// Unsubscribe ends a subscription. It can still be read, for a call that is under way.
func (s *Scheduler) Unsubscribe(sub Subscription) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for t := range sub.tickets {
		t.users--
		if t.users == 0 {
			s.drop(t)
		}
	}
}

// drop ends a ticket that has no users. The feed's result stays, for a call that still has the old trigger.
func (s *Scheduler) drop(t *ticket) {
	f := t.feed
	t.lane.series -= f.size()
	t.lane.leave()
	f.tickets = slices.DeleteFunc(f.tickets, func(other *ticket) bool { return other == t })
	if len(f.tickets) == 0 {
		delete(s.feeds, f.request)
		s.wheel.remove(f)
	}
}

// Pending reports whether any feed has yet to end its first attempt.
func (sub Subscription) Pending() bool {
	for t := range sub.tickets {
		if t.feed.result.Load() == nil {
			return true
		}
	}
	return false
}

// Await waits for first answers, for what is left of their Patience, and reports whether there were any to wait for.
func (sub Subscription) Await() (waited bool) {
	for t := range sub.tickets {
		first := t.feed.first.Load()
		if first == nil {
			continue
		}
		waited = true
		select {
		case <-first.came:
		case <-time.After(time.Until(first.deadline)):
		}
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
			readings[i].Series = source.FreshSeries(in, s.result(feeds[i].series, now))
		}
	}
	return readings
}

var errOverdue = message.NewError("source.overdue", message.Subject)

func (s *Scheduler) result(t *ticket, now time.Time) source.Result {
	if t == nil {
		return source.Result{}
	}
	latest := t.feed.result.Load()
	if latest == nil {
		return source.Result{}
	}
	result := *latest
	if result.Err == nil && now.Sub(result.At) > 2*s.wheel.interval+30*time.Second {
		result.Err = errOverdue
	}
	return result
}
