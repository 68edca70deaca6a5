package leader

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	rpc "google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// PeerService is the gRPC service that replicas use among themselves. It is not part of the API.
const PeerService = "headroom.internal.Peer"

// Two releases of headroom talk to each other during an upgrade, so these do not change.
const (
	pingMethod   = "/" + PeerService + "/Ping"
	httpMethod   = "/" + PeerService + "/HTTP"
	forwardedKey = "headroom-forwarded"
	// ownErrorType is the status detail that tells the leader's own Unavailable from a broken connection's.
	ownErrorType = "type.googleapis.com/headroom.internal.LeaderError"
)

var errNotLeader = rpc.Error(codes.Unavailable, "that replica is not the leader, or has not loaded the state yet")

// Register adds the peer service to a server that has [Replica.Unary] as an interceptor.
// local answers the requests that another replica's [Replica.HTTP] forwards.
func (r *Replica) Register(server grpc.ServiceRegistrar, local http.Handler) {
	server.RegisterService(&grpc.ServiceDesc{ServiceName: PeerService, Methods: []grpc.MethodDesc{
		method(pingMethod, func(_ context.Context, req *emptypb.Empty) (any, error) { return req, nil }),
		method(httpMethod, func(ctx context.Context, req *wrapperspb.BytesValue) (any, error) {
			return r.serveTunnel(ctx, req, local)
		}),
	}}, nil)
}

type interceptor = grpc.UnaryServerInterceptor

func method[Request any](fullName string, handle func(context.Context, *Request) (any, error)) grpc.MethodDesc {
	return grpc.MethodDesc{
		MethodName: strings.TrimPrefix(fullName, "/"+PeerService+"/"),
		Handler: func(_ any, ctx context.Context, decode func(any) error, intercept interceptor) (any, error) {
			req := new(Request)
			if err := decode(req); err != nil {
				return nil, err
			}
			handler := func(ctx context.Context, _ any) (any, error) { return handle(ctx, req) }
			return intercept(ctx, req, &grpc.UnaryServerInfo{FullMethod: fullName}, handler)
		},
	}
}

// Forwarded reports whether a call came from another replica.
func Forwarded(ctx context.Context) bool {
	return len(metadata.ValueFromIncomingContext(ctx, forwardedKey)) > 0
}

// asPeer marks an outgoing call as forwarded. None of the caller's metadata goes with it.
func asPeer(ctx context.Context) context.Context {
	return metadata.NewOutgoingContext(ctx, metadata.Pairs(forwardedKey, "true"))
}

// markOwn marks an error as the leader's answer to a forwarded call, unless the call was interrupted.
func markOwn(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	s := rpc.Convert(err).Proto()
	s.Message = strings.ToValidUTF8(s.Message, "\uFFFD") // gRPC would drop the details
	s.Details = append(s.Details, &anypb.Any{TypeUrl: ownErrorType})
	return rpc.ErrorProto(s)
}

// leadersOwn undoes markOwn. It returns nil for an error that has no mark.
func leadersOwn(err error) *rpc.Status {
	s := rpc.Convert(err).Proto()
	i := slices.IndexFunc(s.GetDetails(), func(detail *anypb.Any) bool { return detail.GetTypeUrl() == ownErrorType })
	if i < 0 {
		return nil
	}
	s.Details = slices.Delete(s.Details, i, i+1)
	return rpc.FromProto(s)
}
