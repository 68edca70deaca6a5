package news

import (
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/phrase"
	"github.com/headroom/headroom/internal/status"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

const (
	// settle is for how many refresh intervals a trouble must be gone to have ended: a minute, by default.
	settle = 4
	// One that comes back within flapPeriod of its end must be gone for twice as long the next time, up to mostDoublings times.
	flapPeriod    = 30 * time.Minute
	mostDoublings = 5
	// renewPeriod keeps the record of a trouble alive: Kubernetes deletes an Event an hour after its last change.
	renewPeriod = 10 * time.Minute
	// atStart is for how long a shortfall counts as being at a window's start, when there was no earlier look.
	atStart = 5 * time.Minute
)

// onset is for how many refresh intervals a trouble must last to be told. A backlog grows for a moment in any
// burst, and a shared budget holds a floor back while another member lets go. The other two are plain facts.
var onset = map[Kind]int{CannotCatchUp: settle, HeldBack: 2}

// verdict is what statuses say of a trouble. Of several triggers' verdicts, the greatest stands.
type verdict int

const (
	absent  verdict = iota
	unknown         // such as a backlog whose source is down, which has not caught up just because it cannot be seen
	present
)

// trouble follows one kind of trouble on one object.
type trouble struct {
	verdict verdict
	since   time.Time // the verdict has stood
	told    *Item     // what people last heard, while they take it to be in force
	began   time.Time
	ended   time.Time
	flaps   int
}

// step returns the news that a verdict makes, or nil. describe is called only for a trouble that is present.
func (t *trouble) step(kind Kind, v verdict, now time.Time, interval time.Duration, describe func() Item) *Item {
	if v != t.verdict || t.since.IsZero() {
		t.verdict, t.since = v, now
	}
	stood := now.Sub(t.since)
	switch {
	case t.told == nil && v == present && stood >= time.Duration(onset[kind])*interval:
		if t.flaps++; now.Sub(t.ended) > flapPeriod {
			t.flaps = 0
		}
		t.told, t.began = new(describe()), t.since
	case t.told == nil:
		return nil
	case v == absent && stood >= settle*interval<<min(t.flaps, mostDoublings):
		end := &Item{Ended: true, Lasted: t.since.Sub(t.began), Budget: t.told.Budget, Window: t.told.Window}
		end.Repeat = t.ended.After(t.told.Time) // this end was told once, but could not be recorded
		t.told, t.ended = nil, now
		return end
	case v == present && (now.Sub(t.told.Time) >= renewPeriod || kind == BrokenPolicy && describe().Detail != t.told.Detail):
		t.told = new(describe())
		t.told.Repeat = true
	case v == unknown && now.Sub(t.told.Time) >= renewPeriod:
		t.told.Repeat = true
	default:
		return nil
	}
	t.told.Time, t.told.Lasted = now, now.Sub(t.began)
	return new(*t.told)
}

// judge says whether a trigger has a trouble.
func (o *object) judge(kind Kind, st *status.Status, interval time.Duration) verdict {
	switch {
	case kind == BrokenPolicy:
		return presentIf(st.Err != nil)
	case st.Shadow:
		return absent
	case st.Fault != nil:
		return unknown
	case kind == NotReady:
		return presentIf(o.lateWindow(st, interval) != nil)
	case st.Observation.Target.Frozen:
		return unknown
	case kind == HeldBack:
		return presentIf(warning(st, decide.FloorHeldBack) != nil)
	case warning(st, decide.CannotCatchUp) != nil:
		return present
	}
	backlogs := 0
	for i := range st.Policy.Signals {
		if st.Policy.Signals[i].Kind == policy.Backlog {
			backlogs++
		}
	}
	if len(st.Decision.Drains) < backlogs {
		return unknown
	}
	return absent
}

func presentIf(is bool) verdict {
	if is {
		return present
	}
	return absent
}

func warning(st *status.Status, kind decide.WarningKind) *decide.Warning {
	if i := slices.IndexFunc(st.Decision.Warnings, func(w decide.Warning) bool { return w.Kind == kind }); i >= 0 {
		return &st.Decision.Warnings[i]
	}
	return nil
}

// lateWindow returns an opening that has started, and has not yet had the pods that were asked for it.
// Once it has had them, a pod that crashes is another matter.
func (o *object) lateWindow(st *status.Status, interval time.Duration) (late *decide.Opening) {
	d, now := &st.Decision, st.Observation.Now
	for i := range d.Windows {
		w := &d.Windows[i]
		due := w.Start
		if !w.Opens.Before(w.Start) {
			due = due.Add(settle * interval) // with no lead, the replicas are only asked for at the start
		}
		switch {
		case w.Floor == 0 || now.Before(w.Start) || !st.Observation.Target.PodsKnown || o.served[w.Name].Equal(w.Start):
		case st.Ready() >= st.Expected(w):
			o.served[w.Name] = w.Start
		case !now.Before(due) && (now.Sub(due) < atStart || o.trouble(NotReady).told != nil):
			late = w
		}
	}
	return late
}

// describe returns the particulars of a trouble that a status has.
func (o *object) describe(kind Kind, st *status.Status, interval time.Duration) Item {
	d := &st.Decision
	item := Item{Wanted: d.Desired, BoundBy: d.BoundBy}
	if name, ok := strings.CutPrefix(d.BoundBy, "budget/"); ok {
		item.Budget = name
	}
	switch kind {
	case CannotCatchUp:
		item.Detail = warning(st, decide.CannotCatchUp).String()
		drain := d.Drains[slices.IndexFunc(d.Drains, func(d decide.Drain) bool { return d.Seconds == nil })]
		signal := slices.IndexFunc(st.Policy.Signals, func(s policy.Signal) bool { return s.Name == drain.Signal })
		item.Signal = reading(st, &st.Policy.Signals[signal], false)
	case HeldBack:
		item.Detail, item.Allowed = warning(st, decide.FloorHeldBack).String(), d.Desired
		for _, step := range d.Steps { // the floor's is the last window's, and the budgets' follow it
			if name, ok := strings.CutPrefix(step.Name, "window/"); ok {
				w := opening(st, name)
				item.Window, item.Wanted = windowOf(w), w.Floor
			} else if name, ok := strings.CutPrefix(step.Name, "budget/"); ok && item.Budget == "" && step.Replicas < item.Wanted {
				item.Budget = name
			}
		}
	case NotReady:
		w := o.lateWindow(st, interval)
		item.Window, item.Wanted, item.Ready = windowOf(w), st.Expected(w), st.Ready()
		fix := "see why the pods are slow, or give the window a longer lead"
		if pause := &st.Observation.Pause; pause.All || pause.ScaleOut {
			fix = "the object is paused, so remove its pause annotation"
		}
		item.Detail = phrase.Sprintf("window %v started at %v, and %v of its %v are ready; %v", w.Name, w.Start, item.Ready, phrase.Replicas(item.Wanted), fix)
	default:
		return Item{Detail: st.Err.Error()}
	}
	return item
}
