package stack

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// exporter is the page of metrics that every source scrapes.
type exporter struct {
	server  *httptest.Server
	writers sync.Map // of *func(io.Writer)
}

func (e *exporter) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	for write := range e.writers.Range {
		(*write.(*func(io.Writer)))(w)
	}
}

// Export has write add lines, in Prometheus's text format, to every scrape.
// Removing it waits for a scrape that is under way, so that a test can then stop what write reads.
func (c *Cluster) Export(write func(io.Writer)) (remove func()) {
	var inUse sync.RWMutex
	guarded := func(w io.Writer) {
		if inUse.TryRLock() {
			defer inUse.RUnlock()
			write(w)
		}
	}
	c.exporter.writers.Store(&guarded, nil)
	return sync.OnceFunc(func() {
		c.exporter.writers.Delete(&guarded)
		inUse.Lock() // for good
	})
}

// Gauge is a scraped series whose value a test sets. It prints as its PromQL selector.
type Gauge struct {
	ns       *Namespace
	selector string

	mu    sync.Mutex
	value float64
}

// Gauge exports a series with the label namespace, and any more given as `key="value"`.
// Like [Gauge.Set], it returns once the cluster's Prometheus has the value.
func (n *Namespace) Gauge(name string, value float64, labels ...string) *Gauge {
	n.t.Helper()
	labels = append([]string{fmt.Sprintf("namespace=%q", n.Name)}, labels...)
	g := &Gauge{ns: n, selector: name + "{" + strings.Join(labels, ",") + "}", value: value}
	n.t.Cleanup(n.cluster.Export(func(w io.Writer) {
		g.mu.Lock()
		defer g.mu.Unlock()
		_, _ = fmt.Fprintln(w, g.selector, g.value)
	}))
	g.Set(value)
	return g
}

// Set changes the value, and returns once the cluster's Prometheus has it.
func (g *Gauge) Set(value float64) {
	g.ns.t.Helper()
	g.mu.Lock()
	g.value = value
	g.mu.Unlock()
	g.ns.Eventually(func() error {
		got, err := g.ns.cluster.Prometheus.Value(g.selector)
		if err == nil && fmt.Sprint(got) != fmt.Sprint(value) { // as text, so that NaN equals itself
			err = fmt.Errorf("%s is %v in Prometheus, want %v", g, got, value)
		}
		return err
	})
}

func (g *Gauge) String() string { return g.selector }
