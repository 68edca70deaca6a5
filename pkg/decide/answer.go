package decide

import (
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
	"github.com/headroom/headroom/pkg/decide/internal/standby"
)

// This file decides whether KEDA gets an error. An error makes the HPA hold, and lets KEDA's fallback work.

func (d *draft) failsTheCall(push rule.Push) bool {
	f := &d.facts
	countIsUnknown := standby.CountIsUnknown(f, d.evidence(push), &d.memory.standby)
	if f.Policy.Shadow || f.KEDA.ErrorScalesDown(max(f.Target.Replicas, f.HighestPossibleReplicas)) {
		return false
	}
	return countIsUnknown || d.hasNothingToSay(push)
}

func (d *draft) evidence(push rule.Push) standby.Evidence {
	mayHaveBeenLifted := d.facts.KEDA.Pause.ScaleOut || d.overrides.StopGrowth()
	return standby.Evidence{
		Replicas:      d.count.Replicas,
		Ceiling:       min(push.Hard, push.Ceiling),
		InDoubt:       d.asked.Doubt != rule.NoDoubt || d.budgets.InDoubt() || mayHaveBeenLifted,
		BuildsOnCount: d.signals.BuildsOnCount,
		UnknownPods:   d.signals.UnknownPods,
	}
}

// hasNothingToSay reports whether no signal can be read, and no other rule would be broken by a hold or a fallback.
func (d *draft) hasNothingToSay(push rule.Push) bool {
	f := &d.facts
	hasAFloor := push.Floor > 0 || d.overrides.NameACount()
	hasACeiling := min(push.Room, push.Ceiling) < max(f.Replicas, f.KEDA.Fallback)
	// KEDA's count of errors is what shows a trigger to be failing, and it would count this one.
	errorWouldHideATrigger := f.Policy.ReadsTriggers()
	return d.signals.NoneUsable && !hasAFloor && !hasACeiling && !errorWouldHideATrigger
}

// refuse is the decision for what Check refuses.
func refuse(o *Observation, err error) Decision {
	replicas := max(o.Target.Replicas, 0)
	count := rule.Fixed(rule.ByHold, replicas, message.New("call.invalid", err))
	count.Warn(rule.InvalidCall, "", "call.invalid", err)
	return Decision{
		Current:  replicas,
		Desired:  replicas,
		Active:   replicas > 0,
		Bound:    count.Bound,
		Reported: float64(replicas),
		Landing:  replicas,
		Blind:    !o.KEDA.ErrorScalesDown(replicas),
		Steps:    count.Steps,
		Warnings: count.Warnings,

		Memory:       o.Memory.Interrupted(),
		stepsToBound: count.StepsToBound,
	}
}
