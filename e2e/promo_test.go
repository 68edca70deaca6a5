package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

func testPromoFloorsFollowOneEditOfTheCalendar(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	services := []struct {
		name, signal string
		usual        int // replicas at its daily peak
		*stack.Workload
	}{
		{name: "gateway", signal: "total: {metric: load}", usual: 4},
		{name: "cart", signal: "total: {metric: load}", usual: 3},
		{name: "orders", signal: "backlog: 0, arrivalRate: {metric: load}, drainWithin: 10m", usual: 2},
	}

	// Each day peaks at noon. Yesterday's load, which is ten times that, is no part of the usual peak.
	var history strings.Builder
	now := time.Now().UTC().Truncate(time.Minute)
	for _, s := range services {
		for at := now.AddDate(0, 0, -9); at.Before(now.Add(-10 * time.Minute)); at = at.Add(4 * time.Minute) {
			load := 50
			if at.Hour() == 12 {
				load = 100 * s.usual
			}
			if now.Sub(at) < 23*time.Hour {
				load *= 10
			}
			fmt.Fprintf(&history, "promo_load{namespace=%q,app=%q} %d %d\n", ns.Name, s.name, load, at.Unix())
		}
		ns.Gauge("promo_load", 50, fmt.Sprintf("app=%q", s.name))
	}
	prometheus := ns.Prometheus(history.String())
	configure := func(start time.Time, expect string) string {
		return ns.WriteFile("headroom.yaml", fmt.Sprintf(`
sources: [{name: prometheus, url: %q}]
metrics: [{name: load, query: "max by (namespace, app) (promo_load)", match: {namespace: "${namespace}", app: "${target}"}}]
calendar: [{name: big-night, %s, expect: %s}]
`, prometheus.URL, between(start, start.Add(time.Hour)), expect))
	}
	headroom := ns.Headroom("--config", configure(now.Add(time.Hour), "2x"))
	for i, s := range services {
		services[i].Workload = ns.Deployment(s.name, 1, stack.ReadyAfter+": 10s")
		services[i].Scale(stack.ScaledObject{Min: 1, Max: 40}, headroom.Trigger(
			noWaits+`startup: 25s
signals: [{name: load, %s, perReplica: 100}]
windows: [{name: sale, calendar: big-night}]`, s.signal))
	}
	needs := func(replicas int) {
		t.Helper()
		ns.Eventually(func() error {
			out, _ := stack.Run("", "headroom", "preflight", "--window", "big-night", "--server", headroom.Address, "--kubeconfig", cluster.Kubeconfig)
			return mentions(out, fmt.Sprintf("%d replicas for 3 objects", replicas))
		})
	}
	needs(2 * (4 + 3 + 2))

	start := time.Now().Add(70 * time.Second).Truncate(time.Second)
	configure(start, "3x")
	needs(3 * (4 + 3 + 2))
	for _, s := range services {
		s.WaitForReady(3 * s.usual)
	}
	early := time.Until(start)
	if t.Logf("all were ready %v before the start", early.Round(time.Second)); early < 0 {
		t.Error("the promo began without its replicas")
	}

	// In the middle of the promo, headroom restarts and reads the same figures again.
	time.Sleep(early)
	headroom.Stop()
	ns.Must(headroom.Start())
	for _, s := range services {
		s.Stays(3 * s.usual)
	}
}
