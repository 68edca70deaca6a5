package outlook

import (
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/internal/whatif"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/keda"
	"github.com/headroom/headroom/pkg/policy"
)

// Shortfall is a budget holding a floor back.
type Shortfall struct {
	At      time.Time
	Allowed int
	Budget  string

	group   group
	inForce inForce
}

// limits are a budget's capacity and connections.
type limits struct{ capacity, connections float64 }

const unlimited = 1 << 40

// advisor finds the limits that would be enough. It remembers them, since a budget's members are often short together.
type advisor map[shortfallKey]*limits

type shortfallKey struct {
	first   *Object        // of the group
	owner   *status.Status // of a budget that is not shared
	budget  string
	inForce inForce
}

// explain says what holds a floor back, and what would be enough.
func (a advisor) explain(b *Booking) message.Message {
	s := b.Short
	key := shortfallKey{first: s.group[0], budget: s.Budget, inForce: s.inForce}
	if b.shortBudget().Member == nil {
		key.owner = b.Status
	}
	if _, known := a[key]; !known {
		a[key] = b.enough()
	}
	at := s.At.In(b.Next.Start.Location())
	fix := advice(a[key], b.presentLimits())
	return message.New("outlook.heldBack", b.Next.Name, format.Replicas(b.Next.Floor), s.Budget, s.Allowed, at, fix)
}

func advice(enough *limits, now limits) message.Message {
	if enough == nil {
		return message.New("outlook.notItsLimits")
	}
	capacity := message.New("outlook.capacity", enough.capacity, now.capacity)
	connections := message.New("outlook.connections", enough.connections, now.connections)
	switch {
	case enough.capacity <= now.capacity:
		return connections
	case enough.connections <= now.connections:
		return capacity
	}
	return message.New("and", capacity, connections)
}

func (b *Booking) shortBudget() *policy.Budget { return whatif.Budget(b.Runs, b.Short.Budget) }

func (b *Booking) presentLimits() (l limits) {
	budget := b.shortBudget()
	if budget.Capacity != nil {
		l.capacity = b.Observation.Readings[budget.Capacity.Index].Value
	}
	if budget.MaxConnections != nil {
		l.connections = b.Observation.Readings[budget.MaxConnections.Index].Value
	}
	return l
}

// enough returns the least limits at which the budget holds back no floor. It returns nil if something else is the
// cause: holdWhen, or a figure that cannot be read.
func (b *Booking) enough() *limits {
	if !b.fits(limits{unlimited, unlimited}) {
		return nil
	}
	now := b.presentLimits()
	return &limits{
		capacity:    least(now.capacity, func(v float64) bool { return b.fits(limits{v, unlimited}) }),
		connections: least(now.connections, func(v float64) bool { return b.fits(limits{unlimited, v}) }),
	}
}

// least returns a limit if that fits, and otherwise the least whole number that does.
func least(now float64, fits func(float64) bool) float64 {
	if fits(now) {
		return now
	}
	low := math.Floor(now)
	high := 2*low + 1
	for high < unlimited && !fits(high) {
		low, high = high, 2*high
	}
	for high-low > 1 {
		middle := math.Floor((low + high) / 2)
		if fits(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// fits reports whether the budget that is short would hold back no floor, if it had these limits.
func (b *Booking) fits(l limits) bool {
	g := b.Short.group
	triggers := g.triggers(b.Short.inForce)
	var users []int // the triggers that spend the budget
	i := 0
	for _, object := range g {
		for _, s := range object.Object {
			if s.Fault == nil {
				object.removeOtherObstacles(&triggers[i].Observation)
			}
			budget := b.shortBudgetIn(s)
			if budget != nil {
				l.setIn(&triggers[i].Observation, budget)
				users = append(users, i)
			}
			i++
		}
	}

	outcomes := g.settle(triggers)
	return !slices.ContainsFunc(users, func(i int) bool {
		d := &outcomes[i].Last
		isOver := func(w decide.Opening) bool { return min(w.Floor, triggers[i].Observation.HPA.Max) > d.Desired }
		return d.Bound == decide.Rule{Kind: decide.ByBudget, Name: b.Short.Budget} && slices.ContainsFunc(d.Windows, isOver)
	})
}

// shortBudgetIn returns a trigger's copy of the budget that is short, or nil if it does not spend it.
func (b *Booking) shortBudgetIn(s *status.Status) *policy.Budget {
	short := b.shortBudget()
	if s == b.Status {
		return short
	}
	if short.Member == nil || s.Runs == nil || !s.TargetKnown {
		return nil
	}
	theirs := whatif.Budget(s.Runs, short.Name)
	if theirs == nil || theirs.Member == nil {
		return nil
	}
	return theirs
}

// removeOtherObstacles takes it that whatever else holds the object's floors back will have been fixed too.
func (o *Object) removeOtherObstacles(seen *decide.Observation) {
	seen.KEDA.Pause = keda.Pause{}
	seen.Target.Frozen = false
	for _, b := range o.Bookings {
		seen.HPA.Max = max(seen.HPA.Max, b.Next.Floor)
	}
}

func (l limits) setIn(o *decide.Observation, b *policy.Budget) {
	o.Readings = slices.Clone(o.Readings)
	if b.Capacity != nil {
		o.Readings[b.Capacity.Index].Value = l.capacity
	}
	if b.MaxConnections != nil {
		o.Readings[b.MaxConnections.Index].Value = l.connections
	}
}
