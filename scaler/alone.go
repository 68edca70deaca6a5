package scaler

import (
	"maps"
	"math"
	"strings"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"

	"github.com/headroom/headroom/internal/manifest"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// A Scaler with no cluster knows an object only by the calls for it, and so knows one trigger for each.

// forgetAfter is how long such an object outlives its last call.
const forgetAfter = 10 * time.Minute

// adopt makes an object of a call.
func (s *Scaler) adopt(ref *externalscaler.ScaledObjectRef) *trigger {
	o := new(manifest.ScaledObject)
	o.Metadata.Namespace, o.Metadata.Name = ref.GetNamespace(), ref.GetName()
	o.Spec.ScaleTargetRef.Name, o.Spec.MaxReplicaCount = ref.GetName(), new(policy.MaxReplicas)
	metadata := maps.Clone(ref.GetScalerMetadata())
	for key := range metadata {
		if strings.HasSuffix(key, "FromEnv") {
			metadata[key] = "" // it may be a secret, and is of no use
		}
	}
	o.Spec.Triggers = []manifest.TriggerSpec{{Type: "external", Metadata: metadata}}

	s.changing.Lock()
	defer s.changing.Unlock()
	key := keyOf(o)
	if t := s.objects[key].find(metadata); t != nil {
		return t
	}
	compiled := o.CompileTrigger(&s.Config().Platform, 0)
	compiled.OtherTriggers = true // a shadow trigger has no count to hold
	built := s.build(o, []*manifest.Trigger{compiled})
	built.triggers[0].calledAt.Store(s.now().UnixNano())
	if !built.refused {
		s.replace(key, built)
	}
	return built.triggers[0]
}

// ownTarget stands in for the cluster's view.
func (st *state) ownTarget() decide.Target {
	return decide.Target{Replicas: st.replicas, Running: st.replicas}
}

// answered takes a value that KEDA was told as the new count.
func (st *state) answered(value float64, now time.Time) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if n := int(math.Ceil(value)); n != st.replicas {
		st.replicas, st.scaled = n, now
	}
}

func (s *Scaler) forgetUnasked(triggers []*trigger) {
	for _, t := range triggers {
		if t.streams.Load() == 0 && !s.recent(&t.calledAt, forgetAfter) {
			s.Remove(t.Object.Metadata.Namespace, t.Object.Metadata.Name)
		}
	}
}
