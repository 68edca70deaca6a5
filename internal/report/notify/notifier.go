package notify

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/headroom/headroom/internal/report/changes"
)

// flushTime is how long the queues have to empty at a stop.
const flushTime = 5 * time.Second

// Notifier routes changes to receivers. Each has a queue and a goroutine, so a slow one delays only itself.
// It is a [prometheus.Collector].
type Notifier struct {
	log       *slog.Logger
	transport http.RoundTripper // the default, if nil

	running  sync.WaitGroup
	mu       sync.Mutex
	outboxes map[string]*outbox // by receiver; nil once closed
}

// New returns a Notifier with no receivers. It must be closed.
func New(log *slog.Logger) *Notifier { return &Notifier{log: log, outboxes: map[string]*outbox{}} }

// Configure puts a list of receivers in force. One that keeps its name keeps its queue.
func (n *Notifier) Configure(receivers []*Receiver) {
	for _, r := range receivers {
		if _, _, err := r.credentials(); err != nil {
			n.log.Warn("a receiver of notifications cannot be used yet", "receiver", r.Name, "error", err)
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.outboxes == nil {
		return
	}
	next := make(map[string]*outbox, len(receivers))
	for _, r := range receivers {
		o := n.outboxes[r.Name]
		if o == nil {
			ctx, abandon := context.WithCancel(context.Background())
			o = newOutbox(n.log.With("receiver", r.Name), n.transport, abandon)
			n.running.Go(func() { o.run(ctx) })
		}
		o.receiver.Store(r)
		next[r.Name] = o
	}
	for name, o := range n.outboxes {
		if next[name] == nil {
			o.abandon()
		}
	}
	n.outboxes = next
}

// Notify queues an item for every receiver that wants it. It does not block.
func (n *Notifier) Notify(item changes.Item) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, o := range n.outboxes {
		if o.receiver.Load().wants(item) {
			o.add(item)
		}
	}
}

// Close gives what is queued one last try, and waits for that.
func (n *Notifier) Close() {
	n.mu.Lock()
	outboxes := n.outboxes
	n.outboxes = nil
	n.mu.Unlock()
	for _, o := range outboxes {
		close(o.closing)
		defer time.AfterFunc(flushTime, o.abandon).Stop()
	}
	n.running.Wait()
}

var (
	sentDesc    = describe("sent_total", "Notifications that the receiver took. A digest counts for all that it covers.")
	failedDesc  = describe("failed_total", "Requests to the receiver that failed, retries included.")
	droppedDesc = describe("dropped_total", "Notifications given up on: the queue was full, the receiver refused them, or they expired.", "reason")
	queuedDesc  = describe("queued", "Notifications that wait to be sent.")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("headroom_notifications_"+name, help, append([]string{"receiver"}, labels...), nil)
}

// Describe implements [prometheus.Collector].
func (n *Notifier) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{sentDesc, failedDesc, droppedDesc, queuedDesc} {
		to <- desc
	}
}

// Collect implements [prometheus.Collector].
func (n *Notifier) Collect(to chan<- prometheus.Metric) {
	n.mu.Lock()
	outboxes := n.outboxes // replaced, never changed
	n.mu.Unlock()
	for name, o := range outboxes {
		c := o.count()
		to <- prometheus.MustNewConstMetric(sentDesc, prometheus.CounterValue, float64(c.sent), name)
		to <- prometheus.MustNewConstMetric(failedDesc, prometheus.CounterValue, float64(c.failed), name)
		to <- prometheus.MustNewConstMetric(queuedDesc, prometheus.GaugeValue, float64(c.queued), name)
		for reason, dropped := range map[string]int{"full": c.full, "refused": c.refused, "expired": c.expired} {
			to <- prometheus.MustNewConstMetric(droppedDesc, prometheus.CounterValue, float64(dropped), name, reason)
		}
	}
}
