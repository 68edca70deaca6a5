package budgets

import (
	"math"
	"slices"

	"github.com/headroom/headroom/pkg/decide/internal/division"
	"github.com/headroom/headroom/pkg/decide/internal/measured"
	"github.com/headroom/headroom/pkg/hpa"
)

// This file applies package measured's correction to costs, and keeps it from lowering more than it must.

func (l *limit) correctAlone() {
	l.correction = l.loop.Correction()
	alone := []measured.Member{l.asMeasured(l.capacity.accesses.value)}
	verdict := measured.Review(alone)
	l.accept(&verdict, &alone[0])
}

// correct leaves shadows out of what is declared, since they must change nobody's count.
func (g *group) correct() {
	if !slices.ContainsFunc(g.members, func(m *member) bool { return m.loop != nil }) {
		return
	}
	counted := g.withoutShadows()
	if len(counted) == 0 {
		counted = g.members
	}
	if slices.ContainsFunc(g.members, func(m *member) bool { return m.budget.RateLimited }) {
		last := measured.LastCorrection(g.asMeasured(counted))
		for _, m := range g.members {
			m.correction = last
		}
		g.divide() // for the rates that they are keeping to
	}

	verdict := measured.Review(g.asMeasured(counted))
	all := g.asMeasured(g.members)
	for i, m := range g.members {
		m.accept(&verdict, &all[i])
		m.stopGrowth()
	}
}

func (g *group) asMeasured(members []*member) []measured.Member {
	all := make([]measured.Member, len(members))
	for i, m := range members {
		all[i] = m.asMeasured(m.grant.Accesses)
		all[i].OthersUnknown = g.hasUnknownMembers
	}
	return all
}

func (l *limit) asMeasured(permittedAccesses float64) measured.Member {
	m := measured.Member{
		Facts:  l.facts,
		Budget: l.budget,
		Loop:   l.loop,

		Measured:    l.measured,
		Room:        l.capacity.accesses.value,
		Reserved:    l.reserved,
		RoomInDoubt: l.capacity.accesses.doubted != nil,

		AccessesPerEvent:   l.declaredPerEvent,
		AccessesPerReplica: l.declaredCost.accesses.value,
		EventsPerReplica:   l.eventsPerReplica,
		CostInDoubt:        l.declaredCost.accesses.doubted != nil,
	}
	if l.knowsAccessesPerEvent() {
		m.PermittedEvents = permittedAccesses / l.accessesPerEvent()
	}
	return m
}

func (l *limit) accept(v *measured.Verdict, self *measured.Member) {
	l.correction = v.Correction()
	l.supportedCorrection = v.SupportedCorrection()
	if l.loop != nil {
		l.warnings = append(l.warnings, v.Apply(self)...)
	}
}

// cut returns the count that a measured excess is lowering the object to, if one is.
func (l *limit) cut() (to int, isCutting bool) {
	if l.loop == nil || l.doubtedOfAccesses() != nil {
		return 0, false
	}
	return l.loop.CutTo()
}

// sparedByCorrection returns the count under which a correction does not take the object,
// given what would fit without it. It may be over N, since a rollout's surge is no reason to cut.
func (l *limit) sparedByCorrection(uncorrectedFit int) int {
	if to, isCutting := l.cut(); isCutting {
		return to
	}
	return uncorrectedFit
}

// spareFromCorrection gives back what a correction alone would take. Members still make way for one that is entitled
// to more, which could otherwise never get the room, but only by as much of the correction as current readings support.
func spareFromCorrection(members []*member, capacity division.Amount) {
	makesWay := mustMakeWay(members, capacity)
	claims := make([]division.Claim, len(members))
	for i, m := range members {
		counted := 1.0
		if makesWay {
			counted = m.supportedCorrection
		}
		claims[i] = m.certainClaim
		claims[i].Cost.Accesses /= m.correction / counted
	}

	entitled := division.Entitlements(capacity, claims)
	onlyConnections := division.Amount{Accesses: math.Inf(1), Connections: capacity.Connections}
	byConnections := division.Entitlements(onlyConnections, claims)
	for i, m := range members {
		m.mayKeep = max(m.mayKeep, min(m.sparedByCorrection(entitled[i]), byConnections[i]))
	}
}

// mustMakeWay reports whether a member waits for room, while the replicas that run fit at the corrected costs.
func mustMakeWay(members []*member, capacity division.Amount) bool {
	accessesInUse, someoneWaits := 0.0, false
	for _, m := range members {
		claim, current := &m.certainClaim, m.facts.Target.Replicas
		accessesInUse += float64(current) * claim.Cost.Accesses
		someoneWaits = someoneWaits || !claim.Fixed && m.mayKeep > max(current, claim.Min)
	}
	return someoneWaits && accessesInUse <= capacity.Accesses*(1+hpa.DefaultTolerance)
}
