package server

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	"github.com/headroom/headroom/internal/engine/leader"
)

// dialPeer prepares a connection to another replica, which has the same TLS settings as this one.
func (s *server) dialPeer(address string) (leader.Conn, error) {
	transport := insecure.NewCredentials()
	if s.certificates != nil {
		transport = credentials.NewTLS(s.certificates.client())
	}
	return grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(transport),
		grpc.WithNoProxy(), // HTTPS_PROXY is for sources and chat services
		// The default back-off grows to two minutes, in which nothing would scale down.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{BaseDelay: 250 * time.Millisecond, Multiplier: 2, MaxDelay: 2 * time.Second}, MinConnectTimeout: 5 * time.Second,
		}),
		// TCP's does too, so a connection that has gone silent is replaced.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 5 * time.Second}),
		grpc.WithStaticStreamWindowSize(maxMessageBytes), grpc.WithStaticConnWindowSize(maxMessageBytes),
	)
}

// unlessForwarded applies an interceptor only on the replica that the caller reached, so that a call is counted once.
func unlessForwarded(intercept grpc.UnaryServerInterceptor) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		if leader.Forwarded(ctx) {
			return handler(ctx, req)
		}
		return intercept(ctx, req, info, handler)
	}
}

// publicServices hides the peer service from reflection, which has no description of it.
type publicServices struct{ *grpc.Server }

func (p publicServices) GetServiceInfo() map[string]grpc.ServiceInfo {
	services := p.Server.GetServiceInfo()
	delete(services, leader.PeerService)
	return services
}
