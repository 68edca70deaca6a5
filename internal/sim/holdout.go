package sim

import (
	"context"
	"slices"
	"time"
)

// ShortestHoldout is the least load that is worth dividing into a part to tune on and a part to test on.
const ShortestHoldout = 3 * 24 * time.Hour

// A Holdout is how settings that were tuned on the first part of the load did on the rest.
type Holdout struct {
	TunedOn, TestedOn time.Duration
	Unserved          float64 // the worst of the objects that met the goal on the first part
}

func (s *Simulation) holdout(ctx context.Context, goal float64, progress func(float64)) (*Holdout, error) {
	first := s.Steps * 2 / 3
	tuned, err := s.head(first).cheapest(ctx, Headroom(), goal, progress)
	if err != nil {
		return nil, err
	}
	run, err := s.Run(ctx, tuned)
	if err != nil {
		return nil, err
	}
	h := &Holdout{TunedOn: time.Duration(first) * s.Step, TestedOn: time.Duration(s.Steps-first) * s.Step}
	for _, o := range run.Objects {
		for _, signal := range o.Signals {
			metGoal := sum(signal.Excess[:first]) <= goal*sum(signal.Load[:first])
			lostLater := sum(signal.Excess[first:])
			if signal.Counts == Lost && metGoal && lostLater > 0 {
				h.Unserved = max(h.Unserved, lostLater/sum(signal.Load[first:]))
			}
		}
	}
	return h, nil
}

// head returns the simulation of the first steps alone.
func (s *Simulation) head(steps int) *Simulation {
	head := *s
	head.Steps = steps
	head.subjects = nil
	for _, sub := range s.subjects {
		sub = new(*sub)
		sub.inputs = slices.Clone(sub.inputs)
		for i := range sub.inputs {
			series := &sub.inputs[i]
			series.sum = series.constant * float64(steps)
			if series.actual != nil {
				series.sum = sum(series.actual[:steps])
			}
		}
		head.subjects = append(head.subjects, sub)
	}
	return &head
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
