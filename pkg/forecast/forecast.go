// Package forecast predicts a load a few minutes ahead from its own past, and adds a margin for how wrong
// it has recently been.
//
// A Model takes one sample per minute. It fits the change over its horizon, by least squares, to the trend, the
// distance from recent levels, and what usually happens at this time of the hour, the day and the week. Nothing
// in it is tuned to a kind of load: a term that predicts nothing gets no weight.
//
// The package imports only the standard library, and has no clock, I/O or lock.
package forecast

import (
	"math"
	"time"
)

const (
	// Step is the time between the samples that a Model takes.
	Step = time.Minute
	// History is how much of the past to replay into a new Model: each hour of the week twice.
	History = 15 * 24 * time.Hour
	// MinHistory is how long a Model checks its own predictions before it offers one.
	MinHistory = 24 * time.Hour
)

// Spans, in samples.
const (
	hour = 60
	day  = 24 * hour
	week = 7 * day

	maxHorizon = 3 * hour
	refitEvery = 30
	staleAfter = 5        // a prediction this old is no longer offered
	maxOutage  = 6 * hour // a collapse that lasts longer is the new normal
)

// reach is how many times the highest load that it has seen a Model may ever ask to be ready for.
const reach = 2

// keep is the weight left to the past at each refit, which makes the memory about a week long.
const keep = 1 - float64(refitEvery)/week

// levelSpans are the spans of the moving averages towards which the load may be drawn back.
var levelSpans = [...]float64{3, 10, 30, 2 * hour, 12 * hour}

// A Forecast is the load to be ready for.
type Forecast struct {
	At     time.Time // when the load is expected
	Likely float64   // the best guess
	Margin float64   // what recent errors say to add to it
	// Error is the mean miss of Likely over about the last day, as a share of the load.
	Error float64
	Plan  *Plan // nil unless the Model has a Goal, and enough history for it. Nothing changes it
}

// Load is the load to size for.
func (f Forecast) Load() float64 { return f.Likely + f.Margin }

// A Model learns one series. It takes about 50 KB, and is not safe for concurrent use.
type Model struct {
	zone    *time.Location
	horizon int

	latest       int64 // the minute of the last sample offered, since 1970
	last, before float64
	highest      float64 // outliers aside
	peaks        peaks
	suspects     []sample // the latest samples, while they look like outliers
	levels       [len(levelSpans)]average
	cycles       [3]cycle
	collapsed    int // samples in a row that looked like an outage

	open     []prediction // those that have not come due, by the minute they are due
	current  prediction
	change   regression
	margin   margin
	checked  int
	refitted int64
	planner  *planner // nil if it has no Goal
}

type sample struct {
	minute, local int64 // since 1970, in UTC and on the zone's clocks
	load          float64
}

// A prediction is kept until it comes due, to be learned from.
type prediction struct {
	due    int64
	from   float64 // the load when it was made
	terms  terms
	likely float64
	spread spread
}

// New returns a Model for replicas that serve startup after they are asked for. Days and weeks follow the
// clocks of zone, so a noon peak is still expected at noon after they change.
// Unless the Goal is the zero one, the Model also makes a Plan, which takes about 15 KB more.
func New(startup time.Duration, zone *time.Location, goal Goal) *Model {
	// One step more, because a reading describes the minute before it.
	horizon := min(int((max(startup, 0)+Step-1)/Step)+1, maxHorizon)
	m := &Model{
		zone:    zone,
		horizon: horizon,
		latest:  math.MinInt64,
		open:    make([]prediction, horizon),
		cycles:  [...]cycle{newCycle(hour, 48), newCycle(day, 7), newCycle(week, 3)},
	}
	if goal.Unserved > 0 {
		m.planner = newPlanner(goal, m.horizon)
	}
	return m
}

