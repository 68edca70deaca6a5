package forecasts

import (
	"context"
	"maps"
	"time"

	"github.com/headroom/headroom/internal/crash"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
)

// This file reads histories, a page at a time.

const (
	pagesPerSecond = 20 // over all sources
	pagesInFlight  = 8
	// A namespace whose last page took this long waits with its like, for slots of their own.
	slowPage = 2 * time.Second

	retryAfter = time.Minute // a page that failed
	// A learner that no decision has wanted for a minute gets no more pages. After an hour it is forgotten.
	feedLearnerFor = time.Minute
	keepLearnerFor = time.Hour
	// A model that is no further than this behind the present is serving decisions.
	servingWithin = 10 * time.Minute
)

// Wait returns when no history is being read.
func (f *Store) Wait() { f.reading.Wait() }

// StartDue starts reading each history that has something new, and forgets what has long not been wanted.
func (f *Store) StartDue(ctx context.Context) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := f.now()
	for query, h := range f.histories {
		if h.busy {
			continue
		}
		f.forgetUnwanted(query, h, now)
		if _, due := h.nextPage(now); due {
			h.busy = true
			f.reading.Go(func() {
				for f.readPage(ctx, h) {
				}
			})
		}
	}
}

func (f *Store) forgetUnwanted(query historyKey, h *history, now time.Time) {
	for key, l := range h.learners {
		_, unwantedFor := l.progress(now)
		if unwantedFor > keepLearnerFor {
			delete(h.learners, key)
			f.count(key, f.tenants[l.namespace], -1)
			f.leave(l.namespace)
		}
	}
	if len(h.learners) == 0 {
		delete(f.histories, query)
		f.leave(query.namespace)
	}
}

// nextPage returns where the next page should start. Models that are serving come first, so that a new object's
// long replay does not make them stale. Among the others the earliest does, so that they come to share pages.
func (h *history) nextPage(now time.Time) (from time.Time, due bool) {
	if now.Sub(h.failedAt).Abs() < retryAfter {
		return from, false
	}
	var bestIsServing bool
	for _, l := range h.learners {
		next, unwantedFor := l.progress(now)
		if next.After(now) || unwantedFor > feedLearnerFor {
			continue
		}
		serving := now.Sub(next) < servingWithin
		comesFirst := serving && !bestIsServing || serving == bestIsServing && next.Before(from)
		if !due || comesFirst {
			from = next
			bestIsServing = serving
			due = true
		}
	}
	return from, due
}

// readPage waits its turn and reads a page, if one is still due.
// Otherwise it reports false, and the history is no longer busy.
func (f *Store) readPage(ctx context.Context, h *history) bool {
	h.tenant.turn <- struct{}{}
	defer func() { <-h.tenant.turn }()

	f.mu.Lock()
	from, due := h.nextPage(f.now())
	h.busy = due
	f.mu.Unlock()
	if !due || f.limiter.Wait(ctx) != nil {
		return false
	}
	slots := f.quick
	if h.tenant.slow {
		slots = f.slow
	}
	slots <- struct{}{}
	began := time.Now()
	page, err := f.read(ctx, h, from)
	h.tenant.slow = time.Since(began) > slowPage
	<-slots

	f.mu.Lock()
	if err != nil {
		h.failedAt = f.now()
	}
	learners := maps.Clone(h.learners)
	f.mu.Unlock()
	for _, l := range learners {
		l.learn(page, err)
	}
	return true
}

// read takes a panic for a page that failed.
func (f *Store) read(ctx context.Context, h *history, from time.Time) (page *source.Page, err error) {
	caught := crash.Catch(func() { page, err = h.pager.Read(ctx, f.sources(), from, f.now()) })
	if caught != nil {
		return nil, message.NewError("crash.inQuery", message.Subject, caught)
	}
	return page, err
}
