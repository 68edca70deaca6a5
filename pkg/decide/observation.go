package decide

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/observed"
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
	// LastAsked is when KEDA last asked this replica of headroom for the value. Only a standby needs it.
	LastAsked time.Time
	// TakingOver is set while a replica that takes over has yet to read anything. An election must cost no failed call.
	TakingOver bool
}

type (
	// Target is the workload being scaled: its Replicas, and its Pods if they are known.
	Target = observed.Target
	// Pod is one of the target's pods.
	Pod = observed.Pod
	// PodCounts is a target's pods by their state.
	PodCounts = observed.PodCounts
)

// The stages of a pod: how far it has ever got.
const (
	Starting      = observed.Starting
	Unschedulable = observed.Unschedulable
	HasServed     = observed.HasServed
)

// Observe returns an observation of a target that runs so many replicas, all of them warm. The values are readings by
// name, such as qps or orders.arrivalRate, and replace the policy's own numbers. A query that has no value is
// unusable, so the count holds. To decide over time, copy each Decision's Memory into the next observation.
//
// With an error, the observation has only the replicas, so a decision on it holds the count.
func Observe(
	p *policy.Policy, now time.Time, spec hpa.Spec, replicas int, values map[string]float64,
) (Observation, error) {
	unread := Observation{Now: now, Target: Target{Replicas: replicas, Running: replicas}}
	o := unread
	o.HPA = spec
	if p != nil && !slices.Contains(p.Inputs, nil) {
		o.Readings = Constants(p)
	}
	if err := Check(p, &o); err != nil {
		return unread, err
	}

	known := make([]string, len(p.Inputs))
	for i, in := range p.Inputs {
		known[i] = in.Name
		if value, ok := values[in.Name]; ok {
			o.Readings[i] = Read(in, value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return unread, fmt.Errorf("%q is not a reading of this policy; use one of %q", name, known)
		}
	}
	return o, nil
}

// facts returns all that does not depend on the memory.
func (o *Observation) facts(p *policy.Policy) observed.Facts {
	f := observed.Facts{
		Policy:   p,
		Now:      o.Now,
		Readings: o.Readings,
		Target:   &o.Target,
		HPA:      o.HPA,
		KEDA:     &o.KEDA,
		NoPast:   o.NoPast,
		Standby:  o.Standby,
	}
	f.Pods = observed.TakeCensus(&f)
	return f
}
