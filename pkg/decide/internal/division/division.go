// Package division divides a downstream's capacity among the objects that share it, in whole replicas.
// It remembers nothing, and imports only package policy.
package division

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/pkg/policy"
)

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
	RateLimited bool // its replicas obey a permitted rate, so it can use part of one

	Cost               Amount // of one replica; zero if it cannot be known now
	AccessesUnknown    bool   // they may be more than Cost says
	ConnectionsUnknown bool   // the same

	Min            int // granted whatever the capacity
	WithoutBacklog Ask
	Need           Ask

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
// If growth is withheld, nobody is given more than they use, because what others were promised is not known.
func Divide(limit Amount, claims []Claim, withholdGrowth bool) []Grant {
	members := make([]member, len(claims))
	ranked := make([]*member, len(claims))
	for i := range claims {
		members[i] = newMember(&claims[i], limit)
		ranked[i] = &members[i]
	}
	slices.SortStableFunc(ranked, func(a, b *member) int {
		return cmp.Or(cmp.Compare(b.Terms.Priority, a.Terms.Priority), cmp.Compare(a.Key, b.Key))
	})
	for rank, m := range ranked {
		m.rank = rank
	}

	unclaimed, overdrawn := entitle(limit, ranked)
	unused := release(limit, ranked, withholdGrowth)
	shareOutRemainder(limit, unclaimed, unused, ranked)

	grants := make([]Grant, len(claims))
	for i, m := range members {
		grants[i] = Grant{
			Entitled: m.entitled, Ceiling: m.count, Accesses: m.accesses,
			Overdrawn: overdrawn, Overdraft: m.overdraft(),
		}
	}
	return grants
}

// Entitlements returns each claim's fair part, with no regard to what the others still use.
func Entitlements(limit Amount, claims []Claim) []int {
	entitlements := make([]int, len(claims))
	for i, grant := range Divide(limit, claims, true) {
		entitlements[i] = grant.Entitled
	}
	return entitlements
}

type member struct {
	*Claim
	rank     int
	unit     float64 // the share of the scarcer resource that one replica takes, over the weight
	maxShare Amount  // unlimited if that is the whole
	quota    int     // the replicas that fit in it

	count, most int // of the division in progress
	entitled    int
	accesses    float64
}

func newMember(c *Claim, limit Amount) member {
	shareOfOne := max(c.Cost.Accesses/max(limit.Accesses, 1e-9), c.Cost.Connections/limit.Connections)
	m := member{
		Claim:    c,
		unit:     max(shareOfOne/c.Terms.Weight, 1e-18),
		maxShare: Amount{math.Inf(1), math.Inf(1)},
		quota:    limit.fits(c.Cost),
	}
	if c.Terms.MaxShare < 1 {
		m.maxShare = limit.scaled(c.Terms.MaxShare)
		m.quota = m.maxShare.fits(c.Cost)
	}
	return m
}

// charge is what the other members lose to so much use by this one: no more than its max share.
func (m *member) charge(use Amount) Amount { return use.Min(m.maxShare) }

func (m *member) isShort() bool { return m.count < m.Need.Replicas }

func (m *member) overdraft() (over Amount) {
	use, allowed := m.Cost.times(max(m.Current, m.Min)), m.maxShare.padded()
	if use.Accesses > allowed.Accesses && !m.RateLimited {
		over.Accesses = use.Accesses - m.maxShare.Accesses
	}
	if use.Connections > allowed.Connections {
		over.Connections = use.Connections - m.maxShare.Connections
	}
	return over
}
