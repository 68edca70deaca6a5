package e2e

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

func TestFaultUnreadyPodsStillCountTowardAScaleUp(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	web := ns.Deployment("web", 10)
	web.Age(time.Hour)
	var percent atomic.Int64
	percent.Store(80)
	cpu := web.PodGauge("cpu", func(time.Duration) float64 { return float64(percent.Load()) })
	web.Scale(stack.ScaledObject{Min: 1, Max: 30}, headroom.Trigger(`{warmup: 10m, signals: [{name: cpu, podUsage: '%s', target: 80}]}`, cpu))
	web.SetReady(false, web.Pods()[:2]...)
	web.Stays(10)

	// However high the demand, a pod reports no more than 100. The eight ready ones alone would ask for just 10.
	percent.Store(100)
	web.WaitFor(13)
	went(t, web, 10, 13)
}

func TestFaultFailingPodsDoNotScaleDown(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	unready, crashing, qps := ns.Deployment("unready", 20), ns.Deployment("crashing", 20), ns.Gauge("qps", 2000)
	both := []*stack.Workload{unready, crashing}
	for _, w := range both {
		w.Age(time.Hour)
		w.Scale(stack.ScaledObject{Min: 1, Max: 30}, headroom.Trigger(qpsPolicy, qps))
	}

	// The load that is served falls because 18 of 20 pods serve nothing.
	unready.SetReady(false, unready.Pods()[:18]...)
	crashing.Restart(4, false, crashing.Pods()[:18]...)
	unready.Stays(20)
	qps.Set(150)
	unready.Stays(20)
	went(t, crashing, 20)

	// Once the pods have been back for longer than a reading lags, the same figure means that the demand has fallen.
	unready.SetReady(true, unready.Pods()...)
	crashing.Restart(5, true, crashing.Pods()...)
	unready.StaysFor(20, 90*time.Second)
	for _, w := range both {
		w.WaitFor(2)
	}
}
