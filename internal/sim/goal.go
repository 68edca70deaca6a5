package sim

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/pkg/policy"
)

// The settings that a goal is sought over.
var scaleDownWindows = []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour}

const mostHeadroom = 95 // percent

// cheapest returns the run of v with the fewest replica-hours that leaves no more than goal unserved.
// If no setting does, it returns the most generous. Progress is called with each part of the search that ends.
func (s *Simulation) cheapest(ctx context.Context, v Variant, goal float64, progress func(share float64)) (*Run, error) {
	if !s.hasSignal(func(signal policy.Signal) bool { return signal.Kind == policy.Total }) {
		return nil, errors.New("a goal is a share of load left unserved, and only a total signal has one")
	}
	found := make([]*Run, len(scaleDownWindows))
	group, searching := errgroup.WithContext(ctx)
	for i, window := range scaleDownWindows {
		group.Go(func() (err error) {
			found[i], err = s.leastHeadroom(searching, v, window, goal, func(share float64) { progress(share / float64(len(found))) })
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var best *Run
	v.Settings = &Settings{mostHeadroom / 100.0, slices.Max(scaleDownWindows)}
	for _, run := range found {
		if run != nil && (best == nil || run.ReplicaHours < best.ReplicaHours) {
			best, v.Settings = run, run.Settings
		}
	}
	return s.Run(ctx, v)
}

// leastHeadroom bisects for the least headroom that meets the goal. More headroom nearly always serves more,
// but whole replicas and the HPA's tolerance make the edge ragged, so it tries a few steps below that too.
func (s *Simulation) leastHeadroom(ctx context.Context, v Variant, window time.Duration, goal float64, progress func(float64)) (best *Run, err error) {
	const bisections, ragged = 7, 3
	var tried [mostHeadroom + 1]bool
	meets := func(percent int) bool {
		defer progress(1.0 / (bisections + ragged))
		if err != nil || percent < 0 || percent > mostHeadroom || tried[percent] {
			return false
		}
		tried[percent], v.Settings = true, &Settings{float64(percent) / 100, window}
		var run *Run
		var met bool
		if run, met, err = s.score(ctx, v, goal); met && (best == nil || run.ReplicaHours <= best.ReplicaHours) {
			best = run
		}
		return met
	}
	low, high := 0, mostHeadroom+1
	for range bisections {
		if middle := (low + high) / 2; meets(middle) {
			high = middle
		} else {
			low = min(middle+1, high)
		}
	}
	for below := range ragged {
		meets(high - 2 - below)
	}
	return best, err
}

// score is Run with nothing recorded. It gives up once more than goal is unserved.
func (s *Simulation) score(ctx context.Context, v Variant, goal float64) (run *Run, met bool, err error) {
	w, scaler := s.newWorld(v), v.NewScaler()
	for ; w.step < s.Steps; w.step++ {
		if err := w.advance(ctx, scaler); err != nil {
			return nil, false, err
		}
		for i := range w.fleets {
			if w.fleets[i].unserved() > goal {
				return nil, false, nil
			}
		}
	}
	return w.finish(), true, nil
}

func (s *Simulation) hasSignal(match func(policy.Signal) bool) bool {
	return slices.ContainsFunc(s.subjects, func(sub *subject) bool { return slices.ContainsFunc(sub.Policy.Signals, match) })
}
