package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"syscall"
	"time"
)

const (
	postTimeout   = 10 * time.Second
	maxReplyBytes = 64 << 10
)

// failure is why a message was not taken, in our own words: a reply or a client's error may repeat the URL.
type failure struct {
	cause   string
	passing bool          // worth another try,
	wait    time.Duration // no sooner than this
}

func (f failure) after(wait time.Duration) failure {
	f.wait = wait
	return f
}

// post sends a letter once. It follows no redirect, which would take the signed message to someone else.
func (r *Receiver) post(ctx context.Context, transport http.RoundTripper, l *letter) *failure {
	address, secret, err := r.credentials()
	if err != nil {
		return &failure{cause: err.Error(), passing: true} // a Secret may be on its way
	}
	request := &http.Request{Method: http.MethodPost, URL: address, Header: http.Header{
		"Content-Type": {"application/json; charset=utf-8"}, "User-Agent": {"headroom"},
	}}
	body, err := r.service.encode(request, l, secret, time.Now())
	if err != nil {
		return &failure{cause: err.Error()}
	}
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))

	client := http.Client{Transport: transport, Timeout: postTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request.WithContext(ctx))
	if err != nil {
		return &failure{cause: "no answer: " + networkFault(err), passing: true}
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)) // one that is cut short has no code, and is judged by that
	return r.service.judge(response, reply)
}

func networkFault(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the URL's host cannot be looked up"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the host's certificate is not trusted, or is for another name"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return "timed out after " + postTimeout.String()
	}
	return "the connection failed, or what came back was not HTTP"
}

// slackError matches the likes of channel_is_archived, which is all that Slack's reply contains.
var slackError = regexp.MustCompile(`^(invalid|no|channel|action|posting|team|user|too)(_[a-z]{2,12}){1,5}$`)

func (s *service) judge(response *http.Response, reply []byte) *failure {
	status := response.StatusCode
	f := failure{cause: fmt.Sprint("HTTP ", status), passing: status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout}
	f.wait = retryAfter(response.Header.Get("Retry-After"))

	code, coded := s.code(reply)
	switch known, listed := s.codes[code]; {
	case listed:
		f = failure{cause: fmt.Sprintf("%s %d: %s", s.codeKey, code, known.cause), passing: known.passing, wait: max(known.wait, f.wait)}
	case code != 0:
		f.cause = fmt.Sprintf("%s %d: look it up in the service's documentation", s.codeKey, code)
	case status/100 == 2 && (coded || s.codeKey == ""):
		return nil
	case status/100 == 2:
		f.cause += ", but the reply has no " + s.codeKey + "; check that the receiver's type goes with its URL"
	case status/100 == 3:
		f.cause += ": headroom follows no redirect; check the URL in urlFile"
	case slackError.Match(reply):
		f.cause += ": " + string(reply)
	}
	return &f
}

func (s *service) code(reply []byte) (code int, ok bool) {
	var fields map[string]json.RawMessage
	ok = s.codeKey != "" && json.Unmarshal(reply, &fields) == nil && json.Unmarshal(fields[s.codeKey], &code) == nil
	return code, ok
}

func retryAfter(header string) time.Duration {
	const longest = 15 * time.Minute
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, longest)
	}
	at, _ := http.ParseTime(header) // long past, if it is no time
	return min(max(time.Until(at), 0), longest)
}
