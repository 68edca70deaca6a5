package measured

import (
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/sizing"
	"github.com/headroom/headroom/pkg/policy"
)

// Member is an object that spends a budget. Accesses and events are per second, and costs are as declared.
type Member struct {
	*observed.Facts
	Budget *policy.Budget
	Loop   *Loop // nil if this member's policy does not measure the budget

	Measured    *float64 // what the downstream sees, if that is read now
	Room        float64  // the capacity, less what is reserved
	Reserved    float64
	RoomInDoubt bool

	AccessesPerEvent   float64
	AccessesPerReplica float64
	EventsPerReplica   float64
	PermittedEvents    float64 // if it is rateLimited
	CostInDoubt        bool

	OthersUnknown bool // the budget may have members of which nothing is known
}

func (m *Member) hasScaledWithin(wait time.Duration) bool {
	return !m.NoPast && m.Loop != nil && m.Within(m.Loop.lastMove.at, wait)
}

// findReader returns a member that has read the limit and what is measured.
// It returns nil if there is none, or if the cost of any member that runs is not read now.
func findReader(members []Member) (reader *Member) {
	for i := range members {
		m := &members[i]
		runsAtUnknownCost := m.Budget.Accesses != nil && m.CostInDoubt && m.Target.Replicas > 0
		if m.MayBeOutdated() || m.OthersUnknown || runsAtUnknownCost {
			return nil
		}
		if reader == nil && m.Measured != nil && !m.RoomInDoubt && !m.Target.Frozen {
			reader = m
		}
	}
	return reader
}

func takeSample(reader *Member, members []Member) sample {
	measured := max(0, *reader.Measured-reader.Reserved)
	s := sample{from: reader.Now, measured: exactly(measured)}
	s.declared, s.served = sumDeclared(members, (*Member).events)

	isSwamped := measured > reader.Room && s.declared.high < leastDeclared*reader.Room
	if isSwamped && !reader.NoPast {
		s.declared, s.served = sumDeclared(members, (*Member).eventsWhenSwamped)
	}
	return s
}

// work is the events per second that a member may be working on, and the most that its pods could.
type work struct {
	extent
	possible float64
}

func sumDeclared(members []Member, workOf func(*Member) work) (declared extent, served float64) {
	for i := range members {
		m := &members[i]
		if m.Budget.Accesses == nil || m.CostInDoubt {
			continue
		}
		w := workOf(m)
		if m.Budget.RateLimited {
			w.extent = extent{min(w.low, m.PermittedEvents), min(w.high, m.PermittedEvents)}
		}
		declared.low += w.low * m.AccessesPerEvent
		declared.high += w.high * m.AccessesPerEvent
		served += min(w.high, w.possible) * m.AccessesPerEvent
	}
	return declared, served
}

const secondsToCatchUp = 60 // a backlog that takes longer keeps its consumers busy

func (m *Member) events() work {
	warm := m.WarmPods()
	started := warm
	if !m.NoPast { // pods that are still warming up may be at work
		started = max(warm, m.Target.CountPods(m.Now, 0).Started)
	}
	possible := float64(started) * m.EventsPerReplica

	switch s := m.signalWithGoodReadings(); {
	case s == nil:
		return work{extent{0, possible}, possible}
	case s.ProcessedRate != nil:
		return work{exactly(m.Value(s.ProcessedRate)), possible}
	case s.Kind == policy.Backlog:
		return m.eventsOfBacklog(sizing.QueueOf(m.Facts, s), warm, started)
	default:
		load := m.Value(s.Main)
		return work{extent{min(load, float64(warm)*m.EventsPerReplica), load}, possible}
	}
}

func (m *Member) eventsOfBacklog(q sizing.Queue, warm, started int) work {
	least := min(q.RateToDrain(secondsToCatchUp), q.RateOf(warm))
	possible := float64(min(started, q.Partitions)) * m.EventsPerReplica
	if q.Waiting == 0 {
		return work{extent{least, q.Arriving}, possible}
	}
	return work{extent{least, possible}, possible}
}

// eventsWhenSwamped allows for a downstream that completes few events, so that a processedRate is only the least.
func (m *Member) eventsWhenSwamped() work {
	w, s := m.events(), m.signalWithGoodReadings()
	if s != nil && s.ProcessedRate != nil && sizing.QueueOf(m.Facts, s).RateToDrain(secondsToCatchUp) > w.possible {
		w.high = max(w.high, w.possible)
	}
	return w
}

// signalWithGoodReadings returns the signal whose events the budget charges for, or nil if it is in doubt.
func (m *Member) signalWithGoodReadings() *policy.Signal {
	s := &m.Policy.Signals[m.Budget.Signal]
	policyIsBroken := m.Target.Frozen && !m.KEDA.Pause.All
	if policyIsBroken || m.Quality(s.Main, s.ArrivalRate, s.Partitions, s.ProcessedRate) != observed.Good {
		return nil
	}
	return s
}
