package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/forecasts"
	"github.com/headroom/headroom/internal/engine/refresh"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// Trigger is a compiled trigger, with the feeds that it reads.
type Trigger struct {
	*manifest.Trigger
	*state
	id triggerID
	// runs is the policy to decide with: the trigger's own or, if that is broken, one that says what its
	// pods use of shared budgets. It is nil if there is neither.
	runs   *policy.Policy
	inputs refresh.Subscription // of its Inputs
	latest atomic.Pointer[evaluation]

	valid *validPolicy // its own, or the last before an invalid edit; nil if none is known
	trial bool         // it is for a preview, and must cause no query
}

func (t *Trigger) shares() bool { return t.runs != nil && t.runs.Shares() }

// interrupt forgets the latest decision, since another replica of headroom may answer before the next.
func (t *Trigger) interrupt() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.memory = t.memory.Interrupted()
	t.latest.Store(nil)
}

// state is what a trigger carries from one decision to the next, and across edits.
type state struct {
	mu           sync.Mutex
	memory       decide.Memory
	rememberedAt time.Time // when memory was last decided on, or inherited
	decidedAt    time.Time
	replicas     int           // at the last decision
	scaled       time.Time     // when they were last seen to change
	startup      time.Duration // the last that its pods showed, which outlives them
	suspended    time.Time     // when the object was last paused or in fallback
	usuals       []forecasts.Usual
	comparison   status.Comparison
	active       bool
	changed      chan struct{} // closed when active flips or the trigger is replaced; nil if nobody listens

	calledAt atomic.Int64 // by KEDA, in Unix nanoseconds
	streams  atomic.Int32
}

// evaluation is a published status.
type evaluation struct {
	status.Status
	decidable bool // there is enough for a decision
	early     bool // some feed had not yet answered
	holds     bool // with no usable signal, it answers with the current count and not an error

	confirmed atomic.Int64 // when its group was last found to have the same inputs, in Unix nanoseconds
}

// Changes returns a channel that is closed when the trigger's activity may have changed.
func (st *state) Changes() <-chan struct{} {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.changed == nil {
		st.changed = make(chan struct{})
	}
	return st.changed
}

func (st *state) notify() {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.notifyLocked()
}

func (st *state) notifyLocked() {
	if st.changed != nil {
		close(st.changed)
		st.changed = nil
	}
}

// fillIn adds what only watching a target over time can tell.
func (st *state) fillIn(target *decide.Target, startupWatched bool, now time.Time) {
	// The HPA records its own scalings to the second. Those by KEDA or by hand are only seen to have happened.
	if !st.decidedAt.IsZero() && target.Replicas != st.replicas && target.LastScaled.Before(st.decidedAt.Add(-time.Second)) {
		st.scaled = now
	}
	if st.scaled.After(target.LastScaled) {
		target.LastScaled = st.scaled
	}
	if target.Startup > 0 && (startupWatched || st.startup == 0) {
		st.startup = target.Startup
	}
	target.Startup = st.startup
}

// publish makes an evaluation the latest. The caller holds t.mu.
func (t *Trigger) publish(ev *evaluation) {
	now, d := ev.Observation.Now, &ev.Decision
	if ev.decidable {
		if elapsed := now.Sub(t.decidedAt); t.Shadow && ev.Fault == nil && elapsed > 0 && elapsed < sleepAfter {
			t.comparison = t.comparison.Add(d.Desired-d.Current, elapsed)
		}
		t.memory, t.rememberedAt, t.decidedAt, t.replicas = d.Memory, now, now, d.Current
		d.Blind = d.Blind && !ev.holds
	} else if !t.rememberedAt.IsZero() {
		t.memory = t.memory.Interrupted() // what it remembers of its readings is no longer being refreshed
	}
	ev.Comparison, ev.Observation.Memory = t.comparison, decide.Memory{}
	t.latest.Store(ev)
	if t.active != d.Active {
		t.active = d.Active
		t.notifyLocked()
	}
}
