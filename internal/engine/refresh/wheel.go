package refresh

import (
	"iter"
	"slices"
	"time"
)

const spokes = 512

// wheel turns once an interval, and keeps each feed at its offset. A tick looks only at the feeds that it
// passes, so ticks can be frequent, and queries start a few at a time. In batches they would delay calls.
type wheel struct {
	interval time.Duration
	spokes   [spokes][]*feed
	position int64 // in spokes since 1970
}

func (w *wheel) offset(f *feed) int64 { return int64(f.hash>>8) % int64(w.interval) }

// slot numbers the intervals of a feed. Any other number makes it due, so a clock may step either way.
func (w *wheel) slot(f *feed, now time.Time) int64 {
	return (now.UnixNano() - w.offset(f)) / int64(w.interval)
}

// start returns when a feed's current slot began.
func (w *wheel) start(f *feed, now time.Time) time.Time {
	return time.Unix(0, w.slot(f, now)*int64(w.interval)+w.offset(f))
}

func (w *wheel) positionAt(nanoseconds int64) int64 {
	turns, rest := nanoseconds/int64(w.interval), nanoseconds%int64(w.interval)
	return turns*spokes + rest*spokes/int64(w.interval)
}

func (w *wheel) add(f *feed) {
	spoke := &w.spokes[w.positionAt(w.offset(f))]
	*spoke = append(*spoke, f)
}

func (w *wheel) remove(f *feed) {
	spoke := &w.spokes[w.positionAt(w.offset(f))]
	*spoke = slices.DeleteFunc(*spoke, func(other *feed) bool { return other == f })
}

// turn moves on to now, and yields every feed whose slot may have changed on the way.
func (w *wheel) turn(now time.Time) iter.Seq[*feed] {
	first, last := w.position, w.positionAt(now.UnixNano())
	w.position = last
	if last < first || last-first >= spokes {
		first, last = 0, spokes-1
	}
	return func(yield func(*feed) bool) {
		for position := first; position <= last; position++ {
			for _, f := range w.spokes[position%spokes] {
				if !yield(f) {
					return
				}
			}
		}
	}
}
