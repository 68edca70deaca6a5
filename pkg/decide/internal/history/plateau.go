package history

import "time"

// Plateau is the highest that a noisy figure has been while it stayed at about one level.
//
// A load of 300 ± 2% at 100 per replica needs 3 replicas at one reading and 4 at the next. Sized for its plateau, it
// goes to 4 once and stays. A figure that is constant, or only rises or falls, has no plateau but its latest value.
type Plateau struct {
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

// Top returns the plateau, which is never under the latest value.
func (p Plateau) Top() float64 { return p.top }

// Add records the value at now, so long after the last.
func (p Plateau) Add(value float64, now time.Time, elapsed time.Duration) Plateau {
	switch {
	case value < p.last*(1-leastMove):
		p.falling = true
	case value > p.last*(1+leastMove) && p.falling:
		p.falling = false
		p.turned = now
	}
	p.last = value
	p.top = max(p.top, value)
	p.mean += (value - p.mean) * min(1, elapsed.Seconds()/meanSpan.Seconds())

	leftTheLevel := value < lowestSample*p.top || p.mean < lowestMean*p.top
	if leftTheLevel || !p.isNoisy(now) {
		p.top = value
		p.mean = value
	}
	return p
}

func (p Plateau) isNoisy(now time.Time) bool { return now.Sub(p.turned).Abs() <= noisyFor }

// SavedPlateau is a Plateau as it is stored.
type SavedPlateau struct {
	Top    float64   `json:"top"`
	Turned SavedTime `json:"turned"`
}

// Save returns the zero value for a figure that is not noisy.
func (p Plateau) Save(now time.Time) SavedPlateau {
	if !p.isNoisy(now) {
		return SavedPlateau{}
	}
	return SavedPlateau{p.top, SaveTime(p.turned.Truncate(5 * time.Minute))}
}

// Restore undoes Save.
func (s SavedPlateau) Restore() Plateau {
	return Plateau{top: s.Top, mean: s.Top, last: s.Top, turned: s.Turned.Restore()}
}
