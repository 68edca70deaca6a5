package decide

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/policy"
)

// limit is one budget's ceiling on this object.
type limit struct {
	budget *policy.Budget
	use    BudgetUse
	reason Message

	ceiling int // no scale-up passes this
	// hard is the count over which the object must come down. It is above ceiling when the budget only
	// stops growth; forcing that through the HPA's tolerance would shrink a fleet for every surge.
	hard   int
	yields bool // shared, and grants all that was asked, so something else binds

	cost, capacity estimate
	perReplica     float64 // events per second
	level          float64 // of holdWhen
	levelTrust     trust
	reserved       float64

	correction float64 // by which cost is over what was declared
	loop       *loop   // nil unless the budget is measured
}

func (l *limit) lower(ceiling int, reason Message) {
	if ceiling = max(ceiling, 1); ceiling < l.ceiling {
		l.ceiling, l.reason = ceiling, reason
	}
}

func (l *limit) force(ceiling int, reason Message) {
	l.lower(ceiling, reason)
	l.hard = min(l.hard, max(ceiling, 1))
}

// doubted returns the first of the budget's inputs that has no good reading, or nil.
func (l *limit) doubted() *policy.Input {
	return cmp.Or(l.cost.doubted, l.capacity.doubted, l.cost.connections.doubted, l.capacity.connections.doubted, l.levelTrust.doubted)
}

func (l *limit) doubt() bool { return l.doubted() != nil }

// hasRate reports whether there is enough to work out a permitted rate. A consumer that gets none keeps to its last.
func (l *limit) hasRate() bool {
	return l.use.AccessesPerEvent != nil && l.use.AccessLimit != nil && !l.cost.old && !l.capacity.old
}

func (r *run) costBudgets() {
	r.limits = make([]limit, len(r.p.Budgets))
	memories := make([]budgetMemory, len(r.p.Budgets))
	for i := range r.p.Budgets {
		b, l := &r.p.Budgets[i], &r.limits[i]
		*l = limit{budget: b, ceiling: policy.MaxReplicas, hard: policy.MaxReplicas, correction: 1, reason: say("limit.notOverloaded")}
		l.use = BudgetUse{Name: b.Name, Shared: b.Member != nil}
		memories[i] = r.memory.budget(b.Name)
		if r.o.Target.Frozen && b.Member == nil {
			continue
		}
		r.estimateBudget(l, &memories[i])
		if b.Member == nil {
			r.correctOwn(l)
			r.limitAccesses(l)
			r.limitConnections(l)
		}
		r.stopGrowth(l)
	}
	r.memory.budgets = memories
}

func (r *run) correctOwn(l *limit) {
	if l.loop == nil {
		return
	}
	alone := []user{{run: r, limit: l}}
	if perEvent := l.use.AccessesPerEvent; perEvent != nil {
		alone[0].permitted = l.capacity.Accesses / (*perEvent * l.loop.correction)
	}
	correct(alone, alone)
}

// limitAccesses and limitConnections set the ceiling of a budget that this object has to itself.
func (r *run) limitAccesses(l *limit) {
	if l.use.AccessesPerEvent == nil || l.use.AccessLimit == nil {
		return
	}
	perEvent, toReplicas := *l.use.AccessesPerEvent, round.Down
	if l.budget.RateLimited {
		toReplicas = round.Up
	}
	rate := l.capacity.Accesses / perEvent
	if l.hasRate() {
		l.use.MaxEventsPerSecond = &rate
	}
	fit := toReplicas(rate / l.perReplica)
	reason := say("limit.accesses", l.capacity.Accesses, perEvent, rate, l.perReplica)
	if l.correction > 1 {
		reason = reason.and("limit.corrected", l.correction)
		if spared := r.spared(l, toReplicas(rate*l.correction/l.perReplica)); spared > fit {
			if fit, reason = spared, reason.and("limit.spared", spared); spared == r.stay {
				l.lower(spared, reason)
				return
			}
		}
	}
	r.limitTo(l, fit, reason, cmp.Or(l.cost.doubted, l.capacity.doubted))
	if l.cost.steady > l.cost.Accesses || l.capacity.steady < l.capacity.Accesses {
		steady := toReplicas(l.capacity.steady / l.cost.steady)
		l.lower(max(steady, r.stay), reason.and("limit.noisy", steady))
	}
}

func (r *run) limitConnections(l *limit) {
	if l.use.ConnectionLimit == nil || l.cost.connections.unknown != nil {
		return
	}
	fit := round.Down(l.capacity.Connections / l.cost.Connections)
	reason := say("limit.connections", l.capacity.Connections, l.cost.Connections)
	r.limitTo(l, fit, reason, cmp.Or(l.cost.connections.doubted, l.capacity.connections.doubted))
	if lingering := r.o.Target.lingering(); lingering > 0 {
		l.lower(max(r.stay, fit-lingering), reason.and("limit.lingeringPods", lingering))
	}
}

