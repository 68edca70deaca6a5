package stack

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"
)

// Front is a proxy for the cluster's Prometheus. It records each query, and passes it on unless it has a fault.
type Front struct {
	Name, URL string

	prometheus http.Handler

	mu    sync.Mutex
	fault Fault
	asked []time.Time
}

// Fault answers a query in Prometheus's place. It may pass the query on.
type Fault func(w http.ResponseWriter, r *http.Request, prometheus http.Handler)

// Front starts a Front with no fault.
func (n *Namespace) Front() *Front {
	n.t.Helper()
	target, err := url.Parse(n.cluster.Prometheus.URL)
	n.Must(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	f := &Front{Name: n.Name, prometheus: proxy}
	server := httptest.NewServer(http.HandlerFunc(f.serve))
	n.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	f.URL = server.URL
	return f
}

// Set gives the Front a fault, or with nil removes it.
func (f *Front) Set(fault Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fault = fault
}

// Queries counts the queries that came in the d after from. It waits until that time is over.
func (f *Front) Queries(from time.Time, d time.Duration) (n int) {
	time.Sleep(time.Until(from.Add(d)))
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, at := range f.asked {
		if since := at.Sub(from); since >= 0 && since < d {
			n++
		}
	}
	return n
}

func (f *Front) serve(w http.ResponseWriter, r *http.Request) {
	// A fault may read the form, and Prometheus still needs the body.
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	_ = r.ParseForm()
	r.Body = io.NopCloser(bytes.NewReader(body))

	f.mu.Lock()
	f.asked = append(f.asked, time.Now())
	fault := f.fault
	f.mu.Unlock()
	if fault == nil {
		f.prometheus.ServeHTTP(w, r)
	} else {
		fault(w, r, f.prometheus)
	}
}
