package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A row is the members' rates at one time, then a 1 for the intercept, and then what was measured.
type row []float64

func (r row) terms() []float64  { return r[:len(r)-1] }
func (r row) measured() float64 { return r[len(r)-1] }

func (r row) residual(weights []float64) float64 {
	return r.measured() - floats.Dot(r.terms(), weights)
}

// regression is a least-squares fit with no negative weight.
type regression struct {
	all, used, leftOut []row // in order of time
	// groups are the means of a few rows each, which have less noise and lag. sums is their products' mean.
	groups   []row
	perGroup int
	sums     *mat.SymDense

	weights   []float64
	resampled [][]float64 // by weight
}

const (
	mostBlocks = 40
	mostBias   = 0.08
)

// newRegression tries what is measured at each lag up to mostLag samples either way. It returns nil if there are too few samples.
func newRegression(rates [][]float64, measured []float64, mostLag, mostPerGroup int) *regression {
	var best *regression
	least := math.Inf(1)
	for i := range 2*mostLag + 1 {
		lag := (i + 1) / 2 * (2*(i%2) - 1) // 0, 1, -1, 2...
		r := &regression{all: rowsAt(rates, measured, lag)}
		if len(r.all) < 2*fewestSamples+3*len(rates) {
			continue
		}
		if miss := r.dropOutliers(); miss < 0.9*least {
			best, least = r, miss
		}
	}
	if best != nil {
		best.fit(max(1, min(mostPerGroup, len(best.used)/(mostBlocks+3*len(rates)))))
	}
	return best
}

func rowsAt(rates [][]float64, measured []float64, lag int) (rows []row) {
	for i := max(0, -lag); i < min(len(measured), len(measured)-lag); i++ {
		r := make(row, 0, len(rates)+2)
		for _, member := range rates {
			r = append(r, member[i])
		}
		if r = append(r, 1, measured[i+lag]); !floats.HasNaN(r) && r.measured() > 0 { // nothing at all is an outage
			rows = append(rows, r)
		}
	}
	return rows
}

// dropOutliers leaves out outages and bursts of other traffic. It returns the mean miss of all the rows.
func (r *regression) dropOutliers() float64 {
	all := r.all
	r.used = all
	misses := make([]float64, len(all))
	for range 4 {
		weights := solve(products(r.used))
		for i, row := range all {
			misses[i] = math.Abs(row.residual(weights))
		}
		most := max(6*quantile(0.5, misses), 0.01*r.meanMeasured()) // four standard deviations, were the misses normal
		r.used, r.leftOut = nil, nil
		for i, row := range all {
			if misses[i] <= most {
				r.used = append(r.used, row)
			} else {
				r.leftOut = append(r.leftOut, row)
			}
		}
	}
	return floats.Sum(misses) / float64(len(misses))
}

func (r *regression) fit(perGroup int) {
	r.perGroup = perGroup
	for rows := range slices.Chunk(r.used, perGroup) {
		mean := make(row, len(rows[0]))
		for _, row := range rows {
			floats.AddScaled(mean, 1/float64(len(rows)), row)
		}
		r.groups = append(r.groups, mean)
	}
	r.sums = products(r.groups)
	r.weights = solve(r.sums)

	var blocks []*mat.SymDense
	for rows := range slices.Chunk(r.groups, (len(r.groups)-1)/mostBlocks+1) {
		blocks = append(blocks, products(rows))
	}
	r.resampled = make([][]float64, len(r.weights))
	for counts := range resample(len(blocks)) {
		drawn := mat.NewSymDense(len(r.weights)+1, nil)
		for i, block := range blocks {
			floats.AddScaled(drawn.RawSymmetric().Data, counts[i], block.RawSymmetric().Data)
		}
		for i, weight := range solve(drawn) {
			r.resampled[i] = append(r.resampled[i], weight)
		}
	}
}

// products returns the mean of each column times each other, which is all that least squares needs of the rows.
func products(rows []row) *mat.SymDense {
	var sums mat.SymDense
	sums.SymOuterK(1/float64(len(rows)), mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...)).T())
	return &sums
}

// regress fits one column to some others. It returns a weight for each column, and the variance that is left.
func regress(sums *mat.SymDense, column int, on []int) (weights []float64, left float64) {
	const ridge = 1e-10 // keeps columns that are alike, or all 0, solvable
	weights, left = make([]float64, sums.SymmetricDim()), sums.At(column, column)
	if len(on) == 0 {
		return weights, left
	}
	var among mat.SymDense
	among.SubsetSym(sums, on)
	with := mat.NewVecDense(len(on), nil)
	for i, other := range on {
		among.SetSym(i, i, among.At(i, i)*(1+ridge)+math.SmallestNonzeroFloat32)
		with.SetVec(i, sums.At(other, column))
	}
	var factors mat.Cholesky
	var solved mat.VecDense
	if !factors.Factorize(&among) {
		return weights, 0
	}
	_ = factors.SolveVecTo(&solved, with) // the error says only that the columns are alike, which bias finds
	for i, other := range on {
		weights[other], left = solved.AtVec(i), left-solved.AtVec(i)*with.AtVec(i)
	}
	return weights, max(left, 0)
}

