package leader

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"
)

const (
	// Pings tell a leader that is gone from a call that is slow. An unanswered one interrupts every call
	// under way, so a silent leader costs the HPA's workers at most watchPeriod + pingTimeout, once.
	pingTimeout = 2 * time.Second
	// kedaTimeout is for a leader that answers pings but not KEDA's calls. A healthy one takes up to 2s,
	// for a query's first reading. The stuck one is then left alone for stuckPause.
	kedaTimeout = 4 * time.Second
	stuckPause  = 30 * time.Second
)

var (
	// errLocal means that the leader gave no answer, and so this replica must.
	errLocal = errors.New("no answer from the leader")
	errStuck = errors.New("it did not answer KEDA's call within " + kedaTimeout.String())

	anySize = grpc.MaxCallRecvMsgSize(math.MaxInt32) // a list of the whole fleet is far over the default 4 MiB
)

// Unary is the interceptor that has the leader answer KEDA's calls and the headroom.v1 API.
func (r *Replica) Unary(
	ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler,
) (any, error) {
	role := r.Role()
	switch {
	case Forwarded(ctx) && role != Leader:
		return nil, errNotLeader
	case info.FullMethod == pingMethod:
		return new(emptypb.Empty), nil
	case Forwarded(ctx):
		reply, err := handler(ctx, req)
		return reply, markOwn(ctx, err)
	case role == Leader || role == Sole:
		return handler(ctx, req)
	}
	reply := replyTo(info.FullMethod)
	if reply == nil {
		return handler(ctx, req)
	}
	err := r.forward(ctx, info.FullMethod, req, reply)
	switch {
	case errors.Is(err, errLocal):
		return handler(ctx, req)
	case err != nil:
		return nil, err
	}
	return reply, nil
}

// asksForKEDA leaves out GetMetricSpec, whose answer is the same everywhere.
func asksForKEDA(method string) bool {
	return method == externalscaler.ExternalScaler_GetMetrics_FullMethodName ||
		method == externalscaler.ExternalScaler_IsActive_FullMethodName
}

// replyTo returns an empty reply for a method that the leader should answer, and otherwise nil.
func replyTo(method string) proto.Message {
	if !asksForKEDA(method) && !strings.HasPrefix(method, "/headroom.v1.") {
		return nil
	}
	name := protoreflect.FullName(strings.Replace(method[1:], "/", ".", 1))
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(name)
	described, ok := found.(protoreflect.MethodDescriptor)
	if !ok {
		return nil
	}
	reply, err := protoregistry.GlobalTypes.FindMessageByName(described.Output().FullName())
	if err != nil {
		return nil
	}
	return reply.New().Interface()
}

// forward makes a call on the leader. Any error but errLocal is for the caller.
func (r *Replica) forward(ctx context.Context, method string, req any, reply proto.Message) error {
	t := r.route()
	if t.conn == nil {
		r.counters.skipped.Inc()
		return errLocal
	}
	call, cancel := t.bind(ctx)
	defer cancel()
	if asksForKEDA(method) {
		defer time.AfterFunc(kedaTimeout, func() { r.router.failed(t, errStuck, stuckPause) }).Stop()
	}
	return r.outcome(ctx, t, t.conn.Invoke(asPeer(call), method, req, reply, anySize))
}

// outcome turns the end of a forwarded call into the leader's answer, the caller's own error, or errLocal.
func (r *Replica) outcome(ctx context.Context, t *route, err error) error {
	own := leadersOwn(err)
	if err == nil || own != nil {
		r.counters.answered.Inc()
		return own.Err()
	}
	if err := callerGone(ctx); err != nil {
		return rpc.FromContextError(err).Err()
	}
	r.counters.failed.Inc()
	switch rpc.Code(err) {
	case codes.Unimplemented, codes.ResourceExhausted, codes.Internal:
		// This call is too new, too large or malformed. One caller must not cut the others off from the leader.
	default:
		r.router.failed(t, err, 0)
	}
	return errLocal
}

// callerGone is ctx.Err, but does not wait for the timer: the leader has the same deadline, and may act on it first.
func callerGone(ctx context.Context) error {
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	return ctx.Err()
}

// ping finds out whether the leader can be reached and still leads.
func (r *Replica) ping(ctx context.Context) {
	t := r.route()
	conn := r.router.leaderConn()
	if conn == nil {
		return
	}
	call, cancel := t.bind(ctx)
	defer cancel()
	call, cancel = context.WithTimeout(call, pingTimeout)
	defer cancel()
	if err := conn.Invoke(asPeer(call), pingMethod, new(emptypb.Empty), new(emptypb.Empty)); err == nil {
		r.router.reached(t)
	} else if ctx.Err() == nil {
		r.router.failed(t, err, 0)
	}
}
