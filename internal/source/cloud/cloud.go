// Package cloud signs requests to a managed Prometheus, with each vendor's own library.
//
// Nothing is read or sent before the first request, so a config can be checked where there are no credentials.
package cloud

import (
	"context"
	"net/http"
	"sync"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
)

// A signer adds credentials to a request.
type signer func(*http.Request) error

// Wrap returns next with a source's cloud credentials, if it has any. They are fetched with the client.
func Wrap(next http.RoundTripper, s config.Source, client *http.Client) http.RoundTripper {
	t := &transport{next: next, source: s}
	switch {
	case s.SigV4 != nil:
		t.connect = func(ctx context.Context) (signer, error) { return sigV4(ctx, s.SigV4) }
	case s.AzureAD != nil:
		t.connect = func(context.Context) (signer, error) { return azureAD(s.AzureAD, client) }
	case s.GoogleIAM != nil:
		t.connect = func(ctx context.Context) (signer, error) { return googleIAM(ctx, s.GoogleIAM, client) }
	default:
		return next
	}
	return t
}

type transport struct {
	next    http.RoundTripper
	source  config.Source
	connect func(context.Context) (signer, error)

	mu   sync.Mutex
	sign signer // nil until connect succeeds
}

// RoundTrip does not sign a request that was redirected to another server.
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if own := t.source.URL; req.URL.Host != own.Host || req.URL.Scheme != own.Scheme {
		return t.next.RoundTrip(req)
	}
	req = req.Clone(req.Context())
	sign, err := t.signer(req.Context())
	if err == nil {
		err = sign(req)
	}
	if err != nil {
		return nil, message.NewError("source.noCredentials", source.Excerpt(err.Error()))
	}
	return t.next.RoundTrip(req)
}

func (t *transport) signer(ctx context.Context) (_ signer, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sign == nil {
		t.sign, err = t.connect(ctx)
	}
	return t.sign, err
}

// CloseIdleConnections is what [http.Client] calls.
func (t *transport) CloseIdleConnections() { (&http.Client{Transport: t.next}).CloseIdleConnections() }
