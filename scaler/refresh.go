package scaler

import (
	"context"
	"errors"
	"hash/fnv"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/phrase"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/pkg/policy"
)

// maxTenantSeries bounds what one namespace's own queries can make headroom hold.
const maxTenantSeries = 200_000

// refresher asks each distinct query once an interval, at an offset hashed from the query. So the load
// on a source is even, and replicas of headroom ask about the same instants and get the same answers.
type refresher struct {
	now    func() time.Time
	config func() *config.Config
	log    *slog.Logger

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

func newRefresher(interval time.Duration, now func() time.Time, config func() *config.Config, log *slog.Logger) *refresher {
	r := &refresher{now: now, config: config, log: log, feeds: map[source.Request]*feed{}, wheel: wheel{interval: interval}, pools: map[string]*pool{}}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.idle.L = &r.mu
	return r
}

func (r *refresher) subscribe(namespace string, inputs []*policy.Input) []inputFeeds {
	r.mu.Lock()
	defer r.mu.Unlock()
	feeds := make([]inputFeeds, len(inputs))
	for i, in := range inputs {
		if in.Query == nil {
			continue
		}
		feeds[i].value = r.use(namespace, source.ValueRequest(in))
		if request, ok := source.FreshnessRequest(in); ok {
			feeds[i].freshness = r.use(namespace, request)
		}
	}
	r.dispatch()
	return feeds
}

func (r *refresher) use(namespace string, request source.Request) *ticket {
	if request.Platform {
		namespace = platformLane
	}
	f, known := r.feeds[request]
	if !known {
		hash := fnv.New64a()
		_, _ = io.WriteString(hash, request.Expr) // cannot fail
		f = &feed{request: request, hash: hash.Sum64()}
		r.feeds[request] = f
		r.wheel.add(f)
	}
	if i := slices.IndexFunc(f.tickets, func(t *ticket) bool { return t.lane.namespace == namespace }); i >= 0 {
		f.tickets[i].users++
		return f.tickets[i]
	}
	if r.pools[request.Source] == nil {
		r.pools[request.Source] = &pool{lanes: map[string]*lane{}}
	}
	t := &ticket{feed: f, lane: r.pools[request.Source].join(namespace), users: 1}
	f.tickets = append(f.tickets, t)
	t.lane.series += f.size()
	if f.state == queued {
		t.wait()
	} else if !known && r.awake {
		r.startFirst(f)
	}
	return t
}

func (r *refresher) unsubscribe(inputs []inputFeeds) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, in := range inputs {
		in.each(func(t *ticket) {
			if t.users--; t.users > 0 {
				return
			}
			f := t.feed
			t.lane.series -= f.size() // the result stays, for a call that still holds the old trigger
			t.lane.leave()
			if f.tickets = slices.DeleteFunc(f.tickets, func(other *ticket) bool { return other == t }); len(f.tickets) == 0 {
				delete(r.feeds, f.request)
				r.wheel.remove(f)
			}
		})
	}
}

func (r *refresher) wake() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.awake = true
	for _, spoke := range &r.wheel.spokes {
		for _, f := range spoke {
			r.startFirst(f)
		}
	}
	r.dispatch()
}

// sleep drops every result, since none will be fresh at the next wake.
func (r *refresher) sleep() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.awake = false
	for _, f := range r.feeds {
		f.set(nil)
		f.failures = 0
	}
}

func (r *refresher) startFirst(f *feed) {
	f.first.Store(&firstAnswer{came: make(chan struct{}), deadline: time.Now().Add(patience)})
	f.slot = r.wheel.slot(f, r.now())
	f.enqueue()
}

func (r *refresher) startDue() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.awake {
		return
	}
	now := r.now()
	for f := range r.wheel.turn(now) {
		// A feed that keeps failing uses one slot in two, then one in four. Which one is hashed
		// too, so that a source's return is met by a quarter of the usual load, not by a stampede.
		stride := int64(1) << min(max(f.failures-1, 0), 2)
		if slot := r.wheel.slot(f, now); slot != f.slot && f.state == idle && (slot+int64(f.hash&3))%stride == 0 {
			f.slot = slot
			f.enqueue()
		}
	}
	r.dispatch()
}

// dispatch starts as many workers as there is room and work for. The caller holds r.mu.
func (r *refresher) dispatch() {
	for name, p := range r.pools {
		for t := p.take(r.concurrency(name)); t != nil; t = p.take(r.concurrency(name)) {
			r.workers++
			go r.work(t)
		}
	}
}

func (r *refresher) concurrency(name string) int {
	if client := r.config().Sources[name]; client != nil {
		return client.Concurrency
	}
	return 1
}

// work refreshes a ticket's feed, and goes on with its source's queue.
func (r *refresher) work(t *ticket) {
	for t != nil {
		f, at := t.feed, r.now()
		if f.result.Load() != nil {
			at = r.wheel.start(f, at)
		}
		answer, err := r.config().Sources.Query(r.ctx, f.request, at)

		r.mu.Lock()
		r.record(t, source.Result{Answer: answer, At: at, Err: err})
		t.done()
		if t = t.lane.pool.take(r.concurrency(f.request.Source)); t == nil {
			if r.workers--; r.workers == 0 {
				r.idle.Broadcast()
			}
		}
		r.mu.Unlock()
	}
}

func (r *refresher) record(by *ticket, result source.Result) {
	f := by.feed
	if len(f.tickets) == 0 || !r.awake {
		return
	}
	fits := func(t *ticket) bool {
		return t.lane.namespace == platformLane || t.lane.series-f.size()+result.Answer.Size() <= maxTenantSeries
	}
	if result.Answer.Size() > 1 && !slices.ContainsFunc(f.tickets, fits) {
		result.Err = errors.New(phrase.Sprintf("would take this namespace's queries past %v series in all, which is the limit; narrow them", maxTenantSeries))
	}
	if result.Err == nil {
		f.failures = 0
	} else {
		f.failures++
		result.Answer, result.At = nil, time.Time{}
		if last := f.result.Load(); last != nil {
			result.Answer, result.At = last.Answer, last.At
		}
		if p := by.lane.pool; r.now().Sub(p.warned).Abs() > time.Minute {
			p.warned = r.now()
			r.log.Warn("a query "+result.Err.Error()+" (logged at most once a minute)", "source", f.request.Source, "namespace", by.lane.namespace)
		}
	}
	f.set(&result)
}

// set replaces a feed's result, and releases whoever waits for its first. The caller holds the refresher's lock.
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

// wait returns when no query is in flight.
func (r *refresher) wait() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.workers > 0 {
		r.idle.Wait()
	}
}

// stop ends the queries in flight. The last results stay, for the calls that are still being answered.
func (r *refresher) stop() {
	r.mu.Lock()
	r.awake = false
	r.mu.Unlock()
	r.cancel()
	r.wait()
}
