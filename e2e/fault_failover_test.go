package e2e

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// replicas are several headrooms behind one address. KEDA's connection goes to the first.
type replicas struct {
	*stack.Proxy
	t         *testing.T
	ns        *stack.Namespace
	headrooms []*stack.Headroom
}

func startReplicas(t *testing.T, ns *stack.Namespace, n int, flags ...string) *replicas {
	r := &replicas{Proxy: ns.Proxy(), t: t, ns: ns}
	for range n {
		r.headrooms = append(r.headrooms, ns.Headroom(flags...))
	}
	r.route()
	return r
}

func (r *replicas) route() { r.SetBackends(r.addresses()...) }

func (r *replicas) addresses() (addresses []string) {
	for _, h := range r.headrooms {
		addresses = append(addresses, h.Address)
	}
	return addresses
}

// replace ends the replica that KEDA is asking, sees that the next takes over, and starts the first again as the last standby.
func (r *replicas) replace(end func(*stack.Process), workloads ...*stack.Workload) {
	r.t.Helper()
	old, next := r.headrooms[0], r.headrooms[1]
	if answers(next) > 0 {
		r.t.Fatal("KEDA has been asking a standby")
	}
	failedBefore, began := failedSyncs(r.ns, workloads), time.Now()
	r.headrooms = append(r.headrooms[1:], old)
	r.route()
	end(old.Process)
	r.ns.Eventually(func() error {
		if answers(next) == 0 {
			return fmt.Errorf("the standby at %s has not answered KEDA", next.Address)
		}
		return nil
	})
	took := time.Since(began)
	r.ns.Must(old.Start())

	// Syncs are counted, not timed, so that a busy machine cannot fail the test.
	failed := failedSyncs(r.ns, workloads)
	for i, w := range workloads {
		if failed[i] -= failedBefore[i]; failed[i] >= 2 {
			r.t.Errorf("%d syncs of %s failed; a standby should answer the second at the latest", failed[i], w.Name)
		}
	}
	r.t.Logf("the standby answered after %v; failed syncs: %v", took.Round(100*time.Millisecond), failed)
}

// answers counts the values that a headroom has given KEDA since it started.
func answers(h *stack.Headroom) float64 {
	return sample(h, `headroom_rpc_calls_total{code="OK",method="GetMetrics"}`)
}

// sample returns a series on a headroom's /metrics, or 0.
func sample(h *stack.Headroom, series string) float64 {
	page, _ := stack.Get(h.URL + "/metrics")
	_, rest, _ := strings.Cut(page, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

// failedSyncs counts, for each workload, the times that its HPA has got no value.
func failedSyncs(ns *stack.Namespace, workloads []*stack.Workload) []int {
	failed := make([]int, len(workloads))
	for i, w := range workloads {
		counts := ns.Kubectl("get", "events", "-o", "jsonpath={.items[*].count}",
			"--field-selector", "reason=FailedGetExternalMetric,involvedObject.name=keda-hpa-"+w.Name)
		for count := range strings.FieldsSeq(counts) {
			n, err := strconv.Atoi(count)
			ns.Must(err)
			failed[i] += n
		}
	}
	return failed
}

func testFaultKilledInAPromosLeadTime(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := startReplicas(t, ns, 2)

	// The lead is learned from a pod whose status says that it took 30s. The promo's own pods take 1s, as when the
	// nodes turn out to be there, so a standby that calculated the lead again would find the floor not yet open.
	web := ns.Deployment("web", 1, stack.ReadyAfter+": 1s")
	first := web.Pods()[0]
	ns.Kubectl("patch", "pod", first.Name, "--subresource", "status", "--patch", fmt.Sprintf(
		`{"status": {"conditions": [{"type": "Ready", "lastTransitionTime": %q}]}}`, first.CreationTimestamp.Add(30*time.Second).Format(time.RFC3339)))

	start := time.Now().Add(55 * time.Second).Truncate(time.Second)
	web.Scale(stack.ScaledObject{Min: 1, Max: 30}, headroom.Trigger(qpsPolicy+"\nwindows: [{name: promo, %s, min: 20}]",
		ns.Gauge("qps", 50), between(start, start.Add(5*time.Second))))
	ns.Eventually(func() error {
		if web.Replicas() == 1 {
			return fmt.Errorf("the floor has not opened, %v before the start", time.Until(start))
		}
		return nil
	})
	headroom.replace((*stack.Process).Kill, web) // on the way up
	web.WaitForReady(20)
	headroom.replace((*stack.Process).Kill, web) // at the top
	if time.Now().After(start) {
		t.Fatal("the promo started before headroom had been killed twice")
	}
	web.StaysFor(20, time.Until(start.Add(4*time.Second)))
	if climb := web.History(); !slices.IsSorted(climb) {
		t.Errorf("web dipped: %v", climb)
	}
	web.WaitFor(1)
}

const drainPolicy = noWaits + `
signals: [{name: events, backlog: '%s', arrivalRate: 0, perReplica: 5, drainWithin: 10m}]
budgets: [{name: failover-db, accesses: 3}]`

func TestFaultKilledAndRestartedInTheMiddleOfADrain(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	const fit, half = 10, 5 // replicas, at 15 accesses/s each
	headroom := startReplicas(t, ns, 3, "--config", ns.WriteFile("headroom.yaml",
		fmt.Sprintf("prometheus: %s\nbudgets: [{name: failover-db, capacity: %d}]", cluster.Prometheus.URL, fit*15)))
	orders, mail := ns.Deployment("orders", 1, stack.StopAfter+": 4s"), ns.Deployment("mail", 1)
	ordersWaiting, mailWaiting := ns.Gauge("orders_waiting", 90_000), ns.Gauge("mail_waiting", 0)
	mail.Scale(stack.ScaledObject{Min: 1, Max: 30}, headroom.Trigger(drainPolicy, mailWaiting))
	orders.Scale(stack.ScaledObject{Min: 1, Max: 30}, headroom.Trigger(drainPolicy, ordersWaiting))
	mostPods := peak(t, func() int { return len(mail.Pods()) + len(orders.Pods()) })
	orders.WaitForReady(fit - 1)

	// Only the replica that dies knows that orders was told to let go, and that mail is waiting for it.
	mailWaiting.Set(90_000)
	orders.WaitFor(half)
	headroom.replace((*stack.Process).Kill, orders, mail)
	mail.WaitForReady(half)

	// With no history, so small a backlog would need one replica each. The drain must keep its five.
	for _, left := range []float64{3000, 2500, 2000} {
		ordersWaiting.Set(left)
		mailWaiting.Set(left)
		headroom.replace((*stack.Process).Stop, orders, mail)
	}
	orders.Stays(half)
	if history := orders.History(); !slices.Equal(history[slices.Index(history, fit-1):], []int{fit - 1, half}) || !slices.IsSorted(mail.History()) {
		t.Errorf("orders went %v and mail %v; want no dip", history, mail.History())
	}

	ordersWaiting.Set(0)
	mailWaiting.Set(0)
	orders.WaitFor(1)
	mail.WaitFor(1)
	if most := mostPods(); most != fit {
		t.Errorf("at most %d pods ran at once, want the budget's %d", most, fit)
	}
}

// peak looks at count every 20ms until what it returns is called, which gives the highest.
func peak(t *testing.T, count func() int) func() int {
	ctx, stop := context.WithCancel(t.Context())
	var looking sync.WaitGroup
	most := 0
	looking.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			most = max(most, count())
		}
	})
	return func() int {
		stop()
		looking.Wait()
		return most
	}
}
