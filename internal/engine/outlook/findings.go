package outlook

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/round"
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
	if seen.KEDA.Pause.Replicas != nil {
		count = *seen.KEDA.Pause.Replicas
	}
	switch grows := b.reachable() > count || next.Unsized; {
	case !grows:
	case seen.KEDA.Pause.All:
		add(Paused, message.New("floor.paused", next.Name, floor, next.Start, count))
	case seen.KEDA.Pause.ScaleOut:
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
		if r := &seen.Readings[in.Index]; (r.Quality == decide.Unusable || r.Quality == decide.Default) && r.Cause != nil && b.uses(in) {
			add(Reading, message.Message(r.Cause.Message).About(in.Name))
		}
	}
	for _, signal := range b.Window.Skipped {
		add(Reading, message.New("floor.skippedMultiple", next.Name, signal))
	}
	if !seen.Now.Before(next.Start) {
		return found
	}
	return slices.Concat(found, b.doubtsOfSize(), b.doubtsOfTime(count))
}

// doubtsOfSize finds an expected load that is surely too low, or that a queue's partitions cannot carry.
func (b *Booking) doubtsOfSize() (found []Finding) {
	good := func(in *policy.Input) (float64, bool) {
		if in == nil {
			return 0, false
		}
		r := &b.Observation.Readings[in.Index]
		return r.Value, r.Quality == decide.Good
	}
	for _, e := range b.Window.Expect {
		s := &b.Policy.Signals[e.Signal]
		base, known := good(e.Load)
		expected := base * cmp.Or(e.Times, 1)
		if now, read := good(cmp.Or(s.ArrivalRate, s.Main)); known && read && e.Times > 1 && now > expected {
			found = append(found, Finding{Reading, message.New("outlook.underTodays", b.Next.Name, e.Times, s.Name, base, now)})
		}
		partitions, limited := good(s.Partitions)
		if each, read := good(s.PerReplica); known && limited && read && round.Up(expected/each) > int(partitions) {
			found = append(found, Finding{Bounds, message.New("outlook.fewPartitions", b.Next.Name, expected, s.Name, round.Up(expected/each), partitions)})
		}
	}
	return found
}

// doubtsOfTime finds a floor that will not be serving at its start. The lead that a recurring window gives is taken as meant.
func (b *Booking) doubtsOfTime(count int) []Finding {
	seen, w := &b.Observation, b.Window
	startup := *cmp.Or(b.Policy.Startup, &seen.Target.Startup)
	needed, left := startup, b.Next.Start.Sub(later(seen.Now, b.Next.Opens))
	if w.Ramp == 0 {
		needed += seen.HPA.ClimbTime(max(count, seen.HPA.Min), b.reachable())
	}
	switch {
	case b.reachable() <= count || w.Lead != nil && !w.Schedule.Once():
	case w.Lead == nil && b.Policy.Startup == nil && startup == 0:
		return []Finding{{Startup, message.New("floor.unknownStartup", b.Next.Name)}}
	case needed <= left || seen.HPA.Behavior != nil && seen.HPA.Behavior.Up.Select == hpa.SelectDisabled:
	case w.Lead != nil && *w.Lead < needed:
		return []Finding{{Startup, message.New("outlook.shortLead", b.Next.Name, *w.Lead, needed)}}
	case seen.Now.After(b.Next.Opens):
		return []Finding{{Startup, message.New("outlook.tooLate", b.Next.Name, left, needed)}}
	}
	return nil
}

// uses is false for the load that another window expects.
func (b *Booking) uses(in *policy.Input) bool {
	return !slices.ContainsFunc(b.Policy.Windows, func(w policy.Window) bool {
		return w.Name != b.Window.Name && slices.ContainsFunc(w.Expect, func(e policy.Expectation) bool { return e.Load == in })
	})
}
