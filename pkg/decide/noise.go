package decide

import "time"

// plateau is the highest that a noisy figure has been while it stayed at about one level.
//
// A load of 300 ± 2% at 100 per replica needs 3 replicas at one reading and 4 at the next. Sized for its plateau, it
// goes to 4 once and stays. A figure that is constant, or only rises or falls, has no plateau but its latest value.
type plateau struct {
	top, mean, last float64
	falling         bool
	turned          time.Time // last, from falling to rising, which is what tells noise from a trend
}

const (
	// Noise that is read every five minutes falls six times in a row about once in two weeks.
	noisyFor = 30 * time.Minute
	meanSpan = 2 * time.Minute
	// Normal noise of 2% peaks about 9% over its mean in a week, and about 20% over its lowest sample.
	lowestMean, lowestSample = 0.88, 0.8
	leastMove                = 1e-6
)

func (p plateau) add(value float64, now time.Time, elapsed time.Duration) plateau {
	switch {
	case value < p.last*(1-leastMove):
		p.falling = true
	case value > p.last*(1+leastMove) && p.falling:
		p.falling, p.turned = false, now
	}
	p.last, p.top = value, max(p.top, value)
	p.mean += (value - p.mean) * min(1, elapsed.Seconds()/meanSpan.Seconds())
	if now.Sub(p.turned).Abs() > noisyFor || value < lowestSample*p.top || p.mean < lowestMean*p.top {
		p.top, p.mean = value, value
	}
	return p
}
