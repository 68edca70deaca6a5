package scaler

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/source/prometheus"
	"github.com/headroom/headroom/pkg/decide"
)

// world is a stand-in cluster and source around a running Scaler, on synctest's clock.
type world struct {
	*testing.T
	*Scaler
	keda *kedaService
	skew atomic.Int64 // of the Scaler's clock
	role atomic.Int64 // a leader.Role

	state    sync.Mutex
	replicas map[string]int // by object name
	load     float64        // the answer to every query, but one that starts with "hang" gets none
	down     bool
	delay    time.Duration // of every answer
	queries  []time.Time
	observe  func(name string, target *decide.Target) // if set, has the last word on each target
}

func inWorld(t *testing.T, platform string, withCluster bool, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, replicas: map[string]int{}}
		options := engine.Options{Config: w.parse(platform), Sources: w.sources(), Now: func() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) }}
		options.Role = func() leader.Role { return leader.Role(w.role.Load()) }
		if withCluster {
			options.Cluster = w
		}
		w.Scaler = New(options)
		w.keda = &kedaService{s: w.Scaler}
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go w.Scaler.Run(ctx)
		test(w)
	})
}

func (w *world) parse(platform string) *config.Config {
	c, err := config.Parse("sources: [{name: main, url: 'http://127.0.0.1:9'}]\n" + platform)
	if err != nil {
		w.Fatal(err)
	}
	return c
}

func (w *world) sources() source.Set {
	return source.Set{"main": prometheus.New(w.parse("").Sources[0], &http.Client{Transport: w})}
}

func (w *world) with(change func()) {
	w.state.Lock()
	defer w.state.Unlock()
	change()
}

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	query := r.FormValue("query")
	var value float64
	var down bool
	var delay time.Duration
	w.with(func() { w.queries, value, down, delay = append(w.queries, time.Now()), w.load, w.down, w.delay })
	select {
	case <-time.After(delay):
	case <-r.Context().Done():
	}
	switch {
	case strings.HasPrefix(query, "hang"):
		<-r.Context().Done()
		return nil, r.Context().Err()
	case strings.HasPrefix(query, "panic"):
		panic("a reply that cannot be read")
	case strings.HasPrefix(query, "poison") && !down:
		value = 0
	case down:
		return nil, errors.New("connection refused")
	}
	reply := httptest.NewRecorder()
	if strings.HasSuffix(r.URL.Path, "query_range") {
		fmt.Fprint(reply, `{"status":"success","data":{"resultType":"matrix","result":[]}}`)
		return reply.Result(), nil
	}
	fmt.Fprintf(reply, `{"status":"success","data":{"resultType":"vector","result":[{"metric":{"namespace":"shop"},"value":[1,"%v"]}]}}`, value)
	return reply.Result(), nil
}

func (w *world) Workload(o *manifest.ScaledObject) (workload manifest.Workload, err error) {
	w.with(func() {
		n, ok := w.replicas[o.Metadata.Name]
		if workload.Target.Replicas, workload.Target.Running = n, n; !ok {
			err = errors.New("its target does not exist")
		}
		if w.observe != nil {
			w.observe(o.Metadata.Name, &workload.Target)
		}
	})
	return workload, err
}

func (w *world) observeWith(edit func(string, *decide.Target)) { w.with(func() { w.observe = edit }) }

func (w *world) become(role leader.Role) { w.role.Store(int64(role)) }

func (w *world) scaleTo(name string, replicas int) { w.with(func() { w.replicas[name] = replicas }) }

func (w *world) set(load float64) { w.with(func() { w.load = load }) }

// takeQueries returns the times of the queries since it was last called.
func (w *world) takeQueries() (times []time.Time) {
	w.with(func() { times, w.queries = w.queries, nil })
	return times
}

// ref is how KEDA names a trigger. The key is NAME or NAMESPACE/NAME.
func ref(key, policy string) *externalscaler.ScaledObjectRef {
	namespace, name, ok := strings.Cut(key, "/")
	if !ok {
		namespace, name = "shop", key
	}
	return &externalscaler.ScaledObjectRef{Namespace: namespace, Name: name, ScalerMetadata: map[string]string{"policy": policy}}
}

func (w *world) deploy(key string, replicas int, policy string, edits ...func(*manifest.ScaledObject)) *externalscaler.ScaledObjectRef {
	r, o := ref(key, policy), new(manifest.ScaledObject)
	o.Metadata.Namespace, o.Metadata.Name, o.Spec.ScaleTargetRef.Name = r.GetNamespace(), r.GetName(), r.GetName()
	o.Spec.Triggers = []manifest.TriggerSpec{{Type: "external", Metadata: r.GetScalerMetadata()}}
	for _, edit := range edits {
		edit(o)
	}
	w.with(func() { w.replicas[r.GetName()] = replicas })
	w.Apply(o)
	return r
}

// named gives the trigger a name. Under a new one it has no last valid policy.
func named(name string) func(*manifest.ScaledObject) {
	return func(o *manifest.ScaledObject) { o.Spec.Triggers[0].Name = name }
}

func (w *world) call(r *externalscaler.ScaledObjectRef) (float64, error) {
	reply, err := w.keda.GetMetrics(w.Context(), &externalscaler.GetMetricsRequest{ScaledObjectRef: r})
	if err != nil {
		return 0, err
	}
	return reply.GetMetricValues()[0].GetMetricValueFloat(), nil
}

func (w *world) expect(r *externalscaler.ScaledObjectRef, want float64) {
	w.Helper()
	if got, err := w.call(r); got != want || err != nil {
		w.Fatalf("%s: got %v, %v; want %v", r.GetName(), got, err, want)
	}
}

func (w *world) expectError(r *externalscaler.ScaledObjectRef, code codes.Code, text string) {
	w.Helper()
	if _, err := w.call(r); rpc.Code(err) != code || !strings.Contains(err.Error(), text) {
		w.Fatalf("%s: got %v; want %v with %q", r.GetName(), err, code, text)
	}
}

// pass lets time go by while KEDA polls.
func (w *world) pass(d time.Duration, polled *externalscaler.ScaledObjectRef) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		_, _ = w.call(polled)
		time.Sleep(min(15*time.Second, time.Until(end)))
	}
	synctest.Wait()
}

func total(query string) string {
	return fmt.Sprintf("signals: [{name: qps, total: %s, perReplica: 100}]\n", query)
}
