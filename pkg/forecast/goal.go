package forecast

import (
	"math"
	"time"
)

// A Goal is how much load may go unserved, and what else decides how many replicas serve it.
type Goal struct {
	Unserved   float64       // as a share of the load
	Headroom   float64       // the least margin, as a share of each replica
	PerReplica float64       // 0 if it is not known, and then nothing is gained from rounding up
	Tolerance  float64       // the HPA's
	Kept       time.Duration // for how long replicas are kept whatever the plan
}

// A Plan is the cheapest way found to meet a Goal.
type Plan struct {
	Load   float64 // to size for
	Likely float64 // the forecast with no margin
	Margin float64 // that is added to that, as a share of it
	Keep   time.Duration

	Goal float64
	// Unserved is the share that the plans of the last Replayed, which is at most a week, would have left.
	Unserved float64
	Replayed time.Duration
}

// A planner replays the load against a few ways of sizing for it, and follows the cheapest that would have met the goal.
// It also replays what it chose, and aims lower for as long as that has been over the goal.
type planner struct {
	Goal
	sizings [len(missesAdded)]sizing

	chosen   choice
	followed fleet
	result   result // of that, fading
	days     [week / day]result

	latest   int64
	observed int
	current  Plan
	shared   *Plan // current, once it has been asked for
}

type result struct{ load, unserved float64 }

func (r *result) add(load, capacity float64) {
	*r = result{r.load + load, r.unserved + max(0, load-capacity)}
}

func (r result) share() float64 {
	if r.load == 0 {
		return 0
	}
	return r.unserved / r.load
}

type choice struct {
	sizing, keep int
	factor       float64
}

const (
	planAfter   = 6 * hour // of the model's own learning, whose first errors say little of its later ones
	planFrom    = day      // of replay
	chooseEvery = 30
)

const (
	aim = 0.7 // of the goal, since what met it in the past is not sure to again
	// The aim falls by gain times the share by which it has been missed, within these bounds.
	gain, tightest, loosest = 2, 0.1, 1.1
	// More capacity is futile once it is needed for less than this share of the time, as a share of the goal.
	futile = 0.05
	// What is followed is changed only for something that is so much cheaper.
	leastSaving = 0.005

	// The weight left to the past at each choice. The trials remember about ten days, and the result two weeks.
	trialFade, resultFade = 1 - chooseEvery/(10.0*day), 1 - chooseEvery/(14.0*day)
)

func newPlanner(goal Goal, horizon int) *planner {
	p := &planner{Goal: goal, followed: newFleet(horizon), chosen: choice{sizing: 1, keep: 2, factor: 1.2}}
	for i := range p.sizings {
		p.sizings[i] = newSizing(horizon, int(goal.Kept/Step))
	}
	return p
}

// observe takes a minute's load, and the forecast made from it with its expected miss.
func (p *planner) observe(minute int64, load, likely, miss, most float64) {
	if minute-p.latest > staleAfter {
		p.followed.forget()
		for i := range p.sizings {
			p.sizings[i].forget()
		}
	}
	for back := range min(minute/day-p.latest/day, int64(len(p.days))) {
		p.days[mod(minute/day-back, len(p.days))] = result{}
	}
	if capacity, known := p.followed.serving(); known {
		p.result.add(load, capacity)
		p.days[mod(minute/day, len(p.days))].add(load, capacity)
	}
	for i := range p.sizings {
		p.sizings[i].observe(load, max(load, likely+missesAdded[i]*miss), p.Tolerance)
	}
	if p.latest, p.observed = minute, p.observed+1; p.observed%chooseEvery == 0 {
		p.choose()
	}

	s := &p.sizings[p.chosen.sizing]
	trial := &s.trials[p.chosen.keep]
	p.current, p.shared = Plan{Load: min(p.chosen.factor*trial.target, most), Likely: likely, Keep: time.Duration(keeps[p.chosen.keep]) * Step, Goal: p.Unserved}, nil
	if likely > 0 {
		p.current.Margin = max(0, min(p.chosen.factor*s.latest(), most)/likely-1)
	}
	need := max(p.current.Load, max(load, likely)/(1-p.Headroom))
	if p.PerReplica > 0 {
		need = math.Ceil(need/p.PerReplica) * p.PerReplica
	}
	p.followed.follow(need, p.Tolerance)
}

func (p *planner) choose() {
	allowed := aim * p.Unserved
	allowed *= min(max(1+gain*(1-p.result.share()/allowed), tightest), loosest)
	least := math.Inf(1)
	previous := p.chosen
	for i := range p.sizings {
		for j := range p.sizings[i].trials {
			t := &p.sizings[i].trials[j]
			factor, cost := t.cheapest(allowed, 1/(futile*p.Unserved))
			if i == previous.sizing && j == previous.keep {
				cost *= 1 - leastSaving
			}
			if cost < least {
				least, p.chosen = cost, choice{i, j, factor}
			}
			t.fade(trialFade)
		}
	}
	p.result = result{p.result.load * resultFade, p.result.unserved * resultFade}
}

// plan returns nil until there is enough history, or for a nil planner.
func (p *planner) plan() *Plan {
	if p == nil || p.observed < planFrom {
		return nil
	}
	if p.shared == nil {
		var all result
		for _, d := range p.days {
			all = result{all.load + d.load, all.unserved + d.unserved}
		}
		p.shared = new(p.current)
		p.shared.Unserved, p.shared.Replayed = all.share(), time.Duration(min(p.observed, week-day+mod(p.latest, day)))*Step
	}
	return p.shared
}
