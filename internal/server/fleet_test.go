package server

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/standalone"
	"github.com/headroom/headroom/internal/report/metrics"
	"github.com/headroom/headroom/internal/report/web"
	"github.com/headroom/headroom/internal/server/setup"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/scaler"
)

// The fleet of e2e/bench, in this process and with no gRPC, so that go test can profile it.
const (
	fleetObjects = 10_000
	fleetPolicy  = `timezone: Asia/Shanghai
warmup: 150s
signals:
  - {name: qps, total: {metric: qps}, perReplica: 125, headroom: 20%}
  - {name: cpu, podUsage: {metric: cpu}, target: 0.8}
  - {name: p99, level: {metric: p99}, above: 0.5}
windows:
  - {name: lunch, start: "11:30", end: "13:00", days: [Mon-Fri], min: 3}
  - {name: promo, start: 0 20 * * 5, duration: 3h, expect: {qps: 400}}
`
)

var fleetReadings = map[string]float64{"qps": 450, "cpu": 0.5, "p99": 0.1}

// profiled outlives the benchmark, so that -memprofile shows what the last fleet keeps.
var profiled *server

// BenchmarkInProcess gives the live heap of 10,000 objects, and the cost of a round of KEDA's calls and of a scrape.
func BenchmarkInProcess(b *testing.B) {
	b.Run("no-cluster", func(b *testing.B) { benchmarkFleet(b, 1, nil) })
	b.Run("pods=50000", func(b *testing.B) { benchmarkFleet(b, 5, fivePods{}) })
}

func benchmarkFleet(b *testing.B, pods int, cluster engine.Cluster) {
	b.Helper()
	profiled = nil
	before := liveHeap()
	s := fleetServer(b, pods, cluster)
	keda := new(configured)
	s.scaler.Register(keda)
	round := func(object int) {
		ref := fleetRef(object % fleetObjects)
		_, _ = keda.keda.GetMetrics(b.Context(), &externalscaler.GetMetricsRequest{ScaledObjectRef: ref})
		_, _ = keda.keda.IsActive(b.Context(), ref)
	}
	for range 3 { // to read, to reach the count, and to rest there
		for object := range fleetObjects {
			round(object)
		}
		s.scaler.Refresh()
	}
	if d := s.scaler.Ask("team-0", "app-0")[0].Decision; d.Desired != 5 || len(d.Warnings) > 0 {
		b.Fatalf("got %d replicas and the warnings %v, want 5 and none", d.Desired, d.Warnings)
	}
	s.page.Sample()
	stopped, stop := context.WithCancel(b.Context())
	stop()
	s.report(stopped) // which looks at the fleet once
	live := liveHeap() - before

	b.Run("round", func(b *testing.B) {
		b.ReportAllocs()
		for object := 0; b.Loop(); object++ {
			round(object)
		}
		b.ReportMetric(live/(1<<20), "live-MiB")
	})
	b.Run("scrape", func(b *testing.B) {
		b.ReportAllocs()
		handler := metrics.Handler(s.registry, s.scaler.Reporting)
		for b.Loop() {
			handler.ServeHTTP(new(httptest.ResponseRecorder), httptest.NewRequest(http.MethodGet, "/metrics", nil))
		}
	})
	profiled = s
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// fleetRef returns strings of its own, as a call's are.
func fleetRef(object int) *externalscaler.ScaledObjectRef {
	return &externalscaler.ScaledObjectRef{
		Namespace: fmt.Sprint("team-", object/100), Name: fmt.Sprint("app-", object),
		ScalerMetadata: map[string]string{"scalerAddress": "headroom.headroom.svc:9090", "policy": strings.Clone(fleetPolicy)},
	}
}

func fleetServer(b *testing.B, pods int, cluster engine.Cluster) *server {
	b.Helper()
	source := httptest.NewServer(fleetSource(pods))
	b.Cleanup(source.Close)
	text := "sources: [{name: main, url: '" + source.URL + "'}]\nmetrics:\n"
	for metric := range fleetReadings {
		text += fmt.Sprintf("- {name: %s, query: %[1]s, match: {namespace: '${namespace}', app: '${target}'}}\n", metric)
	}
	c, err := setup.NewLoader(pflag.NewFlagSet("", pflag.PanicOnError), true).Parse(text)
	if err != nil {
		b.Fatal(err)
	}
	s := &server{settings: c.Server, log: slog.New(slog.DiscardHandler), registry: prometheus.NewRegistry()}
	s.scaler = scaler.New(engine.Options{Config: c.Config, Sources: c.Clients, Cluster: cluster})
	s.page = web.New(s.scaler, time.Now)
	if err := s.connectReports(nil, nil); err != nil {
		b.Fatal(err)
	}
	if cluster != nil {
		for object := range fleetObjects {
			ref := fleetRef(object)
			s.scaler.Apply(standalone.Object(ref.GetNamespace(), ref.GetName(), ref.GetScalerMetadata()))
		}
	}
	return s
}

// fleetSource answers with a row for each object or, for cpu, for each pod.
func fleetSource(pods int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		metric := r.FormValue("query")
		var rows []string
		for object := range fleetObjects {
			labels := []string{""}
			if metric == "cpu" {
				labels = nil
				for pod := range pods {
					labels = append(labels, fmt.Sprintf(`,"pod":"app-%d-%d"`, object, pod))
				}
			}
			for _, more := range labels {
				rows = append(rows, fmt.Sprintf(`{"metric":{"namespace":"team-%d","app":"app-%d"%s},"value":[0,"%v"]}`,
					object/100, object, more, fleetReadings[metric]))
			}
		}
		fmt.Fprintf(w, `{"status":"success","data":{"resultType":"vector","result":[%s]}}`, strings.Join(rows, ","))
	}
}

// fivePods is a cluster in which every target has five warm pods.
type fivePods struct{}

func (fivePods) Workload(o *manifest.ScaledObject) (manifest.Workload, error) {
	target := decide.Target{Replicas: 5, Running: 5, Pods: make([]decide.Pod, 5), PodsKnown: true}
	for i := range target.Pods {
		name := o.Metadata.Name + "-" + "01234"[i:i+1]
		target.Pods[i] = decide.Pod{Name: name, Started: time.Unix(1, 0), Ready: true}
	}
	return manifest.Workload{Target: target}, nil
}
