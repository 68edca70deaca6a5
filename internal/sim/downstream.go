package sim

import (
	"math"
	"slices"

	"github.com/headroom/headroom/pkg/policy"
)

// A downstream is what a budget protects. One that is shared has several users.
type downstream struct {
	index  int
	name   string
	owner  *subject // any of its users, since they all read the same limits
	budget *policy.Budget
}

func (s *Simulation) connect(sub *subject) {
	for i := range sub.Policy.Budgets {
		b := &sub.Policy.Budgets[i]
		index := slices.IndexFunc(s.downstreams, func(d *downstream) bool {
			return b.Member != nil && d.budget.Member != nil && d.budget.Name == b.Name
		})
		if index < 0 {
			index = len(s.downstreams)
			d := &downstream{index: index, name: b.Name, owner: sub, budget: b}
			if slices.ContainsFunc(s.downstreams, func(d *downstream) bool { return d.name == b.Name }) {
				d.name += " of " + sub.Key
			}
			s.downstreams = append(s.downstreams, d)
		}
		sub.drawsOn = append(sub.drawsOn, s.downstreams[index])
	}
}

// accessLimit is the accesses per second that are not reserved for other work.
func (d *downstream) accessLimit(step int) float64 {
	if d.budget.Capacity == nil {
		return math.Inf(1)
	}
	limit := d.owner.actual(d.budget.Capacity, step)
	for _, in := range d.budget.Reserved {
		limit -= d.owner.actual(in, step)
	}
	return max(limit, 0)
}

func (sub *subject) accessesPerEvent(b *policy.Budget, step int) float64 {
	multiple := 1.0
	for _, c := range b.Classes {
		multiple += sub.actual(c.Share, step) * (c.Factor - 1)
	}
	return sub.actual(b.Accesses, step) * max(multiple, 0)
}
