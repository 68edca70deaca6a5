package decide

import "time"

// census is the target's pods, counted once for all the rules. Terminating pods are left out.
type census struct {
	ready  int
	proven int // ready now or earlier, or restarted
	// stuck replicas will not serve by themselves: they are unschedulable, crash-looping, long overdue or never created.
	stuck, unschedulable int
	missing              int // replicas that have no pod
	newest, oldest       time.Time
}

func (r *run) countPods() {
	t, c := &r.o.Target, &r.pods
	if !t.PodsKnown {
		return
	}
	patience := 10 * time.Minute
	if r.startupIsKnown() {
		patience = 2*r.startup() + time.Minute
	}
	live := 0
	for i := range t.Pods {
		pod := &t.Pods[i]
		if pod.Terminating {
			continue
		}
		if live++; pod.Created.After(c.newest) {
			c.newest = pod.Created
		}
		if c.oldest.IsZero() || pod.Created.Before(c.oldest) {
			c.oldest = pod.Created
		}
		if pod.proven() {
			c.proven++
		}
		switch {
		case pod.Ready:
			c.ready++
		case pod.Stage == Unschedulable:
			c.unschedulable++
			c.stuck++
		case pod.Restarted && pod.Started.IsZero(), pod.Stage != HasServed && !r.within(pod.Created, patience):
			c.stuck++
		}
	}
	if r.o.NoPast {
		return
	}
	// status.replicas covers a kind whose pods cannot be found by their owner. A StatefulSet makes one pod at a time.
	if c.missing = max(0, t.Replicas-max(live, t.Running)); !r.within(t.LastScaled, patience) && !r.within(c.newest, patience) {
		c.stuck += c.missing
	}
}

// checkPods warns of pods that do not serve, and reports whether there are so many that readings understate the load.
// With 18 of 20 pods crash-looping, the qps that is served falls to a tenth of what is sent.
func (r *run) checkPods() (understated bool) {
	// A rate over a minute, read half a minute late, is still low for that long after the pods are back.
	const readingsLag = 2 * time.Minute
	t, c, m := &r.o.Target, &r.pods, r.memory
	if !t.PodsKnown {
		return false
	}
	// Pods that are lost with their node have replacements that were never ready, so the count of ready pods is watched too.
	m.serving = min(max(m.serving, c.ready), t.Replicas)
	switch had := max(c.proven, m.serving); {
	case 4*(had-c.ready) > had:
		m.unready = r.o.Now
		r.warn(PodsNotReady, "", "pods.unready", c.ready, had)
	case c.unschedulable > 0:
		r.warn(PodsNotReady, "", "pods.unschedulable", c.unschedulable, replicas(t.Replicas))
	case c.stuck > 0:
		r.warn(PodsNotReady, "", "pods.notStarted", c.stuck, replicas(t.Replicas))
	case c.ready == 0 && t.Replicas > 0 && !c.oldest.IsZero() && r.o.Now.Sub(c.oldest) > r.firstPodDue():
		r.warn(PodsNotReady, "", "pods.noneReady", replicas(t.Replicas), r.o.Now.Sub(c.oldest).Truncate(time.Minute))
	}
	if t.RollingOut && !c.newest.IsZero() && len(r.p.Signals) > 0 && !r.within(c.newest, 30*time.Minute+2*r.startup()) {
		r.warn(RolloutStalled, "", "pods.rolloutStalled",
			r.o.Now.Sub(c.newest).Truncate(time.Minute))
	}
	return r.within(m.unready, readingsLag)
}

// firstPodDue is how long a target may have no ready pod at all. It is less than one slow pod gets, since nothing is being served.
func (r *run) firstPodDue() time.Duration {
	if r.startupIsKnown() {
		return r.startup() + time.Minute
	}
	return 5 * time.Minute
}

// pendingSince counts the replicas asked for since a time whose containers have not started.
func (r *run) pendingSince(since time.Time) int {
	const rounding = 2 * time.Second // of the HPA's and the API server's timestamps
	pending := r.pods.missing
	for i := range r.o.Target.Pods {
		if pod := &r.o.Target.Pods[i]; !pod.Terminating && !pod.proven() && pod.Started.IsZero() && since.Sub(pod.Created) < rounding {
			pending++
		}
	}
	return pending
}

func (r *run) warmPods() int {
	if !r.o.Target.PodsKnown {
		return r.n
	}
	return r.o.Target.CountPods(r.o.Now, r.p.Warmup).Warm
}

// startup is the time from asking for a replica until it serves.
func (r *run) startup() time.Duration {
	if r.p.Startup != nil {
		return *r.p.Startup
	}
	return r.o.Target.Startup
}

func (r *run) startupIsKnown() bool { return r.p.Startup != nil || r.o.Target.Startup > 0 }
