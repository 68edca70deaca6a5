package signals

import (
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
	"github.com/headroom/headroom/pkg/policy"
)

var level = kind{
	propose: (*evaluation).proposeLevel,
	measure: func(e *evaluation) Measure {
		m := measureOf(e.Value(e.signal.Main), e.signal.Above)
		if e.signal.Below != nil {
			m.LowerThreshold = *e.signal.Below
		}
		return m
	},
	isComplete: func(s *policy.Signal) bool { return s.Below == nil || *s.Below <= s.Above },
}

// guard is what a guard has added.
type guard struct {
	base     int           // the count before its first step
	replicas int           // the count that it keeps
	since    time.Time     // it was last crossed, or last gave a step back
	wait     time.Duration // from then until it gives one back
}

func (e *evaluation) proposeLevel() proposal {
	s, value := e.signal, e.Value(e.signal.Main)
	e.watchClimb(value)
	var p proposal
	switch {
	case value > s.Above:
		p = e.stepUp(value)
		p.buildsOnCount = true
		e.warnIfNoBetter(value)
		e.engageGuard(p.replicas)
	case s.IsGuard():
		p = e.releaseGuard(message.New("level.notAbove", value, s.Above))
	case value < *s.Below:
		p = e.stepDown(value)
	default:
		p = e.unchanged(message.New("level.between", value, *s.Below, s.Above))
	}
	p.activity = value
	return p
}

func (e *evaluation) unchanged(reason message.Message) proposal {
	return proposal{replicas: e.Replicas, reason: reason}
}

func (e *evaluation) stepSize(from int) int {
	step := e.signal.Step
	return max(1, step.Replicas, round.Up(step.Share*float64(from)))
}

func (e *evaluation) isCoolingDown() bool { return e.Within(e.Target.LastScaled, e.signal.Cooldown) }

func (e *evaluation) stepUp(value float64) proposal {
	s, climbing := e.signal, &e.episodes.climb
	lastAsked := e.Target.LastScaled
	if !climbing.began.IsZero() && climbing.began.Before(lastAsked) {
		lastAsked = climbing.began
	}

	above := message.New("level.above", value, s.Above)
	switch pending := e.PendingSince(lastAsked); {
	case e.isCoolingDown():
		return e.unchanged(above.And("level.cooldown", s.Cooldown))
	case e.lastStepIsWarming():
		return e.unchanged(above.And("level.warming"))
	case pending > 0:
		return e.unchanged(above.And("level.pending", pending))
	}

	to := e.nextStep(value)
	switch {
	case to > e.Replicas:
		reason := message.New("level.stepUp", value, s.Above, to-e.Replicas)
		return proposal{replicas: to, reason: reason, force: rule.StepUp}
	case s.IsGuard():
		return e.unchanged(above.And("guard.stopped", climbing.from))
	}
	return e.unchanged(above.And("level.slowed", climbing.from, slowedStepEvery))
}

// lastStepIsWarming goes by the last scaling where that is known, so that a pod which keeps
// crashing or is replaced cannot block every later step.
func (e *evaluation) lastStepIsWarming() bool {
	t, warmup := e.Target, e.Policy.Warmup
	untilWarm := e.Startup() + warmup
	if !t.LastScaled.IsZero() {
		return e.Within(t.LastScaled, untilWarm) && e.WarmPods() < e.Replicas
	}
	for i := range t.Pods {
		pod := &t.Pods[i]
		if e.Within(pod.Created, untilWarm) && !pod.Terminating && !pod.Warm(e.Now, warmup) {
			return true
		}
	}
	return false
}

func (e *evaluation) stepDown(value float64) proposal {
	s := e.signal
	below := message.New("level.below", value, *s.Below)
	switch {
	case e.isCoolingDown():
		return e.unchanged(below.And("level.cooldown", s.Cooldown))
	case e.Replicas <= 1:
		return e.unchanged(below.And("level.lastReplica"))
	}
	to := max(1, e.Replicas-e.stepSize(e.Replicas))
	return proposal{
		replicas: to,
		reason:   message.New("level.stepDown", value, *s.Below, e.Replicas-to),
		force:    rule.StepDown,
	}
}

// engageGuard notes what a crossed guard asks for.
func (e *evaluation) engageGuard(replicas int) {
	g := &e.episodes.guard
	if !e.signal.IsGuard() {
		return
	}
	if g.since.IsZero() {
		g.base = e.Replicas
	}
	*g = guard{base: g.base, replicas: replicas, since: e.Now, wait: e.signal.HoldFor}
}

// releaseGuard keeps what a guard added for its holdFor, and then gives back a step each cooldown.
func (e *evaluation) releaseGuard(reason message.Message) proposal {
	g := &e.episodes.guard
	g.replicas = min(g.replicas, e.Replicas)
	if g.since.After(e.Now) {
		g.since = e.Now // the clock stepped back
	}
	if e.Now.Sub(g.since) >= g.wait {
		g.replicas -= e.stepSize(g.replicas)
		g.since = e.Now
		g.wait = max(e.signal.Cooldown, e.HPA.SyncPeriod())
	}
	if g.replicas <= g.base || e.NoPast {
		*g = guard{}
		return proposal{reason: reason.And("guard.idle")}
	}
	return proposal{replicas: g.replicas, reason: reason.And("guard.keeps", g.wait-e.Now.Sub(g.since))}
}
