package windows

import (
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/history"
	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
)

// Memory is what the windows remember.
type Memory struct{ notes []note }

// note saves searching a schedule again until its opening is over. It also keeps a floor open once it has opened:
// a learned startup can shrink as the very pods that the floor asked for come up.
type note struct {
	name      string
	schedule  *window.Schedule
	span      window.Span
	isOver    bool      // it never opens again
	opened    time.Time // when its floor took effect, or zero if it has not
	lastEnded time.Time // zero unless that was within its rampDown
}

// lookUp searches a window's schedule.
func (m *Memory) lookUp(w *policy.Window, now time.Time) note {
	span, opensAgain := w.Schedule.Next(now)
	n := note{name: w.Name, schedule: w.Schedule, span: span, isOver: !opensAgain, lastEnded: lastEnd(w, now)}
	if w.Lead == nil {
		n.opened = m.opened(w.Name, span.Start)
	}
	return n
}

// opened goes by the window's name, which survives an edit of the policy.
func (m *Memory) opened(name string, start time.Time) time.Time {
	for _, n := range m.notes {
		if n.name == name && n.span.Start.Equal(start) && !n.opened.IsZero() {
			return n.opened.In(start.Location())
		}
	}
	return time.Time{}
}

// lastEnd returns when a window last closed, if its floor is still ramping down.
func lastEnd(w *policy.Window, now time.Time) (end time.Time) {
	const mostOpenings = 16 // so that one which opens every minute costs little
	after := now.Add(-w.RampDown)
	for i := 0; i < mostOpenings && after.Before(now); i++ {
		span, ok := w.Schedule.Next(after)
		if !ok || span.End.After(now) {
			break
		}
		end = span.End
		after = span.End
	}
	return end
}

// Saved is a floor that has opened, as it is stored.
type Saved struct {
	Name   string            `json:"name"`
	Start  history.SavedTime `json:"start"`
	Opened history.SavedTime `json:"opened"`
}

// Save returns the floors that have opened.
func (m *Memory) Save() (all []Saved) {
	for _, n := range m.notes {
		if !n.opened.IsZero() {
			all = append(all, Saved{n.name, history.SaveTime(n.span.Start), history.SaveTime(n.opened)})
		}
	}
	return all
}

// Restore undoes Save.
func (m *Memory) Restore(all []Saved) {
	for _, s := range all {
		m.notes = append(m.notes, note{name: s.Name, span: window.Span{Start: s.Start.Restore()}, opened: s.Opened.Restore()})
	}
}
