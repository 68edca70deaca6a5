// Package scaler is headroom's KEDA ExternalScaler service, and the refresh loop that lets it answer from memory.
//
// A Scaler that does not lead and that nobody asks is asleep, and sends no queries. The first call wakes it for every object.
//
// A Scaler is made of headroom's internal types, so it is for cmd/headroom. Other programs call it over gRPC, or use package decide.
package scaler

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/leader"
	"github.com/headroom/headroom/internal/manifest"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

const defaultTick = 25 * time.Millisecond

// Cluster knows the state of each object's target. Its methods must not block.
type Cluster interface {
	Workload(*manifest.ScaledObject) (manifest.Workload, error)
}

// Options are what a Scaler is made of.
type Options struct {
	Config *config.Config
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

// Scaler decides for every object, and answers KEDA.
type Scaler struct {
	cluster Cluster
	now     func() time.Time
	log     *slog.Logger
	role    func() leader.Role
	tick    time.Duration
	config  atomic.Pointer[config.Config]
	feeds   *refresher
	models  *forecasts
	stopped chan struct{}

	changing  sync.Mutex            // held through any change to objects, so that readers wait only for the swap
	addresses map[string]bool       // at which KEDA has been seen to reach this headroom
	inherited map[objectKey]*record // a predecessor's, for objects that have no triggers here yet

	mu      sync.RWMutex
	objects map[objectKey]*object
	sharing map[*trigger]struct{} // the triggers that have a part in shared budgets
	tenants map[string]int        // objects in each namespace

	dividing sync.Mutex // held while those triggers are decided, which is all together

	lastAsked  atomic.Int64 // by anyone, in Unix nanoseconds
	lastKEDA   atomic.Int64
	lastCutOff atomic.Int64
	streams    atomic.Int64
	wokeAt     atomic.Pointer[time.Time] // nil while asleep
	waking     sync.Mutex
}

// New returns a Scaler. It needs Run to keep its readings fresh.
func New(o Options) *Scaler {
	s := &Scaler{
		cluster: o.Cluster, now: o.Now, log: o.Log, role: o.Role, tick: cmp.Or(o.Tick, defaultTick), stopped: make(chan struct{}),
		objects: map[objectKey]*object{}, sharing: map[*trigger]struct{}{}, tenants: map[string]int{}, addresses: map[string]bool{},
	}
	if s.now == nil {
		s.now = time.Now
	}
	if s.role == nil {
		s.role = func() leader.Role { return leader.Sole }
	}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	s.config.Store(o.Config)
	s.feeds = newRefresher(o.Config.Server.Interval, s.now, s.Config, s.log)
	s.models = newForecasts(s.now, s.Config)
	return s
}

// Config returns the config in force.
func (s *Scaler) Config() *config.Config { return s.config.Load() }

// Register adds the ExternalScaler service and the headroom.v1 API to a gRPC server.
func (s *Scaler) Register(server grpc.ServiceRegistrar) {
	externalscaler.RegisterExternalScalerServer(server, &kedaService{s: s})
	pb.RegisterDecisionServiceServer(server, &decisionService{s: s})
}

// Run refreshes readings and decisions until ctx ends. Open streams end with it.
func (s *Scaler) Run(ctx context.Context) {
	defer close(s.stopped)
	defer s.models.reading.Wait()
	defer s.feeds.stop()
	var loops sync.WaitGroup
	defer loops.Wait()
	loops.Go(func() { every(ctx, s.tick, s.refreshDue) })
	select {
	case <-ctx.Done():
	case <-time.After(s.tick / 2): // so that the two loops never race for the same instant
	}
	every(ctx, max(s.tick, time.Second), func() {
		s.decideDue()
		s.learnDue()
	})
}

// Refresh does at once what Run would do next, and waits for the answers. It is for a caller whose clock runs fast.
func (s *Scaler) Refresh() {
	s.refreshDue()
	s.learnDue()
	s.feeds.wait()
	s.models.reading.Wait()
	s.decideDue()
}

func every(ctx context.Context, period time.Duration, do func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			do()
		}
	}
}

func (s *Scaler) refreshDue() {
	s.wakeOrSleep()
	s.feeds.startDue()
}
