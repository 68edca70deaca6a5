package decide

import (
	"hash/maphash"
	"math"
	"time"

	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
)

// Floors are the loads of one signal that a policy's windows keep replicas for. Its forecast needs no margin for them.
type Floors []floor

type floor struct {
	schedule *window.Schedule
	load     float64
}

// FloorsOf returns a signal's Floors.
func FloorsOf(p *policy.Policy, s *policy.Signal) Floors {
	var floors Floors
	for i := range p.Windows {
		w := &p.Windows[i]
		load := floorLoad(p, w, s)
		if load > 0 {
			floors = append(floors, floor{w.Schedule, load})
		}
	}
	return floors
}

// floorLoad takes a window at its word where it expects a query or a multiple, whose past values are not known.
// A min counts only with a perReplica that is a number.
func floorLoad(p *policy.Policy, w *policy.Window, s *policy.Signal) float64 {
	load := float64(w.Min) * s.PerReplica.Value
	for _, e := range w.Expect {
		switch {
		case p.Signals[e.Signal].Name != s.Name:
		case e.Load.Query != nil || e.Load.Usual != nil:
			return math.Inf(1)
		case e.Times != 0:
			load = max(load, e.Times*e.Load.Value)
		default:
			load = max(load, e.Load.Value)
		}
	}
	return load
}

// At returns the highest load that an open window keeps replicas for, or 0.
func (floors Floors) At(t time.Time) float64 {
	var highest float64
	for _, f := range floors {
		span, found := f.schedule.Next(t)
		if found && !t.Before(span.Start) {
			highest = max(highest, f.load)
		}
	}
	return highest
}

// Recurring identifies the floors that recur, within this process. It is 0 if there are none.
func (floors Floors) Recurring() uint64 {
	var sum uint64
	for _, f := range floors {
		if !f.schedule.Once() {
			sum += maphash.Comparable(floorSeed, [...]uint64{f.schedule.Hash(floorSeed), math.Float64bits(f.load)})
		}
	}
	return sum
}

var floorSeed = maphash.MakeSeed()
