package leader

import (
	"context"
	"errors"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// Stream is the interceptor that has the leader feed StreamIsActive. KEDA's stream stays open when the leader
// changes or is lost, because KEDA waits up to a minute before it opens another.
func (r *Replica) Stream(
	srv any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler,
) error {
	if info.FullMethod != externalscaler.ExternalScaler_StreamIsActive_FullMethodName {
		return handler(srv, stream)
	}
	ctx := stream.Context()
	ref := new(externalscaler.ScaledObjectRef)
	if err := stream.RecvMsg(ref); err != nil {
		return err
	}
	serve := func(t *route) error {
		ctx, cancel := t.bind(ctx)
		defer cancel()
		return handler(srv, &replayed{ServerStream: stream, ctx: ctx, request: ref})
	}

	if Forwarded(ctx) {
		t := r.route()
		if t.to.role != Leader {
			return errNotLeader
		}
		err := serve(t)
		if t.ended() {
			return errNotLeader
		}
		return markOwn(ctx, err)
	}
	for {
		t := r.route()
		if t.conn != nil {
			if err := r.relay(t, ref, stream); !errors.Is(err, errLocal) {
				return err
			}
		}
		if t.ended() {
			continue
		}
		err := serve(t)
		if !t.ended() || ctx.Err() != nil {
			return err
		}
	}
}

// relay copies the leader's stream to KEDA's. Any error but errLocal is for KEDA.
func (r *Replica) relay(t *route, ref *externalscaler.ScaledObjectRef, keda grpc.ServerStream) error {
	call, cancel := t.bind(keda.Context())
	defer cancel()
	leader, err := externalscaler.NewExternalScalerClient(t.conn).StreamIsActive(asPeer(call), ref)
	if err != nil {
		return r.outcome(keda.Context(), t, err)
	}
	for {
		activity, err := leader.Recv()
		if err != nil {
			return r.outcome(keda.Context(), t, err) // even a clean end means that the leader is stopping
		}
		if err := keda.SendMsg(activity); err != nil {
			return err
		}
	}
}

// replayed is a stream whose request has been read already, so that one handler after another can serve it.
type replayed struct {
	grpc.ServerStream
	ctx     context.Context //nolint:containedctx // a stream has a context
	request proto.Message
}

func (s *replayed) Context() context.Context { return s.ctx }

func (s *replayed) RecvMsg(m any) error {
	proto.Merge(m.(proto.Message), s.request)
	return nil
}
