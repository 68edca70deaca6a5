package suspect

import (
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/history"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/policy"
)

// podHistory is the target's pods over the last few minutes, since a reading is of the pods as they were.
type podHistory struct {
	replicas, started   history.Peak
	ready, negatedReady history.Peak
	failingSince        time.Time

	haveFallen, haveShrunk bool
	missing                int        // the most replicas that were not ready within a reading's lag
	restored               *savedPods // until the first decision after a failover
}

// savedPods is enough of that for a successor to know that the readings may be of fewer pods than are ready.
type savedPods struct{ replicas, missing int }

// podCounts is what the rules make of that.
type podCounts struct {
	ready  int
	served int // ready now or earlier

	fewestReady, mostReady int // within a reading's lag
	mostStarted            int // whose series may still be fresh
	mostReplicas           int // since before a sudden drop can have begun

	haveFallen bool // fewer are ready than at the last decision
	haveShrunk bool // and the same of the count
	areFailing bool // a tenth of them have served, still run, and have failed their probes for a minute
	areHidden  bool // the target has replicas, and no pod of its own can be found
}

// readingLag is how long a change takes to show in full: a query's range, and the scrapes, their delay and a refresh.
func readingLag(p *policy.Policy) time.Duration {
	longest := time.Minute
	for i := range p.Signals {
		longest = max(longest, lookback(&p.Signals[i]))
	}
	return longest + 2*time.Minute
}

func (h podHistory) add(f *observed.Facts) podHistory {
	const dropAndStaleness = 7 * time.Minute
	pods, lag, failing := f.Target.CountPods(f.Now, 0), readingLag(f.Policy), f.Pods.FailingProbes
	replicasBefore, readyBefore := f.Replicas, pods.Ready
	if h.restored != nil {
		replicasBefore, readyBefore = h.restored.replicas, max(0, h.restored.replicas-h.restored.missing)
	}
	next := podHistory{
		replicas:     h.replicas.Add(f.Now, f.Replicas, dropAndStaleness, replicasBefore),
		started:      h.started.Add(f.Now, pods.Started, dropAndStaleness, replicasBefore),
		ready:        h.ready.Add(f.Now, pods.Ready, lag, readyBefore),
		negatedReady: h.negatedReady.Add(f.Now, -pods.Ready, lag, -readyBefore),
		failingSince: history.Since(h.failingSince, failing > 0 && 10*failing >= f.Replicas, f.Now),
		haveFallen:   pods.Ready < h.ready.Current(),
		haveShrunk:   f.Replicas < h.replicas.Current(),
	}
	negatedFewest, _ := next.negatedReady.Highest(f.Now)
	next.missing = max(0, f.Target.Replicas+negatedFewest)
	return next
}

func (h podHistory) count(f *observed.Facts) podCounts {
	highest := func(p history.Peak) int {
		value, _ := p.Highest(f.Now)
		return value
	}
	t := f.Target
	return podCounts{
		ready:        h.ready.Current(),
		served:       h.ready.Current() + f.Pods.FailingProbes,
		fewestReady:  -highest(h.negatedReady),
		mostReady:    highest(h.ready),
		mostStarted:  highest(h.started),
		mostReplicas: highest(h.replicas),
		haveFallen:   h.haveFallen,
		haveShrunk:   h.haveShrunk,
		areFailing:   !h.failingSince.IsZero() && !f.Within(h.failingSince, time.Minute),
		areHidden:    t.PodsKnown && len(t.Pods) == 0 && t.Running > 0,
	}
}
