package decide

import (
	"slices"
	"time"
)

// Memory is what one decision leaves for the next. It is a value: deciding never changes an old one.
type Memory struct{ m *memory } // a pointer, since an Observation, a Decision and their keeper each have one

func (m Memory) copy() memory {
	if m.m == nil {
		return memory{}
	}
	return *m.m
}

type memory struct {
	began, last time.Time
	interrupted bool // since last, another replica of headroom may have been answering

	replicas int       // at last
	shrunk   time.Time // when they last fell
	anchor   int       // the highest count that headroom itself has asked for
	serving  int       // the most pods that have been ready, of those that should still run
	unready  time.Time // when over a quarter of them last were not

	highs, lows   peak      // of the signals' proposals; lows has them negated
	idle          time.Time // since when no signal has asked for replicas from above its activeAbove
	doubted       time.Time // since when some signal has been in doubt
	disconnection disconnection

	given     peak      // of the counts that the HPA was sent towards
	unsettled time.Time // until then the HPA may act on a count that is not in given

	// These are found by name, which survives an edit of the policy.
	signals []signalMemory
	budgets []budgetMemory
	windows []windowNote
}

type signalMemory struct {
	name     string
	load     plateau
	episodes *episodes // nil if there are none, as is usual
}

// episodes are what a signal remembers of a time when it had to act.
type episodes struct {
	guard guard
	climb climb
	stall stall
	base  int // the most of a podUsage signal's need that a factor multiplies
}

func (m *signalMemory) past() episodes {
	if m.episodes == nil {
		return episodes{}
	}
	return *m.episodes
}

func (m *signalMemory) keep(e episodes) {
	if m.episodes = nil; e != (episodes{}) {
		m.episodes = new(e)
	}
}

// Interrupted returns the memory to keep while no decisions are made, and another replica of headroom may answer.
func (m Memory) Interrupted() Memory {
	next := m.copy()
	next.interrupted = true
	return Memory{&next}
}

// at returns the memory as of a new observation, and the time since the last. Across a long silence,
// or a clock that stepped, nothing is known of what was asked for, so those records start again.
func (m memory) at(o *Observation) (memory, time.Duration) {
	// Five minutes, and the half minute by which a saved memory may be behind.
	const longestSilence, clockJitter = 5*time.Minute + 30*time.Second, 5 * time.Second
	gap := o.Now.Sub(m.last)
	switch {
	case m.last.IsZero() && !o.Resumed && !m.interrupted:
		m, gap = memory{began: o.Now}, 0
	case m.last.IsZero() || gap > longestSilence || gap < -clockJitter:
		m, gap = memory{signals: m.signals, budgets: m.budgets}.resume(o), 0
	case m.interrupted:
		m = m.resume(o)
	}
	// An HPA that is still climbing to an old value scales at every sync. Two quiet syncs show that it is done.
	if quiet := o.Target.LastScaled.Add(2 * o.HPA.SyncPeriod()); o.Now.Before(m.unsettled) &&
		quiet.After(m.unsettled) && o.Target.LastScaled.Before(m.began.Add(o.HPA.Recall())) {
		m.unsettled = quiet
	}
	if o.Target.Replicas < m.replicas {
		m.shrunk = o.Now
	}
	// A standby may have been answering with the old count, and an HPA with no behavior climbs back to that once KEDA wakes it.
	if o.Target.Replicas == 0 && o.HPA.Behavior == nil && m.given.span > 0 {
		m.given = m.given.replace(max(m.given.current, m.replicas))
	}
	m.last, m.replicas = o.Now, o.Target.Replicas
	return m, max(gap, 0)
}

// resume allows for what another replica of headroom may have done since the last decision.
func (m memory) resume(o *Observation) memory {
	m.began, m.unsettled = o.Now, o.Now.Add(2*o.HPA.SyncPeriod())
	m.interrupted, m.anchor, m.disconnection = false, 0, disconnection{}
	if n := o.Target.Replicas; n > m.replicas { // the signals may have asked for it
		m.highs, m.idle = m.highs.replace(max(m.highs.current, n)), time.Time{}
	}
	m.budgets = slices.Clone(m.budgets)
	for i := range m.budgets {
		figures := slices.Clone(m.budgets[i].figures)
		for j := range figures {
			figures[j].old = true
		}
		m.budgets[i].figures = figures
		if l := m.budgets[i].loop; l != nil {
			m.budgets[i].loop = &loop{feedback: feedback{correction: l.correction, confirmed: o.Now}}
		}
	}
	return m
}

func (r *run) remember() {
	m := r.memory
	m.anchor = r.Desired
	if r.overshoots {
		m.anchor = r.Landing
	}
	if !r.Active && r.n == 0 {
		m.anchor = 0 // KEDA keeps it there, whatever its minimum
	}
	m.anchor = max(m.anchor, r.n) // a scale-down that has not happened yet has to be decided again
	if given := r.Landing; r.p.Shares() {
		if r.unmoved() == 0 && !r.Active {
			given = 0 // the HPA leaves a target at zero alone
		}
		m.given = m.given.add(r.o.Now, given, r.o.HPA.Recall(), 0)
	}
}

func (m *memory) signal(name string) signalMemory {
	if i := slices.IndexFunc(m.signals, func(s signalMemory) bool { return s.name == name }); i >= 0 {
		return m.signals[i]
	}
	return signalMemory{name: name}
}

func (m *memory) budget(name string) budgetMemory {
	if i := slices.IndexFunc(m.budgets, func(b budgetMemory) bool { return b.name == name }); i >= 0 {
		return m.budgets[i]
	}
	return budgetMemory{name: name}
}

// opened returns when the floor of a window's opening took effect, or zero if it has not been seen to.
func (m *memory) opened(name string, start time.Time) time.Time {
	for i := range m.windows {
		if note := &m.windows[i]; note.name == name && note.span.Start.Equal(start) && !note.opened.IsZero() {
			return note.opened.In(start.Location())
		}
	}
	return time.Time{}
}
