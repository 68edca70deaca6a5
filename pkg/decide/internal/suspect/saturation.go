package suspect

import (
	"time"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/history"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// These are shares of what perReplica says that some pods can serve. That figure is never exact.
const nearLimit, overLimit, wellOverLimit = 0.95, 1.03, 1.25

// excess is a load that was read as more than the pods could serve. If it was far more, it is counted before it
// reaches them, and is exact.
type excess struct {
	Highest     float64           `json:"-"` // while it lasts
	WasWellOver bool              `json:"-"`
	Seen        history.SavedTime `json:"seen,omitzero"` // when one that was well over last proved real
}

// allowForSaturation treats a load at the pods' limit as a lower bound. Twenty pods that are sent 6,000 requests/s and
// can serve 2,000 report 2,000, which with no headroom asks for twenty.
func (j *judge) allowForSaturation() {
	j.past.trend = j.past.trend.Add(j.load.Value, j.Elapsed)
	if j.pods.haveShrunk {
		j.past.trend = j.past.trend.Restart(j.load.Value) // the limit has come down to the load
	}
	if j.pods.areHidden {
		return
	}

	isWellOver := j.load.Value > wellOverLimit*j.capacityOf(j.pods.mostReady)
	isExact := j.watchExcess()
	if isWellOver || isExact || j.Policy.Shadow {
		j.episodes.Probe = probe{}
	} else {
		j.probe()
	}

	// A reading is a few minutes old, and so may be from when the fewest pods were ready.
	ready := j.pods.fewestReady
	if isExact {
		ready = j.pods.ready
	}
	if !isWellOver && ready < j.Replicas && j.isAtLimitOf(ready) {
		j.holdAtLimit(ready)
	}
}

// holdAtLimit keeps the count while pods are missing. With 5 of 20 lost, the rest report 1,500 of the 1,790 requests/s
// that are sent, which at 10% headroom asks for 17.
func (j *judge) holdAtLimit(ready int) {
	name, replicas := j.signal.Name, min(j.Replicas, j.signal.Most())
	keepsSome := j.hold(byHold, replicas, message.New("hold.saturated", name, format.Replicas(ready)))
	if keepsSome && ready == j.pods.ready && j.episodes.Probe == (probe{}) {
		j.warnOfSaturation()
	}
}

func (j *judge) warnOfSaturation() {
	name := j.signal.Name
	j.verdict.Holds.Warn(rule.Saturated, name, "saturation.found", name, j.load.Value, format.Replicas(j.pods.ready))
}

func (j *judge) capacityOf(pods int) float64 { return float64(pods) * j.Value(j.signal.PerReplica) }

func (j *judge) isAtLimitOf(pods int) bool { return j.load.Value >= nearLimit*j.capacityOf(pods) }

// watchExcess reports whether the load has been well over the pods' limit in the last day. It must still have been
// there when more pods came, or it was only a wild sample.
func (j *judge) watchExcess() bool {
	const stayed, trustedFor = 0.8, 24 * time.Hour
	e, load, limit := &j.episodes.Excess, j.load.Value, j.capacityOf(j.pods.mostReady)
	switch {
	case load > overLimit*limit:
		e.Highest = max(e.Highest, load)
		e.WasWellOver = e.WasWellOver || load > wellOverLimit*limit
	case e.Highest > 0:
		if e.WasWellOver && load >= stayed*e.Highest {
			e.Seen = history.SaveTime(j.Now.Truncate(time.Hour))
		}
		*e = excess{Seen: e.Seen}
		j.past.trend = j.past.trend.Restart(load) // the limit has come up to the load
	}
	if !j.Within(e.Seen.Restore(), trustedFor) {
		e.Seen = 0
	}
	return e.Seen != 0
}
