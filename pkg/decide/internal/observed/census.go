package observed

import "time"

// Census is the target's pods, counted once for all the rules. Terminating pods are left out.
type Census struct {
	Ready          int
	PastFirstStart int // ready now or earlier, or restarted
	FailingProbes  int // have served and still run, but are not ready
	Unschedulable  int
	Missing        int // replicas that have no pod
	// Stuck replicas will not serve by themselves: they are unschedulable, crash-looping, overdue or never created.
	Stuck int

	Newest, Oldest time.Time
}

// TakeCensus counts the target's pods, if they are known.
func TakeCensus(f *Facts) (c Census) {
	t := f.Target
	if !t.PodsKnown {
		return c
	}
	overdueAfter := 10 * time.Minute
	if f.StartupIsKnown() {
		overdueAfter = 2*f.Startup() + time.Minute
	}

	counted := 0
	for i := range t.Pods {
		pod := &t.Pods[i]
		if !pod.Terminating {
			counted++
			c.add(pod, !f.Within(pod.Created, overdueAfter))
		}
	}
	if f.NoPast {
		return c
	}

	// status.replicas covers a kind whose pods cannot be found by their owner.
	c.Missing = max(0, t.Replicas-max(counted, t.Running))
	// A StatefulSet makes one pod at a time, so the wait starts again with each.
	if !f.Within(t.LastScaled, overdueAfter) && !f.Within(c.Newest, overdueAfter) {
		c.Stuck += c.Missing
	}
	return c
}

func (c *Census) add(pod *Pod, overdue bool) {
	if pod.Created.After(c.Newest) {
		c.Newest = pod.Created
	}
	if c.Oldest.IsZero() || pod.Created.Before(c.Oldest) {
		c.Oldest = pod.Created
	}
	if pod.pastFirstStart() {
		c.PastFirstStart++
	}
	crashLooping := pod.Restarted && pod.Started.IsZero()
	switch {
	case pod.Ready:
		c.Ready++
	case pod.Stage == HasServed && !pod.Started.IsZero():
		c.FailingProbes++
	case pod.Stage == Unschedulable:
		c.Unschedulable++
		c.Stuck++
	case crashLooping, overdue && pod.Stage != HasServed:
		c.Stuck++
	}
}

// PendingSince counts the replicas asked for since a time whose containers have not started.
func (f *Facts) PendingSince(since time.Time) int {
	const rounding = 2 * time.Second // of the HPA's and the API server's timestamps
	pending := f.Pods.Missing
	for i := range f.Target.Pods {
		pod := &f.Target.Pods[i]
		neverStarted := !pod.pastFirstStart() && pod.Started.IsZero()
		if neverStarted && !pod.Terminating && since.Sub(pod.Created) < rounding {
			pending++
		}
	}
	return pending
}

// LingeringPods counts the pods beyond spec.replicas: a rollout's surge, and those on their way out.
func (f *Facts) LingeringPods() int {
	t := f.Target
	terminating := 0
	for i := range t.Pods {
		if t.Pods[i].Terminating {
			terminating++
		}
	}
	surge := max(t.Running, len(t.Pods)-terminating) - t.Replicas
	return terminating + max(0, surge)
}
