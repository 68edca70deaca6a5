package scaler

import (
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/leader"
	"github.com/headroom/headroom/internal/status"
)

const (
	sleepAfter = 2 * time.Minute // of no calls
	// catchUp is how long the watches may still be behind once the API server answers again.
	catchUp = 30 * time.Second
)

// asked wakes the Scaler, and keeps it awake.
func (s *Scaler) asked(now time.Time) {
	s.lastAsked.Store(now.UnixNano())
	if s.wokeAt.Load() != nil {
		return
	}
	s.waking.Lock()
	defer s.waking.Unlock()
	if s.wokeAt.Load() == nil {
		s.log.Info("asked: refreshing every object")
		s.feeds.wake()
		s.wokeAt.Store(new(now))
	}
}

// wakeOrSleep keeps a leader awake, since a paused object has no calls and still needs its warnings. A replica that is
// cut off stays awake too: reading what the leader reads is the only way that it has to follow the counts.
func (s *Scaler) wakeOrSleep() {
	if s.role() == leader.Leader || s.cutOff(s.now()) {
		s.asked(s.now())
	}
	s.waking.Lock()
	defer s.waking.Unlock()
	if s.wokeAt.Load() == nil || s.streams.Load() > 0 || s.recent(&s.lastAsked, sleepAfter) {
		return
	}
	s.log.Info("not asked for a while: standing by")
	s.wokeAt.Store(nil)
	s.feeds.sleep()
	for _, t := range s.triggers("", "") {
		t.mu.Lock()
		t.memory = t.memory.Interrupted()
		t.latest.Store(nil)
		t.mu.Unlock()
	}
}

// cutOff reports whether the election has lately found the API server out of reach. It notices long before a watch does.
func (s *Scaler) cutOff(now time.Time) bool {
	if s.role() == leader.CutOff {
		s.lastCutOff.Store(now.UnixNano())
		return true
	}
	return s.recent(&s.lastCutOff, catchUp)
}

func (s *Scaler) standby() bool {
	role := s.role()
	return role == leader.Standby || role == leader.CutOff
}

// Serving reports whether this is the replica that KEDA is asking.
func (s *Scaler) Serving() bool { return s.streams.Load() > 0 || s.recent(&s.lastKEDA, s.servesFor()) }

// servesFor is how long a call counts as recent. A standby answers only until there is a leader again.
func (s *Scaler) servesFor() time.Duration {
	if s.standby() {
		return min(sleepAfter, 2*s.Config().Server.HPASyncPeriod)
	}
	return sleepAfter
}

// Reporting returns the statuses that stand for the fleet: a leader's, or those behind KEDA's answers. A replica that
// only the page has woken gives none, since its decisions scale nothing and would double the fleet's series.
func (s *Scaler) Reporting() []*status.Status {
	if !s.reporting() {
		return nil
	}
	return s.Statuses()
}

func (s *Scaler) reporting() bool { return s.role() == leader.Leader || s.Serving() }

func (s *Scaler) recent(unixNano *atomic.Int64, d time.Duration) bool {
	return s.now().Sub(time.Unix(0, unixNano.Load())).Abs() < d
}
