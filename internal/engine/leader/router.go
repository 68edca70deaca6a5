package leader

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// route is where calls go for a while: to the leader, or to this replica.
type route struct {
	to   destination
	conn Conn // nil for this replica
	// open ends when calls must go elsewhere, which interrupts those that are under way.
	open context.Context //nolint:containedctx // it is the route's lifetime, not a call's
	end  context.CancelFunc
}

func (t *route) ended() bool { return t.open.Err() != nil }

// bind returns a context that also ends with the route.
func (t *route) bind(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(t.open, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// destination is what the election says of where calls should go.
type destination struct {
	role   Role   // Sole, Leader or Standby
	leader string // empty unless there is another replica to forward to
}

// router keeps the connection to the leader, and remembers whether the leader answers.
type router struct {
	dial func(address string) (Conn, error)
	log  *slog.Logger

	mu      sync.Mutex
	to      destination
	conn    Conn      // to to.leader; nil if there is none
	down    bool      // calls stay here until a ping is answered
	retryAt time.Time // and at least until then
	current *route
	closed  bool
}

// route returns where calls go now.
func (r *Replica) route() *route {
	r.router.mu.Lock()
	defer r.router.mu.Unlock()
	s := r.election.View() // under the lock, so that an older view cannot replace a newer one
	to := destination{role: r.role(s)}
	if to.role == CutOff {
		to.role = Standby // the last leader seen may well still lead
	}
	if to.role == Standby && s.Term == 0 && !r.router.closed {
		to.leader = s.Leader
	}
	if r.router.current == nil || to != r.router.to {
		r.router.turn(to)
	}
	return r.router.current
}

// turn changes the destination. A new leader is taken to be reachable.
func (r *router) turn(to destination) {
	old := r.conn
	r.to = to
	r.conn = nil
	r.down = false
	r.retryAt = time.Time{}
	if to.leader != "" {
		r.log.Info("forwarding calls to the leader", "leader", to.leader)
		r.connect()
	}
	r.renew()
	if old != nil {
		_ = old.Close() // nothing uses it any more
	}
}

func (r *router) connect() {
	conn, err := r.dial(r.to.leader)
	if err != nil {
		r.markDown(err)
		return
	}
	r.conn = conn
}

// renew ends the current route, and opens the one that now applies.
func (r *router) renew() {
	if r.current != nil {
		r.current.end()
	}
	r.current = &route{to: r.to}
	r.current.open, r.current.end = context.WithCancel(context.Background())
	if !r.down {
		r.current.conn = r.conn
	}
}

func (r *router) markDown(cause error) {
	if !r.down {
		r.log.Warn("the leader does not answer, so this replica answers by itself and scales nothing down "+
			"for signals; if that lasts, check the leader's --advertise-address, the NetworkPolicy "+
			"and the certificates", "leader", r.to.leader, "error", cause)
	}
	r.down = true
}

// failed keeps calls from a route's leader until it answers a ping, and for at least the pause.
func (r *router) failed(t *route, cause error, pause time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t == r.current && t.conn != nil {
		r.markDown(cause)
		r.retryAt = time.Now().Add(pause)
		r.renew()
	}
}

// reached undoes failed, given the route on which a ping was sent and answered.
func (r *router) reached(t *route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t == r.current && r.down && !time.Now().Before(r.retryAt) {
		r.log.Info("the leader answers again", "leader", r.to.leader)
		r.down = false
		r.renew()
	}
}

// leaderConn returns the connection to the leader even while it is down, or nil if there is none.
func (r *router) leaderConn() Conn {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.conn == nil && r.to.leader != "" {
		r.connect()
	}
	return r.conn
}

// close sends every later call to this replica.
func (r *router) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	r.turn(destination{role: Standby})
}
