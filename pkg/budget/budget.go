// Package budget divides a downstream's capacity among the objects that share it, in whole replicas.
// It is pure, and imports only package policy.
package budget

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/policy"
)

// Amount is a quantity of each thing that a downstream limits. As a limit, +Inf means none.
type Amount struct {
	Accesses    float64 // per second
	Connections float64
}

func (a Amount) less(b Amount, times int) Amount {
	return Amount{a.Accesses - b.Accesses*float64(times), a.Connections - b.Connections*float64(times)}
}

func (a Amount) times(n int) Amount {
	return Amount{a.Accesses * float64(n), a.Connections * float64(n)}
}

// fits returns how many replicas of this cost fit in a.
func (a Amount) fits(cost Amount) int {
	n := policy.MaxReplicas
	if cost.Accesses > 0 {
		n = round.Down(a.Accesses / cost.Accesses)
	}
	if cost.Connections > 0 {
		n = min(n, round.Down(a.Connections/cost.Connections))
	}
	return n
}

// Ask is a count that a member wants.
type Ask struct {
	Replicas int
	// Rest is where the HPA would leave the member, which its tolerance can put higher: at 50
	// when 49 are wanted, or at 25 to reach a floor of 24 from 22. It is granted whole or not at all.
	Rest int
}

// Claim is one member's part in a shared budget.
type Claim struct {
	Key         string // namespace/name, which breaks ties
	Terms       policy.Member
	Cost        Amount // of one replica; zero if it cannot be known now
	CostUnknown bool   // its Accesses may be more than Cost says
	RateLimited bool   // its replicas obey a permitted rate, so it can use part of one

	ConnectionsUnknown bool // they may be more than Cost says

	Min  int // granted whatever the capacity
	Live Ask // without any backlog
	Need Ask

	Current   int  // spec.replicas
	NearestUp int  // the lowest count over Current that the HPA can be made to reach
	Held      int  // the most of Current and any count that the HPA may still act on
	Lingering int  // surge and terminating pods, on top of Held
	Fixed     bool // paused or broken: it keeps what it uses, and asks for nothing
}

// Grant is what a member gets.
type Grant struct {
	Entitled  int     // its fair part
	Ceiling   int     // as much of that as others have let go of
	Accesses  float64 // per second: what its replicas may spend between them
	Overdrawn bool    // the members' minimums alone are over the limit
	Overdraft Amount  // what its replicas or its minimum take beyond its max share, at no other member's expense
}

// Divide shares limit among claims. The grants are in the order of the claims, and do not depend on it.
// While frozen, nobody is given more than they use, because what others were promised is not known.
func Divide(limit Amount, claims []Claim, frozen bool) []Grant {
	members := make([]*member, len(claims))
	all := make([]member, len(claims))
	for i := range claims {
		all[i] = newMember(&claims[i], limit)
		members[i] = &all[i]
	}
	slices.SortStableFunc(members, func(a, b *member) int {
		return cmp.Or(cmp.Compare(b.Terms.Priority, a.Terms.Priority), cmp.Compare(a.Key, b.Key))
	})
	for rank, m := range members {
		m.rank = rank
	}

	spare, overdrawn := entitle(limit, members)
	free := release(limit, members, frozen)
	shareOutRest(limit, Amount{min(spare.Accesses, free.Accesses), min(spare.Connections, free.Connections)}, spare, members)

	grants := make([]Grant, len(claims))
	for i, m := range all {
		grants[i] = Grant{Entitled: m.entitled, Ceiling: m.count, Accesses: m.accesses, Overdrawn: overdrawn, Overdraft: m.overdraft()}
	}
	return grants
}

type member struct {
	*Claim
	rank  int
	unit  float64 // the share of the scarcer resource that one replica takes, over the weight
	share Amount  // its max share; unlimited if that is the whole
	quota int     // the replicas that fit in it

	count, most int // of the division in progress
	entitled    int
	accesses    float64
}

func newMember(c *Claim, limit Amount) member {
	share := max(c.Cost.Accesses/max(limit.Accesses, 1e-9), c.Cost.Connections/limit.Connections)
	m := member{Claim: c, unit: max(share/c.Terms.Weight, 1e-18), share: Amount{math.Inf(1), math.Inf(1)}, quota: limit.fits(c.Cost)}
	if c.Terms.MaxShare < 1 {
		m.share = Amount{limit.Accesses * c.Terms.MaxShare, limit.Connections * c.Terms.MaxShare}
		m.quota = m.share.fits(c.Cost)
	}
	return m
}

// charge is what the other members lose to so much use by this one: no more than its max share.
func (m *member) charge(use Amount) Amount {
	return Amount{min(use.Accesses, m.share.Accesses), min(use.Connections, m.share.Connections)}
}

