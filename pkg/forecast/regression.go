package forecast

// The terms are the trend's two, the levels, and the three cycles'.
const (
	firstCycleTerm = 2 + len(levelSpans)
	maxTerms       = firstCycleTerm + 3*termsPerCycle
)

// terms are the inputs of a regression. Those that it does not use stay 0.
type terms [maxTerms]float64

// A regression is a running least-squares fit that slowly forgets.
type regression struct {
	// The normal equations, xx · weights = xy. Only the upper triangle of xx is kept.
	xx      [maxTerms]terms
	xy      terms
	yy      float64
	weights terms
}

func (r *regression) add(x *terms, y float64) {
	for i, xi := range x {
		if xi == 0 {
			continue
		}
		for j := i; j < maxTerms; j++ {
			r.xx[i][j] += xi * x[j]
		}
		r.xy[i] += xi * y
	}
	r.yy += y * y
}

func (r *regression) predict(x *terms) (y float64) {
	for i, xi := range x {
		y += xi * r.weights[i]
	}
	return y
}

// refit solves for the weights by Gaussian elimination, and fades the past.
func (r *regression) refit() {
	// Terms often move together (on a straight ramp, all of them do). The ridge keeps the system solvable.
	const ridge = 1e-4
	// A term that has only ever been a rounding error would take a weight of billions, and one day be large.
	// So a weight has a price, as a share of all that there is to explain.
	const price = 3e-3
	a, b := r.xx, r.xy
	for i := range a {
		a[i][i] += ridge*a[i][i] + price*r.yy
	}
	for i := range a {
		for j := i + 1; j < maxTerms && a[i][i] > 0; j++ {
			factor := a[i][j] / a[i][i]
			for k := j; k < maxTerms; k++ {
				a[j][k] -= factor * a[i][k]
			}
			b[j] -= factor * b[i]
		}
	}
	r.weights = terms{}
	for i := maxTerms - 1; i >= 0; i-- {
		if a[i][i] > 0 {
			r.weights[i] = (b[i] - r.predict(&a[i])) / a[i][i]
		}
	}

	for i := range r.xx {
		for j := range r.xx[i] {
			r.xx[i][j] *= keep
		}
		r.xy[i] *= keep
	}
	r.yy *= keep
}
