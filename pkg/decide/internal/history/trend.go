package history

import (
	"math"
	"time"
)

// Trend tells a figure that has risen and stopped from one that is still rising, and from noise.
type Trend struct {
	last, lastMove float64
	noise          float64 // how far it moves when it turns, as a share of itself
	mean           float64
	lowestMean     float64 // since Restart
	top            float64
	sinceTop       time.Duration
	sinceMove      time.Duration
	isWatched      bool
}

const (
	trendSpan      = 3 * time.Minute
	noiseSpan      = 30 * time.Minute
	noiseEndsAfter = 6 * time.Minute // of no move at all, as at a limit
	mostNoise      = 0.04            // so that one real turn of the load does not hide every later rise
	realChange     = 0.15
	newTop         = 0.002
	leastRise      = 0.0001
)

// Restart forgets any rise up to a value, and keeps what is known of the noise.
func (t Trend) Restart(value float64) Trend {
	return Trend{last: value, noise: t.noise, mean: value, lowestMean: value, top: value, isWatched: true}
}

// Add records a value, so long after the last.
func (t Trend) Add(value float64, elapsed time.Duration) Trend {
	if !t.isWatched {
		return t.Restart(value)
	}
	t.watchNoise(value, elapsed)
	t.mean += (value - t.mean) * share(elapsed, trendSpan)
	t.lowestMean = min(t.lowestMean, t.mean)

	t.sinceTop += elapsed
	hasLeftTheTop := value < 0.9*t.top
	if value > t.top*(1+newTop) || hasLeftTheTop {
		t.top = value
		t.sinceTop = 0
	}
	return t
}

func (t *Trend) watchNoise(value float64, elapsed time.Duration) {
	move := value - t.last
	t.noise *= 1 - share(elapsed, noiseSpan)
	size := math.Abs(move) / max(value, t.last)
	if move*t.lastMove < 0 && size < realChange {
		t.noise += (min(size, mostNoise) - t.noise) / 4
	}
	t.sinceMove += elapsed
	if math.Abs(move) > leastMove*value {
		t.lastMove = move
		t.sinceMove = 0
	}
	if t.sinceMove > noiseEndsAfter {
		t.noise = 0
	}
	t.last = value
}

func share(part, whole time.Duration) float64 { return min(1, part.Seconds()/whole.Seconds()) }

// HasJumped reports whether the figure is well over what it was in the last few minutes.
func (t Trend) HasJumped() bool { return t.last > t.mean*(1.05+4*t.noise) }

// HasRisen reports whether the figure is higher than it has been since Restart, by more than its noise explains.
func (t Trend) HasRisen() bool { return t.mean > t.lowestMean*(1+max(leastRise, 5*t.noise)) }

// StoppedFor returns how long the figure has stayed near its top and not passed it.
func (t Trend) StoppedFor() time.Duration { return t.sinceTop }

// Low returns what the figure has risen from, if it has.
func (t Trend) Low() float64 { return t.lowestMean }

// Mean returns the figure's average over the last few minutes.
func (t Trend) Mean() float64 { return t.mean }
