// Package keda is the source of other triggers' values, which KEDA's operator has in its own metrics.
package keda

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/prometheus/common/model"

	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
)

const (
	name     = "KEDA"
	timeout  = 10 * time.Second
	maxBytes = 256 << 20
	// Only the leader of several operators has values, and their Service gives each new connection to any of them.
	mostConnections = 6
)

// Client is a [source.Source] that gives every trigger's value for any request.
type Client struct {
	url  *url.URL
	http *http.Client

	mu   sync.Mutex
	last snapshot
}

// New returns a client for the operator's metrics at a URL. With no path, that is /metrics.
func New(address *url.URL, client *http.Client) *Client {
	if address.Path == "" || address.Path == "/" {
		address = address.JoinPath("metrics")
	}
	return &Client{url: address, http: client}
}

// Concurrency implements [source.Source].
func (c *Client) Concurrency() int { return 1 }

// Close implements [source.Source].
func (c *Client) Close() { c.http.CloseIdleConnections() }

// QueryRange implements [source.Source].
func (c *Client) QueryRange(context.Context, source.Request, time.Time, time.Time, time.Duration) ([]source.Series[[]model.SamplePair], error) {
	return nil, message.NewError("trigger.noHistory", message.Subject)
}

// Query implements [source.Source].
func (c *Client) Query(ctx context.Context, _ source.Request, at time.Time) (source.Vector, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for range mostConnections {
		next, err := c.scrape(ctx)
		if err != nil {
			return source.Vector{}, err
		}
		if len(next.series)+len(next.errors) > 0 {
			return source.Vector{Triggers: c.follow(next, at)}, nil
		}
		c.Close()
	}
	return source.Vector{}, source.WithOutcome(message.NewError("trigger.notTheOperator", message.Subject), source.Failed)
}

func (c *Client) follow(next snapshot, at time.Time) map[source.TriggerID]source.TriggerValue {
	c.mu.Lock()
	defer c.mu.Unlock()
	next.at = at
	next.follow(&c.last)
	c.last = next
	return next.values()
}

func (c *Client) scrape(ctx context.Context) (snapshot, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url.String(), nil)
	if err != nil {
		return snapshot{}, failure(err)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return snapshot{}, failure(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return snapshot{}, source.WithOutcome(source.StatusError(name, resp.StatusCode), source.Failed)
	}
	body := &io.LimitedReader{R: resp.Body, N: maxBytes}
	s, err := parse(body)
	switch {
	case body.N == 0:
		return s, source.WithOutcome(message.NewError("trigger.tooLarge", message.Subject, maxBytes>>20), source.Failed)
	case errors.Is(err, errGarbled):
		return s, source.WithOutcome(err, source.Failed)
	case err != nil:
		return s, failure(err)
	}
	return s, nil
}

func failure(err error) error {
	outcome := source.Unreachable
	if errors.Is(err, context.DeadlineExceeded) {
		outcome = source.TimedOut
	}
	return source.WithOutcome(source.NetworkError(name, timeout, err), outcome)
}
