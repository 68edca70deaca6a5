package holds

import (
	"time"

	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// duringRollout keeps the count while pods are being replaced, since their readings then cover only part of the load.
func duringRollout(f *observed.Facts, _ rule.Demand, _ *Memory) (r rule.Ruling) {
	if !f.Target.RollingOut || len(f.Policy.Signals) == 0 {
		return r
	}
	r.Add(rule.Hold(rule.Rule{Kind: rule.ByRollout}, f.Replicas, message.New("hold.rollout")))

	stalledAfter := 30*time.Minute + 2*f.Startup()
	newest := f.Pods.Newest
	if !newest.IsZero() && !f.Within(newest, stalledAfter) {
		r.Warn(rule.RolloutStalled, "", "pods.rolloutStalled", f.Now.Sub(newest).Truncate(time.Minute))
	}
	return r
}
