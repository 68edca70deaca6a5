package decide

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/pkg/budget"
	"github.com/headroom/headroom/pkg/policy"
)

// mostAccesses keeps an absurd cost finite, so that no replicas of it cost nothing and not NaN.
const mostAccesses = 1e30

// trust is how far the inputs of a figure can be relied on.
type trust struct {
	doubted *policy.Input // the first that is not a good reading. Such a figure may stop growth, and never lowers a count
	unknown *policy.Input // the first that has no value at all
	old     bool          // one is remembered from before a sleep or a takeover
}

// estimate is what a replica costs, or what there is to spend.
type estimate struct {
	budget.Amount
	trust       // in its Accesses
	connections trust
	// steady is the Accesses at the unfavorable end of their noise. Growth goes by it, so that a ceiling does not flap.
	steady float64
}

// anyUnknown returns an input that has no value at all, or nil.
func (e *estimate) anyUnknown() *policy.Input { return cmp.Or(e.unknown, e.connections.unknown) }

func (e *estimate) forGrowth() budget.Amount {
	return budget.Amount{Accesses: e.steady, Connections: e.Connections}
}

// budgetMemory is what a budget's inputs last read. What they came to is never kept: a grant dates with the load.
type budgetMemory struct {
	name           string
	figures        []figure
	cost, scarcity plateau // scarcity is 1 over the capacity
	loop           *loop   // nil unless the budget is measured
}

type figure struct {
	name  string
	value float64
	old   bool
}

// figureReader reads a budget's inputs, falling back on their last good values.
type figureReader struct {
	readings    []Reading
	before, now []figure
}

func (l *figureReader) read(in *policy.Input, t *trust) float64 {
	reading := &l.readings[in.Index]
	if reading.Quality == Good {
		l.now = append(l.now, figure{name: in.Name, value: reading.Value})
		return reading.Value
	}
	t.doubted = cmp.Or(t.doubted, in)
	i := slices.IndexFunc(l.before, func(f figure) bool { return f.name == in.Name })
	if i >= 0 {
		l.now = append(l.now, l.before[i])
	}
	switch {
	case reading.Quality != Unusable:
		return reading.Value
	case i < 0:
		t.unknown = cmp.Or(t.unknown, in)
		return 0
	}
	t.old = t.old || l.before[i].old
	return l.before[i].value
}

// estimateBudget works out what a replica costs, what there is to spend and how hot the downstream is.
func (r *run) estimateBudget(l *limit, m *budgetMemory) {
	b := l.budget
	inputs := figureReader{readings: r.o.Readings, before: m.figures, now: make([]figure, 0, len(m.figures))}
	l.capacity.Amount = budget.Amount{Accesses: math.Inf(1), Connections: math.Inf(1)}
	if b.MaxConnections != nil {
		l.readConnections(&inputs)
	}
	l.readCapacity(&inputs)
	if b.Accesses != nil {
		r.readCost(l, &inputs)
	}
	if b.Measured != nil {
		if measured := inputs.read(b.Measured, &l.capacity.trust); r.o.Readings[b.Measured.Index].Quality == Good {
			l.use.Measured = &measured
		}
		l.loop = r.followCount(m.loop, b.MeasuredLag)
	}
	m.loop = l.loop
	if b.HoldWhen != nil {
		l.level = inputs.read(b.HoldWhen, &l.levelTrust)
	}
	m.figures = inputs.now

	l.cost.steady, l.capacity.steady = l.cost.Accesses, l.capacity.Accesses
	if l.use.AccessesPerEvent != nil {
		m.cost = m.cost.add(l.cost.Accesses, r.o.Now, r.elapsed)
		l.cost.steady = m.cost.top
	}
	if l.use.AccessLimit != nil && l.capacity.Accesses >= 1 {
		if m.scarcity = m.scarcity.add(1/l.capacity.Accesses, r.o.Now, r.elapsed); m.scarcity.top > m.scarcity.last {
			l.capacity.steady = 1 / m.scarcity.top
		}
	}
}

func (l *limit) readConnections(inputs *figureReader) {
	b := l.budget
	if b.ConnectionsPerReplica != nil {
		l.cost.Connections = inputs.read(b.ConnectionsPerReplica, &l.cost.connections)
	}
	most := inputs.read(b.MaxConnections, &l.capacity.connections)
	if l.capacity.connections.unknown == nil {
		l.capacity.Connections, l.use.ConnectionLimit = most, &most
	}
}

func (l *limit) readCapacity(inputs *figureReader) {
	if l.budget.Capacity == nil {
		return
	}
	capacity := inputs.read(l.budget.Capacity, &l.capacity.trust)
	for _, in := range l.budget.Reserved {
		l.reserved += inputs.read(in, &l.capacity.trust)
	}
	if l.capacity.unknown == nil {
		l.capacity.Accesses = max(0, capacity-l.reserved)
		l.use.AccessLimit = new(l.capacity.Accesses)
	}
}

// readCost leaves an unknown cost at the most that its known inputs allow: a class of unknown share may be every event.
func (r *run) readCost(l *limit, inputs *figureReader) {
	b, t := l.budget, &l.cost.trust
	s, multiple := &r.p.Signals[b.Signal], 1.0
	accesses := inputs.read(b.Accesses, t)
	l.perReplica = inputs.read(s.PerReplica, t)
	for _, c := range b.Classes {
		var own trust
		share := inputs.read(c.Share, &own)
		if own.unknown != nil && c.Factor > 1 {
			share = 1
		}
		multiple += share * (c.Factor - 1)
		*t = trust{cmp.Or(t.doubted, own.doubted), cmp.Or(t.unknown, own.unknown), t.old || own.old}
	}
	if multiple <= 0 { // measured shares of cheap events passed 100% in all
		multiple, t.doubted, t.unknown = 0, b.Classes[0].Share, b.Classes[0].Share
	}
	perEvent := min(accesses*min(multiple, mostAccesses), mostAccesses)
	l.cost.Accesses = min(perEvent*l.perReplica, mostAccesses)
	if t.unknown != nil {
		return
	}
	l.use.AccessesPerEvent = &perEvent
	if quality, _ := r.worst(s.Main, s.ArrivalRate); s.Kind == policy.Backlog && quality != Unusable && !r.o.Target.Frozen {
		l.use.RequiredCapacity = new(r.queue(s).rateToDrain(s.DrainWithin.Seconds())*perEvent + l.reserved)
	}
}
