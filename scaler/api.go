package scaler

import (
	"context"

	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/engine/status"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

type decisionService struct {
	pb.UnimplementedDecisionServiceServer
	s *Scaler
}

func (d *decisionService) ListDecisions(_ context.Context, req *pb.ListDecisionsRequest) (*pb.ListDecisionsResponse, error) {
	if req.GetAt() == nil {
		return status.List(d.s.Ask(req.GetNamespace(), req.GetName())), nil
	}
	if err := req.GetAt().CheckValid(); err != nil {
		return nil, rpc.Errorf(codes.InvalidArgument, "at: %v", err)
	}
	return status.List(d.s.AskAt(req.GetNamespace(), req.GetName(), req.GetAt().AsTime())), nil
}

func (d *decisionService) GetDecision(ctx context.Context, req *pb.GetDecisionRequest) (*pb.GetDecisionResponse, error) {
	if req.GetNamespace() == "" || req.GetName() == "" {
		return nil, rpc.Error(codes.InvalidArgument, "give the ScaledObject's namespace and name")
	}
	list, err := d.ListDecisions(ctx, &pb.ListDecisionsRequest{Namespace: req.GetNamespace(), Name: req.GetName(), At: req.GetAt()})
	if err != nil {
		return nil, err
	}
	if len(list.GetDecisions()) == 0 {
		return nil, rpc.Errorf(codes.NotFound, "%s/%s: there is no such ScaledObject with a headroom trigger", req.GetNamespace(), req.GetName())
	}
	return &pb.GetDecisionResponse{Decision: list.GetDecisions()[0]}, nil
}
