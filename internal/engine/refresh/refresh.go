// Package refresh keeps the answer to every query in memory, so that no call has to wait for a source.
package refresh

import (
	"context"
	"hash/fnv"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/policy"
)

// maxTenantSeries bounds what one namespace's own queries can make headroom store.
const maxTenantSeries = 200_000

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
	s := &Scheduler{now: now, sources: sources, log: log, feeds: map[source.Request]*feed{}, wheel: wheel{interval: interval}, pools: map[string]*pool{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.idle.L = &s.mu
	return s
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
		hash := fnv.New64a()
		_, _ = io.WriteString(hash, request.Expr) // cannot fail
		f = &feed{request: request, hash: hash.Sum64()}
		s.feeds[request] = f
		s.wheel.add(f)
	}
	if i := slices.IndexFunc(f.tickets, func(t *ticket) bool { return t.lane.namespace == namespace }); i >= 0 {
		f.tickets[i].users++
		return f.tickets[i]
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

// Borrow returns the feeds that others already have for a policy's inputs. It starts no query, and needs no Unsubscribe.
func (s *Scheduler) Borrow(inputs []*policy.Input) Subscription {
	s.mu.Lock()
	defer s.mu.Unlock()
	borrow := func(request source.Request) *ticket {
		if f := s.feeds[request]; f != nil {
			return &ticket{feed: f}
		}
		return nil
	}
	feeds := make(Subscription, len(inputs))
	for i, in := range inputs {
		if in.Query != nil {
			freshness, _ := source.FreshnessRequest(in)
			feeds[i] = inputFeeds{borrow(source.ValueRequest(in)), borrow(freshness)}
		}
	}
	return feeds
}

// Unsubscribe ends a subscription. It can still be read, for a call that is under way.
func (s *Scheduler) Unsubscribe(inputs Subscription) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range inputs {
		in.each(func(t *ticket) {
			if t.users--; t.users > 0 {
				return
			}
			f := t.feed
			t.lane.series -= f.size() // the result stays, for a call that still has the old trigger
			t.lane.leave()
			if f.tickets = slices.DeleteFunc(f.tickets, func(other *ticket) bool { return other == t }); len(f.tickets) == 0 {
				delete(s.feeds, f.request)
				s.wheel.remove(f)
			}
		})
	}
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
		// A feed that keeps failing uses one slot in two, then one in four. Which one is hashed
		// too, so that a source's return is met by a quarter of the usual load, not by a stampede.
		stride := int64(1) << min(max(f.failures-1, 0), 2)
		if slot := s.wheel.slot(f, now); slot != f.slot && f.state == idle && (slot+int64(f.hash&3))%stride == 0 {
			f.slot = slot
			f.enqueue()
		}
	}
	s.dispatch()
}

// dispatch starts as many workers as there is room and work for. The caller holds s.mu.
func (s *Scheduler) dispatch() {
	for name, p := range s.pools {
		for t := p.take(s.concurrency(name)); t != nil; t = p.take(s.concurrency(name)) {
			s.workers++
			go s.work(t)
		}
	}
}

func (s *Scheduler) concurrency(name string) int {
	if client := s.sources()[name]; client != nil {
		return client.Concurrency()
	}
	return 1
}

// work refreshes a ticket's feed, and goes on with its source's queue.
func (s *Scheduler) work(t *ticket) {
	for t != nil {
		f, at := t.feed, s.now()
		if f.result.Load() != nil {
			at = s.wheel.start(f, at)
		}
		answer, err := s.sources().Query(s.ctx, f.request, at)

		s.mu.Lock()
		s.record(t, source.Result{Answer: answer, At: at, Err: err})
		t.done()
		if t = t.lane.pool.take(s.concurrency(f.request.Source)); t == nil {
			if s.workers--; s.workers == 0 {
				s.idle.Broadcast()
			}
		}
		s.mu.Unlock()
	}
}

func (s *Scheduler) record(by *ticket, result source.Result) {
	f := by.feed
	if len(f.tickets) == 0 || !s.awake {
		return
	}
	fits := func(t *ticket) bool {
		return t.lane.namespace == platformLane || t.lane.series-f.size()+result.Answer.Size() <= maxTenantSeries
	}
	if result.Answer.Size() > 1 && !slices.ContainsFunc(f.tickets, fits) {
		result.Err = message.NewError("source.tooManyInNamespace", message.Subject, maxTenantSeries)
	}
	if result.Err == nil {
		f.failures = 0
	} else {
		f.failures++
		result.Answer, result.At = nil, time.Time{}
		if last := f.result.Load(); last != nil {
			result.Answer, result.At = last.Answer, last.At
		}
		if p := by.lane.pool; s.now().Sub(p.warned).Abs() > time.Minute {
			p.warned = s.now()
			s.log.Warn("a query "+result.Err.Error()+" (logged at most once a minute)", "source", f.request.Source, "namespace", by.lane.namespace)
		}
	}
	f.set(&result)
}

// set replaces a feed's result, and releases whoever waits for its first. The caller holds the Scheduler's lock.
func (f *feed) set(result *source.Result) {
	before := f.size()
	f.result.Store(result)
	for _, t := range f.tickets {
		t.lane.series += f.size() - before
	}
	if first := f.first.Swap(nil); first != nil {
		close(first.came)
	}
}

func (f *feed) size() int {
	if result := f.result.Load(); result != nil {
		return result.Answer.Size()
	}
	return 0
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
