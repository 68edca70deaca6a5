package scaler

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/leader"
	"github.com/headroom/headroom/internal/status"
	"github.com/headroom/headroom/pkg/decide"
)

// state is what a trigger carries from one decision to the next, and across edits.
type state struct {
	mu           sync.Mutex
	memory       decide.Memory
	rememberedAt time.Time // when memory was last decided on, or inherited
	decidedAt    time.Time
	replicas     int           // at the last decision
	scaled       time.Time     // when they were last seen to change
	startup      time.Duration // the last that its pods showed, which outlives them
	comparison   status.Comparison
	active       bool
	changed      chan struct{} // closed when active flips or the trigger is replaced; nil if nobody listens

	calledAt atomic.Int64 // by KEDA, in Unix nanoseconds
	streams  atomic.Int32
}

// evaluation is a published status.
type evaluation struct {
	status.Status
	early bool // some feed had not yet answered
	holds bool // with no usable signal, it answers with the current count and not an error
}

// changes returns a channel that is closed when there may be news for a stream.
func (st *state) changes() <-chan struct{} {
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

// current returns a status that is no older than maxAge, deciding anew if it must.
func (s *Scaler) current(t *trigger, now time.Time, maxAge time.Duration) *status.Status {
	fresh := func() *evaluation {
		e := t.latest.Load()
		if e == nil || now.Sub(e.Observation.Now).Abs() >= maxAge || e.early && !waiting(t.inputs) {
			return nil
		}
		return e
	}
	if t.shares() {
		maxAge = max(maxAge, 2*time.Second) // the loop divides every second, so a call need not
	}
	if e := fresh(); e != nil {
		return &e.Status
	}
	if !t.shares() {
		return &s.decideOne(t, now).Status
	}
	s.dividing.Lock()
	defer s.dividing.Unlock()
	if fresh() == nil {
		s.decideSharing()
	}
	if e := t.latest.Load(); e != nil {
		return &e.Status
	}
	return &status.Status{Trigger: t.Trigger, Observation: t.Observe(now), Fault: errors.New(t.Object.Key() + ": has just changed; ask again")}
}

// decideDue keeps every decision recent, so that scaleUp, scaleDown and guards see the signals between KEDA's calls.
func (s *Scaler) decideDue() {
	triggers := s.triggers("", "")
	if s.cluster == nil {
		s.forgetUnasked(triggers)
	}
	if s.wokeAt.Load() == nil {
		return
	}
	s.dividing.Lock()
	s.decideSharing()
	s.dividing.Unlock()

	period := min(s.feeds.wheel.interval, 15*time.Second) + time.Second // KEDA's own calls usually come first
	for _, t := range triggers {
		maxAge := period
		if e := t.latest.Load(); e != nil && !e.Decision.Active && t.streams.Load() > 0 {
			maxAge = 0 // a stream is waiting to wake it from zero
		}
		if !t.shares() {
			s.current(t, s.now(), maxAge)
		}
	}
}

func (s *Scaler) decideOne(t *trigger, now time.Time) *evaluation {
	t.mu.Lock()
	defer t.mu.Unlock()
	e, decidable := s.observe(t, now)
	if decidable {
		e.Decision = decide.Decide(t.runs, e.Observation)
	}
	t.publish(e, decidable)
	return e
}

// decideSharing decides for every member of a shared budget at once. The caller holds s.dividing.
func (s *Scaler) decideSharing() {
	triggers := s.sharingTriggers()
	evaluations, decided := s.together(triggers, s.now(), func(*decide.Observation) {})
	for i, t := range triggers {
		t.mu.Lock()
		t.publish(evaluations[i], decided[i])
		t.mu.Unlock()
	}
}

// together decides for triggers, after adjust has had its say on each observation. It publishes nothing.
func (s *Scaler) together(triggers []*trigger, now time.Time, adjust func(*decide.Observation)) ([]*evaluation, []bool) {
	evaluations, decided := make([]*evaluation, len(triggers)), make([]bool, len(triggers))
	objects := make([]decide.Object, 0, len(triggers))
	for i, t := range triggers {
		t.mu.Lock()
		evaluations[i], decided[i] = s.observe(t, now)
		t.mu.Unlock()
		if adjust(&evaluations[i].Observation); decided[i] {
			objects = append(objects, decide.Object{Key: t.Object.Key(), Policy: t.runs, Observation: evaluations[i].Observation})
		}
	}
	decisions := decide.Together(objects)
	for i, e := range evaluations {
		if decided[i] {
			e.Decision, decisions = decisions[0], decisions[1:]
		}
	}
	return evaluations, decided
}

// observe gathers what a decision needs, and reports whether there is enough for one. The caller holds t.mu.
func (s *Scaler) observe(t *trigger, now time.Time) (*evaluation, bool) {
	e := &evaluation{Status: status.Status{Trigger: t.Trigger, Fault: t.Err, Observation: t.Observe(now)}}
	o := &e.Observation
	o.Memory, o.Standby = t.memory, s.standby()
	s.Config().Server.Complete(&o.HPA)

	startupWatched := false
	if s.cluster == nil {
		o.Target = t.ownTarget()
	} else {
		workload, err := s.cluster.Workload(t.Object)
		if err != nil {
			if e.Fault == nil {
				e.Fault = err
			}
			return e, false
		}
		o.Target, o.HPA.Behavior, o.Resumed = workload.Target, workload.Behavior, t.Object.Status.HPAName != ""
		o.Target.Stale, startupWatched = o.Target.Stale || s.cutOff(now), workload.StartupWatched
		if woke := s.wokeAt.Load(); woke != nil && now.Sub(*woke) > o.HPA.Recall() {
			o.Resumed = false // every answer that an HPA remembers came from this replica
		}
	}
	t.fillIn(&o.Target, startupWatched, now)
	e.TargetKnown = true
	o.Target.Frozen = t.Err != nil || o.Pause.All
	o.Pause.All = o.Pause.All && t.Err == nil // the windows of a broken policy cannot be looked at

	if t.runs == nil {
		n := o.Target.Replicas
		e.Decision = decide.Decision{Current: n, Desired: n, Reported: float64(n), Landing: n, Active: n > 0}
		return e, false
	}
	e.early = waiting(t.inputs)
	o.Readings = s.feeds.read(t.runs.Inputs, t.inputs, now)
	// An election must cost no failed sync, though the replica that takes over has read nothing yet.
	e.holds = e.early && s.role() != leader.Sole && !o.Target.Stale
	s.models.addTo(o, t.runs, t.Object.Metadata.Namespace)
	return e, true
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
func (t *trigger) publish(e *evaluation, decided bool) {
	now, d := e.Observation.Now, &e.Decision
	if decided {
		if elapsed := now.Sub(t.decidedAt); t.Shadow && e.Fault == nil && elapsed > 0 && elapsed < sleepAfter {
			t.comparison = t.comparison.Add(d.Desired-d.Current, elapsed)
		}
		t.memory, t.rememberedAt, t.decidedAt, t.replicas = d.Memory, now, now, d.Current
		d.Blind = d.Blind && !e.holds
	}
	e.Comparison, e.Observation.Memory = t.comparison, decide.Memory{}
	t.latest.Store(e)
	if t.active != d.Active {
		t.active = d.Active
		t.notifyLocked()
	}
}

// Statuses returns the latest status of every trigger, in no order. It neither decides nor wakes
// the Scaler, and returns nothing while that is asleep.
func (s *Scaler) Statuses() []*status.Status {
	if s.wokeAt.Load() == nil {
		return nil
	}
	triggers := s.triggers("", "")
	statuses := make([]*status.Status, 0, len(triggers))
	for _, t := range triggers {
		if e := t.latest.Load(); e != nil {
			statuses = append(statuses, &e.Status)
		}
	}
	return statuses
}

// Served is Statuses for the triggers that KEDA has lately asked this replica about, which leaves out those of
// another installation of headroom. KEDA asks about no paused object, so all of those count. An empty namespace or name matches all.
func (s *Scaler) Served(namespace, name string) (statuses []*status.Status) {
	if s.wokeAt.Load() == nil {
		return nil
	}
	lately, reporting := s.servesFor(), s.reporting()
	for _, t := range s.triggers(namespace, name) {
		if e := t.latest.Load(); e != nil && (t.streams.Load() > 0 || s.recent(&t.calledAt, lately) || reporting && e.Observation.Pause.All) {
			statuses = append(statuses, &e.Status)
		}
	}
	return statuses
}

// Ask returns recent statuses of the objects with this namespace and name, in order; an empty one
// matches all. It wakes the Scaler, and then waits briefly for data.
func (s *Scaler) Ask(namespace, name string) []*status.Status {
	triggers := s.readied(namespace, name)
	maxAge := 5 * time.Second
	if name != "" {
		maxAge = time.Second
	}
	statuses := make([]*status.Status, len(triggers))
	for i, t := range triggers {
		statuses[i] = s.current(t, s.now(), maxAge)
	}
	slices.SortFunc(statuses, status.Compare)
	return statuses
}

// Rehearse is Ask for another time, with the readings and the replicas of now. It changes nothing.
func (s *Scaler) Rehearse(namespace, name string, at time.Time) []*status.Status {
	triggers := s.readied(namespace, name)
	chosen := len(triggers)
	if slices.ContainsFunc(triggers, (*trigger).shares) {
		// The other members of their budgets have windows too.
		triggers = append(slices.Clip(triggers), slices.DeleteFunc(s.sharingTriggers(), func(t *trigger) bool {
			return (namespace == "" || t.Object.Metadata.Namespace == namespace) && (name == "" || t.Object.Metadata.Name == name)
		})...)
	}
	evaluations, _ := s.together(triggers, s.now(), func(o *decide.Observation) {
		o.Now, o.Memory, o.NoPast, o.Resumed, o.Standby = at, decide.Memory{}, true, false, false
	})
	statuses := make([]*status.Status, chosen)
	for i := range statuses {
		statuses[i] = &evaluations[i].Status
	}
	slices.SortFunc(statuses, status.Compare)
	return statuses
}

func (s *Scaler) readied(namespace, name string) []*trigger {
	s.asked(s.now())
	triggers := s.triggers(namespace, name)
	deadline := time.Now().Add(patience)
	for _, t := range triggers {
		if time.Now().Before(deadline) {
			s.feeds.await(t.inputs)
		}
	}
	return triggers
}
