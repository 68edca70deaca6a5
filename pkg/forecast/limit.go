package forecast

import (
	"math"
	"slices"
)

// A deviation is part of a load's nature if it was reached for over briefMinutes on each of oftenTimes occasions
// in History. An occasion is a day, or ends sooner with an episode, so that a load that turns bursty is soon known.
const (
	// One bad scrape spoils five samples of a rate over 5m, so this covers two.
	briefMinutes = 10
	oftenTimes   = 4
	// The storms of one bad night are one occasion, or two.
	shortestOccasion = 6 * hour
	// A load over so many times its baseline is more likely wrong than real, so it needs twice the occasions.
	extremeRatio = 8
)

const (
	// An episode starts at leastRatio times the square of that deviation's ratio: at 1.3 times the baseline for a
	// smooth load, and at 2.2 times for one that is often 30% over it. The square adds no more than mostSlack.
	leastRatio, mostSlack = 1.3, 2
	// mostRatio bounds the ratio of a load that is at times 0.
	mostRatio = 200
	// firstRatio is for the first day, when the load's nature is not known.
	firstRatio = 2
)

// A limit is how far a load may be from its baseline, in one direction, and still be ordinary. It counts occasions
// and not samples, so that no episode moves it, however high or long.
type limit struct {
	deviation float64
	current   top
	occasions []occasion // oldest first
}

type occasion struct {
	ended     int64   // a minute
	deviation float64 // that it reached for over briefMinutes
}

func newLimit() limit { return limit{deviation: math.Log(firstRatio)} }

func (l *limit) wasPassed() bool { return l.current.confirmed() > l.deviation }

func (l *limit) endOccasion(minute int64) {
	l.occasions = slices.DeleteFunc(l.occasions, func(o occasion) bool { return minute-o.ended >= int64(History/Step) })
	l.occasions = append(l.occasions, occasion{minute, l.current.confirmed()})
	l.current = top{}

	var all []float64
	for _, o := range l.occasions {
		all = append(all, o.deviation)
	}
	slices.Sort(all)
	extreme := math.Log(extremeRatio)
	if reachedOn(all, 2*oftenTimes) < extreme {
		all = slices.DeleteFunc(all, func(deviation float64) bool { return deviation >= extreme })
	}
	often := min(reachedOn(all, oftenTimes), math.Log(mostRatio))
	l.deviation = math.Log(leastRatio) + often + min(often, math.Log(mostSlack))
}

// reachedOn returns the deviation reached on so many occasions or, while there are few, on most of them.
func reachedOn(sorted []float64, occasions int) float64 {
	return sorted[len(sorted)-min(len(sorted)/2+1, occasions)]
}

// A top keeps the highest values that it was given, the lowest of them first.
type top [briefMinutes + 1]float64

func (t *top) add(value float64) {
	if value > t[0] {
		t[0] = value
		slices.Sort(t[:])
	}
}

// confirmed is the highest value that was reached over briefMinutes times, or 0.
func (t *top) confirmed() float64 { return t[0] }

// last returns the last n values, or all if there are fewer.
func last[T any](values []T, n int) []T { return values[max(0, len(values)-n):] }
