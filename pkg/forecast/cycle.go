package forecast

// termsPerCycle is the number of terms that cycle.observe appends.
const termsPerCycle = 3

// A cycle is the usual load at each minute of an hour, a day or a week.
type cycle struct {
	usual  []float32
	seen   []uint8 // how many turns each minute's mean covers
	memory uint8   // the most that it may

	// What was usual over the last few minutes and the last half hour, as it was before this turn was added.
	lastMinutes, lastHalfHour average
}

func newCycle(minutes int, memory uint8) cycle {
	return cycle{usual: make([]float32, minutes), seen: make([]uint8, minutes), memory: memory}
}

func (c *cycle) at(local int64) (usual float64, known bool) {
	i := mod(local, len(c.usual))
	return float64(c.usual[i]), c.seen[i] > 0
}

func (c *cycle) resume() { c.lastMinutes, c.lastHalfHour = average{}, average{} }

// observe learns the load at a local minute, and appends what the cycle says about the horizon: the usual sharp
// rise, the usual slow rise, and how far the usual load then is from the present level.
func (c *cycle) observe(terms []float64, local int64, horizon int, load, level float64) []float64 {
	usual, known := c.at(local)
	due := local + int64(horizon)
	sharp, sharpKnown := c.mean(max(due-2, local+1), due+2)
	slow, _ := c.mean(max(due-30, local+1), due+30)

	i := mod(local, len(c.usual))
	c.seen[i] = min(c.seen[i]+1, c.memory)
	c.usual[i] += (float32(load) - c.usual[i]) / float32(c.seen[i])

	if !known || !sharpKnown {
		c.resume()
		return append(terms, 0, 0, 0)
	}
	return append(terms, sharp-c.lastMinutes.add(usual, 2), slow-c.lastHalfHour.add(usual, 30), slow-level)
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