// solve fits the last column to the others with no negative weight. It takes out each column whose weight
// would be negative, and puts back any that would then help.
func solve(sums *mat.SymDense) (weights []float64) {
	n := sums.SymmetricDim() - 1
	on := columnsBut(n, -1)
	for range 4 * n {
		weights, _ = regress(sums, n, on)
		if worst := floats.MinIdx(weights); weights[worst] < 0 {
			on = slices.DeleteFunc(on, func(column int) bool { return column == worst })
			continue
		}
		helps := slices.IndexFunc(columnsBut(n, -1), func(column int) bool {
			return !slices.Contains(on, column) && floats.Dot(mat.Row(nil, column, sums), weights) < sums.At(column, n)*(1-1e-9)
		})
		if helps < 0 {
			break
		}
		on = append(on, helps)
	}
	for i := range weights {
		weights[i] = max(weights[i], 0)
	}
	return weights[:n]
}

func columnsBut(n, left int) (columns []int) {
	for i := range n {
		if i != left {
			columns = append(columns, i)
		}
	}
	return columns
}

// bias bounds the share by which noise in a member's rate can have moved its weight. Two rates that move together
// differ only by their noise, and least squares then splits their cost evenly, and is sure of it.
// The noise is taken to be under a tenth of the rate, and no more than would explain all that the fit leaves.
func (r *regression) bias(i int) float64 {
	n := len(r.weights)
	_, own := regress(r.sums, i, columnsBut(n, i))
	_, left := regress(r.sums, n, columnsBut(n, -1))
	noise := 0.01 * r.sums.At(i, i) / float64(r.perGroup)
	if r.weights[i] > 0 {
		noise = min(noise, left/(r.weights[i]*r.weights[i]))
	}
	if own <= 1e-6*r.sums.At(i, i) {
		return 1
	}
	return min(noise/own, 1)
}

// biasOfIntercept is how far a member's bias can move the intercept, which is only as far as no other member makes up for it.
func (r *regression) biasOfIntercept(i int) float64 {
	n := len(r.weights)
	alike, _ := regress(r.sums, i, columnsBut(n, i))
	weight := r.weights[i]
	if most, ok := r.mostPerEvent(i); ok && r.bias(i) > mostBias {
		weight = most
	}
	return r.bias(i) * weight * math.Abs(alike[n-1])
}

// halves returns what was measured while the members asked for less than their median, and for more, with NaN at other times.
func (r *regression) halves(rates [][]float64, measured []float64) (quieter, busier []float64) {
	asked := make([]float64, len(measured))
	for i, rate := range rates {
		floats.AddScaled(asked, r.weights[i], rate)
	}
	median, quieter, busier := quantile(0.5, append(known(asked), 0)), slices.Clone(measured), slices.Clone(measured)
	outage := r.meanMeasured() / 5 // with less to go on, the fit would pass through one
	for i := range measured {
		if asked[i] > median || measured[i] < outage {
			quieter[i] = math.NaN()
		}
		if asked[i] <= median || measured[i] < outage {
			busier[i] = math.NaN()
		}
	}
	return quieter, busier
}

// isOutgrown reports whether lately a tenth more has been measured than the fit explains.
func (r *regression) isOutgrown() bool {
	var misses []float64
	for _, row := range r.all[len(r.all)-len(r.all)/16:] {
		misses = append(misses, row.residual(r.weights)/row.measured())
	}
	return len(misses) >= fewestRecent/2 && quantile(0.5, misses) > 0.1
}

// isLoose reports whether the fit usually misses by over a seventh of what is measured.
func (r *regression) isLoose() bool {
	_, left := regress(r.sums, len(r.weights), columnsBut(len(r.weights), -1))
	return math.Sqrt(left) > r.meanMeasured()/7
}

func (r *regression) quantile(i int, share float64) float64 { return quantile(share, r.resampled[i]) }

func (r *regression) meanMeasured() (mean float64) {
	for _, row := range r.used {
		mean += row.measured() / float64(len(r.used))
	}
	return mean
}

func (r *regression) leastMeasured() float64 {
	most, _ := r.mostPerEvent(len(r.weights) - 1)
	return most
}

// mostPerEvent is a column's weight if, when it was at its largest share, it made all the traffic.
func (r *regression) mostPerEvent(i int) (float64, bool) {
	var ratios []float64
	for _, row := range r.groups {
		if row[i] > 0 {
			ratios = append(ratios, row.measured()/row[i])
		}
	}
	if len(ratios) == 0 {
		return 0, false
	}
	return quantile(0.2, ratios), true
}

// draw shows a member's part of the fit or, for the intercept, the whole.
func (r *regression) draw(i int, x, y string) *Fit {
	last := len(r.weights) - 1
	other, slope := r.weights[last], r.weights[i]
	if i == last {
		slope = 1
	}
	f, most := &Fit{X: x, Y: y}, 0.0
	points := func(rows []row) (all []Point) {
		for _, row := range rows {
			p := Point{X: row[i]}
			if i == last {
				p.X = floats.Dot(row.terms(), r.weights) - other
			}
			p.Y, most = other+slope*p.X+row.residual(r.weights), max(most, p.X)
			all = append(all, p)
		}
		return all
	}
	f.Used, f.LeftOut = points(r.used), points(r.leftOut)
	f.Line = [2]Point{{0, other}, {most, other + slope*most}}
	return f
}
