package decide

import (
	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/policy"
)

var podUsageKind = signalKind{
	propose: (*run).podUsage,
	measure: func(r *run, s *policy.Signal) Measure {
		u := r.sumUsage(s)
		m := measureOf(u.sum/float64(max(u.warm, 1)), s.Target)
		m.Load = u.all
		return m
	},
	complete: func(s *policy.Signal) bool { return s.Target > 0 },
}

// usage is a podUsage signal's samples, summed over the target's pods.
type usage struct {
	all        float64
	sum        float64 // of the warm pods
	warm       int
	sampled    int // of the target's pods
	unmeasured int // pods that would be warm if they had a sample

	// Pods that have served, still run and are past the warm-up, but fail their readiness probe.
	unready                    int
	unreadySum, unreadyAtLeast float64 // the second counts each at no less than the target
}

// podUsage counts cold pods as idle going up and as at target going down. With three warm pods at 90 and
// two starting, against a target of 80, the sum alone (270/80 = 4) would remove a pod in the middle of a surge.
func (r *run) podUsage(s *policy.Signal, m *episodes) proposal {
	u := r.sumUsage(s)
	r.unknownPods = r.unknownPods || len(r.o.Readings[s.Main.Index].Pods) > u.sampled
	if u.warm == 0 && u.unmeasured > 0 {
		r.warn(BadReading, s.Name, "podUsage.noSamples",
			s.Name, u.unmeasured, format.Quoted(s.Main.PodLabel))
		return r.hold(s.Main)
	}
	need, cold := round.Up(u.sum/s.Target), max(0, r.n-u.warm)
	p := proposal{replicas: need, exact: u.sum / s.Target, reads: u.sum + u.unreadySum}
	p.reason = say("podUsage.size", u.warm, u.sum, s.Target)

	// Overload makes pods unready, and usage has a limit. Eight ready pods of ten at 100, against a target of 80, would
	// ask for ten for ever. An unready pod gets no traffic, so beside overloaded ones it counts as at least at target.
	extra := u.unreadySum
	if u.sum > s.Target*float64(u.warm) {
		extra = u.unreadyAtLeast
	}
	if all := round.Up((u.sum + extra) / s.Target); u.unready > 0 && all > r.n {
		need, cold = all, max(0, cold-u.unready)
		p.replicas, p.reason = all, p.reason.and("podUsage.unready", u.unready, extra)
	}
	if cold > 0 {
		p.reason = p.reason.and("podUsage.cold", cold)
	}
	if need <= r.n {
		p.replicas = min(need+cold, r.n)
	}
	r.buildsOnCount = r.buildsOnCount || need > r.n
	p.load, p.cold, p.mostMultiplied = need, cold, r.multipliedUsageLimit(m, need)
	return p
}

// multipliedUsageLimit keeps a factor from compounding on usage that every pod has, such as a JVM's heap. Ten pods at 80% of
// the target need 8, which 1.5 makes 12; those need 10, and so on. So it multiplies no more than was needed when it
// began, or has since been needed by pods that were over their target.
func (r *run) multipliedUsageLimit(m *episodes, need int) int {
	if r.overrides.factor == nil {
		m.base = 0
		return 0
	}
	if m.base == 0 || need > r.n {
		m.base = max(m.base, need)
	}
	return r.overrides.multiply(m.base)
}

func (r *run) sumUsage(s *policy.Signal) (u usage) {
	t, reading := &r.o.Target, &r.o.Readings[s.Main.Index]
	if !t.PodsKnown && reading.Pods == nil {
		return usage{all: reading.Value * float64(r.n), sum: reading.Value * float64(r.n), warm: r.n}
	}
	if !t.PodsKnown {
		for _, v := range reading.Pods {
			u.sum += v
		}
		u.all, u.warm = u.sum, len(reading.Pods)
		return u
	}
	for i := range t.Pods {
		pod := &t.Pods[i]
		sample, sampled := reading.Pods[pod.Name]
		if reading.Pods == nil {
			sample, sampled = reading.Value, true
		}
		if u.all += sample; sampled {
			u.sampled++
		}
		switch warm := pod.Warm(r.o.Now, r.p.Warmup); {
		case warm && sampled:
			u.sum += sample
			u.warm++
		case warm:
			u.unmeasured++
		case pod.Stage == HasServed && !pod.Ready && !pod.Terminating && !pod.Started.IsZero() && r.o.Now.Sub(pod.Started) >= r.p.Warmup:
			u.unready++
			u.unreadySum += sample
			u.unreadyAtLeast += max(sample, s.Target)
		}
	}
	return u
}
