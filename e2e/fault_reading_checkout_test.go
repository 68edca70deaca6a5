package e2e

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// The service of docs/guide.md, with shorter times. As there, the HPA's window is longer than the rate's range,
// so that it hides a rate that is only running out.
const (
	checkoutLoad = 1790
	rateRange    = 20 * time.Second // in place of 1m
	hpaWindow    = 30 * time.Second // in place of 5m
	podStartup   = 10 * time.Second // in place of 6m

	margin          = 10 * time.Second // for a scrape, a refresh and a few syncs of the HPA
	untilTheHPAActs = rateRange + hpaWindow + margin

	guidePolicy          = "startup: 6m\nsignals: [{name: qps, total: {%s}, perReplica: 100, headroom: 30%%}]"
	policyWithNoHeadroom = "startup: 6m\nsignals: [{name: qps, total: {%s}, perReplica: 100}]"
)

var (
	guideObject         = stack.ScaledObject{Min: 2, Max: 100, ScaleDownWindow: hpaWindow}
	objectWithNoMinimum = stack.ScaledObject{Max: 100, ScaleDownWindow: hpaWindow}
)

// checkout is a Deployment that is scaled on what its own pods count.
type checkout struct {
	*stack.Workload
	t        *testing.T
	ns       *stack.Namespace
	traffic  *stack.Traffic
	headroom *stack.Headroom
	config   string // headroom's file
	query    string
	input    string // the keys of a policy's input that runs the query
}

// startCheckout returns once the query reads the whole load. Each pod can serve 100 requests per second.
func startCheckout(t *testing.T, replicas int, service stack.Service) *checkout {
	t.Helper()
	ns := cluster.Namespace(t)
	c := &checkout{t: t, ns: ns, Workload: ns.Deployment("checkout", replicas)}
	c.Age(time.Hour)
	c.SetStartup(podStartup)
	service.Capacity = 100
	c.traffic = c.Serve(service, checkoutLoad)
	c.query = fmt.Sprintf("sum(rate(%s[%v]))", c.traffic.Counter, rateRange)

	// The source has a name of its own, so that no other test's objects read it.
	const sources = "sources: [{name: main, url: %q}, {name: %s, url: %q}]"
	config := fmt.Sprintf(sources, cluster.Prometheus.URL, ns.Name, c.traffic.Prometheus.URL)
	c.config = ns.WriteFile("headroom.yaml", config)
	c.input = fmt.Sprintf("source: %s, query: '%s'", ns.Name, c.query)
	c.headroom = ns.Headroom("--config", c.config)
	c.reads(checkoutLoad)
	return c
}

// scale applies a ScaledObject. The policy is a format that takes the input.
func (c *checkout) scale(object stack.ScaledObject, policy string) {
	c.t.Helper()
	c.apply(c.Manifest(object, c.headroom.Trigger(policy, c.input)))
}

// apply returns once the HPA has followed headroom for a calm while.
func (c *checkout) apply(manifest string) {
	c.t.Helper()
	c.ns.Apply(manifest)
	c.ns.Eventually(func() error {
		const reasons = "jsonpath={.items[*].status.conditions[*].reason}"
		return mentions(c.ns.Kubectl("get", "hpa", "-o", reasons), "ValidMetricFound")
	})
	c.neverFalls(margin)
}

// reads waits until the query is within 1% of a load.
func (c *checkout) reads(want float64) {
	c.t.Helper()
	c.ns.Eventually(func() error {
		got, err := c.traffic.Prometheus.Value(c.query)
		if err == nil && math.Abs(got-want) > want/100 {
			err = fmt.Errorf("the query reads %.0f, want %.0f", got, want)
		}
		return err
	})
}

func (c *checkout) restartPrometheus(after time.Duration) {
	c.t.Helper()
	c.traffic.Prometheus.Stop()
	c.neverFalls(after)
	c.ns.Must(c.traffic.Prometheus.Start())
}

// stays waits for d, and fails the test if the count has ever moved. The test goes on, to show how far it goes.
func (c *checkout) stays(d time.Duration) {
	c.t.Helper()
	time.Sleep(d)
	went(c.t, c.Workload, c.History()[0])
}

// neverFalls is like stays, and allows a count above the first.
func (c *checkout) neverFalls(d time.Duration) {
	c.t.Helper()
	time.Sleep(d)
	history := c.History()
	if slices.Min(history) < history[0] {
		c.t.Errorf("%s went %v, want it never under %d", c.Name, history, history[0])
	}
}

// servesItsLoad waits until no request has been lost for a while, which is longer than an overloaded pod stays ready.
func (c *checkout) servesItsLoad() {
	c.t.Helper()
	lost, lastLoss := c.traffic.Lost(), time.Now()
	c.ns.Eventually(func() error {
		total := c.traffic.Lost()
		if total > lost {
			lost, lastLoss = total, time.Now()
		}
		if time.Since(lastLoss) < margin {
			return fmt.Errorf("%d of %d pods are ready, and requests are still lost", c.Ready(), c.Replicas())
		}
		return nil
	})
}

func (c *checkout) lostNothing() {
	c.t.Helper()
	lost := c.traffic.Lost()
	if lost > 0 {
		c.t.Errorf("%.0f requests were lost", lost)
	}
}

// warnings returns the kinds of those that headroom gives now.
func (c *checkout) warnings() string {
	c.t.Helper()
	decision, err := c.headroom.Explain(c.Workload)
	c.ns.Must(err)
	return fmt.Sprint(decision.WarningDetails)
}
