package decide

import (
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/policy"
)

var backlogKind = signalKind{
	propose:  (*run).backlog,
	measure:  func(r *run, s *policy.Signal) Measure { return measureOf(r.value(s.Main), r.value(s.PerReplica)) },
	complete: func(s *policy.Signal) bool { return s.PerReplica != nil && s.ArrivalRate != nil && s.DrainWithin > 0 },
}

// queue is a backlog signal's readings. Rates are in events per second.
type queue struct {
	waiting, arriving, perReplica float64
	partitions                    int // MaxReplicas if it has none
}

func (r *run) queue(s *policy.Signal) queue {
	q := queue{r.value(s.Main), r.value(s.ArrivalRate), r.value(s.PerReplica), policy.MaxReplicas}
	if s.Partitions != nil {
		q.partitions = max(1, round.Down(r.value(s.Partitions)))
	}
	return q
}

// rateToDrain returns the events per second that empty the queue in so many seconds.
func (q queue) rateToDrain(seconds float64) float64 { return q.arriving + q.waiting/seconds }

func (q queue) replicasToDrain(seconds float64) int {
	return evenly(q.rateToDrain(seconds)/q.perReplica, q.partitions)
}

// evenly rounds replicas up to the fewest whose busiest keeps up. Five consumers would do for 4.5 replicas' work, but
// of 12 partitions two of them would own three, and fall behind for ever. Six own two each.
func evenly(exact float64, partitions int) int {
	n := round.Up(exact)
	if n == 0 || n >= partitions || partitions == policy.MaxReplicas {
		return n
	}
	each := max(1, round.Down(float64(partitions)/exact))
	return (partitions + each - 1) / each
}

// rateOf returns the events per second at which the busiest of the replicas just keeps up.
func (q queue) rateOf(replicas int) float64 {
	if replicas == 0 || q.partitions == policy.MaxReplicas {
		return float64(replicas) * q.perReplica
	}
	busiest := (q.partitions + replicas - 1) / replicas
	return float64(q.partitions) / float64(busiest) * q.perReplica
}

// tooNegative reports whether the backlog was read as less than minus a minute of one replica's work.
func (r *run) tooNegative(s *policy.Signal) bool {
	return -r.o.Readings[s.Main.Index].Negative > 60*r.value(s.PerReplica)
}

// secondsAt returns how long the queue takes to empty at a rate, or nil if it never does.
func (q queue) secondsAt(rate float64) *float64 {
	if rate <= q.arriving*(1+round.Slack) {
		return nil
	}
	return new(q.waiting / (rate - q.arriving))
}

