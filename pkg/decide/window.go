package decide

import (
	"slices"
	"time"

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
	ended    time.Time // its last opening, if that was within its rampDown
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
			note = windowNote{name: w.Name, schedule: w.Schedule, span: span, over: !ok, ended: lastEnd(w, now)}
			if w.Lead == nil {
				note.opened = r.memory.opened(w.Name, span.Start)
			}
		}
		if !note.over {
			o := Opening{Name: w.Name, Span: note.span, Opens: note.opened, Ceiling: w.Max}
			o.Floor, o.Unsized = r.floorOf(w, w.Headroom).replicas, r.unsized(w)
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
	raise := func(w *policy.Window, f floor) {
		if f.replicas > r.floor.replicas {
			r.floor.replicas, r.floor.window, floorReason = f.replicas, w.Name, f.reason
		}
		if r.floor.doubt = r.floor.doubt || f.doubt; !f.doubt {
			r.sure, r.floor.sized = max(r.sure, f.replicas), max(r.floor.sized, f.replicas)
		}
	}
	r.openings(func(w *policy.Window, o *Opening) {
		if w.Max != nil && !now.Before(o.Start) && *w.Max < r.ceiling.replicas {
			r.ceiling, ceilingReason = bound{replicas: *w.Max, window: w.Name}, say("ceiling.open", *w.Max, o.End)
		}
		if early := o.Opens.Sub(now); w.HasFloor() && (early <= 0 || early < w.Ramp) {
			raise(w, r.floorNow(w, o, early))
		}
	})
	for i := range r.p.Windows {
		if w, ended := &r.p.Windows[i], r.memory.windows[i].ended; r.within(ended, w.RampDown) {
			raise(w, r.rampingDown(w, ended))
		}
	}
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
