package forecast

import "math"

const (
	// shortfall is the share of the load that the margin may leave uncovered. A policy's headroom covers the rest.
	shortfall = 0.002
	// maxMisses caps the margin, in expected misses. Without it, one unannounced tenfold surge would
	// keep the count several times too high for a week.
	maxMisses   = 6
	binsPerMiss = 10
)

// A margin turns past misses into what to add to a prediction, in two parts. The first is how large a miss to
// expect now, since a busy hour is noisier than a quiet one. The second is how many such misses to add: the
// fewest that would recently have covered all but the shortfall.
type margin struct {
	dayMiss, fullMiss, dayLoad average // fullMiss is dayMiss without the cap, to report
	size                       regression

	// under is a histogram of the predictions that fell short, by how many expected misses. Each counts for
	// its expected miss, so that sums over it are in units of load.
	under  [maxMisses * binsPerMiss]float64
	load   float64
	misses float64
}

// A spread is the miss expected of a prediction, and what that was worked out from.
type spread struct{ miss, likely, dayMiss float64 }

func (s spread) terms() *terms { return &terms{s.likely, s.dayMiss} }

func (m *margin) spread(likely float64) spread {
	s := spread{likely: likely, dayMiss: m.dayMiss.mean}
	s.miss = max(m.size.predict(s.terms()), s.dayMiss/2)
	return s
}

func (m *margin) of(s spread) float64 { return m.misses * s.miss }

func (m *margin) relativeError() float64 {
	if m.dayLoad.mean == 0 {
		return 0
	}
	return m.fullMiss.mean / m.dayLoad.mean
}

// add learns that the load came in above its prediction by excess, or below if that is negative.
func (m *margin) add(s spread, excess, load float64) {
	m.fullMiss.add(math.Abs(excess), day)
	// One surge is not noise, so its misses are capped. The hundredth of the load lets misses grow from nothing.
	miss := min(math.Abs(excess), maxMisses*max(s.miss, s.dayMiss, load/100))
	m.dayMiss.add(miss, day)
	m.dayLoad.add(load, day)
	m.size.add(s.terms(), miss)
	m.load += load
	if excess > 0 && s.miss > 0 {
		m.under[int(min(excess/s.miss*binsPerMiss, maxMisses*binsPerMiss-1))] += s.miss
	}
}

func (m *margin) refit() {
	m.size.refit()
	// Lower the margin a bin at a time, adding up the load that each step uncovers.
	var above, uncovered float64
	m.misses = 0
	for bin := len(m.under) - 1; bin >= 0; bin-- {
		uncovered += (above + m.under[bin]/2) / binsPerMiss
		above += m.under[bin]
		if uncovered > shortfall*m.load {
			m.misses = float64(bin+1) / binsPerMiss
			break
		}
	}
	for bin := range m.under {
		m.under[bin] *= keep
	}
	m.load *= keep
}
