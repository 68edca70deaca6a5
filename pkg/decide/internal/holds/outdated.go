package holds

import (
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// whileOutdated keeps the count while another replica of headroom may know better, or the HPA may have followed
// answers whose effect cannot be seen. Were a surge answered with 9 while 5 are still on record, a signal that then
// holds the count at 5 would remove four replicas.
func whileOutdated(f *observed.Facts, _ rule.Demand, _ *Memory) (r rule.Ruling) {
	dependsOnCount := len(f.Policy.Signals) > 0 || f.Standby || f.Policy.Shares()
	var reason message.Message
	switch {
	case f.Target.Stale && dependsOnCount:
		r.Warn(rule.BadReading, "", "replica.noCluster")
		reason = message.New("hold.noCluster")
	case f.Standby:
		r.Warn(rule.NoLeader, "", "replica.noLeader")
		reason = message.New("hold.standby")
	default:
		return r
	}
	r.Add(rule.Hold(rule.Rule{Kind: rule.ByHold}, f.HighestPossibleReplicas, reason))
	return r
}
