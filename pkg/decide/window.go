package decide

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/policy"
	"github.com/headroom/headroom/pkg/window"
)

// windowNote saves searching a schedule again until its opening is over. It also keeps a floor open
// once it has opened: a learned startup can shrink as the very pods that the floor asked for come up.
type windowNote struct {
	name     string
	schedule *window.Schedule
	span     window.Span
	over     bool
	opened   time.Time
}

// findWindows lists each window's current or next opening, in the policy's order.
func (r *run) findWindows() {
	if len(r.p.Windows) == 0 {
		r.memory.windows = nil
		return
	}
	now, notes := r.o.Now, r.memory.windows
	if len(notes) != len(r.p.Windows) {
		notes = make([]windowNote, len(r.p.Windows))
	}
	r.Windows = make([]Opening, 0, len(notes))
	copied := false
	for i := range r.p.Windows {
		w, note := &r.p.Windows[i], notes[i]
		unseen := note.schedule != w.Schedule || note.name != w.Name
		if unseen || !note.over && !now.Before(note.span.End) {
			span, ok := w.Schedule.Next(now)
			note = windowNote{name: w.Name, schedule: w.Schedule, span: span, over: !ok}
			if w.Lead == nil {
				note.opened = r.memory.opened(w.Name, span.Start)
			}
		}
		if !note.over {
			o := Opening{Name: w.Name, Span: note.span, Opens: note.opened, Ceiling: w.Max}
			o.Floor, _, _ = r.floorOf(w, w.Headroom)
			o.Unsized = r.unsized(w)
			if note.opened.IsZero() {
				o.Opens = r.opens(w, &o, unseen)
			}
			if !now.Before(o.Opens) {
				note.opened = o.Opens
				r.headroom = max(r.headroom, w.Headroom)
			}
			r.Windows = append(r.Windows, o)
		}
		if note != notes[i] {
			if !copied {
				notes, copied = slices.Clone(notes), true
			}
			notes[i] = note
		}
	}
	r.memory.windows = notes
}

// floorOf returns a window's whole floor. Where its expected load cannot be sized, that is at least N.
func (r *run) floorOf(w *policy.Window, headroom float64) (floor int, reason Message, doubt bool) {
	floor = w.Min
	for _, e := range w.Expect {
		s := &r.p.Signals[e.Signal]
		quality, culprit := r.worst(e.Load, s.PerReplica)
		if quality != Unusable {
			if n, why := r.size(s, r.value(e.Load), max(s.Headroom, headroom)); n > floor {
				floor, reason = n, say("floor.expected", s.Name, why)
			}
		}
		if doubt = doubt || quality < Good; quality < Good && r.n > floor {
			floor, reason = r.n, say("floor.inDoubt", culprit.Name)
		}
	}
	return floor, reason, doubt
}

func (r *run) unsized(w *policy.Window) bool {
	return slices.ContainsFunc(w.Expect, func(e policy.Expectation) bool {
		quality, _ := r.worst(e.Load, r.p.Signals[e.Signal].PerReplica)
		return quality == Unusable
	})
}

// openings calls visit for each window that has an opening now or later.
func (r *run) openings(visit func(*policy.Window, *Opening)) {
	next := 0
	for i := range r.p.Windows {
		if !r.memory.windows[i].over {
			visit(&r.p.Windows[i], &r.Windows[next])
			next++
		}
	}
}

func (r *run) applyWindows() {
	now := r.o.Now
	var ceilingReason, floorReason Message
	r.openings(func(w *policy.Window, o *Opening) {
		if w.Max != nil && !now.Before(o.Start) && *w.Max < r.ceiling.replicas {
			r.ceiling, ceilingReason = bound{replicas: *w.Max, window: w.Name}, say("ceiling.open", *w.Max, o.End)
		}
		if early := o.Opens.Sub(now); w.HasFloor() && (early <= 0 || early < w.Ramp) {
			floor, reason, doubt := r.floorNow(w, o, early)
			if floor > r.floor.replicas {
				r.floor.replicas, r.floor.window, floorReason = floor, w.Name, reason
			}
			if r.floor.doubt = r.floor.doubt || doubt; !doubt {
				r.sure, r.floor.sized = max(r.sure, floor), max(r.floor.sized, floor)
			}
		}
	})
	if r.windowCeiling = r.ceiling.replicas; r.ceiling.window != "" {
		r.windowStep(r.ceiling.window, min(r.Desired, r.ceiling.replicas), ceilingReason)
	}
	if r.floor.window != "" {
		r.windowStep(r.floor.window, max(r.Desired, r.floor.replicas), floorReason)
		r.awake = true
	}
	if r.floor.replicas > r.ceiling.replicas {
		r.warn(Conflict, r.floor.window, "floor.overCeiling",
			r.floor.window, replicas(r.floor.replicas), r.ceiling.replicas, r.ceiling.window)
		r.ceiling = bound{replicas: policy.MaxReplicas}
	}
	r.live = min(max(r.live, r.floor.replicas), r.Desired)
}

func (r *run) windowStep(name string, replicas int, reason Message) {
	rule := Rule{ByWindow, name}
	if replicas != r.Desired {
		r.Driver = rule
	}
	r.step(rule, replicas, reason)
}

// floorNow returns a floor that is open, or on its ramp with so long to go.
func (r *run) floorNow(w *policy.Window, o *Opening, early time.Duration) (int, Message, bool) {
	floor, why, doubt := r.floorOf(w, max(w.Headroom, r.headroom))
	switch {
	case early > 0:
		share := 1 - early.Seconds()/w.Ramp.Seconds()
		reached := round.Up(float64(floor) * share)
		if doubt {
			reached = max(reached, r.n)
		}
		return reached, say("floor.ramp", percent(share), floor, o.Opens).then(why), doubt
	case r.o.Now.Before(o.Start):
		return floor, say("floor.lead", floor, o.Start.Sub(o.Opens), o.Start).then(why), doubt
	}
	return floor, say("floor.open", floor, o.End).then(why), doubt
}
