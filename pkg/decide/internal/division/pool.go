package division

import (
	"container/heap"

	"github.com/headroom/headroom/internal/round"
)

// pool hands out room to members, which are sorted by priority and then by key.
type pool struct {
	members []*member
	room    Amount
}

func withoutBacklog(m *member) Ask { return m.WithoutBacklog }

func need(m *member) Ask { return m.Need }

// serveAll serves everyone's present load before anyone's catching up.
func (p *pool) serveAll() {
	for _, ask := range []func(*member) Ask{withoutBacklog, need} {
		for tier := range p.tiers {
			p.fill(tier, ask)
			// Staying put comes before overshooting: a member pushed off 50 falls to 45, not 49.
			p.topUp(tier, ask, func(m *member) bool { return ask(m).Rest <= m.Current })
			p.topUp(tier, ask, func(*member) bool { return true })
		}
	}
}

// tiers yields the members of each priority, highest first.
func (p *pool) tiers(yield func([]*member) bool) {
	for rest := p.members; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Terms.Priority == rest[0].Terms.Priority {
			n++
		}
		if !yield(rest[:n]) {
			return
		}
		rest = rest[n:]
	}
}

func (p *pool) give(m *member, replicas int) {
	m.count += replicas
	p.room = p.room.minus(m.Cost.times(replicas))
}

// topUp takes each chosen member that has all it asked for on to its Rest, if the whole way fits.
func (p *pool) topUp(tier []*member, ask func(*member) Ask, chosen func(*member) bool) {
	for _, m := range tier {
		a := ask(m)
		more := a.Rest - m.count
		wantsMore := more > 0 && m.count >= a.Replicas && a.Rest <= m.most
		if wantsMore && chosen(m) && p.room.fits(m.Cost) >= more {
			p.give(m, more)
		}
	}
}

// fill raises members of one priority toward what they ask for.
func (p *pool) fill(tier []*member, ask func(*member) Ask) {
	var askers queue
	for _, m := range tier {
		goal := min(ask(m).Replicas, m.most)
		if goal > m.count {
			askers = append(askers, asker{m, goal})
		}
	}
	p.fillFairly(askers)
}

// fillFairly is weighted max-min fairness: the next replica goes to whoever uses least for their
// weight. Most replicas go out at once, up to the highest level that fits all; the last few go singly.
func (p *pool) fillFairly(tier queue) {
	level := p.highestLevel(tier)
	waiting := tier[:0]
	for _, a := range tier {
		p.give(a.member, a.shortOf(level))
		if a.count < a.goal {
			waiting = append(waiting, a)
		}
	}
	heap.Init(&waiting)
	for len(waiting) > 0 {
		a := waiting[0]
		if p.room.fits(a.Cost) == 0 || a.count == a.goal {
			heap.Pop(&waiting)
			continue
		}
		p.give(a.member, 1)
		heap.Fix(&waiting, 0)
	}
}

func (p *pool) highestLevel(tier queue) float64 {
	fits := func(level float64) bool {
		room := p.room
		for _, a := range tier {
			room = room.minus(a.Cost.times(a.shortOf(level)))
		}
		return !room.isOverdrawn()
	}
	var low, high float64
	for _, a := range tier {
		high = max(high, float64(a.goal)*a.unit)
	}
	if fits(high) {
		return high
	}
	for range 24 {
		middle := (low + high) / 2
		if fits(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

type asker struct {
	*member
	goal int
}

// shortOf returns the replicas that would take a to level, without passing its goal.
func (a asker) shortOf(level float64) int {
	return max(0, min(round.Up(level/a.unit), a.goal)-a.count)
}

// queue is a heap whose first asker uses least for its weight.
type queue []asker

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(a any)   { *q = append(*q, a.(asker)) }

func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (q queue) Less(i, j int) bool {
	a, b := float64(q[i].count)*q[i].unit, float64(q[j].count)*q[j].unit
	if max(a, b)-min(a, b) <= round.Slack*a {
		return q[i].rank < q[j].rank
	}
	return a < b
}
