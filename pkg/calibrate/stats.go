package calibrate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	resamples = 200
	// allowance widens each interval for what resampling cannot show, such as the bias that a noisy reading gives.
	allowance = 0.04
	// widest is the most that an interval's high end may be over its low end for a value to be given.
	widest = 1.6
)

func known(values []float64) []float64 { return slices.DeleteFunc(slices.Clone(values), math.IsNaN) }

func quantile(share float64, values []float64) float64 {
	return stat.Quantile(share, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// resample draws blocks with replacement, and yields how often each was drawn. A block is a stretch of time, since
// neighboring samples err alike.
func resample(blocks int) func(yield func([]float64) bool) {
	return func(yield func([]float64) bool) {
		random, weights := rand.New(rand.NewPCG(1, 1)), make([]float64, blocks)
		for range resamples {
			clear(weights)
			for range blocks {
				weights[random.IntN(blocks)]++
			}
			if !yield(weights) {
				return
			}
		}
	}
}

// roundDown and roundUp keep three digits.
func roundDown(v float64) *float64 {
	return rounded(v, func(x float64) float64 { return math.Floor(x + 1e-6) })
}
func roundUp(v float64) *float64 {
	return rounded(v, func(x float64) float64 { return math.Ceil(x - 1e-6) })
}

func rounded(v float64, whole func(float64) float64) *float64 {
	if !(v > 1e-12) {
		return new(0.0)
	}
	digits := 2 - int(math.Floor(math.Log10(v)))
	if digits >= 0 {
		return new(whole(v*math.Pow10(digits)) / math.Pow10(digits))
	}
	return new(whole(v/math.Pow10(-digits)) * math.Pow10(-digits))
}
