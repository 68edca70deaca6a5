package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/engine/forecasts"
	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
)

// current returns a status that is no older than maxAge, deciding anew if it must.
func (e *Engine) current(t *Trigger, now time.Time, maxAge time.Duration) *status.Status {
	if t.shares() {
		return e.currentMember(t, now, maxAge)
	}
	if ev := t.latest.Load(); ev != nil && now.Sub(ev.Observation.Now).Abs() < maxAge && !ev.overtaken(t) {
		return &ev.Status
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	ev := e.observe(t, now)
	if ev.decidable {
		ev.take(decide.Decide(t.runs, ev.Observation))
	}
	t.publish(ev)
	return &ev.Status
}

// take makes a decision the evaluation's own.
func (ev *evaluation) take(d decide.Decision) {
	if ev.Decision = d; ev.Rejected != nil {
		why := message.New("policy.lastValid", decode.Problems(ev.Rejected))
		ev.Decision.Warnings = slices.Insert(d.Warnings, 0, decide.Warning{Kind: decide.InvalidEdit, Message: decide.Message(why)})
	}
}

// overtaken reports whether the first answers have come that the evaluation had to do without.
func (ev *evaluation) overtaken(t *Trigger) bool { return ev.early && !t.inputs.Pending() }

// decideDue keeps every decision recent, so that scaleUp, scaleDown and guards see the signals between KEDA's calls.
func (e *Engine) decideDue() {
	if e.wokeAt.Load() == nil {
		return
	}
	e.divideAll()
	period := min(e.Config().Server.Interval, 15*time.Second) + time.Second // KEDA's own calls usually come first
	if e.role() == leader.CutOff {
		period /= 3 // it must see every reading that another replica may have acted on
	}
	for _, t := range e.registry.triggers("", "") {
		maxAge := period
		if ev := t.latest.Load(); ev != nil && !ev.Decision.Active && t.streams.Load() > 0 {
			maxAge = 0 // a stream is waiting to wake it from zero
		}
		if !t.shares() {
			e.current(t, e.now(), maxAge)
		}
	}
}

// observe gathers what a decision needs. The caller holds t.mu.
func (e *Engine) observe(t *Trigger, now time.Time) *evaluation {
	ev := &evaluation{Status: status.Status{Trigger: t.Trigger, Runs: t.runs, Fault: t.Err, Observation: t.Observe(now)}}
	o := &ev.Observation
	o.Memory, o.Standby, o.Overrides = t.memory, e.standby(), e.overridesOf(t.Object)
	e.Config().Server.Complete(&o.HPA)

	workload, err := e.cluster.Workload(t.Object)
	if err != nil {
		ev.Fault = cmp.Or(ev.Fault, err)
		return ev
	}
	o.Target, o.HPA.Behavior, o.Resumed = workload.Target, workload.Behavior, t.Object.Status.HPAName != ""
	o.Target.Stale = o.Target.Stale || e.cutOff(now)
	if woke := e.wokeAt.Load(); woke != nil && now.Sub(*woke) > o.HPA.Recall() {
		o.Resumed = false // every answer that an HPA remembers came from this replica
	}
	t.fillIn(&o.Target, workload.StartupWatched, now)
	ev.TargetKnown = true
	o.Target.Frozen = t.Err != nil || o.KEDA.Pause.All
	o.KEDA.Pause.All = o.KEDA.Pause.All && t.Err == nil // the windows of a broken policy cannot be looked at

	if t.runs == nil {
		n := o.Target.Replicas
		ev.Decision = decide.Decision{Current: n, Desired: n, Reported: float64(n), Landing: n, Active: n > 0}
		return ev
	}
	ev.early = t.inputs.Pending()
	o.Readings = e.feeds.Read(t.runs.Inputs, t.inputs, now)
	if t.Object.Paused() || t.Object.Status.Failing {
		t.suspended = now
	}
	if !t.suspended.IsZero() {
		source.Distrust(t.runs.Inputs, o.Readings, now.Sub(t.suspended))
	}
	// An election must cost no failed sync, though the replica that takes over has read nothing yet.
	ev.holds = ev.early && e.role() != leader.Sole && !o.Target.Stale
	t.usuals = e.models.AddUsual(o, t.runs, forecasts.Asker{Namespace: t.Object.Metadata.Namespace, Known: t.usuals, Trial: t.trial})
	if !t.trial {
		e.models.AddTo(o, t.runs, t.Object.Metadata.Namespace)
	}
	ev.decidable = true
	return ev
}
