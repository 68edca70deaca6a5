// Package standalone is the cluster of a headroom that runs with none. It knows an object only by the calls for it,
// and takes the last answer as the current count.
package standalone

import (
	"context"
	"math"
	"strings"
	"sync"
	"time"
	"unique"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// forgetAfter is how long an object outlives its last call.
const forgetAfter = 10 * time.Minute

// Cluster is an [engine.Cluster]. The zero value has no objects.
type Cluster struct {
	mu      sync.Mutex
	targets map[key]target
}

type target struct {
	replicas int
	scaled   time.Time
}

type key struct{ namespace, name string }

func keyOf(o *manifest.ScaledObject) key { return key{o.Metadata.Namespace, o.Metadata.Name} }

// Object returns all that a call tells of its ScaledObject.
func Object(namespace, name string, metadata map[string]string) *manifest.ScaledObject {
	o := &manifest.ScaledObject{Partial: true}
	o.Metadata.Namespace = namespace
	o.Metadata.Name = name
	o.Spec.ScaleTargetRef.Name = name
	o.Spec.MaxReplicaCount = new(policy.MaxReplicas)
	kept := make(map[string]string, len(metadata))
	for key, value := range metadata {
		if strings.HasSuffix(key, "FromEnv") {
			value = "" // it may be a secret, and is of no use
		}
		kept[key] = unique.Make(value).Value() // objects from one chart have the same policy
	}
	o.Spec.Triggers = []manifest.TriggerSpec{{Type: "external", Metadata: kept}}
	return o
}

// Workload implements [engine.Cluster].
func (c *Cluster) Workload(o *manifest.ScaledObject) (manifest.Workload, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.targets[keyOf(o)]
	observed := decide.Target{Replicas: t.replicas, Running: t.replicas, LastScaled: t.scaled}
	return manifest.Workload{Target: observed}, nil
}

// Answered takes a value that KEDA was told as the new count.
func (c *Cluster) Answered(o *manifest.ScaledObject, value float64, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.targets == nil {
		c.targets = map[key]target{}
	}
	replicas := int(math.Ceil(value))
	if replicas != c.targets[keyOf(o)].replicas {
		c.targets[keyOf(o)] = target{replicas, now}
	}
}

// Run removes the objects that KEDA no longer asks about, as a watch would, until ctx ends.
func (c *Cluster) Run(ctx context.Context, e *engine.Engine) {
	ticker := time.NewTicker(10 * time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for _, o := range e.Unasked(forgetAfter) {
			e.Remove(o.Metadata.Namespace, o.Metadata.Name)
			c.mu.Lock()
			delete(c.targets, keyOf(o))
			c.mu.Unlock()
		}
	}
}
