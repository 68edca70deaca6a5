package decide

import (
	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/forecast"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/policy"
)

var totalKind = signalKind{
	propose: (*run).total,
	measure: func(r *run, s *policy.Signal) Measure {
		return measureOf(r.value(s.Main), r.value(s.PerReplica)*(1-max(s.Headroom, r.headroom)))
	},
	complete: func(s *policy.Signal) bool {
		return s.PerReplica != nil && s.Headroom >= 0 && s.Headroom < 1 && s.Spare >= 0
	},
}

func (r *run) total(s *policy.Signal, _ *episodes) proposal {
	reading := &r.o.Readings[s.Main.Index]
	headroom := max(s.Headroom, r.headroom)
	load, f, plan := reading.Value, reading.Forecast, (*forecast.Plan)(nil)
	switch {
	case !s.Forecast || f == nil:
	case s.MaxUnserved > 0 && f.Plan != nil:
		load, plan = max(load, f.Plan.Likely), f.Plan
	default:
		load = max(load, f.Value)
	}
	p := proposal{reads: reading.Value}
	var why Message
	if plan != nil && plan.Load > load/(1-headroom) { // headroom is the least margin
		why = say("total.plan", reading.Value, percent(s.MaxUnserved), percent(plan.Margin), plan.Keep)
		load, headroom = plan.Load, 0
	} else if load > reading.Value {
		why = say("total.forecast", reading.Value, load, f.Ahead)
	}
	if p.replicas, p.reason = r.size(s, load, headroom); why.Code() != "" {
		p.reason = why.then(p.reason)
	}
	p.exact, p.load = r.exactSize(s, load, headroom), p.replicas
	return p
}

// GoalOf returns all that a signal's model needs to know in order to meet its MaxUnserved. With none, that is the zero Goal.
func GoalOf(p *policy.Policy, s *policy.Signal, spec hpa.Spec) forecast.Goal {
	if s.MaxUnserved == 0 {
		return forecast.Goal{}
	}
	const many = 1000
	return forecast.Goal{
		Unserved: s.MaxUnserved, Headroom: s.Headroom, PerReplica: s.PerReplica.Value,
		Tolerance: float64(spec.NearestUp(many)-1-many) / many, Kept: spec.ScaleDownWindow() + p.ScaleDownFor,
	}
}

func (r *run) exactSize(s *policy.Signal, load, headroom float64) float64 {
	if load == 0 {
		return 0
	}
	return load/(r.value(s.PerReplica)*(1-headroom)) + float64(s.Spare)
}

// size returns the replicas that a total signal needs for a load.
func (r *run) size(s *policy.Signal, load, headroom float64) (int, Message) {
	if load == 0 {
		return 0, say("total.noLoad")
	}
	perReplica := r.value(s.PerReplica)
	n := round.Up(load/(perReplica*(1-headroom))) + s.Spare
	var reason Message
	if headroom > 0 {
		reason = say("total.sizeWithHeadroom", load, perReplica, percent(headroom))
	} else {
		reason = say("total.size", load, perReplica)
	}
	if s.Spare > 0 {
		reason = reason.and("total.spare", s.Spare)
	}
	return min(n, policy.MaxReplicas), reason
}
