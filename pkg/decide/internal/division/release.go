package division

import (
	"math"
	"slices"
)

// release lets each member up to its entitlement out of what nobody uses, and returns what is still unused.
func release(limit Amount, members []*member, withholdGrowth bool) Amount {
	costliest := highestCost(members)
	p := pool{members: members, room: limit.padded()}
	for _, m := range members {
		p.room = p.room.minus(m.charge(m.inUse(costliest)))
		if !m.Fixed {
			m.count = min(max(m.Held, m.Min), m.entitled)
			m.most = m.entitled
		}
	}

	// An earlier grant was made out of room that a minimum, a surge or a higher cost may have taken since.
	for _, m := range members {
		lacksAccesses := p.room.Accesses < 0 && m.Cost.Accesses > 0
		lacksConnections := p.room.Connections < 0 && m.Cost.Connections > 0
		if lacksAccesses || lacksConnections {
			m.count = min(m.count, max(m.Current, m.Min))
		}
	}
	if !withholdGrowth {
		p.serveAll()
	}
	return p.room
}

func highestCost(members []*member) (highest Amount) {
	for _, m := range members {
		if m.quota > 0 && max(m.Held, m.Need.Replicas) > 0 {
			highest = highest.max(m.Cost)
		}
	}
	return highest
}

// inUse guesses an unknown cost to be the highest. That may stop others growing, and does not shrink them.
func (m *member) inUse(costliest Amount) Amount {
	cost := m.Cost
	if cost == (Amount{}) {
		cost = costliest
	}
	if m.AccessesUnknown {
		cost.Accesses = max(cost.Accesses, costliest.Accesses)
	}
	if m.ConnectionsUnknown {
		cost.Connections = costliest.Connections
	}

	held := max(m.Held, m.Min)
	use := cost.times(held + m.Lingering)
	if m.RateLimited && held == m.entitled+1 {
		use.Accesses -= cost.Accesses // its last replica runs on the remainder
	}
	return use
}

// shareOutRemainder adds the accesses that whole replicas leave over to the members' permitted rates.
// They go to those that are short, or to all if none is.
func shareOutRemainder(limit, unclaimed, unused Amount, members []*member) {
	for _, m := range members {
		m.accesses = m.charge(m.Cost.times(m.count)).Accesses
	}
	if math.IsInf(limit.Accesses, 1) {
		return
	}

	anyIsShort := slices.ContainsFunc(members, (*member).isShort)
	takers := slices.DeleteFunc(slices.Clone(members), func(m *member) bool {
		return m.Fixed || m.Cost.Accesses <= 0 || m.isShort() != anyIsShort
	})
	var weights float64
	for _, m := range takers {
		weights += m.Terms.Weight
	}

	remainder := unclaimed.Min(unused)
	padding := limit.padded().Accesses - limit.Accesses
	for _, m := range takers {
		extra := (remainder.Accesses - padding) * m.Terms.Weight / weights
		extra = min(extra, limit.Accesses*m.Terms.MaxShare-m.accesses)
		if extra <= padding {
			continue
		}
		m.accesses += extra

		// One that obeys its rate gets a replica to spend the extra with, if there are connections for it.
		connections := Amount{Connections: m.Cost.Connections}
		hasConnections := unclaimed.fits(connections) > 0 && (m.Held > m.count || remainder.fits(connections) > 0)
		if m.RateLimited && m.isShort() && m.count == m.entitled && hasConnections {
			m.count++
			m.entitled++
			unclaimed = unclaimed.minus(connections)
			remainder = remainder.minus(connections)
		}
	}
}
