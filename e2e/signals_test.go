package e2e

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

const (
	// noWaits begins a policy that follows a fall at once. With the default waits, a test could not see a scale-down,
	// neither one that it wants nor a wrong one.
	noWaits = "scaleDown: {for: 0s, afterDrop: 0s}\n"
	// qpsSignal asks for a replica for each 100 of its one query.
	qpsSignal = `signals: [{name: qps, total: '%s', perReplica: 100}]`
	qpsPolicy = noWaits + qpsSignal
)

func TestScrapedQPSScalesUpAndDown(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	qps := ns.Gauge("qps", 2400)
	web := ns.Deployment("web", 1)

	web.Scale(stack.ScaledObject{Max: 20}, headroom.Trigger(
		noWaits+`signals: [{name: qps, total: 'sum(%s)', perReplica: 500, headroom: 30%%}]`, qps))
	web.WaitForReady(7) // 2,400 at 350 per replica
	web.Stays(7)

	qps.Set(600)
	web.WaitForReady(2)
	web.Stays(2)

	qps.Set(0)
	web.WaitFor(0)
	neverAbove(t, web, 7)
}

func TestExternalPushWakesFromZero(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	qps := ns.Gauge("qps", 0)
	pushed, polled := ns.Deployment("pushed", 0), ns.Deployment("polled", 0)

	// KEDA polls once and then not for an hour, so only the stream can wake anything.
	asleep := stack.ScaledObject{Max: 10, PollingInterval: time.Hour}
	trigger := headroom.Trigger(qpsPolicy, qps)
	polled.Scale(asleep, trigger)
	trigger.Type = "external-push"
	pushed.Scale(asleep, trigger)
	// Those polls are awaited at headroom's end, since KEDA's reconciler can overwrite the Active condition that they set.
	ns.Kubectl("wait", "scaledobjects", "--all", "--for", "condition=Ready", "--timeout", stack.Patience.String())
	ns.Eventually(func() error {
		if sample(headroom, `headroom_rpc_calls_total{code="OK",method="IsActive"}`) < 2 {
			return errors.New("KEDA has not polled both objects")
		}
		return nil
	})
	pushed.Stays(0)

	qps.Set(300)
	pushed.WaitForReady(3)
	neverAbove(t, polled, 0)
}

func TestBacklogStopsAtABudgetThatFallsWithPoison(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	backlog, poison := ns.Gauge("backlog", 3e6), ns.Gauge("poison_share", 0)
	orders := ns.Deployment("orders", 1)

	orders.Scale(stack.ScaledObject{Min: 1, Max: 60}, headroom.Trigger(`
signals:
  - {name: orders, backlog: '%s', perReplica: 100, drainWithin: 10m}
budgets:
  - name: orders-db
    capacity: 3600
    accesses: 3
    classes: [{name: poison, share: '%s', factor: 3}]
`, backlog, poison))
	orders.WaitForReady(12) // the backlog asks for 50
	orders.Stays(12)

	poison.Set(0.1) // 3.6 accesses per event
	orders.WaitFor(10)
	orders.Stays(10)
	neverAbove(t, orders, 12)
}

func neverAbove(t *testing.T, w *stack.Workload, most int) {
	t.Helper()
	if got := w.History(); slices.Max(got) > most {
		t.Errorf("%s went %v, want never above %d", w.Name, got, most)
	}
}

func went(t *testing.T, w *stack.Workload, want ...int) {
	t.Helper()
	if got := w.History(); !slices.Equal(got, want) {
		t.Errorf("%s went %v, want %v", w.Name, got, want)
	}
}
