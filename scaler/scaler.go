// Package scaler is headroom's gRPC services: KEDA's ExternalScaler, and the headroom.v1 API.
//
// A Scaler is made of headroom's internal types, so it is for cmd/headroom. Other programs call it over gRPC, or use packages parse and decide.
package scaler

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/internal/engine/standalone"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/source/prometheus"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// Cluster knows the state of each object's target. Its method must not block.
type Cluster interface {
	Workload(*manifest.ScaledObject) (manifest.Workload, error)
}

// Options are what a Scaler is made of.
type Options struct {
	Config *config.Config
	// Sources answer the queries. If it is nil, they are connected as the config says.
	Sources source.Set
	// Cluster is nil for a Scaler that runs alone. That one answers for any trigger that it is sent, and
	// takes its own last answer as the current count. Otherwise it answers only for objects given to Apply.
	Cluster Cluster
	Now     func() time.Time // time.Now if nil
	Log     *slog.Logger     // silent if nil
	// Role is this replica's part in an election, and must not block. It is leader.Sole if nil.
	Role func() leader.Role
	// Tick is how often queries that are due are started: 25ms if 0. Nothing else runs more often.
	Tick time.Duration
}

// Scaler serves an Engine's decisions.
type Scaler struct {
	*engine.Engine
	alone *standalone.Cluster // nil with a real cluster
}

// New returns a Scaler. It needs Run to keep its readings fresh.
func New(o Options) *Scaler {
	s := new(Scaler)
	if o.Cluster == nil {
		s.alone = new(standalone.Cluster)
		o.Cluster = s.alone
	}
	if o.Sources == nil {
		o.Sources, _ = connect(o.Config) // the queries of a source that is left out fail, and say so
	}
	s.Engine = engine.New(engine.Options{Config: o.Config, Sources: o.Sources, Cluster: o.Cluster, Now: o.Now, Log: o.Log, Role: o.Role, Tick: o.Tick})
	return s
}

func connect(c *config.Config) (sources source.Set, errs error) {
	sources = source.Set{}
	for _, settings := range c.Sources {
		client, err := prometheus.Connect(settings)
		if errs = errors.Join(errs, err); err == nil {
			sources[settings.Name] = client
		}
	}
	return sources, errs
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

// Reconfigure puts a new config in force, unless it would break a trigger that works now.
//
// Deprecated: use Reload, which takes the sources too.
func (s *Scaler) Reconfigure(c *config.Config) error {
	sources, err := connect(c)
	if err != nil {
		return err
	}
	return s.Reload(c, sources)
}

// Rehearse is Ask for another time.
//
// Deprecated: use AskAt.
func (s *Scaler) Rehearse(namespace, name string, at time.Time) []*status.Status {
	return s.AskAt(namespace, name, at)
}
