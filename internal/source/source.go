// Package source turns what metrics servers answer into readings and histories. A server is a [Source].
package source

import (
	"context"
	"time"

	"github.com/prometheus/common/model"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/text/message"
)

// Source is a server that evaluates queries. Its errors are messages whose subject is left open, and never contain a URL.
// One that says something of the server's health has an [Outcome].
type Source interface {
	Query(ctx context.Context, r Request, at time.Time) (Vector, error)
	QueryRange(ctx context.Context, r Request, from, until time.Time, step time.Duration) ([]Series[[]model.SamplePair], error)
	// Concurrency is how many queries may be in flight at once.
	Concurrency() int
	// Close frees what is idle, once a new config has replaced the source. A query may still come.
	Close()
}

// Request is a query. Equal requests share one answer.
type Request struct {
	Source   string
	Expr     string
	Platform bool
	Rows     bool // the series' labels are wanted, to pick rows or pods by
}

// Limits returns the most that a reply may have. The platform's own queries serve a whole fleet, so theirs may be larger.
func (r Request) Limits() (maxBytes int64, maxSeries int) {
	if r.Platform {
		return 64 << 20, 200_000
	}
	return 4 << 20, 10_000
}

// Series is one series of a reply.
type Series[T any] struct {
	Labels Labels
	Value  T
}

// Vector is the reply to a query at one time.
type Vector struct {
	Series []Series[float64] // only the first, and with no labels, if the request does not want rows
	Count  int               // of all the series
	// NotNumbers is set if the query ran, but gave something other than plain numbers.
	NotNumbers error
	Triggers   map[TriggerID]TriggerValue // in place of Series, from KEDA's own metrics
}

// Set is the platform's sources, by name.
type Set map[string]Source

var errNoSource = message.NewError("source.none", message.Subject)

// Query evaluates a request at a time.
func (s Set) Query(ctx context.Context, r Request, at time.Time) (*Answer, error) {
	switch {
	case s[r.Source] != nil:
	case r.Source == decode.KEDASource:
		return nil, message.NewError("trigger.noMetrics", message.Subject)
	default:
		return nil, errNoSource
	}
	v, err := s[r.Source].Query(ctx, r, at)
	if err != nil {
		return nil, err
	}
	return &Answer{table: table[float64]{rows: v.Series}, count: v.Count, notNumbers: v.NotNumbers, triggers: v.Triggers}, nil
}
