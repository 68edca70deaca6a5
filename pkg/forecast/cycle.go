package forecast

import "math"

// termsPerCycle is the number of terms that cycle.appendTerms appends.
const termsPerCycle = 3

// A cycle is the usual load at each minute of an hour, a day or a week.
type cycle struct {
	usual  []float32
	seen   []uint8 // how many turns each minute's mean covers
	memory uint8   // the most that it may

	// What was usual over the last few minutes and the last half hour, as it was before this turn was added.
	lastMinutes, lastHalfHour average
}

// cycles are the hour's, the day's and the week's.
type cycles [3]cycle

func newCycles() cycles { return cycles{newCycle(hour, 48), newCycle(day, 7), newCycle(week, 3)} }

func (c *cycles) daily() *cycle  { return &c[1] }
func (c *cycles) weekly() *cycle { return &c[2] }

func (c *cycles) learn(local int64, load float64) {
	for i := range c {
		c[i].learn(local, load)
	}
}

func newCycle(minutes int, memory uint8) cycle {
	return cycle{usual: make([]float32, minutes), seen: make([]uint8, minutes), memory: memory}
}

func (c *cycle) at(local int64) (usual float64, known bool) {
	i := mod(local, len(c.usual))
	return float64(c.usual[i]), c.seen[i] > 0
}

func (c *cycle) resume() { c.lastMinutes, c.lastHalfHour = average{}, average{} }

func (c *cycle) learn(local int64, load float64) {
	i := mod(local, len(c.usual))
	c.seen[i] = min(c.seen[i]+1, c.memory)
	c.usual[i] += (float32(load) - c.usual[i]) / float32(c.seen[i])
}

// appendTerms appends what the cycle says at a local minute about the horizon: the usual sharp rise, the usual
// slow rise, and how far the usual load then is from the present level.
func (c *cycle) appendTerms(terms []float64, local int64, horizon int, level float64) []float64 {
	usual, known := c.at(local)
	sharp, slow, sharpKnown := c.ahead(local, horizon)
	if !known || !sharpKnown {
		c.resume()
		return append(terms, 0, 0, 0)
	}
	return append(terms, sharp-c.lastMinutes.add(usual, 2), slow-c.lastHalfHour.add(usual, 30), slow-level)
}

// ahead is the usual load in the few minutes, and in the hour, around the horizon.
func (c *cycle) ahead(local int64, horizon int) (sharp, slow float64, known bool) {
	due := local + int64(horizon)
	sharp, known = c.mean(max(due-2, local+1), due+2)
	slow, _ = c.mean(max(due-30, local+1), due+30)
	return sharp, slow, known
}

// addAhead adds to the terms that appendTerms gave, or takes from them, the part that comes from the horizon.
func (c *cycle) addAhead(terms []float64, local int64, horizon int, sign float64) {
	sharp, slow, _ := c.ahead(local, horizon)
	terms[0] += sign * sharp
	terms[1] += sign * slow
	terms[2] += sign * slow
}

// mean is the usual load over the minutes from first to last that have been seen.
func (c *cycle) mean(first, last int64) (usual float64, known bool) {
	var sum, count float64
	i := mod(first, len(c.usual))
	for range last - first + 1 {
		if c.seen[i] > 0 {
			sum += float64(c.usual[i])
			count++
		}
		if i++; i == len(c.usual) {
			i = 0
		}
	}
	return sum / max(count, 1), count > 0
}

// extremes are the lowest and highest usual load over the minutes from first to last that have been seen.
func (c *cycle) extremes(first, last int64) (low, high float64, known bool) {
	low = math.Inf(1)
	for local := first; local <= last; local++ {
		usual, seen := c.at(local)
		if seen {
			low = min(low, usual)
			high = max(high, usual)
		}
	}
	return low, high, low <= high
}
