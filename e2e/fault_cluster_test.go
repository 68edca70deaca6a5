package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// decides waits until headroom sees one count for a workload and asks for another.
func decides(ns *stack.Namespace, h *stack.Headroom, w *stack.Workload, current, desired int) {
	ns.Eventually(func() error {
		d, err := h.Explain(w)
		if err == nil && (d.CurrentReplicas != current || d.DesiredReplicas != desired) {
			err = fmt.Errorf("%s: headroom decides %+v, want %d → %d", w.Name, d, current, desired)
		}
		return err
	})
}

// halfBlind has a signal that is always empty. So it asks for the count that headroom sees, unless qps asks for more.
const halfBlind = noWaits + `signals: [{name: qps, total: '%s', perReplica: 100}, {name: blind, total: no_such_series, perReplica: 1}]`

// It stops what every test shares, so it does not run beside the others.
func TestFaultAPIServerRestarts(t *testing.T) {
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	qps, web := ns.Gauge("qps", 450), ns.Deployment("web", 1)
	object := stack.ScaledObject{Min: 1, Max: 20}
	web.Scale(object, headroom.Trigger(halfBlind, qps))
	web.WaitForReady(5)

	// A namespace that is deleted across a restart can leave its ScaledObjects behind, for KEDA to poll in every later test.
	ns.Eventually(func() error {
		if names := ns.Kubectl("get", "namespaces", "--field-selector", "status.phase=Terminating", "-o", "name"); names != "" {
			return fmt.Errorf("still terminating: %s", names)
		}
		return nil
	})
	cluster.APIServer.Kill()
	t.Cleanup(func() {
		if !cluster.APIServer.Running() {
			ns.Must(cluster.APIServer.Start())
		}
	})
	qps.Set(850)
	decides(ns, headroom, web, 5, 9)
	ns.Must(cluster.APIServer.Start())
	back := time.Now()
	web.WaitFor(9)
	t.Logf("web had its 9 replicas %v after the API server was back", time.Since(back).Round(time.Second))

	// Were headroom still to see 5, the blind signal would now hold the count there.
	qps.Set(150)
	web.Stays(9)
	web.Scale(object, headroom.Trigger(qpsPolicy, qps))
	web.WaitForReady(2)
	went(t, web, 1, 5, 9, 2)
}

// This is also the situation for up to a minute after a restart, while headroom's watches back off and the HPA is at work.
func TestFaultOnlyHeadroomLosesTheAPIServer(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	link := ns.Proxy(cluster.APIAddress)
	kubeconfig, err := os.ReadFile(cluster.Kubeconfig)
	ns.Must(err)
	headroom := ns.Headroom("--kubeconfig", ns.WriteFile("kubeconfig", strings.Replace(string(kubeconfig), cluster.APIAddress, link.Address, 1)))
	qps, web := ns.Gauge("qps", 450), ns.Deployment("web", 1)
	web.Scale(stack.ScaledObject{Min: 1, Max: 20}, headroom.Trigger(halfBlind, qps))
	web.WaitForReady(5)
	decides(ns, headroom, web, 5, 5)

	link.Cut()
	qps.Set(850)
	web.WaitFor(9)
	qps.Set(150)
	web.Stays(9)

	link.SetBackends(cluster.APIAddress)
	web.Scale(stack.ScaledObject{Min: 1, Max: 20}, headroom.Trigger(qpsPolicy, qps))
	web.WaitFor(2)
	went(t, web, 1, 5, 9, 2)
}

func TestFaultTargetAndHPAAreDeleted(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	qps, web := ns.Gauge("qps", 450), ns.Deployment("web", 1)
	web.Scale(stack.ScaledObject{Min: 1, Max: 20}, headroom.Trigger(qpsPolicy, qps))
	web.WaitFor(5)

	ns.Kubectl("delete", "hpa", "keda-hpa-web") // KEDA makes another
	web.Stays(5)
	qps.Set(850)
	web.WaitFor(9)
	went(t, web, 1, 5, 9)

	ns.Kubectl("delete", "deployment", "web", "--cascade=foreground")
	refuses(ns, headroom, web, "its target, Deployment web, does not exist")
	ns.Kubectl("create", "deployment", "web", "--image", "app", "--replicas", "7")
	web.WaitForReady(9)
	decides(ns, headroom, web, 9, 9)
	went(t, web, 1, 5, 9, 7, 9)
}

func TestFaultAPausedObjectKeepsItsCountAndItsPartOfABudget(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom("--config", ns.WriteFile("headroom.yaml",
		fmt.Sprintf("prometheus: %s\nbudgets: [{name: paused-db, connections: {max: 9}}]", cluster.Prometheus.URL)))
	const policy = qpsPolicy + "\nbudgets: [{name: paused-db, connections: {perReplica: 1}}]"
	webQPS, apiQPS := ns.Gauge("web_qps", 450), ns.Gauge("api_qps", 50)
	web, api := ns.Deployment("web", 1), ns.Deployment("api", 1)
	web.Scale(stack.ScaledObject{Min: 1, Max: 20}, headroom.Trigger(policy, webQPS))
	api.Scale(stack.ScaledObject{Min: 1, Max: 20}, headroom.Trigger(policy, apiQPS))
	web.WaitForReady(5)
	web.Stays(5) // so that headroom sees that the load does not depend on the pods

	ns.Kubectl("annotate", "scaledobject", "web", "autoscaling.keda.sh/paused=true")
	ns.Kubectl("wait", "--for", "delete", "hpa/keda-hpa-web", "--timeout", stack.Patience.String())
	webQPS.Set(150)
	apiQPS.Set(650)
	api.WaitFor(4)
	api.Stays(4)
	went(t, web, 1, 5)

	ns.Kubectl("annotate", "scaledobject", "web", "autoscaling.keda.sh/paused-")
	web.WaitFor(2)
	api.WaitFor(7)
	went(t, web, 1, 5, 2)
	went(t, api, 1, 4, 7)
}
