// Package prometheus is the source for Prometheus, VictoriaMetrics and other servers with that query API.
//
// It reads the HTTP API itself, because client_golang's query client neither shows VictoriaMetrics's
// isPartial nor bounds the size of a reply.
package prometheus

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	promconfig "github.com/prometheus/common/config"
	"github.com/prometheus/common/model"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
)

// Client is a [source.Source] that asks one server.
type Client struct {
	settings config.Source
	http     *http.Client
}

// Connect returns a client that uses the source's HTTP settings. It reads their TLS files, and sends nothing yet.
func Connect(s config.Source) (*Client, error) {
	client, err := promconfig.NewClientFromConfig(s.HTTP, s.Name, promconfig.WithUserAgent("headroom"))
	return New(s, client), err
}

// New returns a client that ignores those settings.
func New(s config.Source, client *http.Client) *Client { return &Client{s, client} }

// Concurrency implements [source.Source].
func (c *Client) Concurrency() int { return c.settings.Concurrency }

// Close implements [source.Source].
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Query implements [source.Source].
func (c *Client) Query(ctx context.Context, r source.Request, at time.Time) (source.Vector, error) {
	maxBytes, maxSeries := r.Limits()
	data, err := c.post(ctx, "query", url.Values{"query": {r.Expr}, "time": {unixSeconds(at)}}, maxBytes)
	if err != nil {
		return source.Vector{}, err
	}
	return parseAnswer(data, r.Rows, maxSeries)
}

// QueryRange implements [source.Source].
func (c *Client) QueryRange(ctx context.Context, r source.Request, from, until time.Time, step time.Duration) ([]source.Series[[]model.SamplePair], error) {
	maxBytes, _ := r.Limits()
	data, err := c.post(ctx, "query_range", url.Values{
		"query": {r.Expr}, "start": {unixSeconds(from)}, "end": {unixSeconds(until)}, "step": {strconv.FormatFloat(step.Seconds(), 'f', -1, 64)},
	}, maxBytes)
	if err != nil {
		return nil, err
	}
	var matrix []struct {
		Metric source.Labels
		Values []model.SamplePair
	}
	if data.ResultType != "matrix" || json.Unmarshal(data.Result, &matrix) != nil {
		return nil, errGarbled
	}
	series := make([]source.Series[[]model.SamplePair], len(matrix))
	for i, s := range matrix {
		series[i].Labels, series[i].Value = s.Metric, s.Values
	}
	return series, nil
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
	ctx, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()
	status := 0
	defer func() {
		if err != nil {
			err = source.WithOutcome(err, outcomeOf(ctx, form.Get("query"), status, err))
		}
	}()

	all := url.Values{"timeout": {strconv.FormatFloat(c.settings.Timeout.Seconds(), 'f', -1, 64)}}
	if c.settings.Flavor == "victoriametrics" {
		all.Set("deny_partial_response", "1")
		all.Set("latency_offset", "1s") // by default it hides the last 30s, a third of a promo's surge
	} else {
		// Otherwise Thanos with no stores answers with an empty success, which onEmpty: zero reads as no load.
		// Prometheus and Mimir ignore the parameter.
		all.Set("partial_response", "false")
	}
	maps.Copy(all, c.settings.Params)
	maps.Copy(all, form)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.settings.URL.JoinPath("api/v1", endpoint).String(), strings.NewReader(all.Encode()))
	if err != nil {
		return result{}, c.failure(err)
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header["Idempotency-Key"] = nil // lets net/http retry on a connection that the server had closed
	resp, err := c.http.Do(req)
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
		return result{}, message.NewError("source.tooLarge", message.Subject, int(maxBytes>>20))
	}
	return c.open(status, body)
}

func (c *Client) failure(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return message.NewError("source.timeout", message.Subject, c.settings.Name, c.settings.Timeout)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // a URL may contain a credential
	}
	return message.NewError("source.unreachable", message.Subject, c.settings.Name, message.Private(err.Error()))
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
		return result{}, &sourceError{message.NewError("source.refused", message.Subject, c.settings.Name, source.Excerpt(reply.Error)), []string{reply.Error}}
	case status != http.StatusOK:
		return result{}, message.NewError("source.httpStatus", message.Subject, strconv.Itoa(status)+" "+http.StatusText(status), c.settings.Name)
	case err != nil || reply.Status != "success":
		return result{}, message.NewError("source.notTheAPI", message.Subject, c.settings.Name)
	case reply.IsPartial:
		return result{}, message.NewError("source.partial", message.Subject, c.settings.Name)
	}
	for _, warning := range reply.Warnings {
		// Thanos reports a partial answer as a warning. Some versions of Prometheus put advice there too.
		if !strings.HasPrefix(warning, "PromQL info") {
			return result{}, &sourceError{message.NewError("source.maybePartial", message.Subject, c.settings.Name, source.Excerpt(warning)), reply.Warnings}
		}
	}
	return reply.Data, nil
}
