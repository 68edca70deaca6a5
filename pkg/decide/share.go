package decide

import (
	"maps"
	"math"
	"slices"

	"github.com/headroom/headroom/pkg/budget"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/policy"
)

// member is one object's place in a shared budget.
type member struct {
	run   *run
	limit *limit
	// claim rests on the best figures that there are, and bounds a scale-up.
	claim budget.Claim
	grant budget.Grant
	// sure leaves out whatever is in doubt. Only what it is entitled to can lower the count.
	sure budget.Claim
	keep int

	elsewhere int // the least that the object's other shared budgets have cut it to
	frozen    bool
}

// share divides every shared budget among the runs that claim it, and sets their ceilings.
func share(runs []*run) {
	budgets, membershipsOf, passes := map[string][]*member{}, make(map[*run][]*member), 1
	for _, r := range runs {
		for i := range r.limits {
			if l := &r.limits[i]; l.budget.Member != nil {
				m := &member{run: r, limit: l, elsewhere: policy.MaxReplicas}
				budgets[l.budget.Name] = append(budgets[l.budget.Name], m)
				membershipsOf[r] = append(membershipsOf[r], m)
			}
		}
		// What one budget denies an object, it need not claim from another. Each pass is safe alone.
		if len(membershipsOf[r]) > 1 {
			passes = 3
		}
	}
	names := slices.Sorted(maps.Keys(budgets))
	for _, name := range names {
		correctShared(budgets[name])
	}
	for range passes {
		for _, name := range names {
			for _, m := range budgets[name] {
				m.elsewhere = policy.MaxReplicas
				for _, other := range membershipsOf[m.run] {
					if other != m && other.short() {
						m.elsewhere = min(m.elsewhere, max(other.grant.Entitled, min(other.keep, m.run.Current)))
					}
				}
			}
			divide(budgets[name])
		}
	}
	for _, name := range names {
		for _, m := range budgets[name] {
			m.settle()
		}
	}
}

// correctShared leaves shadows out of what is declared, since they must change nobody's count.
func correctShared(members []*member) {
	if !slices.ContainsFunc(members, func(m *member) bool { return m.limit.loop != nil }) {
		return
	}
	all := make([]user, len(members))
	for i, m := range members {
		all[i] = user{run: m.run, limit: m.limit}
	}
	counted := func() []user {
		if live := slices.DeleteFunc(slices.Clone(all), func(u user) bool { return u.p.Shadow }); len(live) > 0 {
			return live
		}
		return all
	}
	if slices.ContainsFunc(members, func(m *member) bool { return m.limit.budget.RateLimited }) {
		last := lastFeedback(counted()).correction
		for _, m := range members {
			m.limit.correctBy(last)
		}
		divide(members) // for the rates that they are keeping to
		for i, m := range members {
			if perEvent := m.limit.use.AccessesPerEvent; perEvent != nil {
				all[i].permitted = m.grant.Accesses / *perEvent
			}
		}
	}
	correct(counted(), all)
	for _, m := range members {
		m.run.stopGrowth(m.limit)
	}
}

func (m *member) short() bool { return !m.claim.Fixed && m.grant.Entitled < m.claim.Need.Replicas }

// divide divides one budget. A shadow member must change nobody's count, so the others divide without
// it, and it is told what it would get if every shadow were live.
func divide(all []*member) {
	for _, m := range all {
		m.makeClaims()
	}
	live := slices.DeleteFunc(slices.Clone(all), func(m *member) bool { return m.run.p.Shadow })
	if len(live) < len(all) {
		divideAmong(all)
	}
	divideAmong(live)
}

func divideAmong(members []*member) {
	// Members read the same capacity. If one has read less, or none at all, the lowest known value is used.
	capacity := budget.Amount{Accesses: math.Inf(1), Connections: math.Inf(1)}
	sureCapacity := capacity
	claims, frozen, known, differ := make([]budget.Claim, len(members)), false, false, false
	for i, m := range members {
		claims[i], differ = m.claim, differ || m.sure != m.claim
		o, c := m.run.o, &m.limit.capacity
		frozen = frozen || m.run.unknownMembers || o.Standby || o.Target.Stale || o.Now.Before(m.run.memory.unsettled)
		if o.Target.Frozen {
			continue // its policy may date from an older config
		}
		capacity = budget.Amount{Accesses: min(capacity.Accesses, c.steady), Connections: min(capacity.Connections, c.Connections)}
		if c.doubted == nil {
			sureCapacity.Accesses = min(sureCapacity.Accesses, c.Accesses)
		}
		if c.connections.doubted == nil {
			sureCapacity.Connections = min(sureCapacity.Connections, c.Connections)
		}
		known = known || c.anyUnknown() == nil
	}
	for i, grant := range budget.Divide(capacity, claims, frozen || !known) {
		members[i].grant, members[i].keep, members[i].frozen = grant, grant.Entitled, frozen || !known
	}
	if differ || sureCapacity != capacity {
		for i, m := range members {
			claims[i] = m.sure
		}
		for i, grant := range budget.Divide(sureCapacity, claims, true) {
			members[i].keep = grant.Entitled
		}
	}
	if len(members) > 0 && members[0].limit.correction > 1 {
		spare(members, sureCapacity)
	}
}

