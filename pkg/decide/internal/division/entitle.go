package division

// entitle works out each member's fair part, as if all could move at once, and returns what is left.
func entitle(limit Amount, members []*member) (unclaimed Amount, overdrawn bool) {
	for _, m := range members {
		m.most = m.quota
	}
	var p pool
	for again := true; again; again = pinUnmovable(members) {
		p = grantMinimums(limit, members)
		overdrawn = p.room.isOverdrawn()
		p.serveAll()
	}

	// What nobody else wants goes back to the pinned, so that they report their grant as out of reach.
	for _, m := range members {
		if !m.Fixed {
			m.most = m.quota
		}
	}
	for tier := range p.tiers {
		p.fill(tier, need)
	}
	for _, m := range members {
		m.entitled = m.count
	}
	return p.room, overdrawn
}

func grantMinimums(limit Amount, members []*member) pool {
	p := pool{members: members, room: limit.padded()}
	for _, m := range members {
		m.count = m.Min
		if m.Fixed {
			m.count = m.Held // its lingering pods delay the others' growth, and take nothing from them
			m.most = 0
		}
		p.room = p.room.minus(m.charge(m.Cost.times(m.count)))
	}
	return p
}

// pinUnmovable keeps a member where it is if the HPA will not move it by as little as it was given, and reports whether
// there was one. The rest then divide again, so that nobody gives up a replica for nothing.
func pinUnmovable(members []*member) (pinned bool) {
	for _, m := range members {
		growsTooLittle := m.count > max(m.Current, m.Min) && m.count < m.NearestUp
		isAtRest := m.count == m.Need.Rest // in a rollout that is at the pods that run, surge included, which is no move
		if growsTooLittle && !isAtRest && !m.Fixed {
			m.most = m.Current
			pinned = true
		}
	}
	return pinned
}
