package decide

import (
	"maps"
	"math"
	"slices"

	"github.com/headroom/headroom/pkg/budget"
	"github.com/headroom/headroom/pkg/policy"
)

// seat is one object's place in a shared budget.
type seat struct {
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
	tables, seatsOf, passes := map[string][]*seat{}, make(map[*run][]*seat), 1
	for _, r := range runs {
		for i := range r.limits {
			if l := &r.limits[i]; l.budget.Member != nil {
				s := &seat{run: r, limit: l, elsewhere: policy.MaxReplicas}
				tables[l.budget.Name] = append(tables[l.budget.Name], s)
				seatsOf[r] = append(seatsOf[r], s)
			}
		}
		// What one budget denies an object, it need not claim from another. Each pass is safe alone.
		if len(seatsOf[r]) > 1 {
			passes = 3
		}
	}
	names := slices.Sorted(maps.Keys(tables))
	for range passes {
		for _, name := range names {
			for _, s := range tables[name] {
				s.elsewhere = policy.MaxReplicas
				for _, other := range seatsOf[s.run] {
					if other != s && other.short() {
						s.elsewhere = min(s.elsewhere, max(other.grant.Entitled, min(other.keep, s.run.Current)))
					}
				}
			}
			divide(tables[name])
		}
	}
	for _, name := range names {
		for _, s := range tables[name] {
			s.settle()
		}
	}
}

func (s *seat) short() bool { return !s.claim.Fixed && s.grant.Entitled < s.claim.Need.Replicas }

// divide divides one budget. A shadow member must change nobody's count, so the others divide without
// it, and it is told what it would get if every shadow were live.
func divide(table []*seat) {
	for _, s := range table {
		s.makeClaims()
	}
	live := slices.DeleteFunc(slices.Clone(table), func(s *seat) bool { return s.run.p.Shadow })
	if len(live) < len(table) {
		divideAmong(table)
	}
	divideAmong(live)
}

func divideAmong(seats []*seat) {
	// Members read the same capacity. Should one have read less, or none at all, the least that is known stands.
	capacity := budget.Amount{Accesses: math.Inf(1), Connections: math.Inf(1)}
	sureCapacity := capacity
	claims, frozen, known, differ := make([]budget.Claim, len(seats)), false, false, false
	for i, s := range seats {
		claims[i], differ = s.claim, differ || s.sure != s.claim
		o, c := s.run.o, &s.limit.capacity
		frozen = frozen || o.Standby || o.Target.Stale || o.Now.Before(s.run.Memory.unsettled)
		if o.Target.Frozen {
			continue // its policy may date from an older config
		}
		capacity = budget.Amount{Accesses: min(capacity.Accesses, c.steady), Connections: min(capacity.Connections, c.Connections)}
		if sureCapacity.Connections = capacity.Connections; c.doubted == nil {
			sureCapacity.Accesses = min(sureCapacity.Accesses, c.Accesses)
		}
		known = known || c.unknown == nil
	}
	for i, grant := range budget.Divide(capacity, claims, frozen || !known) {
		seats[i].grant, seats[i].keep, seats[i].frozen = grant, grant.Entitled, frozen || !known
	}
	if !differ && sureCapacity == capacity {
		return
	}
	for i, s := range seats {
		claims[i] = s.sure
	}
	for i, grant := range budget.Divide(sureCapacity, claims, true) {
		seats[i].keep = grant.Entitled
	}
}

func (s *seat) makeClaims() {
	r, l := s.run, s.limit
	spec, t := r.o.HPA, &r.o.Target
	c := budget.Claim{
		Key: r.key, Terms: *l.budget.Member, Cost: l.cost.forGrowth(), CostUnknown: l.cost.unknown != nil, RateLimited: l.budget.RateLimited,
		Current: r.Current, NearestUp: min(spec.NearestUp(t.Running), spec.Max), Held: r.held(), Lingering: t.lingering(),
		Fixed: t.Frozen || l.cost.unknown != nil,
	}
	s.claim, s.sure = c, c
	if s.sure.Cost.Accesses = l.cost.Accesses; l.cost.doubted != nil {
		s.sure.Cost.Accesses = 0
	}
	wakes := r.awake && r.Desired > 0 && !r.o.Pause.ScaleOut
	if c.Fixed || r.unmoved() == 0 && !wakes {
		return
	}

	most, hard := r.budgetCeilings()
	if most = min(most, s.elsewhere); r.o.Standby || !r.canGrow() {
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
	fill(&s.claim)

	// What a default or a kept reading asks for may come out of what is free, but not out of another member.
	// Nor may more replicas for a member whose last ones have not started.
	if r.pods.stuck > 0 {
		most = min(most, r.Current)
	} else if r.doubt || r.floor.doubt {
		most = min(most, max(r.Current, r.sure))
	}
	fill(&s.sure)
}

// settle turns a seat's grant into its object's ceiling.
func (s *seat) settle() {
	r, l, g := s.run, s.limit, s.grant
	if l.hasRate() && !r.o.Standby && !r.o.Target.Stale {
		l.use.MaxEventsPerSecond = new(g.Accesses / *l.use.AccessesPerEvent)
	}
	if s.claim.Fixed {
		s.warnOfOverdraft()
		return
	}
	need := s.claim.Need.Replicas
	reason := say("shared: it asks for %v and its part is %v", replicas(need), g.Entitled)
	if l.use.MaxEventsPerSecond != nil {
		reason = reason.and(", which is %v events/s at a cost of %v each", *l.use.MaxEventsPerSecond, *l.use.AccessesPerEvent)
	}

	ceiling, hard := g.Ceiling, s.keep
	if s.sure.Need == s.claim.Need {
		ceiling = min(ceiling, s.keep) // or it would be taken back at the next sync
	}
	if s.frozen {
		ceiling = min(ceiling, max(r.Current, s.claim.Min)) // what it was promised earlier may have been handed on since
	}
	switch stays := min(r.stay, s.keep); {
	case ceiling < stays:
		ceiling, reason = stays, reason.and("; it keeps %v, since only current and steady figures can lower a count", stays)
	case ceiling >= min(g.Entitled, s.keep):
	case r.o.Standby || r.o.Target.Stale:
	case s.frozen:
		reason = reason.and("; headroom has just taken over, and waits for the HPAs to settle")
	default:
		reason, hard = reason.and("; it has %v until others let go", ceiling), ceiling
	}
	switch {
	case r.Desired <= ceiling:
	case r.o.Standby || r.o.Target.Stale:
		reason = say("shared: only a leader that can see the cluster grants more")
	case !r.canGrow():
		reason = reason.and("; its scale-up is disabled")
	}
	if l.ceiling == policy.MaxReplicas {
		l.yields = ceiling >= need
	}
	l.lower(ceiling, reason)
	l.hard = min(l.hard, max(hard, ceiling, 1))
	if s.warnOfOverdraft(); g.Overdrawn {
		r.warn(Overdrawn, "the members' minimums overdraw %v; lower a minReplicaCount, or raise the budget", l.budget.Name)
	}
}

func (s *seat) warnOfOverdraft() {
	const format = "this object overdraws its %v share of %v by %v; lower its minReplicaCount or its cost, or have the platform raise the share"
	switch b, over := s.limit.budget, s.grant.Overdraft; {
	case over.Accesses > 0:
		s.run.warn(Overdrawn, format, percent(b.Member.MaxShare), b.Name, say("%v accesses/s", over.Accesses))
	case over.Connections > 0:
		s.run.warn(Overdrawn, format, percent(b.Member.MaxShare), b.Name, say("%v connections", over.Connections))
	}
}
