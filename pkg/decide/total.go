package decide

import (
	"github.com/headroom/headroom/internal/round"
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
	load, f := reading.Value, reading.Forecast
	if s.Forecast && f != nil {
		load = max(load, f.Value)
	}
	p := proposal{reads: reading.Value, exact: r.exactSize(s, load, headroom)}
	if p.replicas, p.reason = r.size(s, load, headroom); load > reading.Value {
		p.reason = say("total.forecast", reading.Value, load, f.Ahead).then(p.reason)
	}
	p.load = p.replicas
	return p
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
