package source

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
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

type failure struct {
	error
	outcome Outcome
}

func (f *failure) Unwrap() error { return f.error }

// WithOutcome marks a query's error with what it says of the source.
func WithOutcome(err error, outcome Outcome) error { return &failure{err, outcome} }

// OutcomeOf returns how a query ended. One whose error is not marked was answered, with something that could not be used.
func OutcomeOf(err error) Outcome {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.outcome
	}
	return Answered
}

// Excerpt makes text from a source fit to quote in a message.
func Excerpt(text string) string { return strings.Join(strings.Fields(format.Clip(text, 300)), " ") }

// NetworkError words the failure of a request to a source. It leaves out the URL, which may contain a credential.
func NetworkError(source string, timeout time.Duration, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return message.NewError("source.timeout", message.Subject, source, timeout)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return message.NewError("source.unreachable", message.Subject, source, message.Private(Excerpt(err.Error())))
}

// StatusError words a source's reply that has only an HTTP status to go by.
func StatusError(source string, status int) error {
	return message.NewError("source.httpStatus", message.Subject, strconv.Itoa(status)+" "+http.StatusText(status), source)
}
