package holds

import (
	"time"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

type podsMemory struct {
	mostReady   int       // of the pods that should still run
	lastUnready time.Time // when over a quarter of them last were not ready
}

// whilePodsAreUnready keeps the count while so many pods do not serve that readings understate the load.
// With 18 of 20 pods crash-looping, the qps that is served falls to a tenth of what is sent.
func whilePodsAreUnready(f *observed.Facts, _ rule.Demand, memory *Memory) (r rule.Ruling) {
	// A rate over a minute, read half a minute late, is still low for that long after the pods are back.
	const readingsLag = 2 * time.Minute
	if !f.Target.PodsKnown {
		return r
	}

	// Pods that are lost with their node have replacements that were never ready, so the ready count is watched too.
	m, ready := &memory.pods, f.Pods.Ready
	m.mostReady = min(max(m.mostReady, ready), f.Target.Replicas)
	expected := max(f.Pods.PastFirstStart, m.mostReady)
	if 4*(expected-ready) > expected {
		m.lastUnready = f.Now
		r.Warn(rule.PodsNotReady, "", "pods.unready", ready, expected)
	} else {
		r.Warnings = warnOfPodsNotStarting(f)
	}

	if f.Within(m.lastUnready, readingsLag) && len(f.Policy.Signals) > 0 {
		hold := rule.Hold(rule.Rule{Kind: rule.ByHold}, f.Replicas, message.New("hold.unready"))
		hold.Doubt = rule.Doubtful
		r.Add(hold)
	}
	return r
}

func warnOfPodsNotStarting(f *observed.Facts) (w rule.Warnings) {
	pods, replicas := &f.Pods, format.Replicas(f.Target.Replicas)
	noneReady := pods.Ready == 0 && replicas > 0 && !pods.Oldest.IsZero()
	switch {
	case pods.Unschedulable > 0:
		w.Warn(rule.PodsNotReady, "", "pods.unschedulable", pods.Unschedulable, replicas)
	case pods.Stuck > 0:
		w.Warn(rule.PodsNotReady, "", "pods.notStarted", pods.Stuck, replicas)
	case noneReady && f.Now.Sub(pods.Oldest) > firstPodDue(f):
		w.Warn(rule.PodsNotReady, "", "pods.noneReady", replicas, f.Now.Sub(pods.Oldest).Truncate(time.Minute))
	}
	return w
}

// firstPodDue is how long a target may have no ready pod at all.
// It is less than one slow pod gets, since nothing is being served.
func firstPodDue(f *observed.Facts) time.Duration {
	if f.StartupIsKnown() {
		return f.Startup() + time.Minute
	}
	return 5 * time.Minute
}
