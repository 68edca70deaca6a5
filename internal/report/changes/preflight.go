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

// preflights says what headroom can see of each floor that starts in a day or in an hour. For a window that recurs, it says only what is wrong.
func (t *tracker) preflights(now time.Time, statuses []*status.Status) (items []Item) {
	due, until := map[*status.Status]bool{}, now
	for _, st := range statuses {
		for i := range st.Decision.Windows {
			o := &st.Decision.Windows[i]
			if n, isDue := t.dueNotice(st, o, now); isDue && o.Floor == 0 && !o.Unsized {
				t.noticed[n] = now
			} else if isDue {
				due[st], until = true, slices.MaxFunc([]time.Time{until, o.End}, time.Time.Compare)
			}
		}
	}
	if len(due) == 0 {
		return nil
	}
	wanted := func(o status.Object) bool {
		return slices.ContainsFunc(o, func(st *status.Status) bool { return due[st] })
	}
	ahead := outlook.New(context.Background(), slices.SortedFunc(slices.Values(statuses), status.Compare), wanted, now, min(until.Sub(now), 7*24*time.Hour))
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
