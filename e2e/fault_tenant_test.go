package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// greedySource answers the queries that no small Prometheus could: those that never end, and those whose series never do.
func greedySource(w http.ResponseWriter, r *http.Request, prometheus http.Handler) {
	switch query := r.FormValue("query"); {
	case strings.HasPrefix(query, "slow"):
		hang(w, r, prometheus)
	case strings.HasPrefix(query, "huge"):
		series(w, 20_000)
	case strings.HasPrefix(query, "endless"):
		series(w, 10_000_000) // headroom hangs up long before
	default:
		prometheus.ServeHTTP(w, r)
	}
}

func series(w io.Writer, n int) {
	_, err := io.WriteString(w, `{"status":"success","data":{"resultType":"vector","result":[`)
	for i := 1; i < n && err == nil; i++ {
		_, err = fmt.Fprintf(w, `{"metric":{"id":"%d"},"value":[1,"1"]},`, i)
	}
	_, _ = io.WriteString(w, `{"metric":{},"value":[1,"1"]}]}}`)
}

// aliasBomb is a policy of ten lines that expands to a billion values.
func aliasBomb() string {
	policy := "signals:\n  - &a0 [x]\n"
	for i := 1; i < 10; i++ {
		policy += fmt.Sprintf("  - &a%d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	return policy
}

// refuses waits until headroom has no decision for a workload, and gives this reason.
func refuses(ns *stack.Namespace, h *stack.Headroom, w *stack.Workload, reason string) {
	ns.Eventually(func() error {
		_, err := h.Explain(w)
		return mentions(fmt.Sprint(err), reason)
	})
}

// It loads KEDA and the HPA too, so it does not run beside the others.
func TestFaultOneTenantCannotDelayAnother(t *testing.T) {
	ns, greedy := cluster.Namespace(t), cluster.Namespace(t)
	// The greedy tenant has twice as many slow queries as the source has room for, and they outlast the test.
	headroom, front := behindFront(ns, "concurrency: 8, timeout: 10m")
	front.Set(greedySource)
	object := stack.ScaledObject{Min: 1, Max: 20}
	qps, web := ns.Gauge("qps", 250), ns.Deployment("web", 1)
	web.Scale(object, headroom.Trigger("%s", manySignals(front, 1, qps.String()+" + %d")))
	web.WaitFor(3)

	thousands := make([]stack.Trigger, 2000)
	for i := range thousands {
		thousands[i] = headroom.Trigger("%s", manySignals(front, 1, fmt.Sprint("slow", i, "_%d")))
	}
	var refused []*stack.Workload
	bring := func(name string, triggers ...stack.Trigger) *stack.Workload {
		w := greedy.Deployment(name, 2)
		w.Scale(object, triggers...)
		refused = append(refused, w)
		return w
	}
	warns(ns, headroom, bring("huge", headroom.Trigger("%s", manySignals(front, 1, "huge%d"))), "over 10,000 series")
	warns(ns, headroom, bring("endless", headroom.Trigger("%s", manySignals(front, 1, "endless%d"))), "over 4 MiB")
	warns(ns, headroom, bring("slow", headroom.Trigger("%s", manySignals(front, 16, "slow%d"))), "no answer yet")
	refuses(ns, headroom, bring("long", headroom.Trigger("%s", manySignals(front, 1, strings.Repeat("up + ", 100_000)+"%d"))), "the limit is 65,536")
	refuses(ns, headroom, bring("bomb", headroom.Trigger("%s", aliasBomb())), "alias")
	refuses(ns, headroom, bring("thousands", thousands...), "more than 8 headroom triggers")

	failedBefore, timedBefore, quickBefore := failedSyncs(ns, []*stack.Workload{web}), timed(headroom, "+Inf"), timed(headroom, "1")
	// Both rises together are within one period of the HPA's rate, which would otherwise put a count between them.
	for _, want := range []int{5, 7, 4} {
		qps.Set(float64(want*100 - 50))
		began := time.Now()
		web.WaitFor(want)
		t.Logf("web followed its load to %d in %v", want, time.Since(began).Round(100*time.Millisecond))
	}
	if calls, quick := timed(headroom, "+Inf")-timedBefore, timed(headroom, "1")-quickBefore; quick < calls*0.8 {
		t.Errorf("only %v of %v calls were answered without waiting", quick, calls)
	}
	decision, err := headroom.Explain(web)
	if failed := failedSyncs(ns, []*stack.Workload{web}); err != nil || len(decision.Warnings) > 0 || failed[0] != failedBefore[0] {
		t.Errorf("web has the warnings %q and %d failed syncs (%v), want none", decision.Warnings, failed[0]-failedBefore[0], err)
	}
	went(t, web, 1, 3, 5, 7, 4)
	for _, w := range refused {
		went(t, w, 2)
	}
	greedy.Kubectl("delete", "scaledobjects", "--all")
}
