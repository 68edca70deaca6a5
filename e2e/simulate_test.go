package e2e

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// A scaling is a new count, and the sync at which it came.
type scaling struct{ replicas, sync int }

func noteScaling(all []scaling, replicas, sync int) []scaling {
	if len(all) > 0 && all[len(all)-1].replicas == replicas {
		return all
	}
	return append(all, scaling{replicas, sync})
}

// The load meets each rule of the HPA: its scale-up rate, its tolerance both ways, and its scale-down window.
// The test is timed, so it does not run beside others.
func TestSimulatorAgreesWithTheRealHPA(t *testing.T) {
	const period, lastSync = 2 * time.Second, 37
	loads := map[int]float64{2: 1750, 14: 1900, 19: 2150, 23: 2000, 30: 300} // by sync

	ns := cluster.Namespace(t)
	qps, load := ns.Gauge("qps", 450), 450.0
	object := stack.ScaledObject{Min: 1, Max: 40, ScaleDownWindow: 7 * time.Second}
	trigger := ns.Headroom().Trigger("startup: 0s\n"+qpsPolicy, qps)
	workloads := map[string]*stack.Workload{"headroom": ns.Deployment("ours", 5), "keda": ns.Deployment("stock", 5)}
	workloads["headroom"].Scale(object, trigger)
	workloads["keda"].Scale(object, cluster.Prometheus.Trigger(qps, 100))
	ns.Eventually(func() error {
		if active := ns.Kubectl("get", "hpa", "-o", `jsonpath={.items[*].status.conditions[?(@.type=="ScalingActive")].status}`); active != "True True" {
			return fmt.Errorf("the HPAs' ScalingActive is %q", active)
		}
		return nil
	})

	start, seen := time.Now().Truncate(time.Second).Add(time.Second), map[string][]scaling{}
	var trace strings.Builder
	row := func(at time.Time) { fmt.Fprintf(&trace, "%s,%v\n", at.Format(time.RFC3339Nano), load) }
	row(start)
	for sync := 0; sync < lastSync; sync = int(time.Since(start) / period) {
		if next, ok := loads[sync]; ok && next != load {
			qps.Set(next)
			row(time.Now().Add(-time.Millisecond))
			load = next
			row(time.Now())
		}
		for run, w := range workloads {
			seen[run] = noteScaling(seen[run], w.Replicas(), max(0, int(time.Since(start).Round(period)/period)))
		}
		time.Sleep(50 * time.Millisecond)
	}
	row(time.Now())

	timeline := filepath.Join(ns.Dir, "timeline.csv")
	_, err := stack.Run(workloads["headroom"].Manifest(object, trigger), "headroom", "simulate", "-f", "-",
		"--trace", "qps="+ns.WriteFile("qps.csv", trace.String()), "--step", "2s", "--average", "0s", "--delay", "0s", "--timeline", timeline)
	ns.Must(err)
	for run, simulated := range readScalings(ns, timeline) {
		t.Logf("%s: real %v, simulated %v", run, seen[run], simulated)
		agree := len(simulated) == len(seen[run]) && len(simulated) >= 5
		for i := 0; agree && i < len(simulated); i++ {
			late := seen[run][i].sync - simulated[i].sync
			agree = seen[run][i].replicas == simulated[i].replicas && late >= -1 && late <= 1
		}
		if !agree {
			t.Errorf("%s: the counts must be the same, each within one sync", run)
		}
	}
}

func readScalings(ns *stack.Namespace, timeline string) map[string][]scaling {
	text, err := os.ReadFile(timeline)
	ns.Must(err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	ns.Must(err)
	scalings, syncs := map[string][]scaling{"headroom": nil, "keda": nil}, map[string]int{}
	for _, row := range rows[1:] {
		replicas, err := strconv.Atoi(row[3])
		ns.Must(err)
		scalings[row[0]] = noteScaling(scalings[row[0]], replicas, syncs[row[0]])
		syncs[row[0]]++
	}
	return scalings
}
