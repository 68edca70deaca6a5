package refresh

import (
	"hash/fnv"
	"io"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/source"
)

// Patience is how long calls wait for a feed's first answer, counted from when it was first wanted.
// So a source that hangs costs the HPA's five workers two seconds in all, not two for each object.
const Patience = 2 * time.Second

// feed is one distinct query, and its latest result.
type feed struct {
	request source.Request
	result  atomic.Pointer[source.Result] // nil until the first attempt ends
	first   atomic.Pointer[firstAnswer]   // nil from then on

	// The rest is guarded by the Scheduler's lock.
	tickets  []*ticket // one for each namespace that uses it
	hash     uint64
	slot     int64 // the last that it was started in
	failures int
	state    feedState
}

type feedState uint8

const (
	idle feedState = iota
	queued
	inFlight
)

type firstAnswer struct {
	came     chan struct{}
	deadline time.Time // on the real clock
}

func newFeed(request source.Request) *feed {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, request.Expr) // cannot fail
	return &feed{request: request, hash: hash.Sum64()}
}

// isDue reports whether the feed should start in a slot. One that keeps failing uses one slot in two, then one in four.
// Which one is hashed too, so that a source's return is met by a quarter of the usual load, not by a stampede.
func (f *feed) isDue(slot int64) bool {
	stride := int64(1) << min(max(f.failures-1, 0), 2)
	usesSlot := (slot+int64(f.hash&3))%stride == 0
	return usesSlot && slot != f.slot && f.state == idle
}

// set replaces a feed's result, and releases whoever waits for its first. The caller holds the Scheduler's lock.
func (f *feed) set(result *source.Result) {
	before := f.size()
	f.result.Store(result)
	for _, t := range f.tickets {
		t.lane.series += f.size() - before
	}
	first := f.first.Swap(nil)
	if first != nil {
		close(first.came)
	}
}

// failure returns the result of a failed attempt, which keeps the last answer.
func (f *feed) failure(err error) *source.Result {
	last := f.result.Load()
	if last == nil {
		return &source.Result{Err: err}
	}
	return &source.Result{Answer: last.Answer, At: last.At, Err: err}
}

func (f *feed) size() int {
	result := f.result.Load()
	if result == nil {
		return 0
	}
	return result.Answer.Size()
}
