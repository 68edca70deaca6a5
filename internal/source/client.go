// Package source asks Prometheus and VictoriaMetrics, and turns their answers into readings.
//
// It reads the HTTP API itself, because client_golang's query client neither shows VictoriaMetrics's
// isPartial nor bounds the size of a reply.
package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/phrase"
)

// Limits on one reply. The platform's own queries serve a whole fleet, so they may be larger.
const (
	maxTenantBytes    = 4 << 20
	maxTenantSeries   = 10_000
	maxPlatformBytes  = 64 << 20
	maxPlatformSeries = 200_000
)

// Client asks one metrics server.
type Client struct {
	Name            string
	URL             *url.URL
	VictoriaMetrics bool
	Params          url.Values // sent with every query
	Timeout         time.Duration
	Concurrency     int // queries in flight at once
	HTTP            *http.Client
	Observe         func(Outcome, time.Duration) // told of each query that ends; may be nil
}

// Clients are the platform's sources, by name.
type Clients map[string]*Client

// Request is a query. Equal requests share one answer.
type Request struct {
	Source   string
	Expr     string
	Platform bool
	Rows     bool // the series' labels are wanted, to pick rows or pods by
}

func (r Request) limits() (maxBytes int64, maxSeries int) {
	if r.Platform {
		return maxPlatformBytes, maxPlatformSeries
	}
	return maxTenantBytes, maxTenantSeries
}

var errNoSource = errors.New("has no source to ask; pass --prometheus URL or --config FILE")

// Query evaluates a request at a time. Its errors read on from a reading's name, and never hold the URL.
func (cs Clients) Query(ctx context.Context, r Request, at time.Time) (*Answer, error) {
	c := cs[r.Source]
	if c == nil {
		return nil, errNoSource
	}
	maxBytes, maxSeries := r.limits()
	data, err := c.post(ctx, "query", url.Values{"query": {r.Expr}, "time": {unixSeconds(at)}}, maxBytes)
	if err != nil {
		return nil, err
	}
	return parseAnswer(data, r.Rows, maxSeries)
}

func unixSeconds(t time.Time) string {
	return strconv.FormatFloat(float64(t.UnixMilli())/1000, 'f', 3, 64)
}

// result is the data of a successful reply.
type result struct {
	ResultType string
	Result     json.RawMessage
}

// post calls an endpoint of the query API, and refuses any reply that is not whole.
func (c *Client) post(ctx context.Context, endpoint string, form url.Values, maxBytes int64) (_ result, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	began, status := time.Now(), 0
	defer func() { c.observe(ctx, began, outcomeOf(ctx, form.Get("query"), status, err)) }()

	all := url.Values{"timeout": {strconv.FormatFloat(c.Timeout.Seconds(), 'f', -1, 64)}}
	if c.VictoriaMetrics {
		all.Set("deny_partial_response", "1")
		all.Set("latency_offset", "1s") // by default it hides the last 30s, a third of a promo's surge
	} else {
		// Otherwise Thanos with no stores answers with an empty success, which onEmpty: zero reads as no load.
		// Prometheus and Mimir ignore the parameter.
		all.Set("partial_response", "false")
	}
	maps.Copy(all, c.Params)
	maps.Copy(all, form)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL.JoinPath("api/v1", endpoint).String(), strings.NewReader(all.Encode()))
	if err != nil {
		return result{}, c.failure(err)
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header["Idempotency-Key"] = nil // lets net/http retry on a connection that the server had closed
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return result{}, c.failure(err)
	}
	defer resp.Body.Close()
	status = resp.StatusCode
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBytes+1))
	if err != nil {
		return result{}, c.failure(err)
	}
	if int64(len(body)) > maxBytes {
		status = http.StatusRequestEntityTooLarge
		return result{}, fmt.Errorf("got a reply of over %d MiB, which is the limit; aggregate the query with sum by (…)", maxBytes>>20)
	}
	return c.open(status, body)
}

func (c *Client) failure(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("timed out: source %s gave no answer in %s", c.Name, phrase.Duration(c.Timeout))
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // a URL may hold a credential
	}
	return fmt.Errorf("could not reach source %s: %w", c.Name, err)
}

func (c *Client) open(status int, body []byte) (result, error) {
	var reply struct {
		Status    string
		Error     string
		IsPartial bool
		Warnings  []string
		Data      result
	}
	err := json.Unmarshal(body, &reply)
	switch {
	case err == nil && reply.Error != "":
		return result{}, &sourceError{fmt.Errorf("was refused by source %s: %s", c.Name, oneLine(reply.Error)), []string{reply.Error}}
	case status != http.StatusOK:
		return result{}, fmt.Errorf("got HTTP %d %s from source %s", status, http.StatusText(status), c.Name)
	case err != nil || reply.Status != "success":
		return result{}, fmt.Errorf("got a reply from source %s that is not the query API's; check its URL and credentials", c.Name)
	case reply.IsPartial:
		return result{}, fmt.Errorf("got a partial answer from source %s; check its storage nodes", c.Name)
	}
	for _, warning := range reply.Warnings {
		// Thanos reports a partial answer as a warning. Some versions of Prometheus put advice there too.
		if !strings.HasPrefix(warning, "PromQL info") {
			return result{}, &sourceError{fmt.Errorf("got an answer from source %s that may be partial: %s", c.Name, oneLine(warning)), reply.Warnings}
		}
	}
	return reply.Data, nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(phrase.Clip(text, 300)), " ") }
