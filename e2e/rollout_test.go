package e2e

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/headroom/headroom/e2e/stack"
)

// jvm is a Rollout whose pods burn 300% of a CPU while they warm up, scaled to 80% through VictoriaMetrics.
type jvm struct {
	*stack.Workload
	warmCPU atomic.Int64 // percent
}

// startJVM begins with warm pods. Later ones stay young for longer than any test, until Age says otherwise.
func startJVM(ns *stack.Namespace, replicas int, warmCPU int64, strategy string) *jvm {
	const warmup = 10 * time.Minute
	headroom := ns.Headroom("--config", ns.WriteFile("headroom.yaml",
		fmt.Sprintf("sources: [{name: vm, url: %q, flavor: victoriametrics}]", cluster.VictoriaMetrics.URL)))
	j := &jvm{Workload: ns.Rollout("jvm", replicas, strategy, stack.ReadyAfter+": 3s")}
	j.Age(time.Hour)
	j.warmCPU.Store(warmCPU)
	cpu := j.PodGauge("cpu_percent", func(age time.Duration) float64 {
		if age < warmup {
			return 300
		}
		return float64(j.warmCPU.Load())
	})
	ns.Eventually(func() error {
		_, err := cluster.VictoriaMetrics.Value(fmt.Sprintf("count(%s == %d) == %d", cpu, warmCPU, replicas))
		return err
	})
	j.Scale(stack.ScaledObject{Min: 1, Max: 60}, headroom.Trigger(
		noWaits+"warmup: %.0fs\nsignals: [{name: cpu, podUsage: '%s', target: 80}]", warmup.Seconds(), cpu))
	return j
}

func TestYoungPodsAddNothingAndRemoveNothing(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	app := startJVM(ns, 4, 110, "{canary: {}}")

	app.WaitForReady(6) // 440 at 80 per replica
	app.Stays(6)        // with the two young pods counted, 1,040 would ask for 13

	app.warmCPU.Store(70)
	app.StaysFor(6, 20*time.Second) // with them filtered out, 280 would ask for 4

	app.warmCPU.Store(50)
	app.WaitFor(5) // 200 asks for 3, and the young pods are added to that
	neverAbove(t, app.Workload, 6)
}

// Within its tolerance the HPA adopts the pods that run, surge included, and with 21 running no value
// lands on 20. So the count may touch 21 or 22. A ratchet would build on that, a surge at a time.
func TestCanaryAtSteadyLoadNeitherRatchetsNorScalesDown(t *testing.T) {
	t.Parallel()
	for _, surge := range []int{1, 2} {
		t.Run(fmt.Sprint("surge of ", surge), func(t *testing.T) {
			t.Parallel()
			ns := cluster.Namespace(t)
			app := startJVM(ns, 20, 78, fmt.Sprintf(
				"{canary: {maxSurge: %d, maxUnavailable: 0, steps: [{setWeight: 20}, {pause: {duration: 6s}}]}}", surge))
			ns.Kubectl("wait", "scaledobject/jvm", "--for", "condition=Active", "--timeout", stack.Patience.String())
			app.Stays(20)

			ns.Kubectl("patch", "rollout", "jvm", "--type", "json", "-p",
				`[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "app:2"}]`)
			for left := 15; left >= 0; left -= 5 {
				ns.Eventually(func() error { return app.oldPodsAtMost(left) })
			}
			ns.Consistently(10*time.Second, func() error {
				if got := app.History(); slices.Min(got) < 20 || slices.Max(got) > 22 {
					return fmt.Errorf("jvm went %v, want it within 20 to 22", got)
				}
				return nil
			})
			t.Log("jvm went", app.History())
		})
	}
}

func (j *jvm) oldPodsAtMost(want int) error {
	old := slices.DeleteFunc(j.Pods(), func(pod *corev1.Pod) bool { return pod.Spec.Containers[0].Image == "app:2" })
	if len(old) > want {
		return fmt.Errorf("%d pods have the old image, want at most %d", len(old), want)
	}
	return nil
}
