package decide

import (
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/policy"
)

// opens returns when a floor takes effect. With no note of the window, as after a failover or an edit, it may have
// opened already, on a startup that has since shrunk. No startup was longer than the slowest pod's, so that settles it.
func (r *run) opens(w *policy.Window, o *Opening, unseen bool) time.Time {
	opens := o.Start.Add(-r.lead(w, o.Floor, r.startup()))
	if unseen && r.o.Now.Before(opens) && r.p.Startup == nil && !r.o.NoPast {
		if earliest := o.Start.Add(-r.lead(w, o.Floor, r.o.Target.SlowestStartup)); !r.o.Now.Before(earliest) {
			return earliest
		}
	}
	return opens
}

// lead is how early a window must open for its replicas to be serving at its start. The HPA's climb is
// timed from the object's minimum, not from N, so that the lead does not shrink as the climb goes on.
func (r *run) lead(w *policy.Window, floor int, startup time.Duration) time.Duration {
	const margin = 5 * time.Second // for the calls, and the pods' creation
	switch {
	case w.Lead != nil:
		return *w.Lead
	case !w.HasFloor() && w.Headroom == 0:
		return 0
	}
	spec := r.o.HPA
	if w.Headroom > 0 && floor == 0 {
		floor = round.Up(float64(max(spec.Min, 1)) / (1 - w.Headroom))
	}
	lead := r.handover + startup + r.p.Warmup + spec.ClimbTime(spec.Min, min(floor, spec.Max)) + margin
	if spec.Min == 0 || r.o.KEDA.Idle != nil {
		lead += r.o.KEDA.Polling
	}
	return lead
}

// timeHandovers tells each member of a shared budget how long the slowest of the others takes to give replicas up.
func timeHandovers(runs []*run) {
	type slowest struct {
		member        *run
		first, second time.Duration
	}
	budgets := map[string]slowest{}
	for _, r := range runs {
		for i := range r.p.Budgets {
			if b := &r.p.Budgets[i]; b.Member != nil {
				s, d := budgets[b.Name], r.releaseTime()
				if s.second = max(s.second, min(s.first, d)); d > s.first {
					s.member, s.first = r, d
				}
				budgets[b.Name] = s
			}
		}
	}
	for _, r := range runs {
		for i := range r.p.Budgets {
			switch b := &r.p.Budgets[i]; {
			case b.Member == nil:
			case budgets[b.Name].member == r:
				r.handover = max(r.handover, budgets[b.Name].second)
			default:
				r.handover = max(r.handover, budgets[b.Name].first)
			}
		}
	}
}

func (r *run) releaseTime() time.Duration {
	const termination = 30 * time.Second // a pod's default grace period
	const longest = time.Hour            // so that one member cannot keep everyone's floors open
	spec, t := r.o.HPA, &r.o.Target
	if r.p.Shadow || t.Frozen || !r.o.canShrink() {
		return 0
	}
	return min(max(spec.FallTime(t.Replicas, spec.Min)+termination, spec.Recall()), longest)
}

// warnOfFloors says what will keep a floor from being ready at its start. Budgets and bounds give their own warnings.
func (r *run) warnOfFloors() {
	const notice = 24 * time.Hour
	now, count := r.o.Now, r.Current
	if r.o.Target.Frozen {
		count = r.Desired
	}
	var next, unsized *Opening // the first to start of those that need more replicas, and of those whose lead is a guess
	earlier := func(a, b *Opening) *Opening {
		if a == nil || b.Start.Before(a.Start) {
			return b
		}
		return a
	}
	r.openings(func(w *policy.Window, o *Opening) {
		if r.warnOfMultiples(w); min(o.Floor, r.o.HPA.Max) > count {
			next = earlier(next, o)
			if against := r.overrideAgainst(o); against != nil {
				r.warn(FloorAtRisk, o.Name, "floor.overridden", o.Name, replicas(o.Floor), o.Start, against.Name, against.Until)
			}
			if w.Lead == nil && !r.startupIsKnown() && now.Before(o.Start) && o.Start.Sub(now) < notice {
				unsized = earlier(unsized, o)
			}
		}
		if !now.Before(o.Opens) && now.Before(o.Start) {
			r.warnOfLatePods(o)
		}
	})
	switch {
	case next == nil:
	case r.o.Target.Frozen:
		r.warn(FloorAtRisk, next.Name, "floor.paused", next.Name, replicas(next.Floor), next.Start, count)
	case r.o.KEDA.Pause.ScaleOut:
		r.warn(FloorAtRisk, next.Name, "floor.scaleUpPaused", next.Name, replicas(next.Floor), next.Start)
	case !r.canGrow():
		r.warn(FloorAtRisk, next.Name, "floor.scaleUpDisabled", next.Name, replicas(next.Floor), next.Start)
	case unsized != nil:
		r.warn(FloorAtRisk, unsized.Name, "floor.unknownStartup", unsized.Name)
	}
}

// warnOfLatePods looks at a floor between its opening and its start.
func (r *run) warnOfLatePods(o *Opening) {
	t, now, startup := &r.o.Target, r.o.Now, r.startup()
	if !t.PodsKnown || t.Frozen || r.o.NoPast || r.p.Shadow || !r.startupIsKnown() || o.Start.Sub(o.Opens) < startup {
		return
	}
	need, late, live := min(o.Floor, r.Desired), 0, 0
	for i := range t.Pods {
		if pod := &t.Pods[i]; !pod.Terminating {
			live++
			if due := pod.Created.Add(startup); !pod.Ready && (pod.Stage == Unschedulable || due.Before(now) || due.After(o.Start)) {
				late++
			}
		}
	}
	expected := max(live, t.Running) - late
	if !now.Add(startup).After(o.Start) {
		expected = max(live, r.Desired) - late
	}
	if expected < need {
		r.warn(FloorAtRisk, o.Name, "floor.latePods", o.Name, replicas(need), o.Start, expected)
	}
}
