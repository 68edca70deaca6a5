package decide

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/keda"
	"github.com/headroom/headroom/pkg/policy"
)

// Observation is everything about the world that a decision depends on.
type Observation struct {
	Now       time.Time
	Readings  []Reading // one for each of the policy's Inputs, in their order
	Target    Target
	HPA       hpa.Spec
	KEDA      keda.Spec
	Overrides []policy.Override // that select the object, in force or not

	Memory  Memory // from the last Decision, or the zero value
	NoPast  bool   // a single what-if: scaleUp, scaleDown and holdFor are skipped
	Resumed bool   // before Memory began, another replica of headroom may have been answering
	Standby bool   // another replica of headroom may be answering now, and knows more
}

// Observe returns an observation of a target that runs so many replicas, all of them warm. The values are readings by
// name, such as qps or orders.arrivalRate, and replace the policy's own numbers. A query that has no value is
// unusable, so the count holds. To decide over time, copy each Decision's Memory into the next observation.
func Observe(p *policy.Policy, now time.Time, spec hpa.Spec, replicas int, values map[string]float64) (Observation, error) {
	o := Observation{Now: now, HPA: spec, Target: Target{Replicas: replicas, Running: replicas}}
	if p != nil && !slices.Contains(p.Inputs, nil) {
		o.Readings = Constants(p)
	}
	if err := Check(p, &o); err != nil {
		return Observation{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		known := make([]string, len(p.Inputs))
		for i, in := range p.Inputs {
			if known[i] = in.Name; in.Name == name {
				o.Readings[i] = Read(in, values[name])
			}
		}
		if !slices.Contains(known, name) {
			return Observation{}, fmt.Errorf("%q is not a reading of this policy; use one of %q", name, known)
		}
	}
	return o, nil
}

// Target is the workload being scaled.
type Target struct {
	Replicas   int // spec.replicas
	Running    int // status.replicas, which includes a rollout's surge
	RollingOut bool
	Frozen     bool // paused, or its policy is broken: it only keeps its part of shared budgets
	Stale      bool // the API server cannot be reached, so all of this is as it last was

	Pods      []Pod
	PodsKnown bool // if not, every replica counts as warm

	LastScaled     time.Time     // zero if unknown
	Startup        time.Duration // as learned from its pods, or 0
	SlowestStartup time.Duration // of any of its pods, or 0
}

// Pod is one of the target's pods.
type Pod struct {
	Name        string
	Created     time.Time
	Started     time.Time // when its containers last started; zero while they are not running
	Ready       bool
	Terminating bool
	Restarted   bool
	Stage       Stage
}

// Stage is how far a pod has ever got.
type Stage int

// The stages of a pod.
const (
	Starting      Stage = iota
	Unschedulable       // no node has room for it
	HasServed           // it has been ready, whether or not it is now
)

// proven reports whether the pod has got past its first start, for better or worse.
func (p *Pod) proven() bool { return p.Ready || p.Stage == HasServed || p.Restarted }

// Warm reports whether the pod serves and has been up for long enough to be measured.
func (p *Pod) Warm(now time.Time, warmup time.Duration) bool {
	return p.Ready && !p.Terminating && (warmup == 0 || now.Sub(p.Started) >= warmup)
}

// PodCounts is a target's pods by their state. If its pods are not known, each is its replicas.
type PodCounts struct {
	Started int // their containers run, even if they are unready or terminating
	Ready   int // and not terminating
	Warm    int
}

// CountPods counts the target's pods at a time.
func (t *Target) CountPods(now time.Time, warmup time.Duration) (c PodCounts) {
	if !t.PodsKnown {
		return PodCounts{t.Replicas, t.Replicas, t.Replicas}
	}
	for i := range t.Pods {
		pod := &t.Pods[i]
		if pod.Ready || !pod.Started.IsZero() {
			c.Started++
		}
		if pod.Warm(now, 0) {
			c.Ready++
		}
		if pod.Warm(now, warmup) {
			c.Warm++
		}
	}
	return c
}

// lingering counts the pods beyond spec.replicas: a rollout's surge, and those on their way out.
func (t *Target) lingering() int {
	terminating := 0
	for i := range t.Pods {
		if t.Pods[i].Terminating {
			terminating++
		}
	}
	return terminating + max(0, max(t.Running, len(t.Pods)-terminating)-t.Replicas)
}

// within reports whether t was less than d ago. A time far in the future is the work of a clock that
// has since stepped back, and does not count.
func (r *run) within(t time.Time, d time.Duration) bool {
	ago := r.o.Now.Sub(t)
	return !t.IsZero() && d > 0 && ago < d && ago > -time.Minute
}
