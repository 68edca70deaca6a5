// Package status is one trigger's latest decision, with all that went into it, and its form in the API.
package status

import (
	"cmp"
	"time"

	"github.com/headroom/headroom/internal/manifest"
	"github.com/headroom/headroom/pkg/decide"
)

// Status is a trigger at one time. Nothing changes it once it is published.
type Status struct {
	*manifest.Trigger
	Observation decide.Observation
	// With a Fault, the Decision says only what the object holds of shared budgets.
	Decision    decide.Decision
	Fault       error // the trigger's own Err, or why its target cannot be read
	TargetKnown bool

	Comparison Comparison // of a shadow trigger
}

// Compare orders by namespace, name and trigger.
func Compare(a, b *Status) int {
	x, y := &a.Object.Metadata, &b.Object.Metadata
	return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name), cmp.Compare(a.Index, b.Index))
}

// Ready counts the pods that serve, warm or not.
func (s *Status) Ready() int { return s.upFor(0) }

// Expected returns the pods that should be ready in a window. A budget or a bound that lowers its floor has a
// warning of its own, but a pause excuses nothing: it is often one that was forgotten.
func (s *Status) Expected(w *decide.Opening) int {
	if pause := &s.Observation.Pause; pause.All || pause.ScaleOut {
		return min(w.Floor, s.Observation.HPA.Max)
	}
	return min(w.Floor, s.Decision.Desired)
}

// Pods counts the pods that are warm, and the replicas that are not yet.
func (s *Status) Pods() (warm, warming int) {
	replicas := s.Observation.Target.Replicas
	if s.Policy == nil {
		return replicas, 0
	}
	warm = s.upFor(s.Policy.Warmup)
	return warm, max(0, replicas-warm)
}

func (s *Status) upFor(warmup time.Duration) (pods int) {
	t := &s.Observation.Target
	if !t.PodsKnown {
		return t.Replicas
	}
	for i := range t.Pods {
		if t.Pods[i].Warm(s.Observation.Now, warmup) {
			pods++
		}
	}
	return pods
}

// PermittedRate returns the events a second that the tightest budget allows, and that divided among the pods running.
func (s *Status) PermittedRate() (total, perReplica float64, ok bool) {
	for _, b := range s.Decision.Budgets {
		if b.MaxEventsPerSecond != nil && (!ok || *b.MaxEventsPerSecond < total) {
			total, ok = *b.MaxEventsPerSecond, true
		}
	}
	t := &s.Observation.Target
	running := t.Replicas
	if t.PodsKnown {
		running = 0
		for i := range t.Pods {
			if t.Pods[i].Ready || !t.Pods[i].Started.IsZero() {
				running++
			}
		}
	}
	return total, total / float64(max(running, 1)), ok
}

// Comparison is how a shadow trigger's count has differed from the count that ran.
type Comparison struct {
	Observed, More, Fewer time.Duration
	MostMore, MostFewer   int
}

// Add records that for a while, the trigger asked for difference more replicas than ran.
func (c Comparison) Add(difference int, elapsed time.Duration) Comparison {
	c.Observed += elapsed
	if difference > 0 {
		c.More, c.MostMore = c.More+elapsed, max(c.MostMore, difference)
	} else if difference < 0 {
		c.Fewer, c.MostFewer = c.Fewer+elapsed, max(c.MostFewer, -difference)
	}
	return c
}
