package decide

import (
	"math"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/policy"
)

func (r *run) predictDrains() {
	for i := range r.p.Signals {
		s := &r.p.Signals[i]
		if s.Kind != policy.Backlog {
			continue
		}
		if quality, _ := r.worst(s.Main, s.PerReplica, s.ArrivalRate, s.Partitions); quality != Unusable && !r.tooNegative(s) {
			r.predictDrain(i)
		}
	}
}

func (r *run) predictDrain(signal int) {
	s := &r.p.Signals[signal]
	q, within := r.queue(s), s.DrainWithin.Seconds()

	permitted, tightest := math.Inf(1), (*BudgetUse)(nil)
	for i := range r.limits {
		if l := &r.limits[i]; l.budget.Signal == signal && l.use.MaxEventsPerSecond != nil && *l.use.MaxEventsPerSecond < permitted {
			permitted, tightest = *l.use.MaxEventsPerSecond, &l.use
		}
	}
	working, cause := r.workingReplicas()
	rate := min(q.rateOf(working), permitted)
	drain := Drain{Signal: s.Name, Seconds: q.secondsAt(rate)}
	if tightest != nil && working == r.Desired {
		drain.BestSeconds = q.secondsAt(permitted)
	}
	if r.ceilingBefore(drain.BestSeconds, q, permitted) != nil {
		drain.BestSeconds = nil
	}
	if w := r.ceilingBefore(drain.Seconds, q, rate); w != nil {
		r.Drains = append(r.Drains, Drain{Signal: s.Name, BestSeconds: drain.BestSeconds})
		r.warn(SlowDrain, s.Name, "drain.beforeCeiling",
			s.Name, w.Name, *w.Ceiling, w.Start)
		return
	}
	r.Drains = append(r.Drains, drain)
	if plannedStop := r.ceiling.replicas == 0; plannedStop || rate*(1+round.Slack) >= q.rateToDrain(within) {
		return
	}

	switch {
	case working < r.Desired:
	case tightest != nil && tightest.RequiredCapacity != nil && permitted < q.rateToDrain(within):
		if cause = say("drain.needsCapacity", tightest.Name, *tightest.RequiredCapacity); tightest.Shared {
			cause = say("drain.needsSharedCapacity", tightest.Name, *tightest.RequiredCapacity)
		}
	case r.Desired >= q.partitions:
		cause = say("drain.partitions", q.partitions)
	}
	if drain.Seconds != nil {
		r.warn(SlowDrain, s.Name, "drain.slow", s.Name, format.Seconds(*drain.Seconds), s.DrainWithin, cause)
		return
	}
	if drain.BestSeconds != nil && r.Desired == tightest.MaxReplicas && q.rateOf(r.Desired+1) > permitted {
		cause = say("drain.rounding",
			tightest.Name, permitted, cause)
	}
	r.warn(CannotCatchUp, s.Name, "drain.cannotCatchUp",
		s.Name, q.arriving, rate, max(0, q.arriving-rate), cause)
}

// workingReplicas returns the replicas that can be counted on to drain a backlog, and why there are no more.
func (r *run) workingReplicas() (int, Message) {
	switch started := max(0, r.Current-r.pods.stuck); {
	case r.pods.stuck > 0 && started < r.Desired:
		return started, say("drain.podsNotStarting", r.pods.stuck)
	case !r.canGrow() && r.Desired > r.unmoved():
		return r.unmoved(), say("keda.noScaleUp")
	}
	return r.Desired, say("drain.boundBy", r.Bound.String())
}

// ceilingBefore returns the first window that will cut a drain's rate before so many seconds have passed, or nil.
func (r *run) ceilingBefore(seconds *float64, q queue, rate float64) (first *Opening) {
	for i := range r.Windows {
		o := &r.Windows[i]
		if wait := o.Start.Sub(r.o.Now).Seconds(); seconds != nil && o.Ceiling != nil && wait > 0 && wait < *seconds &&
			q.rateOf(max(*o.Ceiling, r.o.HPA.Min)) < rate && (first == nil || o.Start.Before(first.Start)) {
			first = o
		}
	}
	return first
}
