// Package keda models what KEDA does around the HPA: it wakes an object and puts it to sleep, obeys pauses, and
// replaces failed calls with a fallback. It is pure, and imports only package hpa.
package keda

import (
	"time"

	"github.com/headroom/headroom/pkg/hpa"
)

// Spec is a ScaledObject's settings, apart from those that KEDA hands to the HPA, as one of its triggers sees them.
type Spec struct {
	Idle     *int          // idleReplicaCount
	Polling  time.Duration // pollingInterval, which is how late KEDA can be to wake the object from zero
	Cooldown time.Duration // cooldownPeriod
	Pause    Pause

	Fallback         int  // fallback.replicas, or 0
	FallbackLowers   bool // failed calls can take the count down to Fallback
	FallbackRaises   bool // failed calls can take the count up to Fallback
	FailureThreshold int  // the failed calls in a row that the fallback waits out

	Others  Others
	Formula bool // scalingModifiers pass on this trigger's value, and KEDA judges activity by that value alone
}

// Others is what the HPA hears besides one trigger, apart from shadows. Of several, the greatest counts.
type Others int

// The kinds of other triggers.
const (
	NoOthers Others = iota
	// OnlyResources are cpu and memory triggers. They can raise a count, but KEDA ignores them when it judges
	// activity, unless the object has no other trigger. Then it is always active.
	OnlyResources
	ExternalOthers
)

// Exist reports whether another trigger can raise the count.
func (o Others) Exist() bool { return o != NoOthers }

// CanWake reports whether another trigger can keep the object active.
func (o Others) CanWake() bool { return o == ExternalOthers }

// Pause is what a ScaledObject's annotations stop KEDA from doing.
type Pause struct {
	Replicas          *int // the count that it is paused at, if one is given
	All               bool
	ScaleIn, ScaleOut bool
}

// CanGrow reports whether neither a pause nor the HPA's behavior forbids a scale-up.
func (s *Spec) CanGrow(h hpa.Spec) bool {
	return !s.Pause.ScaleOut && (h.Behavior == nil || h.Behavior.Up.Select != hpa.SelectDisabled)
}

// CanShrink reports whether neither a pause nor the HPA's behavior forbids a scale-down.
func (s *Spec) CanShrink(h hpa.Spec) bool {
	return !s.Pause.ScaleIn && (h.Behavior == nil || h.Behavior.Down.Select != hpa.SelectDisabled)
}

// ReachesZero reports whether KEDA takes an inactive object to zero, or to its idle count.
func (s *Spec) ReachesZero(h hpa.Spec) bool { return s.Idle != nil || h.Min == 0 }

// Unmoved returns the count when the HPA makes no move of its own. It still enforces its bounds, except at zero.
func (s *Spec) Unmoved(h hpa.Spec, replicas int) int {
	if replicas == 0 && s.ReachesZero(h) {
		return 0
	}
	return max(min(replicas, h.Max), h.Min)
}

// OthersSetTheCount reports whether this trigger can answer 0 and leave the count to the object's other triggers.
func (s *Spec) OthersSetTheCount() bool { return s.Others.Exist() && !s.Formula }

// ErrorScalesDown reports whether KEDA would answer failed calls by lowering a count.
func (s *Spec) ErrorScalesDown(replicas int) bool { return s.FallbackLowers && s.Fallback < replicas }
