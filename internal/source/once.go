package source

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// ReadOnce reads inputs at one time, sending each distinct query once. The readings are in the inputs' order.
func (set Set) ReadOnce(ctx context.Context, inputs []*policy.Input, at time.Time) []decide.Reading {
	var (
		mu      sync.Mutex
		results = map[Request]Result{}
		asked   = map[Request]bool{}
		group   errgroup.Group
	)
	group.SetLimit(16)
	ask := func(r Request) {
		if asked[r] {
			return
		}
		asked[r] = true
		group.Go(func() error {
			answer, err := set.Query(ctx, r, at)
			mu.Lock()
			defer mu.Unlock()
			results[r] = Result{Answer: answer, At: at, Err: err}
			return nil
		})
	}
	for _, in := range inputs {
		if in.Query == nil {
			continue
		}
		ask(ValueRequest(in))
		if r, ok := FreshnessRequest(in); ok {
			ask(r)
		}
	}
	_ = group.Wait() // each error is in its result

	readings := make([]decide.Reading, len(inputs))
	for i, in := range inputs {
		if in.Query == nil {
			readings[i] = decide.Read(in, in.Value)
			continue
		}
		freshness, _ := FreshnessRequest(in)
		readings[i] = Reading(in, results[ValueRequest(in)], results[freshness], at)
		if r := &readings[i]; r.Quality == decide.Kept { // one request cannot tell whether KEDA is refreshing a trigger
			*r = decide.Read(in, r.Value)
		}
	}
	return readings
}
