package refresh

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
)

// maxTenantSeries bounds what one namespace's own queries can make headroom store.
const maxTenantSeries = 200_000

// dispatch starts as many workers as there is room and work for. The caller holds s.mu.
func (s *Scheduler) dispatch() {
	for name, p := range s.pools {
		for {
			t := p.take(s.concurrency(name))
			if t == nil {
				break
			}
			s.workers++
			go s.work(t)
		}
	}
}

func (s *Scheduler) concurrency(name string) int {
	client := s.sources()[name]
	if client == nil {
		return 1
	}
	return client.Concurrency()
}

// work refreshes a ticket's feed, and goes on with its source's queue.
func (s *Scheduler) work(t *ticket) {
	for t != nil {
		t = s.finish(t, s.query(t.feed))
	}
}

// query asks about the start of the feed's slot or, for its first answer, about the present.
func (s *Scheduler) query(f *feed) source.Result {
	at := s.now()
	if f.result.Load() != nil {
		at = s.wheel.start(f, at)
	}
	answer, err := s.sources().Query(s.ctx, f.request, at)
	return source.Result{Answer: answer, At: at, Err: err}
}

// finish records a result, and returns the worker's next ticket, or nil if it is to end.
func (s *Scheduler) finish(t *ticket, result source.Result) *ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record(t, result)
	t.done()
	next := t.lane.pool.take(s.concurrency(t.feed.request.Source))
	if next == nil {
		s.workers--
	}
	if s.workers == 0 {
		s.idle.Broadcast()
	}
	return next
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
	if result.Err != nil {
		s.warn(by, result.Err)
		f.failures++
		f.set(f.failure(result.Err))
		return
	}
	f.failures = 0
	f.set(&result)
}

func (s *Scheduler) warn(by *ticket, err error) {
	p := by.lane.pool
	if s.now().Sub(p.warnedAt).Abs() > time.Minute {
		p.warnedAt = s.now()
		s.log.Warn("a query "+err.Error()+" (logged at most once a minute)",
			"source", by.feed.request.Source, "namespace", by.lane.namespace)
	}
}