func (m *member) overdraft() Amount {
	use, share := m.Cost.times(max(m.Current, m.Min)), padded(m.share)
	var over Amount
	if use.Accesses > share.Accesses && !m.RateLimited {
		over.Accesses = use.Accesses - m.share.Accesses
	}
	if use.Connections > share.Connections {
		over.Connections = use.Connections - m.share.Connections
	}
	return over
}

// entitle works out each member's fair part, as if all could move at once, and returns what is left.
func entitle(limit Amount, members []*member) (spare Amount, overdrawn bool) {
	for _, m := range members {
		m.most = m.quota
	}
	// A member that the HPA will not move by so little cannot use what it was given. It is pinned
	// where it is, and the rest divide again, so that nobody gives up a replica for nothing.
	var d division
	for again := true; again; {
		d = division{members: members, room: padded(limit)}
		for _, m := range members {
			m.count = m.Min
			if m.Fixed {
				m.count, m.most = m.Held, 0 // its lingering pods delay the others' growth, and take nothing from them
			}
			d.room = d.room.less(m.charge(m.Cost.times(m.count)), 1)
		}
		overdrawn = d.room.Accesses < 0 || d.room.Connections < 0
		d.rounds()

		again = false
		for _, m := range members {
			// In a rollout the HPA comes to rest at the pods that run, surge included, which is no move.
			if m.count > max(m.Current, m.Min) && m.count < m.NearestUp && m.count != m.Need.Rest && !m.Fixed {
				m.most, again = m.Current, true
			}
		}
	}
	// What nobody else wants goes back to the pinned, so that they report their grant as out of reach.
	for _, m := range members {
		if !m.Fixed {
			m.most = m.quota
		}
	}
	for tier := range d.tiers {
		d.fill(tier, func(m *member) int { return m.Need.Replicas })
	}
	for _, m := range members {
		m.entitled = m.count
	}
	return d.room, overdrawn
}

// release lets each member up to its entitlement out of what nobody uses, and returns what is still free.
func release(limit Amount, members []*member, frozen bool) Amount {
	var costliest Amount
	for _, m := range members {
		if m.quota > 0 && max(m.Held, m.Need.Replicas) > 0 {
			costliest = Amount{max(costliest.Accesses, m.Cost.Accesses), max(costliest.Connections, m.Cost.Connections)}
		}
	}
	d := division{members: members, room: padded(limit)}
	for _, m := range members {
		held, cost := max(m.Held, m.Min), m.Cost
		if cost == (Amount{}) {
			cost = costliest // a guess may stop others growing, but must not shrink them
		}
		if m.CostUnknown {
			cost.Accesses = max(cost.Accesses, costliest.Accesses)
		}
		if m.ConnectionsUnknown {
			cost.Connections = costliest.Connections
		}
		use := cost.times(held + m.Lingering)
		if m.RateLimited && held == m.entitled+1 {
			use.Accesses -= cost.Accesses // its last replica runs on the remainder
		}
		d.room = d.room.less(m.charge(use), 1)
		if !m.Fixed {
			m.count, m.most = min(held, m.entitled), m.entitled
		}
	}
	// An earlier grant was made out of room that a minimum, a surge or a higher cost may have taken since.
	for _, m := range members {
		if d.room.Accesses < 0 && m.Cost.Accesses > 0 || d.room.Connections < 0 && m.Cost.Connections > 0 {
			m.count = min(m.count, max(m.Current, m.Min))
		}
	}
	if !frozen {
		d.rounds()
	}
	return d.room
}

// shareOutRest adds the accesses that whole replicas leave over to the members' permitted rates.
func shareOutRest(limit, rest, spare Amount, members []*member) {
	short := func(m *member) bool { return m.count < m.Need.Replicas }
	anyShort := slices.ContainsFunc(members, short)
	takes := func(m *member) bool { return !m.Fixed && m.Cost.Accesses > 0 && short(m) == anyShort }
	var weights float64
	for _, m := range members {
		if takes(m) {
			weights += m.Terms.Weight
		}
	}
	padding := padded(limit).Accesses - limit.Accesses
	for _, m := range members {
		m.accesses = m.charge(m.Cost.times(m.count)).Accesses
		if math.IsInf(limit.Accesses, 1) || !takes(m) {
			continue
		}
		extra := min((rest.Accesses-padding)*m.Terms.Weight/weights, limit.Accesses*m.Terms.MaxShare-m.accesses)
		if extra <= padding {
			continue
		}
		m.accesses += extra
		connections := Amount{Connections: m.Cost.Connections}
		if m.RateLimited && short(m) && m.count == m.entitled &&
			spare.fits(connections) > 0 && (m.Held > m.count || rest.fits(connections) > 0) {
			m.count++
			m.entitled++
			spare, rest = spare.less(connections, 1), rest.less(connections, 1)
		}
	}
}

// padded forgives the error that many subtractions leave in a limit.
func padded(limit Amount) Amount {
	return Amount{limit.Accesses * (1 + round.Slack), limit.Connections * (1 + round.Slack)}
}
