package refresh

import "time"

// platformLane carries the platform's own queries. No namespace has this name.
const platformLane = ""

// pool is one source's queue. Each namespace has a lane, and lanes take turns, so one tenant's slow
// queries delay only that tenant's. The Scheduler's lock guards it.
type pool struct {
	lanes    map[string]*lane
	turns    []*lane // those with a feed waiting
	running  int
	warnedAt time.Time
}

type lane struct {
	pool      *pool
	namespace string
	tickets   int // one for each feed that it uses
	series    int // that those have returned
	running   int
	waiting   []*ticket
}

// ticket is one namespace's use of a feed. A feed waits in the lane of each namespace that uses it, and goes
// with the first that has room. So it is still asked once, and no namespace waits behind another's queries.
type ticket struct {
	feed    *feed
	lane    *lane
	users   int
	waiting bool
}

func (p *pool) join(namespace string) *lane {
	l := p.lanes[namespace]
	if l == nil {
		l = &lane{pool: p, namespace: namespace}
		p.lanes[namespace] = l
	}
	l.tickets++
	return l
}

func (l *lane) leave() {
	l.tickets--
	if l.tickets == 0 {
		delete(l.pool.lanes, l.namespace)
	}
}

// enqueue has a feed refreshed, unless that is under way.
func (f *feed) enqueue() {
	if f.state == inFlight {
		return
	}
	f.state = queued
	for _, t := range f.tickets {
		t.wait()
	}
}

func (t *ticket) wait() {
	l := t.lane
	if t.waiting {
		return
	}
	t.waiting = true
	if len(l.waiting) == 0 {
		l.pool.turns = append(l.pool.turns, l)
	}
	l.waiting = append(l.waiting, t)
}

func (l *lane) pop() *ticket {
	t := l.waiting[0]
	t.waiting = false
	l.waiting[0] = nil // for the collector
	l.waiting = l.waiting[1:]
	return t
}

// hasRoom lets a lane run a third as many queries as are free. Alone, that is a quarter of the concurrency.
// However many lanes hang, up to the concurrency, some is left for the next.
// The platform's queries never wait for a tenant's.
func (l *lane) hasRoom(concurrency int) bool {
	if l.namespace == platformLane {
		return l.running < max(1, concurrency/4)
	}
	return 3*l.running < concurrency-l.pool.running
}

// take returns the next ticket whose feed may start, or nil.
func (p *pool) take(concurrency int) *ticket {
	for skipped := 0; skipped < len(p.turns); {
		l := p.turns[0]
		p.turns = p.turns[1:]
		if !l.hasRoom(concurrency) {
			p.turns = append(p.turns, l)
			skipped++
			continue
		}
		skipped = 0
		t := l.pop()
		if len(l.waiting) > 0 {
			p.turns = append(p.turns, l)
		}
		if t.users == 0 || t.feed.state != queued {
			continue // its last user has gone, or another lane has taken it
		}
		t.feed.state = inFlight
		l.running++
		p.running++
		return t
	}
	return nil
}

func (t *ticket) done() {
	t.feed.state = idle
	t.lane.running--
	t.lane.pool.running--
}
