package measured

import (
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/observed"
)

// Loop is one member's memory of a budget that is measured. Each decision makes its own.
type Loop struct {
	feedback
	lastMove  move
	cutTo     int  // the least that the correction may lower the count to; 0 if it may not lower it
	staysOver bool // the downstream has been over its capacity for a while, with the members busy
}

// move is the last change of a member's replicas or warm pods.
type move struct {
	at             time.Time
	replicas, warm int    // since then
	warmPods       extent // during this move, and those that came within two lags of one another before it
}

// Restart returns a loop that knows only a correction, and when that was last borne out.
func Restart(correction float64, confirmed time.Time) *Loop {
	return &Loop{feedback: feedback{correction: min(correction, mostCorrected), confirmed: confirmed}}
}

// Continue starts this decision's loop from the last one's, which may be nil.
func Continue(last *Loop, f *observed.Facts, lag time.Duration) *Loop {
	next := Restart(1, time.Time{})
	if last != nil {
		*next = *last
	}
	before := next.lastMove
	now := move{at: f.Now, replicas: f.Target.Replicas, warm: f.WarmPods()}

	switch {
	case before.at.IsZero():
		now.warmPods = exactly(0)
	case now.replicas == before.replicas && now.warm == before.warm:
		return next
	case f.Within(before.at, 2*lag):
		now.warmPods = before.warmPods
	default:
		now.warmPods = exactly(float64(before.warm))
	}
	now.warmPods = now.warmPods.with(exactly(float64(now.warm)))
	next.lastMove = now
	if now.replicas > before.replicas {
		next.cutTo = 0
	}
	return next
}

// Correction returns the factor by which the costs were last found to be over those declared.
func (l *Loop) Correction() float64 { return l.correction }

// CutTo returns the least that a measured excess lowers the count to, and whether one does.
func (l *Loop) CutTo() (replicas int, isCutting bool) { return l.cutTo, l.cutTo > 0 }

// StaysOver reports whether the downstream has been over its capacity for a while, with the members busy.
func (l *Loop) StaysOver() bool { return l.staysOver }
