package calibrate

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/text/format"
)

// A crossing finds the load at which a level reaches a limit. It assumes no shape, only that more load never lowers the level:
// the load that it finds best separates the samples over the limit from the rest.
type crossing struct {
	name    string // of the level
	limit   float64
	samples []Point // in order of time
	leftOut []Point
	outages int       // the samples over the limit that were left out
	onsets  []float64 // the load at which each stretch over the limit began
}

func (c *crossing) add(load, level float64, usable bool) {
	switch p := (Point{load, level}); {
	case math.IsNaN(load+level) || math.IsInf(load+level, 0):
	case usable && load > 0:
		c.samples = append(c.samples, p)
	default:
		c.leftOut = append(c.leftOut, p)
	}
}

const samplesPerBlock = 12

type blockPoint struct {
	Point
	block int
}

func (c *crossing) byLoad() []blockPoint {
	sorted := make([]blockPoint, len(c.samples))
	for i, p := range c.samples {
		sorted[i] = blockPoint{p, i / samplesPerBlock}
	}
	slices.SortFunc(sorted, func(a, b blockPoint) int { return cmp.Compare(a.X, b.X) })
	return sorted
}

// split returns the loads on either side of the best split: under is 0 if every sample is over it, and over is
// infinite if too few are. Nil weights count each block once.
func (c *crossing) split(sorted []blockPoint, weights []float64) (under, over float64) {
	const leastLead = 3 // of the samples over the limit, among those over the split
	under, over = sorted[len(sorted)-1].X, math.Inf(1)
	lead, best, above := 0.0, leastLead-0.5, math.Inf(1)
	consider := func(below float64) {
		if below < above && lead >= best {
			best, under, over = lead, below, above
		}
	}
	for _, p := range slices.Backward(sorted) {
		weight := 1.0
		if weights != nil {
			weight = weights[p.block]
		}
		if weight == 0 {
			continue
		}
		if consider(p.X); p.Y <= c.limit {
			weight = -weight
		}
		lead, above = lead+weight, p.X
	}
	consider(0)
	return under, over
}

// dropOutages leaves out each stretch over the limit that was mostly at loads which are otherwise served well.
func (c *crossing) dropOutages() {
	under, _ := c.split(c.byLoad(), nil)
	var kept []Point
	for rest := c.samples; len(rest) > 0; {
		run, low, farLow := 0, 0, 0
		for ; run < len(rest) && rest[run].Y > c.limit; run++ {
			if rest[run].X <= under {
				low++
			}
			if rest[run].X <= 0.85*under {
				farLow++
			}
		}
		if run > 0 {
			c.onsets = append(c.onsets, rest[0].X)
		}
		if run >= 10 && 2*low > run || run >= 3 && 2*farLow > run {
			c.leftOut, c.outages = append(c.leftOut, rest[:run]...), c.outages+run
		} else {
			run = max(run, 1)
			kept = append(kept, rest[:run]...)
		}
		rest = rest[run:]
	}
	c.samples = kept
}

// estimate fills in e. The load's name and unit are as in "qps" and " per replica".
func (c *crossing) estimate(e Estimate, load, unit string) Estimate {
	if len(c.samples) >= fewestSamples {
		c.dropOutages()
	}
	if e = c.find(e, load, unit); c.outages > 0 {
		e.Basis += format.Sprintf("; %v samples over it, at loads that were otherwise served well, are left out as outages", c.outages)
	}
	return e
}

func (c *crossing) find(e Estimate, load, unit string) Estimate {
	if len(c.samples) < fewestSamples {
		e.Basis = format.Sprintf("only %v usable samples have both %v and %v; check that each has a history", len(c.samples), load, c.name)
		return e
	}
	sorted := c.byLoad()
	e.Fit = &Fit{X: load + unit, Y: c.name, Used: c.samples, LeftOut: c.leftOut, Line: [2]Point{{0, c.limit}, {sorted[len(sorted)-1].X, c.limit}}}
	switch under, over := c.split(sorted, nil); {
	case math.IsInf(over, 1):
		highest := c.highestSustained()
		if len(c.onsets) >= fewestSamples { // too many for outages, so noise in the load may hide where it is
			e.Low = roundDown(min(highest, quantile(0.1, c.onsets)) * (1 - allowance))
			e.Basis = format.Sprintf("%v was over %v on %v occasions, at no clear level of %v; smooth that reading, or look for another cause", c.name, c.limit, len(c.onsets), load)
			return e
		}
		e.Low = roundDown(highest * (1 - allowance))
		e.Basis = format.Sprintf("load alone did not take %v to %v, at up to %v%v; only a load test can tell more", c.name, c.limit, highest, unit)
		return e
	case under == 0:
		e.High = roundUp(over * (1 + allowance))
		e.Basis = format.Sprintf("%v was over %v even at %v%v; check that limit", c.name, c.limit, over, unit)
		return e
	}
	var unders, overs []float64
	for weights := range resample((len(sorted)-1)/samplesPerBlock + 1) {
		if under, over := c.split(sorted, weights); !math.IsInf(over, 1) {
			unders, overs = append(unders, under), append(overs, over)
		}
	}
	e.Low, e.High = roundDown(quantile(0.025, unders)*(1-allowance)), roundUp(quantile(0.975, overs)*(1+allowance))
	if *e.High > widest**e.Low {
		e.Basis = format.Sprintf("%v reaches %v somewhere in this range, which has too few samples to tell where", c.name, c.limit)
		return e
	}
	e.Value = roundDown(quantile(0.25, unders))
	e.Basis = format.Sprintf("where %v reaches %v, in %v samples", c.name, c.limit, len(sorted))
	return e
}

// highestSustained is the 99th percentile of the load's means over a few samples, since the highest single ones are partly noise.
func (c *crossing) highestSustained() float64 {
	var means []float64
	for block := range slices.Chunk(c.samples, min(samplesPerBlock, len(c.samples)/fewestSamples)) {
		mean := 0.0
		for _, p := range block {
			mean += p.X / float64(len(block))
		}
		means = append(means, mean)
	}
	return quantile(0.99, means)
}

// extrapolate is for a level that grows in proportion to the load, and has come near its limit without passing it.
// Usage at no load makes the result low, which is the safe side.
func (c *crossing) extrapolate(e Estimate) Estimate {
	const near = 0.8
	var reached, loads []float64
	for _, p := range c.samples {
		if p.Y >= near*c.limit && p.Y <= c.limit {
			reached, loads = append(reached, p.Y/c.limit), append(loads, p.X*c.limit/p.Y)
		}
	}
	if e.Value != nil || e.High != nil || len(loads) < max(fewestSamples, len(c.samples)/50) {
		return e
	}
	load, short := quantile(0.5, loads), 1-quantile(0.5, reached)
	if e.Low != nil && load < *e.Low { // so the usage was high for another reason
		return e
	}
	e.Value, e.Low, e.High = roundDown(load), roundDown(load*(1-allowance)), roundUp(load*(1+allowance+short/2))
	e.Basis = format.Sprintf("where %v would reach %v, from %v samples within %v of that", c.name, c.limit, len(loads), format.Percent(1-near))
	return e
}
