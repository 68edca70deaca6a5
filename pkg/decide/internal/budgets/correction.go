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
// given what the declared costs would allow. It may be over N, since a rollout's surge is no reason to cut.
func (l *limit) sparedByCorrection(declaredFit int) int {
	if to, isCutting := l.cut(); isCutting {
		return to
	}
	return declaredFit
}

// spareFromCorrection gives back what a correction alone would take. Members whose replicas fit at the corrected costs
// still make way for one that is entitled to more, which could otherwise never get the room.
func spareFromCorrection(members []*member, capacity division.Amount) {
	claims := make([]division.Claim, len(members))
	accessesInUse, someoneWaits := 0.0, false
	for i, m := range members {
		claim, current := m.certainClaim, m.facts.Target.Replicas
		accessesInUse += float64(current) * claim.Cost.Accesses
		someoneWaits = someoneWaits || !claim.Fixed && m.mayKeep > max(current, claim.Min)
		claims[i] = claim
		claims[i].Cost.Accesses /= m.correction
	}
	mustMakeWay := someoneWaits && accessesInUse <= capacity.Accesses*(1+hpa.DefaultTolerance)

	atDeclaredCosts := division.Entitlements(capacity, claims)
	byConnections := division.Entitlements(division.Amount{Accesses: math.Inf(1), Connections: capacity.Connections}, claims)
	for i, m := range members {
		_, isCutting := m.cut()
		if isCutting || !mustMakeWay {
			m.mayKeep = max(m.mayKeep, min(m.sparedByCorrection(atDeclaredCosts[i]), byConnections[i]))
		}
	}
}
