// Package scaler is headroom's gRPC services: KEDA's ExternalScaler, and the headroom.v1 API.
//
// A Scaler is made of headroom's internal types, so it is for cmd/headroom. Other programs call it over gRPC,
// or use packages parse and decide.
package scaler

import (
	"context"
	"sync"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc"

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/standalone"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// Scaler serves an Engine's decisions.
type Scaler struct {
	*engine.Engine
	alone *standalone.Cluster // nil with a real cluster
}

// New returns a Scaler. It needs Run to keep its readings fresh.
//
// With a Cluster, it answers only for the objects given to Apply. With none it runs alone: it answers for any trigger
// that it is sent, and takes its own last answer as the current count.
func New(o engine.Options) *Scaler {
	s := new(Scaler)
	if o.Cluster == nil {
		s.alone = new(standalone.Cluster)
		o.Cluster = s.alone
	}
	s.Engine = engine.New(o)
	return s
}

// Register adds the ExternalScaler service and the headroom.v1 API to a gRPC server.
func (s *Scaler) Register(server grpc.ServiceRegistrar) {
	externalscaler.RegisterExternalScalerServer(server, &kedaService{s: s})
	pb.RegisterDecisionServiceServer(server, &decisionService{s: s})
	pb.RegisterAnalysisServiceServer(server, &decisionService{s: s})
}

// Run refreshes readings and decisions until ctx ends. Open streams end with it.
func (s *Scaler) Run(ctx context.Context) {
	var forgetting sync.WaitGroup
	defer forgetting.Wait()
	if s.alone != nil {
		forgetting.Go(func() { s.alone.Run(ctx, s.Engine) })
	}
	s.Engine.Run(ctx)
}
