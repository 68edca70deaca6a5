package stack

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"sync/atomic"
)

// Balancer takes the place of a service mesh: each unary gRPC call goes to the next backend in turn,
// and to the one after if that gives no answer.
type Balancer struct {
	Address string

	backends  []string
	transport *http.Transport
	calls     atomic.Int64
}

// Balancer listens on a free port, in plain text.
func (n *Namespace) Balancer(backends ...string) *Balancer {
	n.t.Helper()
	var http2 http.Protocols
	http2.SetUnencryptedHTTP2(true)
	b := &Balancer{Address: FreeAddress(), backends: backends, transport: &http.Transport{Protocols: &http2}}
	listener, err := net.Listen("tcp", b.Address)
	n.Must(err)
	server := &http.Server{Handler: http.HandlerFunc(b.serve), Protocols: &http2}
	go func() { _ = server.Serve(listener) }() // until it is closed
	n.t.Cleanup(func() {
		_ = server.Close()
		b.transport.CloseIdleConnections()
	})
	return b
}

// Trigger is [Headroom.Trigger] through the balancer.
func (b *Balancer) Trigger(policy string, args ...any) Trigger {
	return external(b.Address, fmt.Sprintf(policy, args...))
}

func (b *Balancer) serve(w http.ResponseWriter, r *http.Request) {
	request, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	first := int(b.calls.Add(1))
	for i := range b.backends {
		if b.pass(w, r, request, b.backends[(first+i)%len(b.backends)]) == nil {
			return
		}
	}
	w.WriteHeader(http.StatusServiceUnavailable)
}

// pass makes a call on one backend. It writes nothing unless the whole answer came.
func (b *Balancer) pass(w http.ResponseWriter, r *http.Request, request []byte, backend string) error {
	call, err := http.NewRequestWithContext(r.Context(), r.Method, "http://"+backend+r.URL.Path, bytes.NewReader(request))
	if err != nil {
		return err
	}
	call.Header = r.Header
	response, err := b.transport.RoundTrip(call)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	maps.Copy(w.Header(), response.Header)
	_, _ = w.Write(reply) // the caller has gone
	for name, values := range response.Trailer {
		w.Header()[http.TrailerPrefix+name] = values
	}
	return nil
}
