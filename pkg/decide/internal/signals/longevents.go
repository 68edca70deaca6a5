package signals

import (
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/decide/internal/history"
	"github.com/headroom/headroom/pkg/decide/internal/sizing"
)

// batchesPerEvent is how finely ends are recorded. A job of 30m counts as in progress for 30m to 37m30s.
const batchesPerEvent = 4

// inProgress is the long events that replicas have taken from a backlog, and may still be working on.
type inProgress struct {
	waiting float64                    // at the last decision
	batches [batchesPerEvent + 1]batch // the newest first
}

// batch is events that were taken at about the same time.
type batch struct {
	events float64
	done   time.Time
}

// allowForLongEvents counts the work that a backlog no longer shows.
//
// Three workers that take three half-hour jobs leave a backlog of 0, and are needed for that half hour.
// If two more jobs come meanwhile, those need a fourth and a fifth worker.
func (e *evaluation) allowForLongEvents(p *proposal, q sizing.Queue) {
	work := &e.episodes.inProgress
	if q.EventTime() <= nearlyDone { // a pod's default grace period covers it
		*work = inProgress{}
		return
	}
	work.watch(q, e.Now)
	busy := min(work.events(), e.Replicas)
	q.Arriving = max(q.Arriving, float64(busy)*q.PerReplica)
	replicas := q.ReplicasToDrain(e.signal.DrainWithin.Seconds())
	if replicas > p.replicas {
		p.revise(replicas, "backlog.inProgress", busy)
	}
}

// watch drops the batches that are done, and takes any fall in the backlog for events that have begun.
func (w *inProgress) watch(q sizing.Queue, now time.Time) {
	for i, b := range w.batches {
		if !b.done.After(now) {
			w.batches[i] = batch{}
		}
	}
	taken := w.waiting - q.Waiting
	w.waiting = q.Waiting
	if taken <= 0 {
		return
	}
	earliest := now.Add(q.EventTime())
	if w.batches[0].done.Before(earliest) {
		copy(w.batches[1:], w.batches[:])
		w.batches[0] = batch{done: earliest.Add(q.EventTime() / batchesPerEvent)}
	}
	w.batches[0].events += taken
}

func (w *inProgress) events() int {
	sum := 0.0
	for _, b := range w.batches {
		sum += b.events
	}
	return round.Up(sum)
}

type savedInProgress struct {
	Waiting int          `json:"waiting,omitzero"`
	Batches []savedBatch `json:"batches,omitempty"`
}

type savedBatch struct {
	Events int               `json:"events"`
	Done   history.SavedTime `json:"done"`
}

// save keeps only the front of a long backlog, since the rest changes at every decision. That is
// enough for a successor to notice that the last events were taken during the failover.
func (w *inProgress) save() savedInProgress {
	const front = 10
	saved := savedInProgress{Waiting: min(round.Up(w.waiting), front)}
	for _, b := range w.batches {
		if b.events > 0 {
			saved.Batches = append(saved.Batches, savedBatch{round.Up(b.events), history.SaveTime(b.done)})
		}
	}
	return saved
}

func (s savedInProgress) restore() inProgress {
	w := inProgress{waiting: float64(s.Waiting)}
	for i, b := range s.Batches[:min(len(s.Batches), len(w.batches))] {
		w.batches[i] = batch{float64(b.Events), b.Done.Restore()}
	}
	return w
}
