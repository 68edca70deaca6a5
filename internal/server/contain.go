package server

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/crash"
)

// An HTTP server survives a handler's panic, and a gRPC server does not. The engine keeps a panic to its object;
// these interceptors are for any other, such as one in a preview.

func (s *server) containUnary(
	ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler,
) (reply any, err error) {
	caught := s.contain(info.FullMethod, func() { reply, err = handler(ctx, req) })
	if caught != nil {
		return nil, caught
	}
	return reply, err
}

func (s *server) containStream(
	service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler,
) (err error) {
	caught := s.contain(info.FullMethod, func() { err = handler(service, stream) })
	if caught != nil {
		return caught
	}
	return err
}

func (s *server) contain(method string, handle func()) error {
	caught := crash.Log(s.log, "a call panicked", handle, "method", method)
	if caught != nil {
		return rpc.Error(codes.Internal, caught.Error())
	}
	return nil
}
