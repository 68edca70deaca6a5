package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// In these tests a query succeeds and is wrong, because its metric comes from the pods that are being scaled.

func TestFaultReadingRefillsAfterPrometheusWasDown(t *testing.T) {
	t.Parallel()
	// The last reading is used for keepLastFor. Only then does the HPA get errors, which empty its window.
	const keepLastFor = 2 * time.Minute
	c := startCheckout(t, 26, stack.Service{})
	c.scale(guideObject, guidePolicy)

	c.restartPrometheus(keepLastFor + hpaWindow + margin)
	c.stays(rateRange + margin)
	c.lostNothing()
}

func TestFaultReadingRefillsAfterScrapesFailed(t *testing.T) {
	t.Parallel()
	c := startCheckout(t, 26, stack.Service{})
	c.scale(guideObject, guidePolicy)

	c.traffic.BreakScrapes(c.Pods()...)
	c.stays(untilTheHPAActs)
	c.traffic.RepairScrapes(c.Pods()...)
	c.stays(rateRange + margin)
	c.lostNothing()
}

// As in examples/rehearsal/goal.yaml, the HPA has no window, and headroom chooses how long to keep replicas.
func TestFaultReadingRefillsUnderAGoal(t *testing.T) {
	t.Parallel()
	c := startCheckout(t, 18, stack.Service{})
	c.scale(stack.ScaledObject{Min: 1, Max: 1000},
		`{startup: 6m, signals: [{name: qps, total: {%s}, perReplica: 100, maxUnserved: 0.1%%}]}`)

	c.restartPrometheus(40 * time.Second)
	c.neverFalls(rateRange + margin)
	c.lostNothing()
}

func TestFaultReadingFallsWhileTheUpstreamIsDown(t *testing.T) {
	t.Parallel()
	for name, s := range map[string]struct {
		replicas int
		service  stack.Service
		object   stack.ScaledObject
		policy   string
	}{
		"the guide's policy": {26, stack.Service{}, guideObject, guidePolicy},
		"no headroom":        {18, stack.Service{}, guideObject, policyWithNoHeadroom},
		"probes fail":        {26, stack.Service{FailsProbes: true}, guideObject, guidePolicy},
		"no minimum":         {26, stack.Service{}, objectWithNoMinimum, guidePolicy},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCheckout(t, s.replicas, s.service)
			c.scale(s.object, s.policy)

			c.traffic.Send(0)
			time.Sleep(untilTheHPAActs)
			warnings := c.warnings()
			c.traffic.Send(checkoutLoad)
			c.servesItsLoad()
			c.neverFalls(margin)
			c.lostNothing()
			c.ns.Must(mentions(warnings, "sudden-drop"))
		})
	}
}

// The outage outlasts afterDrop, so the load returns to two pods, which can report no more than 200/s of it.
func TestFaultReadingIsCappedByTheFewPodsThatAreLeft(t *testing.T) {
	t.Parallel()
	for name, s := range map[string]struct {
		replicas int
		service  stack.Service
		policy   string
	}{
		"no headroom": {18, stack.Service{}, policyWithNoHeadroom},
		"probes fail": {26, stack.Service{FailsProbes: true}, guidePolicy},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCheckout(t, s.replicas, s.service)
			c.scale(guideObject, s.policy+"\nscaleDown: {afterDrop: 20s}")

			c.traffic.Send(0)
			c.WaitForReady(2)
			c.traffic.Send(checkoutLoad)
			c.servesItsLoad()
		})
	}
}

// With no pod there would be no series, and nothing to show that the load is back.
func TestFaultReadingOutlastsALongOutageWithNoMinimum(t *testing.T) {
	t.Parallel()
	c := startCheckout(t, 26, stack.Service{})
	c.scale(objectWithNoMinimum, guidePolicy+"\nscaleDown: {afterDrop: 20s}")

	c.traffic.Send(0)
	c.ns.Eventually(func() error {
		if c.Replicas() > 1 {
			return fmt.Errorf("%s went %v, want it to follow the fall", c.Name, c.History())
		}
		return nil
	})
	time.Sleep(margin)
	c.traffic.Send(checkoutLoad)
	c.servesItsLoad()
}

func TestFaultReadingFallsWithLostPods(t *testing.T) {
	t.Parallel()
	// A fall of a sixth is taken for noise for about 160s, which keeps the count too. The test has to outlast that.
	const pastNoise = 3 * time.Minute
	object := guideObject
	object.ScaleDownWindow = 5 * time.Second
	c := startCheckout(t, 20, stack.Service{})
	c.scale(object, `{startup: 6m, signals: [{name: qps, total: {%s}, perReplica: 100, headroom: 10%%}]}`)

	c.SetStartup(6 * time.Minute)
	c.Lose(c.Pods()[:5]...)
	c.reads(1500)
	time.Sleep(pastNoise + margin)

	// A sync between a pod's loss and its replacement adopts status.replicas, which is the HPA's own doing.
	history := c.History()
	if slices.Min(history) < 18 || c.Replicas() < 20 {
		t.Errorf("the count went %v, want it to stay at 20", history)
	}
}

func TestFaultReadingOfAConvertedTriggerIsZeroWhileScrapesFail(t *testing.T) {
	t.Parallel()
	c := startCheckout(t, 26, stack.Service{})
	original := c.Manifest(guideObject, c.traffic.Prometheus.Trigger(c.query, 70))
	converted := run(c.ns, original, "convert", "-f", "-", "--scaler-address", c.headroom.Address, "--config", c.config)
	c.ns.Must(mentions(converted, "onEmpty: zero"))
	c.apply(converted)

	c.traffic.BreakScrapes(c.Pods()...)
	c.stays(untilTheHPAActs)
	c.ns.Must(mentions(c.warnings(), "sudden-drop"))
}

func TestFaultReadingHalvesWhileSamplesAreLate(t *testing.T) {
	t.Parallel()
	c := startCheckout(t, 26, stack.Service{Pushed: true})
	c.scale(guideObject, guidePolicy)

	c.traffic.DelaySamples(rateRange/2, c.Pods()...)
	c.stays(untilTheHPAActs)
	c.ns.Must(mentions(c.warnings(), "sudden-drop"))
}

func TestFaultReadingHalvesWithHalfTheTargetsDown(t *testing.T) {
	t.Parallel()
	c := startCheckout(t, 26, stack.Service{})
	c.input += fmt.Sprintf(", freshness: '%s'", c.traffic.Counter)
	c.scale(guideObject, guidePolicy)

	c.traffic.BreakScrapes(c.Pods()[:13]...)
	c.stays(untilTheHPAActs)
	c.ns.Must(mentions(c.warnings(), "bad-reading"))
}
