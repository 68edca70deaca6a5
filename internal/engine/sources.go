package engine

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/common/model"
	"golang.org/x/time/rate"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/crash"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
)

// setup is a config and its sources, which change together.
type setup struct {
	config  *config.Config
	sources source.Set
}

func (e *Engine) newSetup(c *config.Config, sources source.Set) *setup {
	contained := make(source.Set, len(sources))
	for name, s := range sources {
		contained[name] = &containedSource{s, e.log.With("source", name), rate.Sometimes{Interval: time.Minute}}
	}
	return &setup{c, contained}
}

// containedSource turns a panic into a failure of that one query, so only the readings that come from it are in doubt.
type containedSource struct {
	source.Source
	log       *slog.Logger
	sometimes rate.Sometimes
}

func (s *containedSource) Query(ctx context.Context, r source.Request, at time.Time) (v source.Vector, err error) {
	caught := crash.Catch(func() { v, err = s.Source.Query(ctx, r, at) })
	if caught != nil {
		return source.Vector{}, s.failure(caught)
	}
	return v, err
}

func (s *containedSource) QueryRange(
	ctx context.Context, r source.Request, from, until time.Time, step time.Duration,
) (series []source.Series[[]model.SamplePair], err error) {
	caught := crash.Catch(func() { series, err = s.Source.QueryRange(ctx, r, from, until, step) })
	if caught != nil {
		return nil, s.failure(caught)
	}
	return series, err
}

func (s *containedSource) failure(caught error) error {
	s.sometimes.Do(func() {
		s.log.Error("a query panicked (logged at most once a minute)", "error", caught, "stack", crash.Stack(caught))
	})
	return message.NewError("crash.inQuery", message.Subject, caught)
}
