// Package bounds is the limits that a ScaledObject puts on any count: minReplicaCount, maxReplicaCount and the pauses.
package bounds

import (
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// Limit returns the ScaledObject's constraints on so many replicas.
func Limit(f *observed.Facts, replicas int, floor rule.Floor) (r rule.Ruling) {
	least, most := f.HPA.Min, f.HPA.Max
	if replicas < least {
		r.Add(rule.AtLeast(rule.Rule{Kind: rule.ByMinimum}, least, message.New("keda.minimum", least)))
	}
	// A replica of headroom that is cut off cannot see whether the maximum has been raised. The HPA enforces the true one.
	if replicas > most && !f.CutOff() {
		r.Add(rule.AtMost(rule.Rule{Kind: rule.ByMaximum}, most, message.New("keda.maximum", most)))
		if floor.Replicas > most {
			r.Warn(rule.Conflict, floor.Window, "floor.overMaximum", floor.Window, format.Replicas(floor.Replicas), most)
		}
	}

	pause := rule.Rule{Kind: rule.ByPause}
	if f.KEDA.Pause.ScaleOut {
		r.Add(rule.AtMost(pause, f.Unmoved(), message.New("keda.pausedScaleOut")))
	}
	if f.KEDA.Pause.ScaleIn {
		r.Add(rule.AtLeast(pause, f.Unmoved(), message.New("keda.pausedScaleIn")))
	}
	return r
}

// Frozen returns the count of an object that KEDA does not scale.
func Frozen(f *observed.Facts) rule.Count {
	pausedAt := f.KEDA.Pause.Replicas
	if pausedAt == nil {
		return rule.Fixed(rule.ByPause, f.Target.Replicas, message.Message{})
	}
	return rule.Fixed(rule.ByPause, *pausedAt, message.New("keda.pausedAt"))
}
