// Package drains predicts how long each backlog will take at the count that was decided. It changes no count.
package drains

import (
	"math"
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/budgets"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
	"github.com/headroom/headroom/pkg/decide/internal/sizing"
	"github.com/headroom/headroom/pkg/decide/internal/windows"
	"github.com/headroom/headroom/pkg/policy"
)

// Drain is how long a backlog will take, in seconds. A backlog that does not shrink has no time.
type Drain struct {
	Signal      string
	Seconds     *float64
	BestSeconds *float64 // at the permitted rate, ignoring rounding
}

// Plan is the parts of a decision that a drain depends on.
type Plan struct {
	rule.Outcome
	Stopped  bool // a window or an override allows no replicas, so nobody expects a drain
	Openings []windows.Opening
	Budgets  []budgets.Use // one for each of the policy's
}

// Predict returns the drain of each backlog that can be read, and warns of those that will be late.
func Predict(f *observed.Facts, plan Plan) (all []Drain, w rule.Warnings) {
	for i := range f.Policy.Signals {
		s := &f.Policy.Signals[i]
		if s.Kind != policy.Backlog || !canBeRead(f, s) {
			continue
		}
		p := prediction{Facts: f, Plan: plan, signal: s, queue: sizing.QueueOf(f, s)}
		p.findTightestBudget(i)
		all = append(all, p.drain())
		w = append(w, p.Warnings...)
	}
	return all, w
}

func canBeRead(f *observed.Facts, s *policy.Signal) bool {
	quality := f.Quality(s.Main, s.PerReplica, s.ArrivalRate, s.Partitions)
	return quality != observed.Unusable && !sizing.BacklogIsTooNegative(f, s)
}

// prediction is one backlog's. Rates are in events per second.
type prediction struct {
	*observed.Facts
	Plan
	rule.Warnings
	signal *policy.Signal
	queue  sizing.Queue

	tightest      *budgets.Use // nil if no budget permits a rate
	permittedRate float64
}

func (p *prediction) findTightestBudget(signal int) {
	p.permittedRate = math.Inf(1)
	for i := range p.Budgets {
		rate := p.Budgets[i].MaxEventsPerSecond
		if p.Policy.Budgets[i].Signal == signal && rate != nil && *rate < p.permittedRate {
			p.tightest = &p.Budgets[i]
			p.permittedRate = *rate
		}
	}
}

func (p *prediction) drain() Drain {
	name := p.signal.Name
	working, cause := p.workingReplicas()
	rate := min(p.queue.RateOf(working), p.permittedRate)
	drain := Drain{Signal: name, Seconds: p.queue.SecondsAt(rate)}
	if p.tightest != nil && working == p.Desired && p.ceilingThatSlows(p.permittedRate) == nil {
		drain.BestSeconds = p.queue.SecondsAt(p.permittedRate)
	}

	ceiling := p.ceilingThatSlows(rate)
	isInTime := rate*(1+round.Slack) >= p.rateToBeInTime()
	switch {
	case ceiling != nil:
		drain.Seconds = nil
		p.Warn(rule.SlowDrain, name, "drain.beforeCeiling", name, ceiling.Name, *ceiling.Ceiling, ceiling.Start)
	case p.Stopped:
	case isInTime:
		p.warnOfLongEvents(drain)
	case working < p.Desired:
		p.warnOfDelay(drain, rate, cause)
	default:
		p.warnOfDelay(drain, rate, p.whyNoFaster(cause))
	}
	return drain
}

func (p *prediction) rateToBeInTime() float64 {
	return p.queue.RateToDrain(p.signal.DrainWithin.Seconds())
}

// workingReplicas returns the replicas that can be counted on to drain a backlog, and why there are no more.
func (p *prediction) workingReplicas() (int, message.Message) {
	stuck := p.Pods.Stuck
	switch started := max(0, p.Target.Replicas-stuck); {
	case stuck > 0 && started < p.Desired:
		return started, message.New("drain.podsNotStarting", stuck)
	case !p.CanGrow() && p.Desired > p.Unmoved():
		return p.Unmoved(), message.New("keda.noScaleUp")
	}
	return p.Desired, message.New("drain.boundBy", p.Bound.String())
}

// ceilingThatSlows returns the first window that will cut a rate before the backlog has drained, or nil.
func (p *prediction) ceilingThatSlows(rate float64) (first *windows.Opening) {
	seconds := p.queue.SecondsAt(rate)
	if seconds == nil {
		return nil
	}
	for i := range p.Openings {
		o := &p.Openings[i]
		secondsToStart := o.Start.Sub(p.Now).Seconds()
		if o.Ceiling == nil || secondsToStart <= 0 || secondsToStart >= *seconds {
			continue
		}
		isSlower := p.queue.RateOf(max(*o.Ceiling, p.HPA.Min)) < rate
		if isSlower && (first == nil || o.Start.Before(first.Start)) {
			first = o
		}
	}
	return first
}

// whyNoFaster looks behind the rule that set the count, for a limit that more replicas would not lift.
func (p *prediction) whyNoFaster(boundBy message.Message) message.Message {
	budget := p.tightest
	lacksCapacity := budget != nil && budget.RequiredCapacity != nil && p.permittedRate < p.rateToBeInTime()
	switch {
	case lacksCapacity && budget.Shared:
		return message.New("drain.needsSharedCapacity", budget.Name, *budget.RequiredCapacity)
	case lacksCapacity:
		return message.New("drain.needsCapacity", budget.Name, *budget.RequiredCapacity)
	case p.Desired >= p.queue.Partitions:
		return message.New("drain.partitions", p.queue.Partitions)
	}
	return boundBy
}

// warnOfLongEvents warns of a drain that no count could finish in time.
func (p *prediction) warnOfLongEvents(drain Drain) {
	eventTime := p.queue.EventTime().Round(time.Second)
	if p.queue.Waiting > 0 && drain.Seconds != nil && eventTime > p.signal.DrainWithin {
		p.warnOfSlowDrain(*drain.Seconds, message.New("drain.longEvents", eventTime))
	}
}

func (p *prediction) warnOfSlowDrain(seconds float64, cause message.Message) {
	s := p.signal
	p.Warn(rule.SlowDrain, s.Name, "drain.slow", s.Name, format.Seconds(seconds), s.DrainWithin, cause)
}

func (p *prediction) warnOfDelay(drain Drain, rate float64, cause message.Message) {
	s, q := p.signal, p.queue
	if drain.Seconds != nil {
		p.warnOfSlowDrain(*drain.Seconds, cause)
		return
	}
	partOfAReplicaWouldDo := drain.BestSeconds != nil && q.RateOf(p.Desired+1) > p.permittedRate
	if partOfAReplicaWouldDo && p.Desired == p.tightest.MaxReplicas {
		cause = message.New("drain.rounding", p.tightest.Name, p.permittedRate, cause)
	}
	p.Warn(rule.CannotCatchUp, s.Name, "drain.cannotCatchUp", s.Name, q.Arriving, rate, max(0, q.Arriving-rate), cause)
}
