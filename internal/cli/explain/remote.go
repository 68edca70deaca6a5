package explain

import (
	"context"
	"fmt"
	"slices"
	"time"

	promconfig "github.com/prometheus/common/config"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	rpc "google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// Remote is a running scaler.
type Remote struct {
	Address string
	TLS     promconfig.TLSConfig
}

// Decisions asks for the objects with this namespace and name, at a time or else now. If one of them
// shares a budget, it returns the whole fleet, to show what each member uses.
func (r *Remote) Decisions(ctx context.Context, namespace, name string, at time.Time) (*pb.ListDecisionsResponse, error) {
	transport := insecure.NewCredentials()
	if r.TLS != (promconfig.TLSConfig{}) {
		c, err := promconfig.NewTLSConfig(&r.TLS)
		if err != nil {
			return nil, fmt.Errorf("the --tls flags: %w", err)
		}
		transport = credentials.NewTLS(c)
	}
	conn, err := grpc.NewClient(r.Address, grpc.WithTransportCredentials(transport), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(1<<30)))
	if err != nil {
		return nil, fmt.Errorf("--server: %w", err)
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()

	client, request := pb.NewDecisionServiceClient(conn), &pb.ListDecisionsRequest{Namespace: namespace, Name: name}
	if !at.IsZero() {
		request.At = timestamppb.New(at)
	}
	list, err := client.ListDecisions(ctx, request)
	if err == nil && namespace+name != "" && len(sharedBudgets(list.GetDecisions())) > 0 {
		list, err = client.ListDecisions(ctx, &pb.ListDecisionsRequest{At: request.GetAt()})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot ask %s: %s; give the scaler's gRPC address as HOST:PORT, and the --tls flags if it uses TLS", r.Address, rpc.Convert(err).Message())
	}
	return list, nil
}

// Select returns the decisions with this namespace and name. An empty one matches all.
func Select(all []*pb.Decision, namespace, name string, onlyShadows bool) []*pb.Decision {
	return slices.DeleteFunc(slices.Clone(all), func(d *pb.Decision) bool {
		return namespace != "" && d.GetNamespace() != namespace || name != "" && d.GetName() != name || onlyShadows && d.GetShadow() == nil
	})
}
