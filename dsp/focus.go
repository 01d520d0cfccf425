package dsp

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Zoom is a way to choose where to sample along one axis.
type Zoom int

const (
	Whole Zoom = iota // evenly
	Span              // evenly, within about 2.3 standard deviations of the centre of activity
	Warp              // densely where the activity is: 70% of the samples follow it, and 30% lie evenly
)

// Focus stretches a spectrogram to Rows x Cols so that its activity fills it. That
// takes out when a gesture starts, and how fast and how widely someone makes it.
// Activity is the squared excess of a value over its row's lower quartile, so static clutter has none.
type Focus struct {
	Rows, Cols int
	Band, Time Zoom
}

// Apply resamples a real matrix.
func (f Focus) Apply(a nd.Array) (nd.Array, error) {
	a, err := matrixAlongTime(a)
	if err != nil {
		return a, err
	}
	_, rows, cols := a.Dims()
	if count, err := nd.Count(f.Rows, max(f.Cols, cols)); count == 0 || f.Cols < 1 {
		return a, cmp.Or(err, fmt.Errorf("the size cannot be %d x %d", f.Rows, f.Cols))
	}
	byRow, byCol := activityOf(&nd.Matrix{Rows: rows, Cols: cols, Data: a.Re})
	x := filterAxis(a.Re, rows, cols, f.Band.taps(byRow, f.Rows, 2.5, 20))
	x = filterAxis(x, cols, 1, f.Time.taps(byCol, f.Cols, 2.2, 40))
	return nd.Real(x, f.Rows, f.Cols).WithRoles(nd.Doppler, nd.Time), nil
}

// activityOf sums the activity of each row and of each column, in units that cannot overflow.
func activityOf(m *nd.Matrix) (byRow, byCol []float64) {
	byRow, byCol = make([]float64, m.Rows), make([]float64, m.Cols)
	excess := make([]float64, m.Cols)
	unit := 2 / max(linalg.MaxAbs(m.Data), 1e-300)
	for r := range byRow {
		row := m.Row(r)
		f64.AddScalar(excess, row, -lowerQuartile(row, excess))
		f64.ReLU(excess, excess)
		simd.Scale(unit, excess)
		byRow[r] = simd.Dot(excess, excess)
		f64.FMA(byCol, excess, excess, byCol)
	}
	return byRow, byCol
}

// lowerQuartile needs no selection where the least value fills a quarter of the row, as it does above a floor.
func lowerQuartile(row, scratch []float64) float64 {
	least, ties := f64.Min(row), 0
	for _, v := range row {
		tie := 0 // set apart from the sum, so that no branch is compiled
		if v == least {
			tie = 1
		}
		ties += tie
	}
	if ties > len(row)/4 {
		return least
	}
	copy(scratch, row)
	return linalg.Select(scratch, len(row)/4)
}

// matrixAlongTime returns a real vector or matrix, with time in its columns.
func matrixAlongTime(a nd.Array) (nd.Array, error) {
	if len(a.Shape) > 2 {
		return a, fmt.Errorf("it is %s, and a matrix is needed", a)
	}
	return realAlongTime(a)
}

// taps returns count of them. A Span reaches so many deviations, and a Warp first smooths the activity over 1/parts of the axis.
func (z Zoom) taps(activity []float64, count int, deviations, parts float64) []tap {
	n, total := len(activity), linalg.Total(activity)
	if z == Whole || total == 0 {
		return triangleTaps(n, count)
	}
	edges := make([]float64, count+1)
	if z == Span {
		var mean, variance float64
		for i, w := range activity {
			mean += (float64(i) + 0.5) * w / total
		}
		for i, w := range activity {
			variance += ((float64(i)+0.5-mean)*(float64(i)+0.5-mean) + 1.0/12) * w / total
		}
		for k := range edges {
			edges[k] = mean + deviations*math.Sqrt(variance)*(2*float64(k)/float64(count)-1)
		}
	} else {
		density := filterAxis(activity, n, 1, gaussianTaps(n, n, float64(n)/parts))
		total, below, i := linalg.Total(density), 0.0, 0
		share := func() float64 { return 0.7*density[i]/total + 0.3/float64(n) }
		for k := range edges {
			for ; i < n-1 && below+share() < float64(k)/float64(count); i++ {
				below += share()
			}
			edges[k] = float64(i) + (float64(k)/float64(count)-below)/share()
		}
	}
	taps := make([]tap, count)
	for k := range taps {
		taps[k] = triangleTap(n, (edges[k]+edges[k+1])/2-0.5, edges[k+1]-edges[k])
	}
	return taps
}

// Floor subtracts the level that the given share of the values lie under, and raises what is then negative to 0.
func Floor(a nd.Array, share float64) (nd.Array, error) {
	if err := checkReal(a); err != nil {
		return a, err
	}
	out := slices.DeleteFunc(slices.Clone(a.Re), func(v float64) bool { return v == Background })
	floor := 0.0
	if len(out) > 0 {
		floor = linalg.Select(out, int(max(0, min(share, 1))*float64(len(out)-1)))
	}
	out = out[:len(a.Re)]
	for i, v := range a.Re {
		out[i] = max(v-floor, 0)
	}
	return a.WithValues(out), nil
}

// Blur smooths a real array along every axis with a Gaussian of the given deviation.
func Blur(a nd.Array, sigma float64) (nd.Array, error) {
	if err := checkReal(a); err != nil || !(sigma > 0) {
		return a, err
	}
	inner := len(a.Re)
	for _, n := range a.Shape {
		inner /= n
		a.Re = filterAxis(a.Re, n, inner, gaussianTaps(n, n, sigma))
	}
	return a, nil
}

// Slope returns the central difference of a well-shaped real array along one of its axes, one-sided at the ends.
func Slope(a nd.Array, axis int) nd.Array {
	n, taps := a.Shape[axis], make([]tap, a.Shape[axis])
	for i := range taps {
		taps[i] = tap{i - 1, []float64{-0.5, 0, 0.5}}
	}
	if taps[0] = (tap{0, []float64{0}}); n > 1 {
		taps[0], taps[n-1] = tap{0, []float64{-1, 1}}, tap{n - 2, []float64{-1, 1}}
	}
	inner, _ := nd.Count(a.Shape[axis+1:]...)
	a.Re = filterAxis(a.Re, n, inner, taps)
	return a
}

// CellWeights returns a row of n weights for each of count cells: a Gaussian about
// the cell's centre, with a deviation of sigma cells, that sums to 1.
func CellWeights(n, count int, sigma float64) *nd.Matrix {
	weights := nd.NewMatrix(count, n)
	for k, t := range gaussianTaps(n, count, sigma*float64(n)/float64(count)) {
		copy(weights.Row(k)[t.start:], t.weights)
	}
	return weights
}