// limitTo sets a ceiling, which lowers the count only if none of its inputs is doubted.
func (r *run) limitTo(l *limit, fit int, reason Message, doubted *policy.Input) {
	switch {
	case doubted == nil:
		l.force(fit, reason)
		r.warnIfOverdrawn(l, fit)
	case fit < r.stay:
		l.lower(r.stay, reason.and("limit.inDoubt", doubted.Name))
	default:
		l.lower(fit, reason)
	}
}

func (r *run) warnIfOverdrawn(l *limit, fit int) {
	switch least := r.o.HPA.Min; {
	case fit < least && least > 1:
		r.warn(Overdrawn, l.budget.Name, "limit.minimumOverdraws", l.budget.Name, fit, replicas(least))
	case fit < 1 && max(r.Desired, least) > 0:
		r.warn(Overdrawn, l.budget.Name, "limit.oneOverdraws", l.budget.Name)
	}
}

// stopGrowth allows no scale-up while the downstream is hot, or while the budget cannot be worked out.
func (r *run) stopGrowth(l *limit) {
	if b := l.budget; b.HoldWhen != nil && l.level > b.HoldAbove {
		l.lower(r.stay, say("limit.overloaded", l.level, b.HoldAbove))
	}
	if l.loop != nil && l.loop.over && l.use.Measured != nil {
		l.lower(r.stay, say("limit.measuredOver", *l.use.Measured, l.capacity.Accesses+l.reserved))
	}
	if l.loop != nil && r.o.Standby && l.budget.Member == nil {
		l.lower(r.stay, say("limit.measuredNoLeader"))
	}
	if unknown := cmp.Or(l.capacity.anyUnknown(), l.cost.anyUnknown(), l.levelTrust.unknown); unknown != nil {
		l.lower(r.stay, say("limit.unknown", unknown.Name))
	}
}

func (r *run) applyBudgets() {
	// A budget that yields has only granted what another one leaves, so the other is named as binding.
	for _, yields := range [...]bool{false, true} {
		for i := range r.limits {
			if l := &r.limits[i]; l.yields == yields {
				r.applyBudget(l)
			}
		}
	}
}

func (r *run) applyBudget(l *limit) {
	to := min(r.Desired, l.ceiling)
	if l.yields && (l.ceiling >= r.o.HPA.Max || r.o.KEDA.Pause.ScaleOut) {
		to = r.Desired // maxReplicaCount or the pause binds
	}
	if to < r.Desired && to < r.floor.replicas && r.canGrow() {
		why := say("floor.limitedByBudget", r.floor.window, replicas(r.floor.replicas), l.budget.Name, to)
		if doubted := l.doubted(); doubted != nil {
			why = say("floor.limitedInDoubt", r.floor.window, replicas(r.floor.replicas), l.budget.Name, to, doubted.Name)
		} else if l.use.Shared && r.o.Target.Stale || r.o.Standby && (l.use.Shared || l.loop != nil) {
			why = say("floor.limitedWithNoLeader", r.floor.window, replicas(r.floor.replicas), l.budget.Name, to)
		}
		r.Warnings = append(r.Warnings, Warning{Kind: FloorHeldBack, Name: r.floor.window, Budget: l.budget.Name, Wanted: r.floor.replicas, Message: why})
	}
	reason := l.reason
	if to == r.Desired && l.ceiling < policy.MaxReplicas && !l.use.Shared {
		reason = say("limit.room", l.ceiling, reason)
	}
	r.step(Rule{ByBudget, l.budget.Name}, to, reason)
}

// recordBudgets publishes what each budget came to.
func (r *run) recordBudgets() {
	r.Budgets = slices.Grow(r.Budgets, len(r.limits))
	for i := range r.limits {
		l := &r.limits[i]
		if r.o.Target.Frozen && l.budget.Member == nil {
			continue
		}
		l.use.MaxReplicas = l.ceiling
		l.use.CostUnknown, l.use.CapacityUnknown, l.use.InDoubt = l.cost.anyUnknown() != nil, l.capacity.anyUnknown() != nil, l.doubt()
		l.use.Held = r.held() + r.o.Target.lingering()
		l.use.Connections = float64(l.use.Held) * l.cost.Connections
		if l.cost.unknown == nil {
			l.use.Accesses = float64(l.use.Held) * l.cost.Accesses
		}
		if l.budget.RateLimited && l.use.MaxEventsPerSecond != nil {
			l.use.Accesses = min(l.use.Accesses, *l.use.MaxEventsPerSecond**l.use.AccessesPerEvent)
		}
		r.Budgets = append(r.Budgets, l.use)
	}
}

// held is the most of spec.replicas, any count that the HPA was given and may still act on, and the count of a pause.
func (r *run) held() int {
	held := max(r.Current, r.memory.given.highest(r.o.Now))
	if r.o.Target.Frozen {
		return max(held, r.Desired)
	}
	return held
}
