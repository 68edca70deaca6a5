package changes

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/engine/outlook"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
)

// A notice is due for ten minutes, which outlasts a failover. Its Event lasts longer, so no replica repeats it.
const noticeDueFor = 10 * time.Minute

var noticesAhead = [...]time.Duration{24 * time.Hour, time.Hour}

// notice is one to send for one window of an object.
type notice struct {
	object identity
	window string
	start  int64
	ahead  time.Duration
}

// dueNotice returns the one that is due for an opening, unless it has been sent.
func (t *tracker) dueNotice(st *status.Status, o *decide.Opening, now time.Time) (notice, bool) {
	for _, ahead := range noticesAhead {
		if late := ahead - o.Start.Sub(now); late >= 0 && late < noticeDueFor && !st.Shadow {
			n := notice{identify(st.Object), o.Name, o.Start.Unix(), ahead}
			// After a takeover, first readings get half of the time to come.
			reading := late < noticeDueFor/2 && slices.ContainsFunc(st.Observation.Readings, func(r decide.Reading) bool {
				return r.Quality == decide.Unusable && (r.Learning || r.Cause != nil && r.Cause.Kind == decide.NotRead)
			})
			return n, t.noticed[n].IsZero() && !reading
		}
	}
	return notice{}, false
}

// dueNotices are the objects that have a notice due.
type dueNotices struct {
	objects map[identity]bool
	until   time.Time // the latest end of those openings
}

// findNotices adds an object if it has a notice due. An opening with no floor needs none.
func (t *tracker) findNotices(due *dueNotices, statuses []*status.Status, now time.Time) {
	for _, st := range statuses {
		for i := range st.Decision.Windows {
			o := &st.Decision.Windows[i]
			n, isDue := t.dueNotice(st, o, now)
			switch {
			case !isDue:
			case o.Floor == 0 && !o.Unsized:
				t.noticed[n] = now
			default:
				due.objects[n.object] = true
				due.until = slices.MaxFunc([]time.Time{due.until, o.End}, time.Time.Compare)
			}
		}
	}
}

// preflights says what headroom can see of each floor that starts in a day or in an hour.
// For a window that recurs, it says only what is wrong.
func (t *tracker) preflights(now time.Time, due dueNotices) (items []Item) {
	if len(due.objects) == 0 {
		return nil
	}
	var statuses []*status.Status
	for id, o := range t.objects {
		if due.objects[id] || slices.ContainsFunc(o.summaries, (*status.Summary).Shares) {
			statuses = append(statuses, status.Explain(o.summaries)...)
		}
	}
	slices.SortFunc(statuses, status.Compare)
	wanted := func(o status.Object) bool { return due.objects[identify(o[0].Object)] }
	ahead := outlook.New(context.Background(), statuses, wanted, now, min(due.until.Sub(now), 7*24*time.Hour))
	for _, object := range ahead.Objects {
		for _, b := range object.Bookings {
			n, isDue := t.dueNotice(b.Status, b.Next, now)
			if !isDue {
				continue
			}
			t.noticed[n] = now
			if findings := ahead.Findings(b); findings != nil || b.Window.Schedule.Once() {
				items = append(items, preflight(b, n, findings, now))
			}
		}
	}
	return items
}

func preflight(b *outlook.Booking, n notice, findings []outlook.Finding, now time.Time) Item {
	next, count := b.Next, b.Decision.Current
	item := Item{
		Object: b.Object, ID: Key(b.Object, Preflight, fmt.Sprint(n.window, n.start, n.ahead)), Kind: Preflight, Time: now, From: count, To: count, Wanted: next.Floor,
		Window: &Window{Name: next.Name, Start: next.Start, End: next.End}, NoGo: findings != nil,
	}
	in := next.Start.Sub(now).Round(time.Minute)
	if item.Detail = message.New("outlook.go", next.Name, in, format.Replicas(next.Floor)); item.NoGo {
		all := findings[0].Message
		for _, f := range findings[1:] {
			all = message.New("and", all, f.Message)
		}
		item.Detail = message.New("outlook.noGo", next.Name, in, all)
	}
	return item
}
