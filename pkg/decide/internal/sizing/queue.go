package sizing

import (
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/policy"
)

// Unpartitioned is the Partitions of a queue whose consumers can divide its work in any way.
const Unpartitioned = policy.MaxReplicas

// Queue is a backlog signal's readings. Rates are in events per second.
type Queue struct {
	Waiting    float64
	Arriving   float64
	PerReplica float64
	Partitions int
}

// QueueOf reads a backlog signal.
func QueueOf(f *observed.Facts, s *policy.Signal) Queue {
	q := Queue{
		Waiting:    f.Value(s.Main),
		Arriving:   f.Value(s.ArrivalRate),
		PerReplica: f.Value(s.PerReplica),
		Partitions: Unpartitioned,
	}
	if s.Partitions != nil {
		q.Partitions = max(1, round.Down(f.Value(s.Partitions)))
	}
	return q
}

// BacklogIsTooNegative reports whether a backlog was read as less than minus a minute of one replica's work.
func BacklogIsTooNegative(f *observed.Facts, s *policy.Signal) bool {
	return -f.Reading(s.Main).Negative > time.Minute.Seconds()*f.Value(s.PerReplica)
}

// EventTime returns how long one replica takes over one event, up to a year. It is 0 if PerReplica is not known.
func (q Queue) EventTime() time.Duration {
	const longest = 365 * 24 * time.Hour
	return time.Duration(min(q.eventSeconds(), longest.Seconds()) * float64(time.Second))
}

func (q Queue) eventSeconds() float64 {
	if q.PerReplica == 0 {
		return 0
	}
	return 1 / q.PerReplica
}

// RateToDrain returns the events per second that empty the queue in so many seconds, or as soon as is possible.
// An event cannot be split: three half-hour jobs take three replicas half an hour, and nine replicas just as long.
func (q Queue) RateToDrain(seconds float64) float64 {
	return q.Arriving + q.Waiting/max(seconds, q.eventSeconds())
}

// ReplicasToDrain returns the replicas for RateToDrain. Catching up takes at most one for each event.
func (q Queue) ReplicasToDrain(seconds float64) int {
	return min(q.ReplicasFor(q.RateToDrain(seconds)), q.ReplicasFor(q.Arriving)+round.Up(q.Waiting))
}

// ReplicasFor returns the fewest replicas whose busiest keeps up with its part of a rate.
func (q Queue) ReplicasFor(rate float64) int { return Evenly(rate/q.PerReplica, q.Partitions) }

// RateOf returns the events per second at which the busiest of the replicas just keeps up.
func (q Queue) RateOf(replicas int) float64 {
	if replicas == 0 || q.Partitions == Unpartitioned {
		return float64(replicas) * q.PerReplica
	}
	busiest := (q.Partitions + replicas - 1) / replicas
	return float64(q.Partitions) / float64(busiest) * q.PerReplica
}

// SecondsAt returns how long the queue takes to empty at a rate, or nil if it never does.
func (q Queue) SecondsAt(rate float64) *float64 {
	if rate <= q.Arriving*(1+round.Slack) {
		return nil
	}
	if q.Waiting == 0 {
		return new(0.0)
	}
	return new(max(q.Waiting/(rate-q.Arriving), q.eventSeconds()))
}

// Evenly rounds replicas up to the fewest whose busiest keeps up. Five consumers would do for 4.5 replicas' work, but
// of 12 partitions two of them would own three, and fall behind for ever. Six own two each.
func Evenly(exact float64, partitions int) int {
	replicas := round.Up(exact)
	if replicas == 0 || replicas >= partitions || partitions == Unpartitioned {
		return replicas
	}
	each := max(1, round.Down(float64(partitions)/exact))
	return (partitions + each - 1) / each
}
