// Package forecast predicts a load a few minutes ahead from its own past, and adds a margin for how wrong
// it has recently been.
//
// A Model takes one sample per minute. It fits the change over its horizon, by least squares, to the trend, the
// distance from recent levels, and what usually happens at this time of the hour, the day and the week. Nothing
// in it is tuned to a kind of load: a term that predicts nothing gets no weight.
//
// A Model learns only from ordinary load. It follows an episode, such as a promo, an outage or a wrong sample, by
// scaling its forecast, and learns from it only if it recurs or lasts.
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
	staleAfter = 5 // a prediction this old is no longer offered
)

// reach is how many times the highest load that it has seen a Model may ever ask to be ready for.
const reach = 2

// keep is the weight left to the past at each refit, which makes the memory about a week long.
const keep = 1 - float64(refitEvery)/week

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

// A Model learns one series. It takes about 60 KB, and is not safe for concurrent use.
type Model struct {
	zone   *time.Location
	latest int64 // the minute of the last sample offered, since 1970

	screen    screen
	predictor predictor
	planner   *planner // nil if it has no Goal
	plan      *Plan    // for the latest sample, once it has been asked for
}

type sample struct {
	minute, local int64 // since 1970, in UTC and on the zone's clocks
	load          float64
	underFloor    bool // a window's floor had the replicas for it
}

// New returns a Model for replicas that serve startup after they are asked for. Days and weeks follow the
// clocks of zone, so a noon peak is still expected at noon after they change.
// Unless the Goal is the zero one, the Model also makes a Plan, which takes about 25 KB more.
func New(startup time.Duration, zone *time.Location, goal Goal) *Model {
	// One step more, because a reading describes the minute before it.
	horizon := min(int((max(startup, 0)+Step-1)/Step)+1, maxHorizon)
	m := &Model{zone: zone, latest: math.MinInt64, predictor: newPredictor(horizon)}
	m.screen = newScreen(&m.predictor)
	if goal.Unserved > 0 {
		m.planner = newPlanner(goal, horizon)
	}
	return m
}

// Observe adds the load read at t. It takes the first usable sample of each minute, in order, and ignores
// any other. Minutes may be missing.
func (m *Model) Observe(t time.Time, load float64) { m.ObserveWithFloor(t, load, 0) }

// ObserveWithFloor is Observe for a time at which a window keeps the replicas for a load of floor.
// A load within that needs no margin, however sudden it is.
func (m *Model) ObserveWithFloor(t time.Time, load, floor float64) {
	minute := t.Truncate(Step).Unix() / 60
	if minute <= m.latest || !(load >= 0 && load <= math.MaxFloat32) {
		return
	}
	m.latest = minute
	m.plan = nil
	_, offset := t.In(m.zone).Zone()
	s := sample{minute: minute, local: minute + int64(offset/60), load: load, underFloor: floor > 0 && load <= floor}
	if m.screen.start(s) {
		return
	}
	s, lesson := m.screen.pass(s)
	p := m.predictor.observe(s, lesson)
	if m.planner != nil && m.predictor.checked >= planAfter {
		m.planner.observe(s, lesson, p.likely, p.spread.miss, m.screen.unit)
	}
}

// Forecast returns the load to be ready for with replicas asked for at now. There is none until the Model
// has MinHistory behind it, nor when its samples stopped more than a few minutes before now.
func (m *Model) Forecast(now time.Time) (Forecast, bool) {
	age := now.Truncate(Step).Unix()/60 - m.latest
	if m.predictor.checked < int(MinHistory/Step) || age < 0 || age > staleAfter {
		return Forecast{}, false
	}
	p := &m.predictor.current
	scale, most := m.screen.scale(0), reach*m.screen.highestLoad()
	likely := min(scale*p.likely, most)
	if m.plan == nil && m.planner.isReady() {
		m.plan = m.planner.plan(likely, m.screen.scale, most)
	}
	return Forecast{
		At:     time.Unix(p.due*60, 0).In(m.zone),
		Likely: likely,
		Margin: min(scale*m.predictor.margin.of(p.spread), most-likely),
		Error:  m.predictor.margin.relativeError(),
		Plan:   m.plan,
	}, true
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
