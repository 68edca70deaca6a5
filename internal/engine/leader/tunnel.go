package leader

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"runtime/debug"

	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// maxBodyBytes keeps a tunnelled request within the gRPC server's limit. The page takes no larger one.
const maxBodyBytes = 512 << 10

// tunnelledHeaders are all that the leader is told. Passwords and cookies stay with the replica that checked them.
var tunnelledHeaders = []string{"Accept", "Accept-Language", "Content-Type"}

// HTTP travels between replicas as JSON inside gRPC, because a peer's gRPC address is all that is known of it.
type (
	request struct {
		Method string      `json:"method"`
		URI    string      `json:"uri"`
		Header http.Header `json:"header"`
		Body   []byte      `json:"body"`
	}
	response struct {
		Code    int         `json:"code"`
		Headers http.Header `json:"header"`
		Body    []byte      `json:"body"`
	}
)

// HTTP returns a handler that has the leader answer.
// It uses local if this replica leads or the leader cannot be reached.
func (r *Replica) HTTP(local http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		role := r.Role()
		if role == Standby || role == CutOff {
			if answer, ok := r.tunnel(req); ok {
				maps.Copy(w.Header(), answer.Headers)
				w.WriteHeader(cmp.Or(answer.Code, http.StatusOK))
				_, _ = w.Write(answer.Body) // the caller has gone
				return
			}
		}
		if req.Context().Err() == nil { // an answer would wake this replica for nobody
			local.ServeHTTP(w, req)
		}
	})
}

// tunnel returns the leader's response, if there is one. The request's body can be read again afterwards.
func (r *Replica) tunnel(req *http.Request) (answer response, ok bool) {
	body, err := io.ReadAll(io.LimitReader(req.Body, maxBodyBytes+1))
	req.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), req.Body))
	if err != nil || len(body) > maxBodyBytes {
		return answer, false
	}
	question := request{Method: req.Method, URI: req.URL.RequestURI(), Header: http.Header{}, Body: body}
	for _, name := range tunnelledHeaders {
		if values, ok := req.Header[name]; ok {
			question.Header[name] = values
		}
	}
	sent, _ := json.Marshal(question) // strings and bytes cannot fail
	reply := new(wrapperspb.BytesValue)
	if err := r.forward(req.Context(), httpMethod, wrapperspb.Bytes(sent), reply); err != nil {
		return answer, false
	}
	err = json.Unmarshal(reply.GetValue(), &answer)
	return answer, err == nil
}

// serveTunnel is the leader's end of tunnel.
func (r *Replica) serveTunnel(
	ctx context.Context, sent *wrapperspb.BytesValue, local http.Handler,
) (reply *wrapperspb.BytesValue, err error) {
	var question request
	if err := json.Unmarshal(sent.GetValue(), &question); err != nil {
		return nil, rpc.Errorf(codes.InvalidArgument, "cannot read the forwarded request: %v", err)
	}
	req, err := http.NewRequestWithContext(ctx, question.Method, "/", bytes.NewReader(question.Body))
	if err == nil {
		req.URL, err = url.ParseRequestURI(question.URI)
	}
	if err != nil {
		return nil, rpc.Errorf(codes.InvalidArgument, "cannot read the forwarded request: %v", err)
	}
	maps.Copy(req.Header, question.Header)

	defer func() { // an HTTP server survives a handler's panic, and a gRPC server does not
		cause := recover()
		if cause != nil {
			r.log.Error("panic while serving a forwarded request",
				"path", req.URL.Path, "cause", cause, "stack", string(debug.Stack()))
			err = rpc.Error(codes.Internal, "the leader failed to serve the request; see its log")
		}
	}()
	answer := &response{Headers: http.Header{}}
	local.ServeHTTP(answer, req)
	encoded, err := json.Marshal(answer)
	return wrapperspb.Bytes(encoded), err
}

func (r *response) Header() http.Header { return r.Headers }

func (r *response) WriteHeader(code int) { r.Code = cmp.Or(r.Code, code) }

func (r *response) Write(data []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	r.Body = append(r.Body, data...)
	return len(data), nil
}
