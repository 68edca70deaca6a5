package budgets

import (
	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
	"github.com/headroom/headroom/pkg/policy"
)

// limitAlone sets the ceiling of a budget that the object has to itself.
func (l *limit) limitAlone() {
	if l.loop != nil {
		l.correctAlone()
	}
	if l.knowsAccessesPerEvent() && l.limitsAccesses() {
		l.limitAccesses()
	}
	if l.declaredCost.connections.unknown == nil && l.limitsConnections() {
		l.limitConnections()
	}
}

func (l *limit) limitAccesses() {
	capacity, current := l.capacity.accesses.value, l.facts.HighestPossibleReplicas
	l.permit(capacity)

	rate := capacity / l.accessesPerEvent()
	fit, hard := l.replicasAt(rate)
	reason := message.New("limit.accesses", capacity, l.accessesPerEvent(), rate, l.eventsPerReplica)
	if l.correction > 1 {
		reason = reason.And("limit.corrected", l.correction)
	}
	spared := min(current, hard)
	_, hardBeforeRise := l.replicasAt(rate * l.recentRise)
	switch {
	case l.isDeepCut(hard) && hardBeforeRise > hard && l.doubtedOfAccesses() == nil:
		hard = hardBeforeRise
		spared = min(current, hard)
		reason = reason.And("limit.recentRise", riseLasts, spared)
	case spared > fit:
		reason = reason.And("limit.spared", spared)
	}
	if spared > fit && spared == current {
		l.lower(current, reason)
		return
	}
	fit = max(fit, spared)
	l.limitTo(fit, hard, reason, l.doubtedOfAccesses())

	cost := l.cost()
	isNoisy := cost.steadyAccesses > cost.accesses.value || l.capacity.steadyAccesses < capacity
	if isNoisy {
		steadyFit := l.wholeReplicas(l.capacity.steadyAccesses / cost.steadyAccesses)
		l.lower(max(steadyFit, current), reason.And("limit.noisy", steadyFit))
	}
}

// replicasAt returns the replicas that fit in a permitted rate, and the count over which the object must come down.
func (l *limit) replicasAt(rate float64) (fit, hard int) {
	fit = l.wholeReplicas(rate / l.eventsPerReplica)
	if l.correction <= 1 {
		return fit, fit
	}
	return fit, max(fit, l.sparedByCorrection(l.wholeReplicas(rate*l.correction/l.eventsPerReplica)))
}

// wholeReplicas rounds up only for replicas that obey the permitted rate, since the last one then runs on what is left.
func (l *limit) wholeReplicas(exact float64) int {
	if l.budget.RateLimited {
		return round.Up(exact)
	}
	return round.Down(exact)
}

func (l *limit) limitConnections() {
	capacity, perReplica := l.capacity.connections.value, l.declaredCost.connections.value
	fit := round.Down(capacity / perReplica)
	reason := message.New("limit.connections", capacity, perReplica)
	l.limitTo(fit, fit, reason, l.doubtedOfConnections())

	lingering := l.facts.LingeringPods()
	if lingering > 0 {
		l.lower(max(l.facts.HighestPossibleReplicas, fit-lingering), reason.And("limit.lingeringPods", lingering))
	}
}

// limitTo sets a ceiling, and the count over which the object must come down.
// They lower the count only if none of their inputs is doubted.
func (l *limit) limitTo(fit, hard int, reason message.Message, doubted *policy.Input) {
	switch current := l.facts.HighestPossibleReplicas; {
	case doubted == nil:
		l.lower(fit, reason)
		l.force(hard)
		l.warnIfOverdrawn(fit)
	case fit < current:
		l.lower(current, reason.And("limit.inDoubt", doubted.Name))
	default:
		l.lower(fit, reason)
	}
}

func (l *limit) warnIfOverdrawn(fit int) {
	switch name, least := l.budget.Name, l.facts.HPA.Min; {
	case fit < least && least > 1:
		l.warnings.Warn(rule.Overdrawn, name, "limit.minimumOverdraws", name, fit, format.Replicas(least))
	case fit < 1 && max(l.asked.Replicas, least) > 0:
		l.warnings.Warn(rule.Overdrawn, name, "limit.oneOverdraws", name)
	}
}
