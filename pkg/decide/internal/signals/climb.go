package signals

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/decide/internal/history"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
	"github.com/headroom/headroom/pkg/policy"
)

const (
	improved = 0.9 // of a level: what twice the replicas have to bring it down to
	// One fast sample lowers a quantile over 2m for as long, so an improvement has to outlast that.
	improvementLasts = 3 * time.Minute
	climbEndsAfter   = 10 * time.Minute // under its line
	slowedStepEvery  = 15 * time.Minute
)

// climb is a level's run of steps up. Each doubling of the count has to lower the level by a tenth.
type climb struct {
	began time.Time
	from  int     // the count before this doubling
	level float64 // the level then
	worst float64 // the highest level at any step since

	stopped     bool // the doubling did not help
	betterSince time.Time
	calmSince   time.Time
}

func (c *climb) double() int { return 2 * c.from }

// watchClimb ends a climb once the level has stayed under its line, and allows the next doubling once it has stayed
// lower. A dip does neither, or each one would double the count again.
func (e *evaluation) watchClimb(value float64) {
	c := &e.episodes.climb
	if c.began.IsZero() {
		return
	}
	isAbove := value > e.signal.Above
	isBetter := isAbove && value <= improved*c.worst
	c.calmSince = history.Since(c.calmSince, !isAbove, e.Now)
	c.betterSince = history.Since(c.betterSince, isBetter, e.Now)

	isOver := !isAbove && (e.Now.Sub(c.calmSince) >= climbEndsAfter || e.Replicas < c.from)
	hasHelped := isBetter && e.Now.Sub(c.betterSince) >= improvementLasts
	switch {
	case isOver:
		*c = climb{}
	case hasHelped && (c.stopped || e.Replicas >= c.double()):
		*c = climb{began: c.began, from: max(e.Replicas, 1), level: value, worst: value}
	}
}

// nextStep returns the count that a level steps up to, or N if more replicas have not helped.
func (e *evaluation) nextStep(value float64) int {
	c := &e.episodes.climb
	to := min(e.Replicas+e.stepSize(e.Replicas), policy.MaxReplicas)
	if c.began.IsZero() {
		*c = climb{began: e.Now, from: max(e.Replicas, 1), level: value, worst: value}
		return to
	}
	if !c.stopped {
		c.worst = max(c.worst, value)
	}

	// One good sample is enough for one step past double. The next needs an improvement that has lasted.
	isHelping := value <= improved*c.level && !c.stopped && e.Replicas <= c.double()
	if isHelping || !e.hasToHelp() {
		return to
	}
	nearest := e.HPA.NearestUp(e.Target.Running)
	if nearest <= c.double() {
		// From 62 the HPA goes to no less than 69. So a step that would end there goes on to 66.
		isLastStep := e.HPA.NearestUp(max(to, nearest)) > c.double()
		if isLastStep {
			return c.double()
		}
		return to
	}

	c.stopped = true
	if e.signal.IsGuard() || e.Within(e.Target.LastScaled, slowedStepEvery) {
		return e.Replicas
	}
	return to
}

// hasToHelp reports whether a doubling that does not help stops a guard, or slows a band.
//
// A pool reads 100% whether its downstream is slow or its load is five times what it can take. So a band
// is never stopped, and is slowed only if another signal would add replicas for such a load.
func (e *evaluation) hasToHelp() bool {
	measuresLoad := func(s policy.Signal) bool { return s.Kind != policy.Level }
	return e.signal.Max == nil && (e.signal.IsGuard() || slices.ContainsFunc(e.Policy.Signals, measuresLoad))
}

// warnIfNoBetter looks for a level that twice the warm pods have not lowered by a tenth.
func (e *evaluation) warnIfNoBetter(value float64) {
	name, c := e.signal.Name, &e.episodes.climb
	doubled := c.from > 0 && min(e.Replicas, e.WarmPods()) >= c.double()
	if (doubled || c.stopped) && value > improved*c.level {
		replicas := format.Replicas(e.Replicas)
		e.warnings.Warn(rule.Bottleneck, name, "level.noImprovement", name, value, replicas, c.level, c.from)
	}
}

type savedClimb struct {
	Began history.SavedTime `json:"began"`
	From  int               `json:"from"`
	Level float64           `json:"level"`

	Worst   float64           `json:"worst,omitzero"` // if it is over Level
	Stopped bool              `json:"stopped,omitzero"`
	Better  history.SavedTime `json:"better,omitzero"`
	Calm    history.SavedTime `json:"calm,omitzero"`
}

func (c *climb) save() savedClimb {
	saved := savedClimb{
		Began: history.SaveTime(c.began), From: c.from, Level: c.level,
		Stopped: c.stopped, Better: history.SaveTime(c.betterSince), Calm: history.SaveTime(c.calmSince),
	}
	if c.worst > c.level {
		saved.Worst = c.worst
	}
	return saved
}

func (s savedClimb) restore() climb {
	return climb{
		began: s.Began.Restore(), from: s.From, level: s.Level, worst: max(s.Level, s.Worst),
		stopped: s.Stopped, betterSince: s.Better.Restore(), calmSince: s.Calm.Restore(),
	}
}
