package suspect

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/history"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/policy"
)

// doubt is a time in which a signal's readings could not be trusted.
type doubt struct {
	Since history.SavedTime `json:"since,omitzero"` // while it lasts
	Ended history.SavedTime `json:"ended,omitzero"` // the last that was long enough to leave a gap in the samples
}

// holdAfterDoubt lowers nothing until a reading that was doubtful has been good for a while. After a gap in the
// samples, a rate over a minute climbs from near zero: 174, 406, 857, and at last 1,789. The HPA's own window is no
// help, since it records nothing while it gets errors.
func (j *judge) holdAfterDoubt(isInDoubt bool) {
	const harmless, shortestWait = 30 * time.Second, 5 * time.Minute
	d := &j.episodes.Doubt
	since := d.Since.Restore()
	wasLong := !since.IsZero() && j.Now.Sub(since) > harmless
	d.Since = history.SaveTime(history.Since(since, isInDoubt, j.Now))
	if isInDoubt && since.IsZero() && j.isStale() { // then its samples stopped well before now
		d.Since = history.SaveTime(j.Now.Add(-harmless))
	}
	if isInDoubt {
		return
	}
	if wasLong {
		d.Ended = history.SaveTime(j.Now)
	}

	wait, ended := max(shortestWait, 2*lookback(j.signal)), d.Ended.Restore()
	if !j.Within(ended, wait) {
		d.Ended = 0
		return
	}
	goodFor := j.Now.Sub(ended).Truncate(time.Second)
	j.hold(byHold, j.Replicas, message.New("hold.afterDoubt", j.signal.Name, goodFor, wait))
}

func (j *judge) isStale() bool {
	return slices.ContainsFunc(j.signal.Inputs(), func(in *policy.Input) bool {
		if in == nil || in.Trigger() != "" {
			return false
		}
		cause := j.Reading(in).Cause
		return cause != nil && cause.Kind == observed.Stale
	})
}
