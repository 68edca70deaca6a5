package budgets

import (
	"cmp"

	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/policy"
)

// limit is one budget's ceiling on one object.
type limit struct {
	*Object
	budget *policy.Budget
	estimates
	correction          float64 // by which the costs are over those that were declared
	supportedCorrection float64 // the part of that which current readings show

	ceiling int // no scale-up passes this
	// hard is the count over which the object must come down. It is above ceiling when the budget only
	// stops growth; forcing that through the HPA's tolerance would shrink a fleet for every surge.
	hard      int
	reason    message.Message
	grantsAll bool // it is shared, and grants all that was asked, so something else binds

	permittedRate *float64 // events per second; a consumer that gets none keeps to its last
}

func newLimit(o *Object, b *policy.Budget, e estimates) limit {
	return limit{
		Object: o, budget: b, estimates: e, correction: 1, supportedCorrection: 1,
		ceiling: policy.MaxReplicas, hard: policy.MaxReplicas, reason: message.New("limit.notOverloaded"),
	}
}

func (l *limit) isShared() bool { return l.budget.Member != nil }

// cost returns what one replica costs, as corrected.
func (l *limit) cost() amount {
	cost := l.declaredCost
	cost.accesses.value *= l.correction
	cost.steadyAccesses *= l.correction
	return cost
}

func (l *limit) accessesPerEvent() float64 { return l.declaredPerEvent * l.correction }

func (l *limit) knowsAccessesPerEvent() bool {
	return l.budget.Accesses != nil && l.declaredCost.accesses.unknown == nil
}

// permit sets the permitted rate that spends so many accesses per second, if the figures for it are recent.
func (l *limit) permit(accesses float64) {
	isOld := l.declaredCost.accesses.isOld || l.capacity.accesses.isOld
	if l.knowsAccessesPerEvent() && l.limitsAccesses() && !isOld {
		l.permittedRate = new(accesses / l.accessesPerEvent())
	}
}

// lower allows no scale-up past a count. No budget takes the last replica.
func (l *limit) lower(ceiling int, reason message.Message) {
	ceiling = max(ceiling, 1)
	if ceiling < l.ceiling {
		l.ceiling = ceiling
		l.reason = reason
	}
}

// force makes the object come down to a count, even if that is within the HPA's tolerance.
func (l *limit) force(replicas int) { l.hard = min(l.hard, max(replicas, 1)) }

// stopGrowth allows no scale-up while the downstream is hot, or while the budget cannot be worked out.
func (l *limit) stopGrowth() {
	b, replicas := l.budget, l.facts.HighestPossibleReplicas
	if b.HoldWhen != nil && l.level.value > b.HoldAbove {
		l.lower(replicas, message.New("limit.overloaded", l.level.value, b.HoldAbove))
	}
	if l.measured != nil && l.loop.StaysOver() {
		l.lower(replicas, message.New("limit.measuredOver", *l.measured, l.capacity.accesses.value+l.reserved))
	}
	if l.loop != nil && l.facts.Standby && !l.isShared() {
		l.lower(replicas, message.New("limit.measuredNoLeader"))
	}
	unknown := cmp.Or(l.capacity.unknown(), l.declaredCost.unknown(), l.level.unknown)
	if unknown != nil {
		l.lower(replicas, message.New("limit.unknown", unknown.Name))
	}
}
