package measured

import (
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/round"
)

const mostCorrected = 1000

// feedback is the part of a loop that a shared budget's members have in common.
type feedback struct {
	at                time.Time
	correction        float64
	confirmed         time.Time
	confirmedAccesses float64  // per second, of the members; 0 if that is not known
	supported         float64  // as much of the correction as the latest steady readings allow; 0 if there are none
	samples           []sample // oldest first, and never changed in place
}

// sample has the extremes of a short stretch of time, in accesses per second.
type sample struct {
	from               time.Time
	declared, measured extent
	served             float64 // the most that was declared, were no replica to do more than its perReplica
}

func (s sample) with(o sample) sample {
	return sample{s.from, s.declared.with(o.declared), s.measured.with(o.measured), max(s.served, o.served)}
}

type extent struct{ low, high float64 }

func exactly(value float64) extent { return extent{value, value} }

func (e extent) with(o extent) extent { return extent{min(e.low, o.low), max(e.high, o.high)} }

// lastFeedback returns the latest that any member has. A new member has none.
func lastFeedback(members []Member) (latest feedback) {
	for i := range members {
		loop := members[i].Loop
		if loop != nil && loop.supersedes(&latest) {
			latest = loop.feedback
		}
	}
	latest.correction = max(latest.correction, 1)
	return latest
}

func (f *feedback) supersedes(other *feedback) bool {
	return f.at.After(other.at) || f.at.Equal(other.at) && f.correction > other.correction
}

// add keeps a lag and a half of samples, eight to a lag.
func (f *feedback) add(s sample, lag time.Duration) {
	f.at = s.from
	kept := f.samples
	for len(kept) > 1 && f.at.Sub(kept[1].from) >= lag+lag/2 {
		kept = kept[1:]
	}
	last := len(kept) - 1
	if last >= 0 && f.at.Sub(kept[last].from) < lag/8 {
		s = kept[last].with(s)
		kept = kept[:last]
	}
	f.samples = append(slices.Clip(kept), s)
}

// extremes covers at least the last d.
func (f *feedback) extremes(d time.Duration) sample {
	all := f.samples[len(f.samples)-1]
	for _, s := range slices.Backward(f.samples) {
		all = all.with(s)
		if f.at.Sub(s.from) >= d {
			break
		}
	}
	return all
}

// update moves the correction into the range that the readings allow.
func (f *feedback) update(measured, declared extent, lag time.Duration) {
	const keptForLags = 5 // after it was last borne out, or the count would follow other traffic up and down
	least, most := measured.low/declared.high, math.Inf(1)
	if declared.low > 0 {
		most = measured.high / declared.low
	}
	switch {
	case most >= f.correction*(1-round.Slack):
		f.correction = min(max(f.correction, least), mostCorrected)
		f.confirmed = f.at
		f.confirmedAccesses = measured.high
	case f.at.Sub(f.confirmed).Abs() > keptForLags*lag:
		f.correction = max(most, 1)
	case f.confirmedAccesses > 0:
		// Members that do twice as much, with little more measured, were being charged for other traffic.
		f.correction = min(f.correction, max(most, f.confirmedAccesses/declared.low, 1))
	}
	f.supported = min(f.correction, most*(1+round.Slack))
}
