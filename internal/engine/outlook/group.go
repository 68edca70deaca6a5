package outlook

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
)

// member is a trigger, while its counts are worked out.
type member struct {
	*status.Status
	object   *Object
	wanted   bool
	bookings []*Booking
	track    *[]change
}

// group is triggers that shared budgets tie together, or one that has none.
type group []*member

func groupsOf(members []*member) (groups []group) {
	byBudget, placed := map[string][]*member{}, map[*member]bool{}
	for _, m := range members {
		for _, b := range m.Decision.Budgets {
			if b.Shared && !m.Shadow {
				byBudget[b.Name] = append(byBudget[b.Name], m)
			}
		}
	}
	for _, first := range members {
		if placed[first] {
			continue
		}
		g := group{first}
		for i := 0; i < len(g) && !first.Shadow; i++ {
			placed[g[i]] = true
			for _, b := range g[i].Decision.Budgets {
				if !b.Shared {
					continue
				}
				for _, m := range byBudget[b.Name] {
					if !placed[m] {
						g, placed[m] = append(g, m), true
					}
				}
				delete(byBudget, b.Name)
			}
		}
		groups = append(groups, g)
	}
	return groups
}

func (g group) bookings() (all []*Booking) {
	for _, m := range g {
		all = append(all, m.bookings...)
	}
	return all
}

// hasRoomForAll reports whether no shared budget binds even with every floor open, so that each member can be followed alone.
func (g group) hasRoomForAll() bool {
	var open []byte
	for _, b := range g.bookings() {
		if open = append(open, 0); b.Window.Max == nil {
			open[len(open)-1] = 1
		} else if b.Window.HasFloor() {
			return false
		}
	}
	return !slices.ContainsFunc(settled(g.objects(string(open))), boundByShared)
}

func boundByShared(d decide.Decision) bool {
	return d.Bound.Kind == decide.ByBudget && slices.ContainsFunc(d.Budgets, func(b decide.BudgetUse) bool { return b.Shared && b.Name == d.Bound.Name })
}

var alwaysOpen = func() *window.Schedule {
	start, _ := window.ParseMoment("2000-01-01 00:00")
	schedule, _ := window.New(window.Spec{Start: start, Duration: 250 * 365 * 24 * time.Hour})
	return schedule
}()

// objects returns the members at their present load, with these of the group's bookings open and every other window closed.
func (g group) objects(open string) []decide.Object {
	objects := make([]decide.Object, len(g))
	for i, m := range g {
		p, o := policy.Policy{}, m.Observation
		if m.Runs != nil && m.TargetKnown {
			p = *m.Runs
		}
		p.Windows, o.Memory, o.NoPast, o.Resumed, o.Standby, o.Overrides = nil, decide.Memory{}, true, false, false, nil
		o.Target.Frozen, o.Target.Stale, o.Target.RollingOut, o.Target.Pods, o.Target.Running = o.Target.Frozen || m.Fault != nil, false, false, steadyPods(&o), o.Target.Replicas
		fixCorrections(&p, &o, m.Decision.Budgets)
		for j, b := range m.bookings {
			if open[j] > 0 {
				w := *b.Window
				w.Schedule = alwaysOpen
				p.Windows = append(p.Windows, w)
			}
		}
		if len(p.Signals)+len(p.Windows) == 0 { // a policy has to ask for something
			p.Windows = []policy.Window{{Schedule: alwaysOpen}}
		}
		objects[i], open = decide.Object{Key: m.Object.Key(), Policy: &p, Observation: o}, open[len(m.bookings):]
	}
	return objects
}

// fixCorrections makes each budget's present correction a part of its cost. What is measured now says nothing of other counts.
func fixCorrections(p *policy.Policy, o *decide.Observation, uses []decide.BudgetUse) {
	for _, use := range uses {
		if use.Correction == 0 {
			continue
		}
		p.Budgets, o.Readings = slices.Clone(p.Budgets), slices.Clone(o.Readings)
		b := budgetOf(p, use.Name)
		if b.Measured = nil; b.Accesses != nil {
			o.Readings[b.Accesses.Index].Value *= use.Correction
		}
	}
}

// steadyPods leaves out the pods that will be gone by then.
func steadyPods(o *decide.Observation) []decide.Pod {
	pods := o.Target.Pods
	if leaving := func(p decide.Pod) bool { return p.Terminating }; slices.ContainsFunc(pods, leaving) {
		pods = slices.DeleteFunc(slices.Clone(pods), leaving)
	}
	return pods[:min(len(pods), o.Target.Replicas)]
}

// settled decides as of when every member has given up the replicas that it is told to.
func settled(objects []decide.Object) []decide.Decision {
	decisions := decide.Together(objects)
	if !slices.ContainsFunc(decisions, boundByShared) {
		return decisions
	}
	objects = slices.Clone(objects)
	for i, d := range decisions {
		if o := &objects[i].Observation; d.Desired < o.Target.Replicas {
			o.Target.Replicas, o.Target.Running = d.Desired, d.Desired
			o.Target.Pods = steadyPods(o)
		}
	}
	return decide.Together(objects)
}
