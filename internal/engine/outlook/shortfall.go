package outlook

import (
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/keda"
	"github.com/headroom/headroom/pkg/policy"
)

// Shortfall is a budget holding a floor back.
type Shortfall struct {
	At      time.Time
	Allowed int
	Budget  string

	group  group
	member int
	open   string
}

// limits are a budget's capacity and connections.
type limits struct{ capacity, connections float64 }

const unlimited = 1 << 40

// advisor finds the limits that would be enough. It remembers them, since a budget's members are often short together.
type advisor map[shortfallKey]*limits

type shortfallKey struct {
	first        *member
	budget, open string
}

// explain says what holds a floor back, and what would be enough.
func (a advisor) explain(b *Booking) message.Message {
	s := b.Short
	key := shortfallKey{s.group[0], s.Budget, s.open}
	if _, known := a[key]; !known {
		a[key] = s.enough()
	}
	var fix message.Message
	switch enough, now := a[key], s.present(); {
	case enough == nil:
		fix = message.New("outlook.notItsLimits")
	case enough.capacity > now.capacity && enough.connections > now.connections:
		fix = message.New("and", message.New("outlook.capacity", enough.capacity, now.capacity), message.New("outlook.connections", enough.connections, now.connections))
	case enough.capacity > now.capacity:
		fix = message.New("outlook.capacity", enough.capacity, now.capacity)
	default:
		fix = message.New("outlook.connections", enough.connections, now.connections)
	}
	return message.New("outlook.heldBack", b.Next.Name, format.Replicas(b.Next.Floor), s.Budget, s.Allowed, s.At.In(b.Next.Start.Location()), fix)
}

func budgetOf(p *policy.Policy, name string) *policy.Budget {
	if i := slices.IndexFunc(p.Budgets, func(b policy.Budget) bool { return b.Name == name }); i >= 0 {
		return &p.Budgets[i]
	}
	return nil
}

func (s *Shortfall) present() (l limits) {
	m := s.group[s.member]
	b := budgetOf(m.Runs, s.Budget)
	if in := b.MaxConnections; in != nil {
		l.connections = m.Observation.Readings[in.Index].Value
	}
	if b.Capacity != nil {
		l.capacity = m.Observation.Readings[b.Capacity.Index].Value
	}
	return l
}

// enough returns the least limits at which the budget holds back no floor. It returns nil if something else is the
// cause: holdWhen, or a figure that cannot be read.
func (s *Shortfall) enough() *limits {
	now := s.present()
	if !s.fits(limits{unlimited, unlimited}) {
		return nil
	}
	return &limits{
		capacity:    least(now.capacity, func(v float64) bool { return s.fits(limits{v, unlimited}) }),
		connections: least(now.connections, func(v float64) bool { return s.fits(limits{unlimited, v}) }),
	}
}

// least returns a limit if that fits, and otherwise the least whole number that does.
func least(now float64, fits func(float64) bool) float64 {
	if fits(now) {
		return now
	}
	low, high := math.Floor(now), 2*math.Floor(now)+1
	for high < unlimited && !fits(high) {
		low, high = high, 2*high
	}
	for high-low > 1 {
		if middle := math.Floor((low + high) / 2); fits(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

func (s *Shortfall) fits(l limits) bool {
	objects, shared := s.group.objects(s.open), budgetOf(s.group[s.member].Runs, s.Budget).Member != nil
	for i := range objects {
		p, o := objects[i].Policy, &objects[i].Observation
		o.Readings = slices.Clone(o.Readings)
		if m := s.group[i]; m.Fault == nil { // what else holds a floor back will have been fixed too
			o.KEDA.Pause, o.Target.Frozen = keda.Pause{}, false
			for _, booking := range m.bookings {
				o.HPA.Max = max(o.HPA.Max, booking.Next.Floor)
			}
		}
		b := budgetOf(p, s.Budget)
		if b == nil || i != s.member && (!shared || b.Member == nil) {
			continue
		}
		if b.Capacity != nil {
			o.Readings[b.Capacity.Index].Value = l.capacity
		}
		if in := b.MaxConnections; in != nil {
			o.Readings[in.Index].Value = l.connections
		}
	}
	for i, d := range settled(objects) {
		held := func(w decide.Opening) bool { return d.Desired < min(w.Floor, objects[i].Observation.HPA.Max) }
		if d.Bound == (decide.Rule{Kind: decide.ByBudget, Name: s.Budget}) && (shared || i == s.member) && slices.ContainsFunc(d.Windows, held) {
			return false
		}
	}
	return true
}