// spare gives back what a correction alone would take. Members whose replicas fit at the corrected costs still make way
// for one that is entitled to more, which could otherwise never get the room.
func spare(members []*member, capacity budget.Amount) {
	claims, held, waiting := make([]budget.Claim, len(members)), 0.0, false
	for i, m := range members {
		claims[i] = m.sure
		claims[i].Cost.Accesses /= m.limit.correction
		held += float64(m.run.Current) * m.sure.Cost.Accesses
		waiting = waiting || !m.sure.Fixed && m.keep > max(m.run.Current, m.sure.Min)
	}
	handover := waiting && held <= capacity.Accesses*(1+hpa.DefaultTolerance)
	byConnections := budget.Divide(budget.Amount{Accesses: math.Inf(1), Connections: capacity.Connections}, claims, true)
	for i, declared := range budget.Divide(capacity, claims, true) {
		if m := members[i]; !handover || m.limit.cutting() {
			m.keep = max(m.keep, min(m.run.spared(m.limit, declared.Entitled), byConnections[i].Entitled))
		}
	}
}

func (m *member) makeClaims() {
	r, l := m.run, m.limit
	spec, t := r.o.HPA, &r.o.Target
	c := budget.Claim{
		Key: r.key, Terms: *l.budget.Member, Cost: l.cost.forGrowth(), CostUnknown: l.cost.unknown != nil, RateLimited: l.budget.RateLimited,
		Current: r.Current, NearestUp: min(spec.NearestUp(t.Running), spec.Max), Held: r.held(), Lingering: t.lingering(),
		ConnectionsUnknown: l.cost.connections.unknown != nil, Fixed: t.Frozen || l.cost.anyUnknown() != nil,
	}
	m.claim, m.sure = c, c
	if m.sure.Cost.Accesses = l.cost.Accesses; l.cost.doubted != nil {
		m.sure.Cost.Accesses = 0
	}
	if l.cost.connections.doubted != nil {
		m.sure.Cost.Connections = 0
	}
	wakes := r.awake && r.Desired > 0 && !r.o.KEDA.Pause.ScaleOut
	if c.Fixed || r.unmoved() == 0 && !wakes {
		return
	}

	most, hard := r.budgetCeilings()
	if most = min(most, m.elsewhere); r.o.Standby || !r.canGrow() {
		most = min(most, max(r.Current, 1))
	}
	least := max(spec.Min, min(r.Desired, 1))
	if !r.o.canShrink() {
		least = max(least, r.unmoved())
	}
	ask := func(count int, urgent bool) budget.Ask {
		count = max(min(count, most, spec.Max), least)
		_, rest := r.aim(count, urgent, most, hard)
		return budget.Ask{Replicas: count, Rest: rest}
	}
	fill := func(c *budget.Claim) {
		c.Min, c.Live, c.Need = least, ask(r.live, r.stepsUp), ask(r.Desired, r.stepsUp || r.drainIsLate)
	}
	fill(&m.claim)

	// What a default or a kept reading asks for may come out of what is free, but not out of another member.
	// Nor may more replicas for a member whose last ones have not started.
	if r.pods.stuck > 0 {
		most = min(most, r.Current)
	} else if r.doubt || r.floor.doubt {
		most = min(most, max(r.Current, r.sure))
	}
	fill(&m.sure)
}

// settle turns a member's grant into its object's ceiling.
func (m *member) settle() {
	r, l, g := m.run, m.limit, m.grant
	if l.hasRate() && !r.o.Standby && !r.o.Target.Stale {
		l.use.MaxEventsPerSecond = new(g.Accesses / *l.use.AccessesPerEvent)
	}
	if m.claim.Fixed {
		m.warnOfOverdraft()
		return
	}
	need := m.claim.Need.Replicas
	reason := say("shared.part", replicas(need), g.Entitled)
	if l.use.MaxEventsPerSecond != nil {
		reason = reason.and("shared.rate", *l.use.MaxEventsPerSecond, *l.use.AccessesPerEvent)
	}

	if l.correction > 1 {
		reason = reason.and("limit.corrected", l.correction)
	}

	ceiling, hard := g.Ceiling, m.keep
	if m.sure.Need == m.claim.Need {
		ceiling = min(ceiling, m.keep) // or it would be taken back at the next sync
	}
	if m.frozen {
		ceiling = min(ceiling, max(r.Current, m.claim.Min)) // what it was promised earlier may have been handed on since
	}
	switch stays := min(r.stay, m.keep); {
	case ceiling < stays && l.correction > 1 && stays > g.Entitled:
		ceiling, reason = stays, reason.and("limit.spared", stays)
	case ceiling < stays:
		ceiling, reason = stays, reason.and("shared.keeps", stays)
	case ceiling >= min(g.Entitled, m.keep):
	case r.o.Standby || r.o.Target.Stale:
	case m.frozen:
		reason = reason.and("shared.takeover")
	default:
		reason, hard = reason.and("shared.handover", ceiling), ceiling
	}
	switch {
	case r.Desired <= ceiling:
	case r.o.Standby || r.o.Target.Stale:
		reason = say("shared.noLeader")
	case !r.canGrow():
		reason = reason.and("keda.noScaleUp")
	}
	if l.ceiling == policy.MaxReplicas {
		l.yields = ceiling >= need
	}
	l.lower(ceiling, reason)
	l.hard = min(l.hard, max(hard, ceiling, 1))
	if m.warnOfOverdraft(); g.Overdrawn {
		r.warn(Overdrawn, l.budget.Name, "shared.minimumsOverdraw", l.budget.Name)
	}
}

func (m *member) warnOfOverdraft() {
	switch b, over := m.limit.budget, m.grant.Overdraft; {
	case over.Accesses > 0:
		m.run.warn(Overdrawn, b.Name, "shared.overdraftOfAccesses", percent(b.Member.MaxShare), b.Name, over.Accesses)
	case over.Connections > 0:
		m.run.warn(Overdrawn, b.Name, "shared.overdraftOfConnections", percent(b.Member.MaxShare), b.Name, over.Connections)
	}
}
