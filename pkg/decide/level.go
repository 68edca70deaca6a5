package decide

import (
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/policy"
)

var levelKind = signalKind{
	propose: (*run).level,
	measure: func(r *run, s *policy.Signal) Measure {
		m := measureOf(r.value(s.Main), s.Above)
		if s.Below != nil {
			m.LowerThreshold = *s.Below
		}
		return m
	},
	complete: func(s *policy.Signal) bool { return s.Below == nil || *s.Below <= s.Above },
}

// guard is what a guard has added.
type guard struct {
	base, replicas int           // the count before its first step, and the count that it keeps
	since          time.Time     // it was last crossed, or last gave a step back
	wait           time.Duration // from then until it gives one back
}

// climb is a level's run of steps up, since it last went over its line.
type climb struct {
	began time.Time
	from  int
	level float64
}

func (r *run) level(s *policy.Signal, m *episodes) proposal {
	level := r.value(s.Main)
	if level <= s.Above {
		m.climb = climb{}
	}
	var p proposal
	switch {
	case level > s.Above:
		p = r.stepUp(s, m, say("level.above", level, s.Above))
	case s.Below == nil:
		p = r.releaseGuard(s, &m.guard, say("level.notAbove", level, s.Above))
	case level < *s.Below:
		p = r.stepDown(s, say("level.below", level, *s.Below))
	default:
		p = proposal{replicas: r.n, reason: say("level.between", level, *s.Below, s.Above)}
	}
	p.reads = level
	return p
}

func stepSize(s *policy.Signal, n int) int {
	return max(1, s.Step.Replicas, round.Up(s.Step.Share*float64(n)))
}

func (r *run) coolingDown(s *policy.Signal, reason Message) (proposal, bool) {
	if !r.within(r.o.Target.LastScaled, s.Cooldown) {
		return proposal{}, false
	}
	return proposal{replicas: r.n, reason: reason.and("level.cooldown", s.Cooldown)}, true
}

func (r *run) stepUp(s *policy.Signal, m *episodes, reason Message) proposal {
	level, asked := r.value(s.Main), r.o.Target.LastScaled
	if !m.climb.began.IsZero() && m.climb.began.Before(asked) {
		asked = m.climb.began
	}
	r.buildsOnCount = true
	p, waits := r.coolingDown(s, reason)
	switch pending := r.pendingSince(asked); {
	case waits:
	case r.lastStepIsWarming():
		p = proposal{replicas: r.n, reason: reason.and("level.warming")}
	case pending > 0:
		p = proposal{replicas: r.n, reason: reason.and("level.pending", pending)}
	default:
		if m.climb.began.IsZero() {
			m.climb = climb{began: r.o.Now, from: max(r.n, 1), level: level}
		}
		size := stepSize(s, r.n)
		p = proposal{replicas: min(r.n+size, policy.MaxReplicas), reason: say("level.stepUp", level, s.Above, size)}
		r.stepsUp = true
	}
	// Within a tenth is no better. Only warm pods can have helped.
	if c := m.climb; c.from > 0 && min(r.n, r.warmPods()) >= 2*c.from && level > 0.9*c.level {
		r.warn(Bottleneck, s.Name, "level.noImprovement",
			s.Name, level, replicas(r.n), c.level, c.from)
	}
	if g := &m.guard; s.Below == nil {
		if g.since.IsZero() {
			g.base = r.n
		}
		g.replicas, g.since, g.wait = p.replicas, r.o.Now, s.HoldFor
	}
	return p
}

// lastStepIsWarming goes by the last scaling where that is known, so that a pod which keeps
// crashing or is replaced cannot block every later step.
func (r *run) lastStepIsWarming() bool {
	t, patience := &r.o.Target, r.startup()+r.p.Warmup
	if !t.LastScaled.IsZero() {
		return r.within(t.LastScaled, patience) && r.warmPods() < r.n
	}
	for i := range t.Pods {
		if pod := &t.Pods[i]; r.within(pod.Created, patience) && !pod.Terminating && !pod.Warm(r.o.Now, r.p.Warmup) {
			return true
		}
	}
	return false
}

func (r *run) stepDown(s *policy.Signal, reason Message) proposal {
	if p, waits := r.coolingDown(s, reason); waits {
		return p
	}
	if r.n <= 1 {
		return proposal{replicas: r.n, reason: reason.and("level.lastReplica")}
	}
	to := max(1, r.n-stepSize(s, r.n))
	return proposal{replicas: to, stepsDown: true, reason: say("level.stepDown", r.value(s.Main), *s.Below, r.n-to)}
}

// releaseGuard is a guard that is not crossed. It keeps what it added for holdFor, then gives back a step each cooldown.
func (r *run) releaseGuard(s *policy.Signal, g *guard, reason Message) proposal {
	g.replicas = min(g.replicas, r.n)
	if g.since.After(r.o.Now) {
		g.since = r.o.Now // the clock stepped back
	}
	if r.o.Now.Sub(g.since) >= g.wait {
		g.replicas -= stepSize(s, g.replicas)
		g.since, g.wait = r.o.Now, max(s.Cooldown, r.o.HPA.SyncPeriod())
	}
	if g.replicas <= g.base || r.o.NoPast {
		*g = guard{}
		return proposal{reason: reason.and("guard.idle")}
	}
	return proposal{replicas: g.replicas, reason: reason.and("guard.keeps", g.wait-r.o.Now.Sub(g.since))}
}