// Observe adds the load read at t. It takes the first usable sample of each minute, in order, and ignores
// any other. Minutes may be missing. A load far above all recent ones counts as missing until it lasts or recurs.
func (m *Model) Observe(t time.Time, load float64) {
	minute := t.Truncate(Step).Unix() / 60
	if minute <= m.latest || !(load >= 0 && load <= math.MaxFloat32) {
		return
	}
	m.latest = minute
	_, offset := t.In(m.zone).Zone()
	m.suspects = append(m.suspects, sample{minute: minute, local: minute + int64(offset/60), load: load})
	if m.peaks.add(minute, load); m.peaks.isOutlier(load) {
		return
	}
	// Either the load is back to normal, or it has lasted, and then the start of the surge is worth learning.
	for _, s := range m.suspects {
		if !m.peaks.isOutlier(s.load) {
			m.accept(s.minute, s.local, s.load)
		}
	}
	m.suspects = m.suspects[:0]
}

func (m *Model) accept(minute, local int64, load float64) {
	m.highest = max(m.highest, load)
	if m.inOutage(local, load) {
		return
	}

	slot := &m.open[mod(minute, m.horizon)]
	if slot.due == minute {
		m.learn(slot, load)
	}
	if period := minute / refitEvery; period != m.refitted {
		m.refitted = period
		m.change.refit()
		m.margin.refit()
	}
	*slot = m.predict(minute, local, load)
	m.current = *slot
	if m.planner != nil && m.checked >= planAfter {
		m.planner.observe(minute, load, slot.likely, slot.spread.miss, reach*m.highest)
	}
}

// Forecast returns the load to be ready for with replicas asked for at now. There is none until the Model
// has MinHistory behind it, nor when its samples stopped more than a few minutes before now.
func (m *Model) Forecast(now time.Time) (Forecast, bool) {
	p := &m.current
	age := now.Truncate(Step).Unix()/60 - m.madeAt()
	if m.checked < int(MinHistory/Step) || age < 0 || age > staleAfter {
		return Forecast{}, false
	}
	return Forecast{
		At:     time.Unix(p.due*60, 0).In(m.zone),
		Likely: p.likely,
		Margin: min(m.margin.of(p.spread), reach*m.highest-p.likely),
		Error:  m.margin.relativeError(),
		Plan:   m.planner.plan(),
	}, true
}

func (m *Model) madeAt() int64 { return m.current.due - int64(m.horizon) }

// inOutage reports a load that has collapsed, to under a tenth of the usual and far beyond the usual error.
// Learning from it would predict the recovery as a surge, at the same time tomorrow and next week.
func (m *Model) inOutage(local int64, load float64) bool {
	usual, known := m.cycles[1].at(local)
	usual = min(usual, m.last)
	if !known || load >= usual/10 || usual < maxMisses*m.margin.typicalMiss() {
		m.collapsed = 0
		return false
	}
	m.collapsed++
	return m.collapsed <= maxOutage
}

func (m *Model) learn(p *prediction, load float64) {
	m.change.add(&p.terms, load-p.from)
	m.margin.add(p.spread, load-p.likely, load)
	m.checked++
}

func (m *Model) predict(minute, local int64, load float64) prediction {
	if minute-m.madeAt() > staleAfter {
		// What came before a gap says nothing about the trend after it.
		m.last, m.before, m.levels = load, load, [len(levelSpans)]average{}
		for i := range m.cycles {
			m.cycles[i].resume()
		}
	}
	p := prediction{due: minute + int64(m.horizon), from: load}
	t := p.terms[:0]
	t = append(t, load-m.last, m.last-m.before)
	m.last, m.before = load, m.last
	for i, span := range levelSpans {
		t = append(t, m.levels[i].add(load, span)-load)
	}
	for i := range m.cycles {
		t = m.cycles[i].observe(t, local, m.horizon, load, m.levels[2].mean)
	}
	p.likely = min(max(0, load+m.change.predict(&p.terms)), reach*m.highest)
	p.spread = m.margin.spread(p.likely)
	return p
}

// An average is a plain mean of its first span values, and an exponential one from then on.
type average struct{ mean, count float64 }

func (a *average) add(value, span float64) float64 {
	a.count = min(a.count+1, span)
	a.mean += (value - a.mean) / a.count
	return a.mean
}

// mod is the remainder that is never negative, for times before 1970.
func mod(a int64, n int) int {
	return int((a%int64(n) + int64(n)) % int64(n))
}
