package decide

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/policy"
)

// floor is the replicas that one window asks for.
type floor struct {
	replicas int
	reason   Message
	doubt    bool // it rests on a reading that cannot be trusted, and so is at least N
}

// floorOf returns a window's whole floor.
func (r *run) floorOf(w *policy.Window, headroom float64) floor {
	f := floor{replicas: w.Min}
	for _, e := range w.Expect {
		s := &r.p.Signals[e.Signal]
		quality, culprit := r.worst(e.Load, s.PerReplica)
		if quality != Unusable {
			if n, why := r.sizeExpected(s, e, headroom); n > f.replicas {
				f.replicas, f.reason = n, why
			}
		}
		if f.doubt = f.doubt || quality < Good; quality < Good && r.n > f.replicas {
			f.replicas, f.reason = r.n, say("floor.inDoubt", culprit.Name)
		}
	}
	return f
}

func (r *run) sizeExpected(s *policy.Signal, e policy.Expectation, headroom float64) (int, Message) {
	load := r.value(e.Load)
	if e.Times > 0 {
		load *= e.Times
	}
	if s.Kind != policy.Total {
		headroom = 0
	}
	n, why := r.size(s, load, max(s.Headroom, headroom))
	if quality, _ := r.worst(s.Partitions); s.Partitions != nil && quality == Good {
		q := r.queue(s)
		if even := evenly(load/q.perReplica, q.partitions); n > q.partitions {
			n, why = q.partitions, why.and("backlog.partitions", q.partitions)
		} else if even > n {
			n, why = even, why.and("backlog.uneven", q.partitions, n)
		}
	}
	if e.Times > 0 {
		return n, say("floor.multiple", e.Times, s.Name, r.value(e.Load), why)
	}
	return n, say("floor.expected", s.Name, why)
}

func (r *run) unsized(w *policy.Window) bool {
	return slices.ContainsFunc(w.Expect, func(e policy.Expectation) bool {
		quality, _ := r.worst(e.Load, r.p.Signals[e.Signal].PerReplica)
		return quality == Unusable
	})
}

// floorNow returns a floor that is open, or on its ramp with so long to go.
func (r *run) floorNow(w *policy.Window, o *Opening, early time.Duration) floor {
	f := r.floorOf(w, max(w.Headroom, r.headroom))
	switch {
	case early > 0:
		share := 1 - early.Seconds()/w.Ramp.Seconds()
		return r.partOf(f, share, say("floor.ramp", percent(share), f.replicas, o.Opens))
	case r.o.Now.Before(o.Start):
		return r.partOf(f, 1, say("floor.lead", f.replicas, o.Start.Sub(o.Opens), o.Start))
	}
	return r.partOf(f, 1, say("floor.open", f.replicas, o.End))
}

func (r *run) rampingDown(w *policy.Window, ended time.Time) floor {
	f, share := r.floorOf(w, w.Headroom), min(1, 1-r.o.Now.Sub(ended).Seconds()/w.RampDown.Seconds())
	return r.partOf(f, share, say("floor.rampDown", percent(share), f.replicas, ended.Add(w.RampDown)))
}

func (r *run) partOf(f floor, share float64, why Message) floor {
	if f.replicas, f.reason = round.Up(float64(f.replicas)*share), why.then(f.reason); f.doubt {
		f.replicas = max(f.replicas, r.n)
	}
	return f
}

// lastEnd returns when a window last closed, if its floor is still ramping down.
func lastEnd(w *policy.Window, now time.Time) (end time.Time) {
	const mostOpenings = 16 // so that one which opens every minute costs little
	for i, after := 0, now.Add(-w.RampDown); i < mostOpenings && after.Before(now); i++ {
		span, ok := w.Schedule.Next(after)
		if !ok || span.End.After(now) {
			break
		}
		after, end = span.End, span.End
	}
	return end
}

// warnOfMultiples says which of a window's multiples give no floor.
func (r *run) warnOfMultiples(w *policy.Window) {
	for _, e := range w.Expect {
		if fault := r.o.Readings[e.Load.Index].Cause; e.Load.Usual != nil && fault != nil {
			r.warn(FloorAtRisk, w.Name, "floor.unknownUsual", w.Name, fault.about(e.Load))
		}
	}
	for _, signal := range w.Skipped {
		r.warn(FloorAtRisk, w.Name, "floor.skippedMultiple", w.Name, signal)
	}
}
