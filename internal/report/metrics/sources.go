package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/model"

	"github.com/headroom/headroom/internal/source"
)

// Sources counts and times queries. Its series outlast a reload, which makes new clients.
type Sources struct {
	queries   *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

// NewSources registers the sources' metrics.
func NewSources(registry prometheus.Registerer) *Sources {
	return &Sources{
		queries: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "headroom_source_queries_total", Help: "Queries to a source, by how they ended.",
		}, []string{"source", "outcome"}),
		durations: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "headroom_source_query_duration_seconds", Help: "How long those queries took.",
		}, []string{"source"}),
	}
}

// Watch returns the sources with their queries counted and timed.
func (s *Sources) Watch(sources source.Set) source.Set {
	all := make(source.Set, len(sources))
	for name, inner := range sources {
		all[name] = watched{inner, name, s}
		for _, outcome := range source.Outcomes {
			s.queries.WithLabelValues(name, string(outcome)) // from 0, so that rate() sees the first
		}
	}
	return all
}

type watched struct {
	source.Source
	name    string
	metrics *Sources
}

func (w watched) Query(ctx context.Context, r source.Request, at time.Time) (source.Vector, error) {
	began := time.Now()
	v, err := w.Source.Query(ctx, r, at)
	w.observe(ctx, began, err)
	return v, err
}

func (w watched) QueryRange(ctx context.Context, r source.Request, from, until time.Time, step time.Duration) ([]source.Series[[]model.SamplePair], error) {
	began := time.Now()
	series, err := w.Source.QueryRange(ctx, r, from, until, step)
	w.observe(ctx, began, err)
	return series, err
}

func (w watched) observe(ctx context.Context, began time.Time, err error) {
	if !errors.Is(ctx.Err(), context.Canceled) {
		w.metrics.queries.WithLabelValues(w.name, string(source.OutcomeOf(err))).Inc()
		w.metrics.durations.WithLabelValues(w.name).Observe(time.Since(began).Seconds())
	}
}
