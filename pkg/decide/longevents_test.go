package decide_test

import (
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

// Each job takes half an hour.
const longJobs = "{scaleDown: {for: 0s}, signals: [{name: jobs, backlog: 0, perReplica: 0.000556, drainWithin: 10m}]}"

func TestCatchingUpTakesNoMoreReplicasThanThereAreEvents(t *testing.T) {
	for name, c := range map[string]struct {
		signal         string
		replicas, want int
	}{
		"three jobs":                      {"backlog: 3", 1, 3},
		"the last job of a large drain":   {"backlog: 1", 40, 1},
		"three on top of the arrivals":    {"backlog: 3, arrivalRate: 0.002224", 1, 7},
		"seven jobs in twelve partitions": {"backlog: 7, partitions: 12", 1, 7},
	} {
		policy := "{startup: 2m, signals: [{name: jobs, perReplica: 0.000556, drainWithin: 10m, " + c.signal + "}]}"
		l := newTimeline(t, policy, c.replicas)
		o := l.observe(noon)
		o.NoPast = true
		if got := decide.Decide(l.policy, o).Desired; got != c.want {
			t.Errorf("%s: got %d replicas, want %d", name, got, c.want)
		}
	}
}

func TestNoDrainIsShorterThanOneEvent(t *testing.T) {
	l := newTimeline(t, longJobs, 40)
	l.hpa.Spec.Min = 40
	l.set("jobs", 1)
	l.expect(sync, 40)
	if seconds := *l.last.Drains[0].Seconds; seconds < 1798 || seconds > 1800 {
		t.Errorf("one job of half an hour drains in %vs", seconds)
	}
	l.wantSaid("not the 10m asked for: one event takes 29m59s")
}

func TestWorkersStayUntilTheJobsThatTheyTookAreDone(t *testing.T) {
	l := newTimeline(t, longJobs, 1)
	l.expect(time.Minute, 1)
	l.set("jobs", 3)
	l.expect(time.Minute, 3)
	l.failOver(t, l.now)
	l.set("jobs", 0)
	l.expect(10*time.Minute, 3)
	l.wantSaid("may still be at work")
	l.failOver(t, l.now)
	l.expect(20*time.Minute, 3)
	l.expect(8*time.Minute, 3, 1)
}

func TestNewJobsDoNotWaitForWorkersThatAreBusy(t *testing.T) {
	l := newTimeline(t, longJobs, 1)
	l.expect(time.Minute, 1)
	l.set("jobs", 3)
	l.expect(time.Minute, 3)
	l.set("jobs", 0)
	l.expect(15*time.Minute, 3)
	l.set("jobs", 2)
	l.expect(time.Minute, 5)
	l.set("jobs", 0)
	l.expect(14*time.Minute, 5)
	l.expect(16*time.Minute, 5, 2)
}

func TestABacklogThatCountsJobsInProgressAddsNoWorkersForThem(t *testing.T) {
	l := newTimeline(t, longJobs, 1)
	l.set("jobs", 3)
	l.expect(30*time.Minute, 3)
}
