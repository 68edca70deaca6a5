// Package refresh keeps the answer to every query in memory, so that no call has to wait for a source.
package refresh

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/source"
)

// Scheduler asks each distinct query once an interval, at an offset hashed from the query. So the load
// on a source is even, and replicas of headroom ask about the same instants and get the same answers.
type Scheduler struct {
	now     func() time.Time
	sources func() source.Set
	log     *slog.Logger

	ctx    context.Context //nolint:containedctx // queries outlive the calls that start them
	cancel context.CancelFunc

	mu      sync.Mutex
	idle    sync.Cond // signalled when no query is in flight
	awake   bool
	feeds   map[source.Request]*feed
	wheel   wheel
	pools   map[string]*pool // by source
	workers int
}

// New returns a Scheduler that is asleep. It must be stopped.
func New(interval time.Duration, now func() time.Time, sources func() source.Set, log *slog.Logger) *Scheduler {
	s := &Scheduler{
		now:     now,
		sources: sources,
		log:     log,
		feeds:   map[source.Request]*feed{},
		wheel:   wheel{interval: interval},
		pools:   map[string]*pool{},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.idle.L = &s.mu
	return s
}

// Wake asks every query at once, and keeps refreshing them.
func (s *Scheduler) Wake() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.awake = true
	for _, spoke := range &s.wheel.spokes {
		for _, f := range spoke {
			s.startFirst(f)
		}
	}
	s.dispatch()
}

// Sleep stops that, and drops every result, since none will be fresh at the next wake.
func (s *Scheduler) Sleep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.awake = false
	for _, f := range s.feeds {
		f.set(nil)
		f.failures = 0
	}
}

func (s *Scheduler) startFirst(f *feed) {
	f.first.Store(&firstAnswer{came: make(chan struct{}), deadline: time.Now().Add(Patience)})
	f.slot = s.wheel.slot(f, s.now())
	f.enqueue()
}

// StartDue starts the queries whose time has come. Call it often: they then start a few at a time.
func (s *Scheduler) StartDue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.awake {
		return
	}
	now := s.now()
	for f := range s.wheel.turn(now) {
		slot := s.wheel.slot(f, now)
		if f.isDue(slot) {
			f.slot = slot
			f.enqueue()
		}
	}
	s.dispatch()
}

// Wait returns when no query is in flight.
func (s *Scheduler) Wait() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.workers > 0 {
		s.idle.Wait()
	}
}

// Stop ends the queries in flight. The last results stay, for the calls that are still being answered.
func (s *Scheduler) Stop() {
	s.mu.Lock()
	s.awake = false
	s.mu.Unlock()
	s.cancel()
	s.Wait()
}
