package leader

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
)

const (
	// watchPeriod is how often a replica looks at the election, and pings the leader.
	watchPeriod = time.Second
	// maxPeriod leaves time for a second try, so that a change is saved within 30s.
	maxPeriod = 15 * time.Second
)

// Conn is a connection to another replica.
type Conn interface {
	grpc.ClientConnInterface
	Close() error
}

// Options are what a Replica is made of.
type Options struct {
	Election Election
	Store    Store
	// Dial must not block. Its Conn reconnects by itself, and fails calls while it has no connection.
	Dial   func(address string) (Conn, error)
	Period time.Duration // how often changed state is saved: at most 15s, which is also the default
	Log    *slog.Logger  // silent if nil
}

// Replica is this process's part in the group: it leads, or passes calls to the replica that does.
// It is a [prometheus.Collector].
type Replica struct {
	election Election
	store    Store
	period   time.Duration
	log      *slog.Logger
	router   router
	counters counters

	resumed atomic.Int64 // the term whose state is in the Memory, or 0
}

// New returns a Replica. It needs Run to become the leader.
func New(o Options) *Replica {
	log := cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	return &Replica{
		election: o.Election,
		store:    o.Store,
		period:   min(cmp.Or(o.Period, maxPeriod), maxPeriod),
		log:      log,
		router:   router{dial: o.Dial, log: log},
		counters: newCounters(),
	}
}

// Role says how far this replica may trust its own decisions. It does not block.
func (r *Replica) Role() Role { return r.role(r.election.View()) }

func (r *Replica) role(s View) Role {
	switch {
	case s.Disabled:
		return Sole
	case s.Term > 0 && int64(s.Term) == r.resumed.Load():
		return Leader
	case s.CutOff:
		return CutOff
	}
	return Standby
}

// Run leads whenever this replica wins the election, until ctx ends. A leader saves once more before Run
// returns, so give up the Lease only after that.
func (r *Replica) Run(ctx context.Context, m Memory) {
	var pinging sync.WaitGroup
	defer r.router.close()
	defer pinging.Wait()
	pinging.Go(func() { every(ctx, watchPeriod, func() { r.ping(ctx) }) })
	every(ctx, watchPeriod, func() {
		term := r.election.View().Term
		if term > 0 {
			r.lead(ctx, term, m)
		}
	})
}

// lead takes over the saved state, and keeps it up to date until the term or ctx ends.
func (r *Replica) lead(ctx context.Context, term int, m Memory) {
	leads := func() bool { return r.election.View().Term == term }
	k := &keeper{
		store:        r.store,
		leads:        leads,
		refreshEvery: int(refreshPeriod / r.period),
		log:          r.log,
		counters:     &r.counters,
	}
	records := k.load(ctx)
	if !leads() || ctx.Err() != nil {
		return
	}
	m.Resume(records)
	r.resumed.Store(int64(term))
	r.log.Info("this replica is now the leader", "resumedObjects", len(records))

	watch, save := time.NewTicker(watchPeriod), time.NewTicker(r.period)
	defer watch.Stop()
	defer save.Stop()
	k.save(ctx, m.Records()) // at once, so that a write which the predecessor still has under way is refused
	for leads() {
		select {
		case <-watch.C:
		case <-save.C:
			k.save(ctx, m.Records())
		case <-ctx.Done():
			last := m.Records()
			r.resumed.Store(0) // the successor would not know of a grant made from here on
			k.saveLast(ctx, last)
			return
		}
	}
	r.log.Warn("this replica is no longer the leader: it could not renew the Lease in time")
}

// every calls do at once, and then once a period until ctx ends.
func every(ctx context.Context, period time.Duration, do func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for ctx.Err() == nil {
		do()
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}
