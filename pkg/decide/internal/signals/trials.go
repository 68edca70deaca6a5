package signals

import (
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/sizing"
)

// A trial that fails costs two scalings. Waits of 30m, 3h and then 5h keep those to about 10 a day at a constant
// load. The longest is also how long replicas can stay after such a load has ended, which nothing else would show.
const (
	firstWait   = 30 * time.Minute
	longestWait = 5 * time.Hour
)

// trials are the attempts to keep a queue empty with fewer replicas.
type trials struct {
	from      int           // the count before the present run of trials, or 0 if there is none
	tooFew    int           // the count at which the last one failed
	exceeded  float64       // events per second that the arrivals were over, at the last failure or growth
	since     time.Time     // the last trial or failure
	wait      time.Duration // from a failure until the next trial
	isUndoing bool          // the last growth was a trial's, so what built up is left to the replicas' spare capacity
}

// left returns the time until the next run of trials may begin.
func (t *trials) left(now time.Time) time.Duration {
	if t.from > 0 {
		return 0
	}
	return min(t.wait, t.since.Add(t.wait).Sub(now))
}

// fail records that the replicas are too few, and returns the rate to size for.
// They complete so many events per second, and the backlog grows by so many more.
func (e *evaluation) fail(q sizing.Queue, completing, growth float64) float64 {
	a := &e.episodes.arrivals
	t := &a.trials
	before := q.RateOf(t.from)
	exceeded := completing + growth/slopeError
	loadHasRisen := exceeded > before
	if loadHasRisen {
		*t = trials{since: e.Now, wait: max(t.wait, firstWait), tooFew: t.tooFew, exceeded: exceeded}
		return completing + growth
	}
	wait := longer(max(t.wait, firstWait))
	loadHasFallen := e.Replicas < e.HPA.NearestDown(t.tooFew)
	if loadHasFallen {
		wait = firstWait
	}
	*t = trials{since: e.Now, wait: wait, tooFew: e.Replicas, exceeded: exceeded, isUndoing: true}
	a.proven = before
	// Loads of 6.9 and of 7.1 replicas look much alike, and a miss costs another scaling.
	return min(completing+growth*slopeError, before)
}

func longer(wait time.Duration) time.Duration { return min(max(6*wait, firstWait), longestWait) }

// noticeUndoneScaleDown catches a failure that comes too fast to show in the trend. At zero replicas, for
// one, the first event wakes the object. Whatever count then empties the queue is kept until the next trial.
func (e *evaluation) noticeUndoneScaleDown(q sizing.Queue, need int) {
	const soon = 5 * time.Minute
	s, a := e.signal, &e.episodes.arrivals
	if s.ActiveAbove != nil && e.Replicas == 0 && q.Waiting <= *s.ActiveAbove {
		need = 0
	}
	fellShort := need > e.Replicas && a.lastNeed <= e.Replicas
	a.lastNeed = need
	isNew := a.trials.from > 0 || a.trials.since.Before(e.ShrunkAt)
	switch wasRecent := e.Within(e.ShrunkAt, soon); {
	case fellShort && wasRecent && isNew:
		a.trials = trials{since: e.Now, wait: longer(a.trials.wait), exceeded: q.RateOf(e.Replicas)}
		a.isKnown = false
	case e.Replicas == 0 && need == 0 && !wasRecent: // the work has ended
		a.trials = trials{}
	}
}

// tryFewer lowers the estimate by a step, if the replicas have kept up for long enough.
//
// The first step is the smallest that the HPA makes. Each is as large as all before it, up to half of
// the replicas, so when the work ends 10 replicas go by way of 9, 8, 6, 3 and 1.
func (e *evaluation) tryFewer(q sizing.Queue) {
	a := &e.episodes.arrivals
	t := &a.trials
	kept := min(e.Replicas, q.ReplicasFor(a.estimate))
	if !a.isKnown || kept == 0 || !e.isReadyForATrial(q, kept) {
		return
	}
	to := min(kept-1, e.HPA.NearestDown(e.Target.Running))
	switch {
	case t.from > 0:
		to = min(to, max(kept-(t.from-kept), kept/2))
	case t.tooFew > 0 && t.tooFew < to && t.tooFew >= e.HPA.NearestDown(to):
		to = t.tooFew // the count in between only just kept up, so trying it would show nothing new
	}
	t.from = max(t.from, kept)
	t.since = e.Now
	if to < e.HPA.Min {
		to = 0 // only an idleReplicaCount is lower
	}
	a.estimate = q.RateOf(to)
	t.exceeded = min(t.exceeded, a.estimate)
}

func (e *evaluation) isReadyForATrial(q sizing.Queue, kept int) bool {
	t, trend := &e.episodes.arrivals.trials, &e.episodes.arrivals.trend
	if t.since.After(e.Now) {
		t.since = e.Now // the clock stepped back
	}
	timeToShow := time.Duration(len(trend.periods)) * periodOf(q)
	// scaleDown, a floor or another signal may keep more replicas than the last trial asked for.
	isAtRest := e.Replicas <= e.HPA.Min || e.HPA.NearestDown(e.Target.Running) < kept
	hasShown := !e.Within(t.since, timeToShow) && !e.Within(e.ShrunkAt, timeToShow)
	keepsUp := e.canLearn() && !trend.mayBeGrowing() && !hasWorkFor(q, q.RateOf(kept))
	return isAtRest && hasShown && keepsUp && t.left(e.Now) <= 0
}
