package windows

import (
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/policy"
)

// opensAt returns when a floor takes effect. With no note of the window, as after a failover or an edit, it may have
// opened already, on a startup that has since shrunk. No startup was longer than the slowest pod's, so that settles it.
func (c *Calendar) opensAt(w *policy.Window, o *Opening, isNew bool) time.Time {
	f := c.facts
	opens := o.Start.Add(-c.lead(w, o.Floor, f.Startup()))
	mayHaveOpened := isNew && f.Now.Before(opens) && f.Policy.Startup == nil && !f.NoPast
	if !mayHaveOpened {
		return opens
	}
	earliest := o.Start.Add(-c.lead(w, o.Floor, f.Target.SlowestStartup))
	if f.Now.Before(earliest) {
		return opens
	}
	return earliest
}

// lead is how early a window must open for its replicas to be serving at its start. The HPA's climb, and
// pods that start in turn, are counted from the object's minimum and not from N, so that the lead does not shrink as
// the climb goes on.
func (c *Calendar) lead(w *policy.Window, floor int, startup time.Duration) time.Duration {
	const margin = 5 * time.Second // for the calls, and the pods' creation
	switch {
	case w.Lead != nil:
		return *w.Lead
	case !w.HasFloor() && w.Headroom == 0:
		return 0
	}

	f, spec := c.facts, c.facts.HPA
	if w.Headroom > 0 && floor == 0 {
		floor = round.Up(float64(max(spec.Min, 1)) / (1 - w.Headroom))
	}
	climb := spec.ClimbTime(spec.Min, min(floor, spec.Max))
	starts := f.Target.Order.Time(c.mostNewPods(w, floor), startup)
	lead := c.handover + climb + starts + f.Policy.Warmup + margin
	if f.KEDA.ReachesZero(spec) {
		lead += f.KEDA.Polling
	}
	return lead
}

// mostNewPods returns how many pods a window can add. A headroom of 30% adds at most 30 of a maximum of 100.
func (c *Calendar) mostNewPods(w *policy.Window, floor int) int {
	spec := c.facts.HPA
	fewest := spec.Min
	if c.facts.KEDA.Idle != nil {
		fewest = *c.facts.KEDA.Idle
	}
	return max(min(floor, spec.Max)-fewest, round.Up(float64(spec.Max)*w.Headroom))
}
