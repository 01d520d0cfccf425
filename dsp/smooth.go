package dsp

import (
	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/nd"
)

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
	inner, _ := nd.Count(a.Shape[axis+1:]...)
	x, slope, size := a.Re, make([]float64, len(a.Re)), a.Shape[axis]*inner
	a.Re = slope
	if a.Shape[axis] == 1 {
		return a
	}
	f64.Sub(slope[inner:], x[2*inner:], x) // which is wrong only at the ends of each line
	f64.Scale(slope, slope, 0.5)
	for first := 0; first < len(x); first += size {
		last := first + size - inner
		for k := range inner {
			slope[first+k] = x[first+inner+k] - x[first+k]
			slope[last+k] = x[last+k] - x[last-inner+k]
		}
	}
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
