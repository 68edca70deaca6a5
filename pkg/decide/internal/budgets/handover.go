package budgets

import (
	"iter"
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/observed"
)

// Handovers returns for each object how long the slowest other member of its shared budgets takes to give replicas up.
func Handovers(objects []*observed.Facts) []time.Duration {
	byBudget := map[string]slowestTwo{}
	for _, f := range objects {
		for name := range sharedBudgetsOf(f) {
			byBudget[name] = byBudget[name].with(f)
		}
	}
	handovers := make([]time.Duration, len(objects))
	for i, f := range objects {
		for name := range sharedBudgetsOf(f) {
			handovers[i] = max(handovers[i], byBudget[name].without(f))
		}
	}
	return handovers
}

func sharedBudgetsOf(f *observed.Facts) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range f.Policy.Budgets {
			b := &f.Policy.Budgets[i]
			if b.Member != nil && !yield(b.Name) {
				return
			}
		}
	}
}

// slowestTwo are the longest release times among a budget's members.
type slowestTwo struct {
	slowest       *observed.Facts
	first, second time.Duration
}

func (s slowestTwo) with(f *observed.Facts) slowestTwo {
	release := releaseTime(f)
	if release > s.first {
		return slowestTwo{slowest: f, first: release, second: s.first}
	}
	s.second = max(s.second, release)
	return s
}

func (s slowestTwo) without(f *observed.Facts) time.Duration {
	if f == s.slowest {
		return s.second
	}
	return s.first
}

func releaseTime(f *observed.Facts) time.Duration {
	const (
		termination = 30 * time.Second // a pod's default grace period
		longest     = time.Hour        // so that one member cannot keep everyone's floors open
	)
	if f.Policy.Shadow || f.Target.Frozen || !f.CanShrink() {
		return 0
	}
	fall := f.HPA.FallTime(f.Target.Replicas, f.HPA.Min)
	return min(max(fall+termination, f.HPA.Recall()), longest)
}
