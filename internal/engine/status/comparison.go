package status

import (
	"time"
)

// Comparison is how a shadow trigger's count has differed from the count that ran.
type Comparison struct {
	Observed, More, Fewer time.Duration
	MostMore, MostFewer   int
}

// Add records that for a while, the trigger asked for difference more replicas than ran.
func (c Comparison) Add(difference int, elapsed time.Duration) Comparison {
	c.Observed += elapsed
	if difference > 0 {
		c.More += elapsed
		c.MostMore = max(c.MostMore, difference)
	} else if difference < 0 {
		c.Fewer += elapsed
		c.MostFewer = max(c.MostFewer, -difference)
	}
	return c
}
