package forecast

import "math"

const (
	// jitter is how many minutes early or late a usual rise or fall may come.
	jitter = 5
	// quietShare of the day's mean is the load under which all loads are alike: 2/s in place of 1/s is no surge
	// where the mean is 100/s.
	quietShare = 0.25
	// noLoad stands in for 0 in a ratio.
	noLoad = 1e-20
)

// A baseline says what the load would be now with no episode. Unlike a prediction, it does not follow the load
// until it is told that the load is ordinary, so it sees a slow surge as well as a sudden one, and its end.
type baseline struct {
	lastHour, lastDay average
	shapes            [2]shape
	latest            int64 // the minute of the last load that it was given
}

// A shape is a cycle, which is scaled to the last hour's load.
type shape struct {
	*cycle
	lastHour average // of what was usual
}

func newBaseline(c *cycles) baseline {
	return baseline{shapes: [...]shape{{cycle: c.daily()}, {cycle: c.weekly()}}}
}

func (b *baseline) add(s sample) {
	b.latest = s.minute
	b.lastHour.add(s.load, hour)
	b.lastDay.add(s.load, day)
	for i := range b.shapes {
		usual, known := b.shapes[i].at(s.local)
		if !known {
			usual = s.load
		}
		b.shapes[i].lastHour.add(usual, hour)
	}
}

// restart forgets the last hour and day, and takes a sample's load as the level.
func (b *baseline) restart(s sample) {
	b.lastHour = average{}
	b.lastDay = average{}
	for i := range b.shapes {
		b.shapes[i].lastHour = average{}
	}
	b.add(s)
}

// compare returns the load expected in a sample's place, which is above 0, and how far the sample is from ordinary,
// as the logarithm of a ratio. A load is ordinary if it follows the day's shape or the week's, or stays level.
// If the baseline has had no load for an hour, its scale is in doubt, and the shapes also count as they are.
func (b *baseline) compare(s sample) (expected, deviation float64) {
	quiet := max(quietShare*b.lastDay.mean, noLoad)
	load, level := max(s.load, quiet), max(b.lastHour.mean, quiet)
	expected = level
	deviation = math.Inf(1)
	for i := range b.shapes {
		shape := &b.shapes[i]
		low, high, known := shape.extremes(s.local-jitter, s.local+jitter)
		if !known {
			continue
		}
		scale := level / max(shape.lastHour.mean, quiet)
		lowest, highest := low*scale, high*scale
		if s.minute-b.latest > hour {
			lowest = min(lowest, low)
			highest = max(highest, high)
		}
		nearest := max(min(max(load, lowest), highest), quiet)
		fromShape := math.Log(load / nearest)
		if math.Abs(fromShape) < math.Abs(deviation) {
			expected = nearest
			deviation = fromShape
		}
	}
	fromLevel := math.Log(load / level)
	if math.Abs(fromLevel) < math.Abs(deviation) {
		deviation = fromLevel
	}
	return expected, deviation
}
