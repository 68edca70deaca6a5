package bench

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/headroom/headroom/e2e/stack"
)

// settling lets KEDA and the API server work through a thousand edits, which fills two cores whatever the trigger.
const settling = 150 * time.Second

// BenchmarkCadence puts 1,000 objects under real KEDA and the real HPA, with a source that takes 200ms.
// For each kind of trigger it reports the time between an HPA's evaluations, and the queries that the source gets.
func BenchmarkCadence(b *testing.B) {
	const objects = 1000
	w, source := writer{startCluster(b, stack.Options{})}, startSource(b, slices.Repeat([]int{replicas}, objects), 200*time.Millisecond)
	w.namespaces(b, 0, objects)
	each(b, 0, objects, func(ctx context.Context, object int) error {
		_, err := w.deployment(ctx, object)
		return err
	})

	var baseline float64
	run := func(name string, start func(*testing.B) func(object int) stack.Trigger) {
		b.Run(name, func(b *testing.B) {
			trigger := start(b)
			each(b, 0, objects, func(ctx context.Context, object int) error { return w.scaledObject(ctx, object, trigger(object)) })
			w.awaitKEDA(b, objects)
			time.Sleep(settling)

			goodBefore, failedBefore := w.evaluations(b)
			queries := source.queries.Load()
			time.Sleep(time.Minute)
			queries = source.queries.Load() - queries
			good, failed := w.evaluations(b)
			period := 60 * objects / (good - goodBefore)
			figures := map[string]float64{"s/evaluation": period, "failed": failed - failedBefore, "queries/min": float64(queries)}
			if name == "nothing" {
				baseline = period
			} else if baseline > 0 {
				figures["x-nothing"] = period / baseline
			}
			report(b, figures)
		})
	}
	external := func(address string, in input) func(int) stack.Trigger {
		return func(object int) stack.Trigger {
			return stack.Trigger{Type: "external", Metadata: map[string]string{
				"scalerAddress": address, "policy": fmt.Sprintf("signals: [{name: qps, total: %s, perReplica: 100}]", in("qps", object)),
			}}
		}
	}
	threeReplicas := func(in input) func(*testing.B) func(int) stack.Trigger {
		return func(b *testing.B) func(int) stack.Trigger {
			b.Helper()
			var addresses []string
			for range 3 {
				addresses = append(addresses, startHeadroom(b, w.Cluster, source).Address)
			}
			return external(w.Namespace(b).Proxy(addresses...).Address, in)
		}
	}

	run("nothing", func(b *testing.B) func(int) stack.Trigger { b.Helper(); return external(startNothing(b), fromCatalog) })
	run("headroom-catalog", threeReplicas(fromCatalog))
	run("headroom-query-each", threeReplicas(ownQuery))
	keda := func(cached bool) func(*testing.B) func(int) stack.Trigger {
		return func(*testing.B) func(int) stack.Trigger {
			return func(object int) stack.Trigger {
				trigger := (&stack.Source{URL: source.url}).Trigger(query("qps", object), 100)
				trigger.UseCachedMetrics = cached
				return trigger
			}
		}
	}
	run("keda-prometheus", keda(false))
	run("keda-prometheus-cached", keda(true))
}

// awaitKEDA waits until KEDA has made an HPA for every object, and calls each one ready.
func (w writer) awaitKEDA(b *testing.B, objects int) {
	b.Helper()
	ready := 0
	for deadline := time.Now().Add(15 * time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Second) {
		list, err := w.Dynamic.Resource(scaledObjects).List(b.Context(), metav1.ListOptions{})
		must(b, err)
		ready = 0
		for _, o := range list.Items {
			conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
			for _, c := range conditions {
				if c := c.(map[string]any); c["type"] == "Ready" && c["status"] == "True" {
					ready++
				}
			}
		}
		if ready == objects {
			return
		}
	}
	b.Fatalf("KEDA has %d of %d objects ready", ready, objects)
}

var reconciliations = regexp.MustCompile(`(?m)^horizontal_pod_autoscaler_controller_reconciliations_total\{(.+)\} (.+)$`)

// evaluations returns how often an HPA has got its metric and found the count right, and how often it has not.
func (w writer) evaluations(b *testing.B) (good, failed float64) {
	b.Helper()
	metrics, err := w.ControllerMetrics()
	must(b, err)
	for _, match := range reconciliations.FindAllStringSubmatch(metrics, -1) {
		count, err := strconv.ParseFloat(match[2], 64)
		must(b, err)
		if match[1] == `action="none",error="none"` {
			good += count
		} else {
			failed += count
		}
	}
	if good == 0 {
		b.Fatal("no HPA has been evaluated")
	}
	return good, failed
}
