package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// between returns a window's start and end keys.
func between(start, end time.Time) string {
	return fmt.Sprintf("start: %q, end: %q", start.UTC().Format(time.RFC3339), end.UTC().Format(time.RFC3339))
}

func testPromoReplicasAreReadyBeforeItStarts(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	web := ns.Deployment("web", 2, stack.ReadyAfter+": 25s")

	// The policy gives neither lead nor startup. The warm-up alone would open the floor too late:
	// the 25s have to be learned from the pods.
	start := time.Now().Add(75 * time.Second).Truncate(time.Second)
	web.Scale(stack.ScaledObject{Min: 2, Max: 20}, headroom.Trigger(noWaits+`
warmup: 15s
windows: [{name: promo, %s, min: 12}]
`, between(start, start.Add(5*time.Second))))
	web.StaysFor(2, time.Until(start.Add(-65*time.Second)))

	web.WaitForReady(12)
	early := time.Until(start)
	t.Logf("12 replicas were ready %v before the start", early.Round(time.Second))
	if early < 0 {
		t.Error("the promo began without its replicas")
	}
	web.StaysFor(12, early)
	web.WaitFor(2)
}

// The HPA ignores a change of 10% or less, so the plain answer would move none of these.
func TestWindowsGetPastTheHPAsTolerance(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name, bound     string
		from, max, want int
	}{
		{name: "floor of 24 from 22", bound: "min: 24", from: 22, max: 50, want: 25}, // no value lands on 24
		{name: "floor at the maximum", bound: "min: 24", from: 22, max: 24, want: 24},
		{name: "ceiling of 10 from 11", bound: "max: 10", from: 11, max: 50, want: 10},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			ns := cluster.Namespace(t)
			headroom := ns.Headroom()
			qps := ns.Gauge("qps", float64(tc.from*100))
			web := ns.Deployment("web", tc.from)

			web.Scale(stack.ScaledObject{Min: 1, Max: tc.max}, headroom.Trigger(qpsPolicy+"\nwindows: [{name: now, %s, %s}]",
				qps, between(time.Now().Add(-time.Hour), time.Now().Add(time.Hour)), tc.bound))
			web.WaitForReady(tc.want)
			web.Stays(tc.want)
			went(t, web, tc.from, tc.want)
		})
	}
}
