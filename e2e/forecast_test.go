package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

func TestForecastFromBackfilledHistory(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)

	// On each of the last four days, the load tripled for an hour from a few minutes after this time.
	const day = 24 * time.Hour
	now := time.Now().Truncate(time.Minute)
	var history strings.Builder
	for ago := 4*day + time.Hour; ago > 0; ago -= time.Minute {
		load := 400
		if intoDay := (5*day - ago) % day; intoDay >= 6*time.Minute && intoDay < 66*time.Minute {
			load = 1200
		}
		fmt.Fprintf(&history, "visits{namespace=%q} %d %d\n", ns.Name, load, now.Add(-ago).Unix())
	}
	query := fmt.Sprintf("max(%s)", ns.Gauge("visits", 400))
	prometheus := ns.Prometheus(history.String())
	headroom := ns.Headroom("--prometheus", prometheus.URL)

	const policy = noWaits + "startup: 10m\nsignals: [{name: visits, total: '%s', perReplica: 100, forecast: %v}]"
	object := stack.ScaledObject{Min: 1, Max: 30}
	ahead, plain := ns.Deployment("ahead", 1), ns.Deployment("plain", 1)
	ahead.Scale(object, headroom.Trigger(policy, query, true))
	plain.Scale(object, headroom.Trigger(policy, query, false))
	readyForTheRush := func() error {
		if n := ahead.Replicas(); n < 11 || n > 15 {
			return fmt.Errorf("%d replicas, for a rush that needs 12", n)
		}
		return nil
	}
	ns.Eventually(readyForTheRush)
	plain.WaitFor(4)

	// The HPA has no scale-down window here, so one answer without the forecast would show.
	before := len(ahead.History())
	headroom.Stop()
	ns.Must(headroom.Start())
	ns.Eventually(func() error {
		out, err := stack.Run("", "headroom", "explain", ns.Name+"/ahead", "--server", headroom.Address)
		if err == nil && !strings.Contains(out, "recently off by") {
			err = fmt.Errorf("no forecast in:\n%s", out)
		}
		return err
	})
	ns.Consistently(10*time.Second, readyForTheRush)
	if counts := ahead.History()[before-1:]; slices.Min(counts) < 11 {
		t.Errorf("through a restart, the count went %v", counts)
	}

	manifest := ahead.Manifest(object, headroom.Trigger(policy, query, true))
	for command, want := range map[string]string{"explain": "recently off by", "simulate --days 2": "up to 1,200"} {
		out, err := stack.Run(manifest, "headroom", append(strings.Fields(command), "-f", "-", "--prometheus", prometheus.URL)...)
		t.Logf("%s:\n%s", command, out)
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("%s: want %q; %v", command, want, err)
		}
	}
}