func (r *run) backlog(s *policy.Signal, m *episodes) proposal {
	q, within, negative := r.queue(s), s.DrainWithin.Seconds(), r.o.Readings[s.Main.Index].Negative
	if r.tooNegative(s) {
		r.warn(BadReading, s.Name, "reading.negative", s.Name, negative)
		return r.hold(s.Main)
	}
	// Consumers that keep up leave no backlog, so a minute's arrivals count toward being active.
	p := proposal{replicas: q.replicasToDrain(within), reads: q.waiting + 60*q.arriving}
	p.load, p.mostMultiplied, p.partitions = p.replicas, q.partitions, q.partitions
	p.mayBeUnknown = negative < 0 && s.ArrivalRate.Query == nil && q.arriving == 0
	p.exact = min(q.rateToDrain(within)/q.perReplica, float64(q.partitions))
	p.reason = say("backlog.size",
		q.arriving, q.waiting, s.DrainWithin, q.rateToDrain(within), q.perReplica)
	if uneven := round.Up(p.exact); uneven < min(p.replicas, q.partitions) {
		p.reason = p.reason.and("backlog.uneven", q.partitions, uneven)
	}

	if startup := r.startup(); p.replicas > r.n && startup > 0 {
		later := q
		later.waiting = max(0, q.waiting+(q.arriving-q.rateOf(r.n))*startup.Seconds())
		if n := later.replicasToDrain(max(within-startup.Seconds(), within/2)); n > p.replicas {
			p.replicas, p.reason = n, p.reason.and("backlog.startup", startup)
		}
	}
	// Recalculated at each poll, the need decays with the backlog and the drain never ends.
	// So replicas stay until the rest would take them half a minute.
	if n := min(r.n, q.replicasToDrain(30)); n > p.replicas {
		p.replicas, p.reason = n, p.reason.and("backlog.untilDrained", n)
	}
	if n := min(r.n, r.replicasForStall(&m.stall, q, within, p.replicas)); n > p.replicas {
		p.replicas, p.reason = n, p.reason.and("backlog.stalled", n)
	}
	if p.replicas > q.partitions {
		p.replicas, p.reason = q.partitions, p.reason.and("backlog.partitions", q.partitions)
	}
	if r.bottleneckIsElsewhere(s, q, p.replicas) && p.replicas > r.n {
		p.replicas, p.reason = r.n, p.reason.and("backlog.waitsElsewhere")
		p.mostMultiplied = max(r.n, 1)
	}
	if s.OldestAge != nil && r.value(s.OldestAge) > within {
		r.warn(Stuck, s.Name, "backlog.stuck",
			s.Name, format.Seconds(r.value(s.OldestAge)), s.DrainWithin)
	}

	// One replica more in twelve is noise to the HPA, yet can be all that drains the queue.
	if p.replicas > r.n && !r.o.NoPast && q.rateOf(r.n) < q.rateToDrain(1.05*within) && q.waiting > 0 {
		r.drainIsLate = r.drainIsLate || r.o.HPA.NearestUp(r.o.Target.Running) <= q.partitions
	}
	p.catchUp = max(0, p.replicas-evenly(q.arriving/q.perReplica, q.partitions))
	return p
}

// stall is how long consumers have recently stopped for, as a group does at every rebalance.
type stall struct {
	length time.Duration
	seen   time.Time
	rate   float64 // that the replicas could complete then
}

// replicasForStall returns the replicas that would catch up after a stall with no scale-up, or 0 if there has been none.
//
// Each scaling can cause a rebalance. At 750/s, one of 45s leaves 33,750 events, which takes 8 replicas to 9. When
// those have drained it, going back to 8 causes the next one. So a scale-down that had to be undone is not tried again.
func (r *run) replicasForStall(m *stall, q queue, within float64, need int) int {
	const (
		shortest, longest = time.Minute, 2 * time.Minute
		explains          = 5 * time.Minute // of arrivals waiting, at the most
		readingsLag       = 2 * time.Minute
		undoneWithin      = time.Hour
		rememberFor       = 24 * time.Hour
	)
	stalled := need > r.n && q.rateOf(r.n) >= q.arriving && q.waiting <= q.arriving*explains.Seconds()
	switch shrunk := r.memory.shrunk; {
	case stalled && r.within(shrunk, undoneWithin) && m.seen.Before(shrunk):
		*m = stall{min(max(2*m.length, shortest), longest), r.o.Now, q.rateOf(r.n)}
	case r.within(m.seen, readingsLag) && m.rate > 0 && q.arriving > 1.2*m.rate: // it was a burst, whose arrivals were read late
		*m = stall{}
	case !r.within(m.seen, rememberFor):
		*m = stall{}
	}
	if m.length == 0 {
		return 0
	}
	q.waiting = q.arriving * m.length.Seconds()
	return q.replicasToDrain(within)
}

func (r *run) bottleneckIsElsewhere(s *policy.Signal, q queue, need int) bool {
	if s.ProcessedRate == nil {
		return false
	}
	// Replicas with under a second's work waiting are idle, not slow.
	able, done := q.rateOf(r.warmPods()), r.value(s.ProcessedRate)
	if waits := q.waiting > able || q.waiting > 0 && need > r.n; !waits || done >= able/2 {
		return false
	}
	r.warn(Bottleneck, s.Name, "backlog.bottleneck",
		s.Name, done, able)
	return true
}
