package forecast

import (
	"math"
	"slices"
)

const (
	// settleMinutes is how long the load must be back for a long episode to end. A burst may follow an outage.
	settleMinutes = 15
	// An episode that is shorter than this is taken for wrong samples, even if it comes at the same time each day.
	shortestRecurring = 4
	// A load recurs if one within this factor of it came within so many minutes of the same time.
	alikeFactor, alikeMinutes = 2, 15
	// The most episodes that are remembered, and the most minutes of them.
	maxPastEpisodes, maxPastMinutes = 64, 2 * day
)

// An episode is a run of minutes in which the load is far from its baseline.
type episode struct {
	record
	away, back int       // how many samples were far from the baseline, and how many in a row have not been
	peak       top       // of its loads
	scales     []float64 // the latest samples' loads, as multiples of what was passed on in their place
}

func (e *episode) add(s sample, lesson lesson, scale float64) {
	e.record.add(s, lesson)
	e.scales = append(last(e.scales, keeps[len(keeps)-1]), scale)
}

// isOver reports whether the load has been back for as long as it was away, or else for settleMinutes.
func (e *episode) isOver() bool { return e.back >= min(e.away, settleMinutes) }

// scale is the highest of the latest sample and so many minutes before it. It is of no fewer than settleMinutes,
// so that a dip does not take the margin away.
func (e *episode) scale(minutes int) float64 {
	minutes = max(minutes, settleMinutes)
	highest := slices.Max(last(e.scales, minutes+1))
	if minutes >= len(e.scales) {
		return max(highest, 1)
	}
	return highest
}

// A record is the load in each minute of an episode.
type record struct {
	start int64     // a local minute
	loads []float32 // NaN for a minute with no sample

	unlearned []int32 // the indexes of those that the cycles have not been given
}

func (r *record) end() int64 { return r.start + int64(len(r.loads)) }

// add ignores the hour that is repeated when the clocks go back.
func (r *record) add(s sample, lesson lesson) {
	if s.local < r.end() {
		return
	}
	for r.end() < s.local {
		r.loads = append(r.loads, float32(math.NaN()))
	}
	if lesson == nothing {
		r.unlearned = append(r.unlearned, int32(len(r.loads)))
	}
	r.loads = append(r.loads, float32(s.load))
}

func (r *record) samples() (all []sample) {
	for i, load := range r.loads {
		if !math.IsNaN(float64(load)) {
			all = append(all, sample{local: r.start + int64(i), load: float64(load)})
		}
	}
	return all
}

// has reports whether there was a load like this one at about a local minute.
func (r *record) has(local int64, load float64) bool {
	for at := max(local-alikeMinutes, r.start); at <= min(local+alikeMinutes, r.end()-1); at++ {
		then := float64(r.loads[at-r.start])
		if then <= alikeFactor*load && load <= alikeFactor*then {
			return true
		}
	}
	return false
}

// release returns the samples that were kept from the cycles, the first time that it is called.
func (r *record) release() (samples []sample) {
	if len(r.unlearned) == 0 {
		return nil
	}
	var peak top
	for _, load := range r.loads {
		peak.add(float64(load))
	}
	// Wrong samples in the middle of the episode did not recur with it.
	most := alikeFactor * peak[len(peak)-shortestRecurring]
	for _, i := range r.unlearned {
		if float64(r.loads[i]) <= most {
			samples = append(samples, sample{local: r.start + int64(i), load: float64(r.loads[i])})
		}
	}
	r.unlearned = nil
	return samples
}

// pastEpisodes are those of about the last week, oldest first.
type pastEpisodes []*record

func (p *pastEpisodes) add(e *episode) {
	if e.away < shortestRecurring {
		return
	}
	all := append(last(*p, maxPastEpisodes-1), new(e.record))
	minutes := 0
	for i, r := range slices.Backward(all) {
		minutes += len(r.loads)
		if minutes > maxPastMinutes || r.end() < e.start-week-alikeMinutes {
			all = slices.Delete(all, 0, i+1)
			break
		}
	}
	*p = all
}

// repeatedBy returns the episodes that a sample repeats: one of a week before, or those at its time of day if
// there are at least so many and one was yesterday.
func (p pastEpisodes) repeatedBy(s sample, days int) []*record {
	var alike []*record
	var daily, weekly bool
	for _, r := range p {
		for ago := int64(day); ago <= week; ago += day {
			if r.has(s.local-ago, s.load) {
				alike = append(alike, r)
				daily = daily || ago == day
				weekly = weekly || ago == week
			}
		}
	}
	if weekly || daily && len(alike) >= days {
		return alike
	}
	return nil
}
