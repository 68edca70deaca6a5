package forecast

import (
	"math"
	"slices"
)

// A lesson is how much may be learned from a sample.
type lesson uint8

const (
	nothing    lesson = iota // it stands in for a load that is part of an episode
	pattern                  // it is part of an episode that recurs: it shapes the forecast, but not the margin
	everything               // it is ordinary
)

const (
	// firstSamples can outvote briefMinutes of wrong ones.
	firstSamples = 2*briefMinutes + 1
	// ordinaryErrors is how many times the forecast's mean error a load may always be from its baseline.
	ordinaryErrors = 8
)

// A screen keeps episodes from being learned. A least-squares fit cannot: one sample a million times too high
// outweighs all the others together. Nor can a goal: seven minutes of an 8x surge are 0.4% of ten days' load.
//
// In place of an episode it passes on the baseline, and says by how much to scale the forecast of that.
type screen struct {
	predictor *predictor
	baseline  baseline
	first     []float64 // the first loads, whose median starts the baseline

	// unit is the load that is passed on as 1. A lasting change of level changes it, so that what was learned
	// at the old level holds at the new one.
	unit    float64
	highest float64 // of the loads that were learned from, as they were read

	above, below limit
	counted, age int // samples in the present occasion, and in all

	episode *episode // nil while the load is ordinary
	past    pastEpisodes
}

func newScreen(p *predictor) screen {
	return screen{predictor: p, baseline: newBaseline(&p.cycles), unit: 1, above: newLimit(), below: newLimit()}
}

// start takes one of the first samples, and reports whether it needed it. Their median is the first baseline.
func (sc *screen) start(s sample) bool {
	if len(sc.first) == firstSamples {
		return false
	}
	sc.first = append(sc.first, s.load)
	s.load = median(sc.first)
	if len(sc.first) == firstSamples {
		sc.baseline.add(s)
	}
	return true
}

// pass returns the sample to predict from, in the screen's unit, and what may be learned from it.
func (sc *screen) pass(read sample) (sample, lesson) {
	sc.age++
	if sc.episode != nil && read.local-sc.episode.start >= day {
		sc.acceptLevel(read)
	}
	s := sc.inUnit(read)
	expected, deviation := sc.baseline.compare(s)
	isAway := sc.isAway(deviation)
	sc.track(s, isAway)
	sc.count(s, deviation)
	if sc.episode == nil {
		sc.baseline.add(s)
		sc.highest = max(sc.highest, read.load)
		return s, everything
	}

	e := sc.episode
	e.peak.add(read.load)
	if !isAway || sc.recurs(s) {
		e.add(s, pattern, 1)
		sc.highest = max(sc.highest, read.load)
		return s, pattern
	}
	scale := s.load / expected
	if read.load > reach*sc.highestLoad() {
		scale = 1 // it may be a wrong sample, and if it is not, the reading asks for more than a forecast could
	}
	e.add(s, nothing, scale)
	s.load = expected
	return s, nothing
}

// scale turns a load in the screen's unit into a real one. It is the highest of the last so many minutes.
func (sc *screen) scale(minutes int) float64 {
	if sc.episode == nil {
		return sc.unit
	}
	return sc.unit * sc.episode.scale(minutes)
}

// highestLoad leaves out past episodes, and the present one until it has lasted.
func (sc *screen) highestLoad() float64 {
	if sc.episode == nil {
		return sc.highest
	}
	return max(sc.highest, sc.episode.peak.confirmed())
}

func (sc *screen) inUnit(read sample) sample {
	read.load = min(read.load/sc.unit, math.MaxFloat32)
	return read
}

// isAway halves the limits during an episode, so that noise does not end it.
func (sc *screen) isAway(deviation float64) bool {
	if sc.episode != nil {
		deviation *= 2
	}
	isNoise := math.Abs(deviation) <= math.Log1p(ordinaryErrors*sc.predictor.margin.relativeError())
	return !isNoise && (deviation > sc.above.deviation || -deviation > sc.below.deviation)
}

// track starts and ends episodes.
func (sc *screen) track(s sample, isAway bool) {
	if isAway && sc.episode == nil {
		sc.episode = &episode{record: record{start: s.local}}
	}
	e := sc.episode
	switch {
	case isAway:
		e.away++
		e.back = 0
	case e != nil:
		e.back++
		if e.isOver() {
			sc.past.add(e)
			sc.episode = nil
		}
	}
}

// count adds a deviation to the limits. An occasion does not end during an episode, which would then count as two.
func (sc *screen) count(s sample, deviation float64) {
	if !s.underFloor || deviation < 0 {
		sc.above.current.add(deviation)
		sc.below.current.add(-deviation)
	}
	sc.counted++
	hadEpisode := sc.above.wasPassed() || sc.below.wasPassed()
	isLongEnough := sc.counted >= day || hadEpisode && sc.counted >= shortestOccasion && sc.age >= day
	if isLongEnough && sc.episode == nil {
		sc.endOccasion(s.minute)
	}
}

func (sc *screen) endOccasion(minute int64) {
	sc.counted = 0
	sc.above.endOccasion(minute)
	sc.below.endOccasion(minute)
}

// recurs reports whether a sample repeats earlier episodes, which the cycles then learn too.
func (sc *screen) recurs(s sample) bool {
	// A sale of two days is a one-off, unless those are all the days that there are.
	days := min(max(sc.age/day, 1), 2)
	earlier := sc.past.repeatedBy(s, days)
	for _, r := range earlier {
		samples := r.release()
		if len(samples) > 0 {
			sc.predictor.learnLate(samples)
		}
	}
	return len(earlier) > 0
}

// acceptLevel ends an episode that began a day before a sample. Its level is the ordinary one from now on,
// unless most of that day is missing.
func (sc *screen) acceptLevel(next sample) {
	samples := sc.episode.samples()
	sc.episode = nil
	if len(samples) < hour {
		return
	}
	change := sc.changeOfLevel(samples)
	if change != 1 {
		sc.unit *= change
		sc.past = nil // it is in the old unit
	}
	var latest []float64
	for _, s := range last(samples, firstSamples) {
		latest = append(latest, s.load/change)
	}
	next.load = median(latest)
	sc.baseline.restart(next)
	sc.predictor.resume(next.load)
	sc.endOccasion(next.minute)
}

// changeOfLevel is how many times the usual load some samples are, or 1 if either is 0 or unknown.
func (sc *screen) changeOfLevel(samples []sample) float64 {
	var loads, usual []float64
	for _, s := range samples {
		then, known := sc.predictor.cycles.daily().at(s.local)
		if known {
			loads = append(loads, s.load)
			usual = append(usual, then)
		}
	}
	if len(loads) == 0 || min(median(loads), median(usual)) <= noLoad {
		return 1
	}
	return median(loads) / median(usual)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
