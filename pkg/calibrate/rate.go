package calibrate

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/policy"
)

// This file estimates perReplica.

const neverSettled = "; the count never stayed still, so warming pods are included"

// lacks says which of the inputs and the ready replicas have no history, if any.
func (o *object) lacks(inputs ...*policy.Input) string {
	var names []string
	for _, in := range inputs {
		if o.series(in) == nil {
			names = append(names, in.Name)
		}
	}
	if o.Ready == nil {
		names = append(names, "ready")
	}
	if names == nil {
		return ""
	}
	return "needs the history of " + strings.Join(names, " and of ")
}

// totalRate is the load for each replica at which the first of the policy's levels and targets is reached.
func (o *object) totalRate(s *policy.Signal) Estimate {
	blank, load := o.newEstimate(s.Name, "perReplica", s.PerReplica), o.series(s.Main)
	if blank.Basis = o.lacks(s.Main); blank.Basis != "" {
		return blank
	}
	var found []Estimate
	for i := range o.Policy.Signals {
		if limit := &o.Policy.Signals[i]; (limit.Kind == policy.Level || limit.Kind == policy.PodUsage) && o.series(limit.Main) != nil {
			found = append(found, o.reach(blank, load, limit))
		}
	}
	if found == nil {
		blank.Basis = "needs the history of a guard or of a podUsage signal, to show when a replica is full"
		return blank
	}
	or := func(figure *float64) float64 { return *cmp.Or(figure, new(math.Inf(1))) }
	return slices.MinFunc(found, func(a, b Estimate) int {
		return cmp.Or(cmp.Compare(or(a.Value), or(b.Value)), cmp.Compare(or(a.High), or(b.High)), cmp.Compare(or(a.Low), or(b.Low)))
	})
}

func (o *object) reach(e Estimate, load []float64, limit *policy.Signal) Estimate {
	perPod := limit.Kind == policy.PodUsage
	c, starting := crossing{name: limit.Name, limit: limit.Above}, time.Duration(0)
	if perPod {
		c.limit, starting = limit.Target, *cmp.Or(o.Policy.Startup, new(min(time.Minute, 4*o.step)))
	}
	settled, enough := o.settled(starting)
	for i, level := range o.series(limit.Main) {
		if perPod {
			level /= o.Ready[i]
		}
		c.add(load[i]/o.Ready[i], level, settled[i])
	}
	if e = c.estimate(e, e.Of, " per replica"); perPod {
		e = c.extrapolate(e)
	}
	if !enough && e.Fit != nil {
		e.Basis += neverSettled
	}
	return e
}

// backlogRate is what each replica completed while it had work waiting.
func (o *object) backlogRate(s *policy.Signal) Estimate {
	e, processed, waiting := o.newEstimate(s.Name, "perReplica", s.PerReplica), o.series(s.ProcessedRate), o.series(s.Main)
	if e.Basis = o.lacks(s.Main, cmp.Or(s.ProcessedRate, &policy.Input{Name: s.Name + ".processedRate"})); e.Basis != "" {
		return e
	}
	settled, enough := o.settled(0)
	var busy []Point
	var others []float64
	e.Fit = &Fit{X: "working replicas", Y: s.ProcessedRate.Name}
	for i := 1; i < len(processed); i++ {
		p := Point{o.Ready[i], processed[i]}
		if s.Partitions != nil && o.at(s.Partitions, i) < p.X {
			p.X = o.at(s.Partitions, i)
		}
		const seconds = 30 // of work. Less may be only what is in flight
		switch {
		case math.IsNaN(p.X+p.Y) || p.X == 0:
			continue
		case settled[i] && p.Y > 0 && min(waiting[i-1], waiting[i]) > seconds*p.Y && !o.heldBack(s, i):
			busy = append(busy, p)
			continue
		case settled[i]:
			others = append(others, p.Y/p.X)
		}
		e.Fit.LeftOut = append(e.Fit.LeftOut, p)
	}
	if e = whileBusy(e, busy, others); !enough && e.Value != nil {
		e.Basis += neverSettled
	}
	return e
}

// heldBack reports whether something other than the replicas may have set the pace: a permitted rate, or an overloaded downstream.
func (o *object) heldBack(s *policy.Signal, i int) bool {
	return slices.ContainsFunc(o.Policy.Budgets, func(b policy.Budget) bool {
		if b.RateLimited && b.Accesses != nil && &o.Policy.Signals[b.Signal] == s {
			return true
		}
		return b.HoldWhen != nil && o.at(b.HoldWhen, i) > b.HoldAbove
	})
}

// whileBusy takes the median, after leaving out the outages: a backlog waits then too, while little is completed.
func whileBusy(e Estimate, busy []Point, others []float64) Estimate {
	var rates []float64
	for _, p := range busy {
		rates = append(rates, p.Y/p.X)
	}
	var usual, least float64
	if len(others) > 0 {
		least = quantile(0.9, others)
	}
	if len(rates) > 0 {
		usual = max(quantile(0.9, rates), least)
	}
	rates = rates[:0]
	for _, p := range busy {
		if p.Y/p.X < 0.7*usual {
			e.Fit.LeftOut = append(e.Fit.LeftOut, p)
		} else {
			rates, e.Fit.Used = append(rates, p.Y/p.X), append(e.Fit.Used, p)
		}
	}
	if len(rates) < fewestSamples || quantile(0.5, rates) < least*(1-2*allowance) {
		if e.Basis = "no backlog waited for long while the replicas alone set the pace, so they may be able to do more"; least > 0 {
			e.Low = roundDown(least * (1 - 2*allowance))
		}
		return e
	}

	blocks := slices.Collect(slices.Chunk(rates, min(samplesPerBlock, len(rates)/5)))
	var medians []float64
	for weights := range resample(len(blocks)) {
		var drawn []float64
		for i, block := range blocks {
			drawn = append(drawn, slices.Repeat(block, int(weights[i]))...)
		}
		medians = append(medians, quantile(0.5, drawn))
	}
	e.Value = roundDown(quantile(0.25, medians))
	e.Low, e.High = roundDown(quantile(0.025, medians)*(1-allowance)), roundUp(quantile(0.975, medians)*(1+allowance))
	e.Basis = format.Sprintf("what each replica completed in %v samples with a backlog", len(rates)) + leftOut(len(busy)-len(rates), len(rates))
	most := slices.MaxFunc(e.Fit.Used, func(a, b Point) int { return cmp.Compare(a.X, b.X) }).X
	e.Fit.Line[1] = Point{most, most * *e.Value}
	return e
}
