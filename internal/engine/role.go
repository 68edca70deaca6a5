package engine

import (
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/internal/engine/status"
)

const (
	sleepAfter = 2 * time.Minute // of no calls
	// catchUp is how long the watches may still be behind once the API server answers again.
	catchUp = 30 * time.Second
)

// asked wakes the Engine, and keeps it awake.
func (e *Engine) asked(now time.Time) {
	e.lastAsked.Store(now.UnixNano())
	if e.wokeAt.Load() != nil {
		return
	}
	e.waking.Lock()
	defer e.waking.Unlock()
	if e.wokeAt.Load() == nil {
		e.log.Info("asked: refreshing every object")
		e.feeds.Wake()
		e.wokeAt.Store(new(now))
	}
}

// wakeOrSleep keeps a leader awake, since a paused object has no calls and still needs its warnings. A replica that is
// cut off stays awake too: reading what the leader reads is the only way that it has to follow the counts.
func (e *Engine) wakeOrSleep() {
	if e.role() == leader.Leader || e.cutOff(e.now()) {
		e.asked(e.now())
	}
	e.waking.Lock()
	defer e.waking.Unlock()
	if e.wokeAt.Load() == nil || e.streams.Load() > 0 || e.recent(&e.lastAsked, sleepAfter) {
		return
	}
	e.log.Info("not asked for a while: stopping queries")
	e.wokeAt.Store(nil)
	e.feeds.Sleep()
	for _, t := range e.registry.triggers("", "") {
		t.interrupt()
	}
}

// cutOff reports whether the election has recently found the API server out of reach. It notices long before a watch does.
func (e *Engine) cutOff(now time.Time) bool {
	if e.role() == leader.CutOff {
		e.lastCutOff.Store(now.UnixNano())
		return true
	}
	return e.recent(&e.lastCutOff, catchUp)
}

func (e *Engine) standby() bool {
	role := e.role()
	return role == leader.Standby || role == leader.CutOff
}

// Serving reports whether this is the replica that KEDA is asking.
func (e *Engine) Serving() bool { return e.streams.Load() > 0 || e.recent(&e.lastKEDA, e.servesFor()) }

// servesFor is how long a call counts as recent. A standby answers only until there is a leader again.
func (e *Engine) servesFor() time.Duration {
	if e.standby() {
		return min(sleepAfter, 2*e.Config().Server.HPASyncPeriod)
	}
	return sleepAfter
}

// Reporting returns the statuses that represent the fleet: a leader's, or those behind KEDA's answers. A replica that
// only the page has woken gives none, since its decisions scale nothing and would double the fleet's series.
func (e *Engine) Reporting() []*status.Status {
	if !e.reporting() {
		return nil
	}
	return e.Statuses()
}

func (e *Engine) reporting() bool { return e.role() == leader.Leader || e.Serving() }

func (e *Engine) recent(unixNano *atomic.Int64, d time.Duration) bool {
	return e.now().Sub(time.Unix(0, unixNano.Load())).Abs() < d
}
