package changes

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/status"
)

// longestRest is how long an object that has nothing to report goes without being explained.
const longestRest = time.Minute

// rest lets a look pass over an object by its summaries alone. To explain a decision costs as much as to make it,
// and most of a fleet has nothing to report most of the time. The zero value is no rest.
type rest struct {
	version *manifest.Trigger // an edit or a reload makes another
	since   time.Time
}

// isResting reports whether a close look at the object would find nothing that the last one did not.
func (o *object) isResting(now time.Time) bool {
	first := o.summaries[0]
	rested := now.Sub(o.rest.since)
	unchanged := first.Trigger == o.rest.version && first.Observation.Target.Replicas == o.count
	return unchanged && rested >= 0 && rested < longestRest && o.isQuiet()
}

// isQuiet reports whether the object has no problem, none whose end is still to be reported, and no change to explain.
func (o *object) isQuiet() bool {
	for _, p := range o.problems {
		if p.reported != nil {
			return false
		}
	}
	return !slices.ContainsFunc(o.summaries, func(s *status.Summary) bool { return !s.Quiet })
}

// nearAnEdge reports whether time alone may bring something to report: a notice, a floor that is due, or a window's
// next opening. That is so from one rest before each of those times, until a notice would no longer be due.
func nearAnEdge(st *status.Status, now time.Time) bool {
	near := func(edge time.Time) bool { return edge.Sub(now) <= longestRest && now.Sub(edge) < noticeDueFor }
	for _, w := range st.Decision.Windows {
		noticeIsNear := func(ahead time.Duration) bool { return near(w.Start.Add(-ahead)) }
		if slices.ContainsFunc(noticesAhead[:], noticeIsNear) || near(w.Start) || near(w.End) {
			return true
		}
	}
	return false
}
