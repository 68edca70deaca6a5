package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// These tests run no headroom. If they fail, the fault is in the stack.

func TestStackScalesOnKEDAsOwnTrigger(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	qps := ns.Gauge("qps", 450)
	web := ns.Deployment("web", 1, stack.ReadyAfter+": 1s", stack.StopAfter+": 1s")
	api := ns.Rollout("api", 1, "{canary: {}}")
	web.Scale(stack.ScaledObject{Min: 1, Max: 10}, cluster.Prometheus.Trigger(qps, 100))
	api.Scale(stack.ScaledObject{Min: 1, Max: 10}, cluster.VictoriaMetrics.Trigger(qps, 100))
	web.WaitForReady(5)
	api.WaitForReady(5)

	qps.Set(150)
	web.WaitForReady(2)
	api.WaitForReady(2)
}

func TestStackKeepsAPrivatePrometheusThroughARestart(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	private := ns.Prometheus(fmt.Sprintf("backfilled 42 %d", time.Now().AddDate(0, 0, -20).Unix()))
	proxy := ns.Proxy(stack.FreeAddress(), strings.TrimPrefix(private.URL, "http://"))
	proxied := stack.Source{URL: "http://" + proxy.Address}
	const query = "last_over_time(backfilled[21d])"

	private.Stop()
	if _, err := proxied.Value(query); err == nil {
		t.Error("a stopped Prometheus answered")
	}
	ns.Must(private.Start())
	if got, err := proxied.Value(query); got != 42 {
		t.Errorf("the backfilled sample is %v (%v), want 42", got, err)
	}
}

func TestStackCountsOnlyWhatPodsServe(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	web := ns.Deployment("web", 4)
	web.SetStartup(time.Hour)
	traffic := web.Serve(stack.Service{Capacity: 100, FailsProbes: true}, 300)
	gives := func(query string, low, high float64) {
		t.Helper()
		ns.Eventually(func() error {
			got, err := traffic.Prometheus.Value(query)
			if err == nil && (got < low || got > high) {
				err = fmt.Errorf("%s is %v, want %v to %v", query, got, low, high)
			}
			return err
		})
	}
	served, series := "sum(rate("+traffic.Counter+"[8s]))", "count("+traffic.Counter+")"
	gives(served, 295, 305)
	if traffic.Lost() > 0 {
		t.Error("requests were lost with capacity to spare")
	}

	pods := web.Pods()
	traffic.BreakScrapes(pods[0])
	gives(series, 3, 3)
	traffic.RepairScrapes(pods[0])
	gives(series, 4, 4)

	web.Lose(pods[:2]...)
	gives(series, 2, 2)
	gives(served, 195, 205)
	if traffic.Lost() == 0 {
		t.Error("two pods served 300 requests per second")
	}

	traffic.Send(500)
	gives(served, 0, 150) // they are unready for 5s of every 8s
}
