package outlook

import (
	"slices"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/policy"
)

// Check is what a Finding is about.
type Check string

// The checks that need no view of the cluster's nodes.
const (
	Bounds  Check = "bounds"
	Budget  Check = "budget"
	Paused  Check = "paused"
	Reading Check = "reading"
	Startup Check = "startup"
)

// Finding is something that stands between a floor and its replicas.
type Finding struct {
	Check   Check
	Message message.Message
}

// HeldBack reports whether the object's bounds or a budget keep the count under the floor at any time.
func (b *Booking) HeldBack() bool { return b.Short != nil || b.Next.Floor > b.Observation.HPA.Max }

// Findings returns those of one of the outlook's bookings. Each is about that window alone.
func (o *Outlook) Findings(b *Booking) (found []Finding) {
	if !b.Window.HasFloor() && b.Window.Skipped == nil {
		return nil
	}
	add := func(check Check, m message.Message) { found = append(found, Finding{check, m}) }
	next, seen, floor := b.Next, &b.Observation, format.Replicas(b.Next.Floor)
	if next.Floor > seen.HPA.Max {
		add(Bounds, message.New("outlook.overMaximum", next.Name, floor, seen.HPA.Max, next.Floor))
	}
	if b.Short != nil {
		add(Budget, o.advisor.explain(b))
	}

	count := seen.Target.Replicas
	if seen.Pause.Replicas != nil {
		count = *seen.Pause.Replicas
	}
	switch grows := b.reachable() > count || next.Unsized; {
	case !grows:
	case seen.Pause.All:
		add(Paused, message.New("floor.paused", next.Name, floor, next.Start, count))
	case seen.Pause.ScaleOut:
		add(Paused, message.New("floor.scaleUpPaused", next.Name, floor, next.Start))
	case seen.HPA.Behavior != nil && seen.HPA.Behavior.Up.Select == hpa.SelectDisabled:
		add(Paused, message.New("floor.scaleUpDisabled", next.Name, floor, next.Start))
	}
	for _, v := range seen.Overrides {
		if v.Until.After(next.Opens) && v.InForce(seen.Now) && (v.Hold == policy.HoldAll && b.reachable() > count || v.Max != nil && *v.Max < b.reachable()) {
			add(Paused, message.New("floor.overridden", next.Name, floor, next.Start, v.Name, v.Until))
		}
	}

	for _, in := range b.Policy.Inputs {
		if r := &seen.Readings[in.Index]; r.Quality == decide.Unusable && r.Cause != nil && b.uses(in) {
			add(Reading, message.Message(r.Cause.Message).About(in.Name))
		}
	}
	for _, signal := range b.Window.Skipped {
		add(Reading, message.New("floor.skippedMultiple", next.Name, signal))
	}
	if b.Window.Lead == nil && b.Policy.Startup == nil && seen.Target.Startup == 0 && b.reachable() > count && seen.Now.Before(next.Start) {
		add(Startup, message.New("floor.unknownStartup", next.Name))
	}
	return found
}

// uses is false for the load that another window expects.
func (b *Booking) uses(in *policy.Input) bool {
	return !slices.ContainsFunc(b.Policy.Windows, func(w policy.Window) bool {
		return w.Name != b.Window.Name && slices.ContainsFunc(w.Expect, func(e policy.Expectation) bool { return e.Load == in })
	})
}
