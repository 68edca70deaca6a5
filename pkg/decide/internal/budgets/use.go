package budgets

import (
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/sizing"
	"github.com/headroom/headroom/pkg/policy"
)

// Use is what a budget makes of an object. A figure that cannot be worked out is nil.
type Use struct {
	Name        string
	MaxReplicas int

	AccessesPerEvent   *float64
	MaxEventsPerSecond *float64 // the permitted rate
	RequiredCapacity   *float64 // accesses/s that would drain the backlog in time

	Shared          bool
	Held            int     // the replicas that count against the budget
	Accesses        float64 // per second, that those can make
	Connections     float64
	AccessLimit     *float64 // the capacity, less what is reserved
	ConnectionLimit *float64

	Measured   *float64 // the accesses/s that the downstream sees, if they are read now
	Correction float64  // by which that has multiplied the costs above; 0 if the budget is not measured

	CostUnknown     bool // so Accesses is 0, whatever the replicas make
	CapacityUnknown bool
	InDoubt         bool // a figure is a default, or is remembered from before its reading failed
}

// Uses returns what each budget came to, in the policy's order. A frozen object has only its shared ones.
func (o *Object) Uses() []Use {
	if len(o.limits) == 0 {
		return nil
	}
	uses := make([]Use, len(o.limits))
	for i := range o.limits {
		uses[i] = o.limits[i].use()
	}
	return uses
}

func (l *limit) use() Use {
	held := l.heldReplicas() + l.facts.LingeringPods()
	u := Use{
		Name:               l.budget.Name,
		MaxReplicas:        l.ceiling,
		MaxEventsPerSecond: l.permittedRate,
		Shared:             l.isShared(),
		Held:               held,
		Accesses:           l.accessesOf(held),
		Connections:        float64(held) * l.declaredCost.connections.value,
		Measured:           l.measured,
		CostUnknown:        l.declaredCost.unknown() != nil,
		CapacityUnknown:    l.capacity.unknown() != nil,
		InDoubt:            l.doubted() != nil,
	}
	if l.knowsAccessesPerEvent() {
		u.AccessesPerEvent = new(l.accessesPerEvent())
		u.RequiredCapacity = l.capacityToDrain()
	}
	if l.limitsAccesses() {
		u.AccessLimit = new(l.capacity.accesses.value)
	}
	if l.limitsConnections() {
		u.ConnectionLimit = new(l.capacity.connections.value)
	}
	if l.loop != nil {
		u.Correction = l.correction
	}
	return u
}

func (l *limit) accessesOf(replicas int) float64 {
	if !l.knowsAccessesPerEvent() {
		return 0
	}
	accesses := float64(replicas) * l.cost().accesses.value
	if l.budget.RateLimited && l.permittedRate != nil {
		return min(accesses, *l.permittedRate*l.accessesPerEvent())
	}
	return accesses
}

// capacityToDrain returns nil unless the budget's signal is a backlog that can be read.
func (l *limit) capacityToDrain() *float64 {
	f := l.facts
	s := &f.Policy.Signals[l.budget.Signal]
	if f.Target.Frozen || s.Kind != policy.Backlog || f.Quality(s.Main, s.ArrivalRate) == observed.Unusable {
		return nil
	}
	rate := sizing.QueueOf(f, s).RateToDrain(s.DrainWithin.Seconds())
	return new(rate*l.accessesPerEvent() + l.reserved)
}
