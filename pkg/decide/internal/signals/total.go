package signals

import (
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
	"github.com/headroom/headroom/pkg/decide/internal/sizing"
	"github.com/headroom/headroom/pkg/policy"
)

var total = kind{
	propose: (*evaluation).proposeTotal,
	measure: func(e *evaluation) Measure {
		return measureOf(e.Value(e.signal.Main), e.Value(e.signal.PerReplica)*(1-e.headroom()))
	},
	isComplete: func(s *policy.Signal) bool {
		return s.PerReplica != nil && s.Headroom >= 0 && s.Headroom < 1 && s.Spare >= 0
	},
}

func (e *evaluation) headroom() float64 { return max(e.signal.Headroom, e.Headroom) }

func (e *evaluation) proposeTotal() proposal {
	load, headroom, why := e.loadToServe()
	size := sizing.ForLoad(e.Facts, e.signal, load, headroom)
	if why.Code() != "" {
		size.Reason = why.Then(size.Reason)
	}
	p := proposal{
		replicas: size.Replicas,
		reason:   size.Reason,
		exact:    size.Exact,
		forLoad:  size.Replicas,
		activity: e.Value(e.signal.Main),
	}
	// Two spare replicas of thirty are within the HPA's tolerance, and would never be added.
	if e.signal.Spare > 0 && p.replicas > e.Replicas {
		p.force = rule.StepUp
	}
	return p
}

// loadToServe returns the present load or, if a forecast or a plan asks for more, that load and the reason.
func (e *evaluation) loadToServe() (load, headroom float64, why message.Message) {
	s := e.signal
	present, forecast := e.Value(s.Main), e.Reading(s.Main).Forecast
	headroom = e.headroom()
	if !s.Forecast || forecast == nil {
		return present, headroom, why
	}

	load = max(present, forecast.Value)
	if s.MaxUnserved > 0 && forecast.Plan != nil {
		plan := forecast.Plan
		load = max(present, plan.Likely)
		if plan.Load > load/(1-headroom) { // headroom is the least margin
			goal, margin := format.Percent(s.MaxUnserved), format.Percent(plan.Margin)
			return plan.Load, 0, message.New("total.plan", present, goal, margin, plan.Keep)
		}
	}
	if load > present {
		why = message.New("total.forecast", present, load, forecast.Ahead)
	}
	return load, headroom, why
}
