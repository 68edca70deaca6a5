package signals

import (
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/sizing"
)

// stall is how long consumers have recently stopped for, as a group does at every rebalance.
type stall struct {
	length time.Duration
	seen   time.Time
	rate   float64 // that the replicas could complete then
}

// allowForStalls keeps the replicas that would catch up after a stall with no scale-up, if there has been one.
//
// Each scaling can cause a rebalance. At 750/s, one of 45s leaves 33,750 events, which takes 8 replicas to 9. When
// those have drained it, going back to 8 causes the next one. So a scale-down that had to be undone is not tried again.
func (e *evaluation) allowForStalls(p *proposal, q sizing.Queue) {
	e.episodes.stall = e.nextStall(q, p.replicas)
	length := e.episodes.stall.length
	if length == 0 {
		return
	}
	q.Waiting = q.Arriving * length.Seconds()
	replicas := min(e.Replicas, q.ReplicasToDrain(e.signal.DrainWithin.Seconds()))
	if replicas > p.replicas {
		p.revise(replicas, "backlog.stalled", replicas)
	}
}

func (e *evaluation) nextStall(q sizing.Queue, need int) stall {
	const (
		shortest, longest = time.Minute, 2 * time.Minute
		mostExplained     = 5 * time.Minute // of arrivals waiting
		readingsLag       = 2 * time.Minute
		undoneWithin      = time.Hour
		rememberFor       = 24 * time.Hour
	)
	last, rate := e.episodes.stall, q.RateOf(e.Replicas)
	stalled := need > e.Replicas && rate >= q.Arriving && q.Waiting <= q.Arriving*mostExplained.Seconds()
	undoesScaleDown := e.Within(e.ShrunkAt, undoneWithin) && last.seen.Before(e.ShrunkAt)
	wasABurstReadLate := e.Within(last.seen, readingsLag) && last.rate > 0 && q.Arriving > 1.2*last.rate
	switch {
	case stalled && undoesScaleDown:
		return stall{length: min(max(2*last.length, shortest), longest), seen: e.Now, rate: rate}
	case wasABurstReadLate, !e.Within(last.seen, rememberFor):
		return stall{}
	}
	return last
}
