package source

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Outcome is how a query ended, as far as that tells of its source's health.
type Outcome string

// The outcomes. Rejected is the query's fault, and says nothing of the source.
const (
	Answered    Outcome = "answered"
	Rejected    Outcome = "rejected" // the PromQL is bad, or its reply too large
	Throttled   Outcome = "throttled"
	TimedOut    Outcome = "timeout"
	Unreachable Outcome = "unreachable"
	Failed      Outcome = "failed" // any other status, garbage, a partial answer or a failure of storage
)

// Outcomes lists them all.
var Outcomes = []Outcome{Answered, Rejected, Throttled, TimedOut, Unreachable, Failed}

// A sourceError keeps the source's own error or warnings in full, since the cause comes last and a message is clipped.
type sourceError struct {
	error
	texts []string
}

// storageFailures are how Thanos, and VictoriaMetrics before it used 503, say that storage is down. They send
// these with the 422 of a query that joins badly or loads too many samples, so only the text tells the two apart.
var storageFailures = []string{
	"No StoreAPIs available",
	"code = Unavailable",
	"failed to receive any data",
	"dial tcp",
	"cannot obtain connection from a pool",
}

func (c *Client) observe(ctx context.Context, began time.Time, outcome Outcome) {
	if c.Observe != nil && !errors.Is(ctx.Err(), context.Canceled) {
		c.Observe(outcome, time.Since(began))
	}
}

// outcomeOf classifies a query that ended with err. Its HTTP status is 0 if there was no reply.
func outcomeOf(ctx context.Context, query string, status int, err error) Outcome {
	switch {
	case err == nil:
		return Answered
	case ctx.Err() != nil:
		return TimedOut
	}
	var texts []string
	if e, ok := errors.AsType[*sourceError](err); ok {
		texts = e.texts
	}
	switch status {
	case 0:
		return Unreachable
	case http.StatusTooManyRequests:
		return Throttled
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		return Rejected
	case http.StatusUnprocessableEntity:
		if !blamesStorage(strings.Join(texts, "\n"), query) {
			return Rejected
		}
	case http.StatusOK:
		if len(texts) > 0 && !slices.ContainsFunc(texts, isPartialWarning) {
			return Rejected
		}
	}
	return Failed
}

// blamesStorage does not count words that are in the query, because an error may quote it.
func blamesStorage(text, query string) bool {
	return slices.ContainsFunc(storageFailures, func(words string) bool {
		return strings.Contains(text, words) && !strings.Contains(query, words)
	})
}

// isPartialWarning tells a store's warning from the engine's, which is about the query: a histogram with no le label, say.
func isPartialWarning(warning string) bool { return !strings.HasPrefix(warning, "PromQL ") }
