package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// behindFront starts a headroom with a second source. That has a name of its own, so that no other test's objects read it.
func behindFront(ns *stack.Namespace, settings string) (*stack.Headroom, *stack.Front) {
	front := ns.Front()
	config := fmt.Sprintf("sources: [{name: main, url: %q}, {name: %s, url: %q, %s}]", cluster.Prometheus.URL, front.Name, front.URL, settings)
	return ns.Headroom("--config", ns.WriteFile("headroom.yaml", config)), front
}

// manySignals returns a policy of n signals on a front. The query is a format that makes each one's own of a number.
func manySignals(front *stack.Front, n int, query string) string {
	policy := noWaits + "signals:\n"
	for i := range n {
		policy += fmt.Sprintf("  - {name: s%d, perReplica: 100, total: {source: %s, keepLastFor: 2s, onEmpty: zero, query: '%s'}}\n", i, front.Name, fmt.Sprintf(query, i))
	}
	return policy
}

// warns waits until headroom's decision for a workload has a warning with these phrases.
func warns(ns *stack.Namespace, h *stack.Headroom, w *stack.Workload, phrases ...string) {
	ns.Eventually(func() error {
		decision, err := h.Explain(w)
		if err != nil {
			return err
		}
		return mentions(strings.Join(decision.Warnings, "\n"), phrases...)
	})
}

func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }

func reply(status int, body string) stack.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// With onEmpty: zero, a failure that was taken for an empty answer would scale these down to 1.
func TestFaultSourceFails(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault   stack.Fault
		warning string
	}{
		"down":    {func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }, "could not reach source"},
		"hangs":   {hang, "gave no answer in 1s"},
		"429":     {reply(http.StatusTooManyRequests, "slow down"), "429 Too Many Requests"},
		"garbage": {reply(http.StatusOK, `{"status":"success","data":{"resultType":"vector","result":[`), "that is not the query API's"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const queries = 16 // per second
			ns := cluster.Namespace(t)
			headroom, front := behindFront(ns, "timeout: 1s")
			qps, web := ns.Gauge("qps", 450), ns.Deployment("web", 1)
			web.Scale(stack.ScaledObject{Min: 1, Max: 20}, headroom.Trigger("%s", manySignals(front, queries, qps.String()+" + %d")))
			web.WaitForReady(5)
			web.Stays(5) // so that headroom sees that the load does not depend on the pods

			front.Set(c.fault)
			warns(ns, headroom, web, c.warning)
			qps.Set(150)
			web.StaysFor(5, 4*time.Second) // a fault of over 30s would keep the count for five minutes more
			failing := front.Queries(time.Now(), 8*time.Second)
			if failing == 0 || failing > 8*queries*3/8 {
				t.Errorf("the failing source got %d queries in 8s, want about a quarter of the usual %d", failing, 8*queries)
			}
			went(t, web, 1, 5)

			back := time.Now()
			front.Set(nil)
			first, firstFive := front.Queries(back, time.Second), front.Queries(back, 5*time.Second)
			if first >= queries || firstFive > 5*queries {
				t.Errorf("on its return it got %d queries in 1s and %d in 5s, want fewer than the usual %d per second", first, firstFive, queries)
			}
			t.Logf("queries per second: %d as a rule, %.1f while it failed, %d in the first second after", queries, float64(failing)/8, first)
			web.WaitFor(2)
			went(t, web, 1, 5, 2)
		})
	}
}

func TestFaultSourceIsSlow(t *testing.T) {
	t.Parallel()
	const delay = 3 * time.Second // longer than an interval, a sync, and the wait for a first answer
	ns := cluster.Namespace(t)
	headroom, front := behindFront(ns, "timeout: 30s")
	front.Set(func(w http.ResponseWriter, r *http.Request, prometheus http.Handler) {
		time.Sleep(delay)
		prometheus.ServeHTTP(w, r)
	})
	qps, web := ns.Gauge("qps", 450), ns.Deployment("web", 3)
	web.Scale(stack.ScaledObject{Min: 1, Max: 20}, headroom.Trigger("%s", manySignals(front, 1, qps.String()+" + %d")))
	web.WaitFor(5)

	began, timedBefore, quickBefore := time.Now(), timed(headroom, "+Inf"), timed(headroom, "1")
	qps.Set(850)
	web.WaitFor(9)
	if n := front.Queries(began, 3*delay); n > 4 {
		t.Errorf("%d queries came in three times the delay, want each to wait for the last", n)
	}
	if calls, quick := timed(headroom, "+Inf")-timedBefore, timed(headroom, "1")-quickBefore; quick < calls*0.8 || calls == 0 {
		t.Errorf("only %v of %v calls were answered without waiting for the source", quick, calls)
	}
	went(t, web, 3, 5, 9)
}

// timed counts the GetMetrics calls that were answered within one of the histogram's bounds.
func timed(h *stack.Headroom, seconds string) float64 {
	return sample(h, fmt.Sprintf(`headroom_rpc_duration_seconds_bucket{method="GetMetrics",le=%q}`, seconds))
}

func TestFaultSourceGoesStale(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom, web := ns.Headroom(), ns.Deployment("web", 1)

	// Samples with their own timestamps just stop, as those from a remote write do. Nothing marks the series as ended.
	var load atomic.Int64
	load.Store(450)
	qps := fmt.Sprintf("pushed_qps{namespace=%q}", ns.Name)
	t.Cleanup(cluster.Export(func(w io.Writer) {
		if value := load.Load(); value > 0 {
			_, _ = fmt.Fprintln(w, qps, value, time.Now().UnixMilli())
		}
	}))
	recent := fmt.Sprintf("max(last_over_time(%s[10s])) or vector(0)", qps)
	web.Scale(stack.ScaledObject{Min: 1, Max: 20}, headroom.Trigger(
		noWaits+`signals: [{name: qps, total: {query: '%s', freshness: '%s', maxAge: 5s}, perReplica: 100}]`, recent, qps))
	web.WaitFor(5)

	load.Store(0)
	ns.Eventually(func() error {
		value, err := cluster.Prometheus.Value(recent)
		if err == nil && value != 0 {
			err = fmt.Errorf("the query still gives %v", value)
		}
		return err
	})
	warns(ns, headroom, web, "is stale")
	web.Stays(5)

	load.Store(150)
	ns.Eventually(func() error {
		decision, err := headroom.Explain(web)
		if err == nil && (len(decision.Warnings) > 0 || decision.BoundBy != "hold") {
			err = fmt.Errorf("got %+v, want a good reading that does not scale down yet", decision)
		}
		return err
	})
	web.Stays(5)
	went(t, web, 1, 5)
}
