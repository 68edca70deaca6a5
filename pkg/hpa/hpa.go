// Package hpa models the Kubernetes HorizontalPodAutoscaler, for one external metric with an
// AverageValue target of 1. It imports only the standard library.
package hpa

import (
	"cmp"
	"math"
	"time"
)

// Spec is an HPA's settings. The zero value of each field but Max is Kubernetes's default.
type Spec struct {
	Min, Max int           // the ScaledObject's; the HPA itself never goes under 1
	Behavior *Behavior     // nil selects the HPA's older rules, which differ from DefaultBehavior
	Sync     time.Duration // the controller manager's sync period
	// Tolerance is the controller manager's, which applies wherever Rules do not have their own.
	Tolerance *float64
}

// Behavior is an HPA's spec.behavior with its defaults filled in.
type Behavior struct{ Up, Down Rules }

// Rules govern one direction.
type Rules struct {
	Tolerance *float64      // nil leaves it to the Spec
	Window    time.Duration // stabilizationWindowSeconds
	Select    Select
	Policies  []Policy
}

// Select is how Rules choose among their policies.
type Select int

// The values of selectPolicy.
const (
	SelectMax Select = iota
	SelectMin
	SelectDisabled
)

// Policy allows a change of Value pods, or Value percent, in each Period.
type Policy struct {
	Percent bool
	Value   int
	Period  time.Duration
}

// DefaultTolerance is the default of the controller manager's --horizontal-pod-autoscaler-tolerance.
const DefaultTolerance = 0.1

const (
	defaultWindow = 5 * time.Minute
	defaultSync   = 15 * time.Second
)

// DefaultBehavior returns what the API server makes of an empty behavior.
func DefaultBehavior() *Behavior {
	double := Policy{Percent: true, Value: 100, Period: defaultSync}
	return &Behavior{
		Up:   Rules{Policies: []Policy{{Value: 4, Period: defaultSync}, double}},
		Down: Rules{Window: defaultWindow, Policies: []Policy{double}},
	}
}

// WithBehavior returns the Spec with a Behavior that the caller may change: a copy of its own, or the default one.
func (s Spec) WithBehavior() Spec {
	s.Behavior = new(*cmp.Or(s.Behavior, DefaultBehavior()))
	return s
}

// SyncPeriod returns the time between two evaluations.
func (s Spec) SyncPeriod() time.Duration {
	if s.Sync > 0 {
		return s.Sync
	}
	return defaultSync
}

// ScaleDownWindow returns how long a lower proposal waits.
func (s Spec) ScaleDownWindow() time.Duration {
	if s.Behavior == nil {
		return defaultWindow
	}
	return s.Behavior.Down.Window
}

// Recall returns how long after a value was reported the HPA may still scale up on it. Without a
// behavior, it climbs to the highest proposal of its whole window even after the metric falls.
func (s Spec) Recall() time.Duration {
	if s.Behavior == nil {
		return defaultWindow + s.SyncPeriod()
	}
	return 2 * s.SyncPeriod()
}

func (s Spec) clamp(replicas int) int { return max(min(replicas, s.Max), s.Min, 1) }

// thousandths is the precision at which KEDA passes a value on.
func thousandths(v float64) int { return int(math.Round(v * 1000)) }

// ignored returns the values, in thousandths and both included, that the HPA takes for "no change".
func (s Spec) ignored(running int) (low, high int) {
	var up, down *float64
	if s.Behavior != nil {
		up, down = s.Behavior.Up.Tolerance, s.Behavior.Down.Tolerance
	}
	return running * (1000 - s.tolerance(down)), running * (1000 + s.tolerance(up))
}

func (s Spec) tolerance(own *float64) int {
	if set := cmp.Or(own, s.Tolerance); set != nil {
		return thousandths(*set)
	}
	return thousandths(DefaultTolerance)
}

// propose is the HPA's reading of a value, before its windows and limits. running is status.replicas.
func (s Spec) propose(value float64, running int) int {
	v := thousandths(value)
	if low, high := s.ignored(running); low <= v && v <= high {
		return running
	}
	return (v + 999) / 1000
}

// Landing returns the count that the HPA heads for when it is told value.
func (s Spec) Landing(value float64, running int) int { return s.clamp(s.propose(value, running)) }

// NearestUp returns the lowest count above running that a value can ask for: 25 from 22.
func (s Spec) NearestUp(running int) int {
	_, high := s.ignored(running)
	return high/1000 + 1
}

// NearestDown returns the highest count under running that a value can ask for: 45 from 50,
// and 10 from 11, by way of 9.001. It is 0 when there is none.
func (s Spec) NearestDown(running int) int {
	low, _ := s.ignored(running)
	return max(0, min(running-1, (low+998)/1000))
}

// ValueFor returns a value on which the HPA lands exactly on replicas, if there is one.
func (s Spec) ValueFor(replicas, running int) (float64, bool) {
	for _, v := range [...]float64{
		float64(replicas),
		lowestFor(replicas),
		float64(s.NearestUp(running)),     // past the maximum, which the HPA clamps
		lowestFor(s.NearestDown(running)), // past the minimum
	} {
		if s.Landing(v, running) == replicas {
			return v, true
		}
	}
	return 0, false
}

// lowestFor returns the lowest value that still rounds up to n, which is the one farthest from a higher running count.
// KEDA 2.17 to 2.19 truncate value × 1000, and 8.001 × 1000 is 8000.999999999999. The next float up survives that.
func lowestFor(n int) float64 {
	want := float64(max(0, n*1000-999))
	value := want / 1000
	if value*1000 < want {
		value = math.Nextafter(value, want)
	}
	return value
}
