package notify

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/headroom/headroom/internal/report/changes"
)

const (
	maxQueued = 5000 // for one receiver
	// A message waits until no change has come for quiet, or for longestGather, so that what happens together is sent together.
	quiet, longestGather = 2 * time.Second, 10 * time.Second
	longestBackoff       = 5 * time.Minute
	retryFor             = 30 * time.Minute
)

// outbox is one receiver's queue. Whatever has gathered in it goes out as one message, so the
// number of messages depends on time alone and not on how much happens.
type outbox struct {
	receiver  atomic.Pointer[Receiver]
	log       *slog.Logger
	transport http.RoundTripper
	abandon   context.CancelFunc
	arrived   chan struct{}
	closing   chan struct{}

	overflowing rate.Sometimes // its log line

	mu     sync.Mutex
	queue  []changes.Item
	counts counts
}

type counts struct {
	queued                 int // with those being sent
	sent, failed           int
	full, refused, expired int // dropped
}

func newOutbox(log *slog.Logger, transport http.RoundTripper, abandon context.CancelFunc) *outbox {
	return &outbox{
		log: log, transport: transport, abandon: abandon, arrived: make(chan struct{}, 1), closing: make(chan struct{}),
		overflowing: rate.Sometimes{Interval: time.Minute},
	}
}

func (o *outbox) count() counts {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.counts
}

// add makes room in a full queue by dropping its oldest scaling. A problem goes only if there is none.
func (o *outbox) add(item changes.Item) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.queue = append(o.queue, item); len(o.queue) > maxQueued {
		i := max(0, slices.IndexFunc(o.queue, func(item changes.Item) bool { return item.Kind == changes.Scaled }))
		o.queue = slices.Delete(o.queue, i, i+1)
		o.counts.full++
		o.overflowing.Do(func() {
			o.log.Error("the queue of notifications is full; dropping the oldest (logged at most once a minute)", "dropped", o.counts.full)
		})
	} else {
		o.counts.queued++
	}
	select {
	case o.arrived <- struct{}{}:
	default:
	}
}

func (o *outbox) take() []changes.Item {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := min(len(o.queue), o.receiver.Load().service.maxItems)
	items := slices.Clone(o.queue[:n])
	if o.queue = slices.Delete(o.queue, 0, n); len(o.queue) == 0 {
		o.queue = nil // a burst's memory goes back
	}
	return items
}

// settle counts n items as having left the queue.
func (o *outbox) settle(n int, as *int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.counts.queued -= n
	*as += n
}

func (o *outbox) run(ctx context.Context) {
	defer o.abandon()
	for open := true; open; {
		open = o.gather(ctx)
		for items := o.take(); len(items) > 0 && ctx.Err() == nil; items = o.take() {
			o.deliver(ctx, items)
			o.wait(ctx, o.receiver.Load().service.gap)
		}
	}
	if lost := o.count().queued; lost > 0 {
		o.log.Error("notifications dropped, since headroom is stopping or their receiver has left the config", "dropped", lost)
	}
}

// gather waits for a change, and then for a pause in the changes. It reports false if there will be no more.
func (o *outbox) gather(ctx context.Context) bool {
	var lull, limit <-chan time.Time
	for {
		select {
		case <-o.arrived:
			if lull = time.After(quiet); limit == nil {
				limit = time.After(longestGather)
			}
		case <-lull:
			return true
		case <-limit:
			return true
		case <-o.closing:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// wait reports whether it was left to wait for the whole of d.
func (o *outbox) wait(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-o.closing:
	case <-ctx.Done():
	}
	return false
}

func (o *outbox) deliver(ctx context.Context, items []changes.Item) {
	var composedFor *Receiver
	var l *letter
	var last bool // this try, since headroom is stopping
	deadline := time.Now().Add(retryFor)
	for backoff := chatGap; ; backoff = min(2*backoff, longestBackoff) {
		if r := o.receiver.Load(); r != composedFor { // a reload may be the fix
			var err error
			if l, err = r.compose(items); err != nil {
				o.log.Error("a template failed, so the built-in one is used", "error", err)
			}
			composedFor = r
		}
		f := composedFor.post(ctx, o.transport, l)
		if f == nil {
			o.settle(len(items), &o.counts.sent)
			return
		}
		o.mu.Lock()
		o.counts.failed++
		o.mu.Unlock()

		wait := max(f.wait, backoff+rand.N(backoff/4))
		switch {
		case !f.passing:
			o.settle(len(items), &o.counts.refused)
			o.log.Error("notifications dropped, since the receiver refused them", "dropped", len(items), "error", f.cause)
			return
		case time.Until(deadline) < wait:
			o.settle(len(items), &o.counts.expired)
			o.log.Error("notifications dropped, after half an hour of trying", "dropped", len(items), "error", f.cause)
			o.wait(ctx, wait) // what follows must not ignore the service's wish either
			return
		case last || ctx.Err() != nil:
			return
		}
		o.log.Warn("cannot send a notification; trying again", "in", wait.Round(time.Second), "error", f.cause)
		if last = !o.wait(ctx, wait); last && f.wait > 0 || ctx.Err() != nil {
			return // a stop is no reason to defy a service that has asked for a pause
		}
	}
}
