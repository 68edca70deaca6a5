package demo

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	prom "github.com/prometheus/common/model"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// A cluster shows the simulator's present step to a Scaler, as its clock, its Kubernetes and its Prometheus.
type cluster struct {
	mu        sync.Mutex
	now       time.Time
	workloads map[string]manifest.Workload // by namespace/name
	vectors   map[string]prom.Vector       // by query
}

func newCluster() *cluster {
	return &cluster{now: startTime, workloads: map[string]manifest.Workload{}, vectors: map[string]prom.Vector{}}
}

func (c *cluster) show(objects []decide.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, object := range objects {
		o := object.Observation
		o.Target.Pods = slices.Clone(o.Target.Pods) // the simulator goes on changing its own
		c.now, c.workloads[object.Key] = o.Now, manifest.Workload{Target: o.Target, Behavior: o.HPA.Behavior}
		for _, in := range object.Policy.Inputs {
			if in.Query != nil {
				c.vectors[in.Query.Expr] = vector(in, o.Readings[in.Index])
			}
		}
	}
}

// addSteady gives an object that is not simulated a steady count.
func (c *cluster) addSteady(o *manifest.ScaledObject, replicas int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.workloads[o.Key()] = manifest.Workload{Target: decide.Target{Replicas: replicas, Running: replicas}}
}

func vector(in *policy.Input, r decide.Reading) prom.Vector {
	if in.PodLabel == "" {
		return prom.Vector{{Value: prom.SampleValue(r.Value)}}
	}
	v := prom.Vector{}
	for pod, usage := range r.Pods {
		v = append(v, &prom.Sample{Metric: prom.Metric{prom.LabelName(in.PodLabel): prom.LabelValue(pod)}, Value: prom.SampleValue(usage)})
	}
	return v
}

func (c *cluster) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

func (c *cluster) Workload(o *manifest.ScaledObject) (manifest.Workload, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	workload, ok := c.workloads[o.Key()]
	if !ok {
		return workload, fmt.Errorf("%s: has not been simulated", o.Key())
	}
	return workload, nil
}

// ServeHTTP answers an instant query.
func (c *cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 1<<16)
	query := r.FormValue("query")
	c.mu.Lock()
	result := append(prom.Vector{}, c.vectors[query]...)
	c.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"status": "success", "data": map[string]any{"resultType": "vector", "result": result}})
}
