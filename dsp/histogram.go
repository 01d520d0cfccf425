package dsp

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// Histogram says how the weight of placed points is spread over time, Doppler and position.
// There is one histogram for each choice of Axes among x, y and z.
type Histogram struct {
	Steps  int // bins of time
	Speeds int // bins of Doppler, if the points have it
	Bins   int // along each axis of position
	Axes   int // how many of those axes a histogram has
}

// Apply returns the roots of the weights, so that the Euclidean distance between two results
// is Hellinger's. Each step of time is a column, and the bins of one histogram after another are the rows.
func (h Histogram) Apply(a nd.Array) (nd.Array, error) {
	p, err := PlacedIn(a)
	if err != nil {
		return a, err
	}
	if min(h.Steps, h.Speeds, h.Bins, h.Axes+1) < 1 {
		return a, fmt.Errorf("a histogram cannot have %d steps, %d speeds and %d bins on %d axes",
			h.Steps, h.Speeds, h.Bins, h.Axes)
	}
	steps, speeds, err := p.Bins(h.Steps, h.Speeds)
	if err != nil {
		return a, err
	}
	var positions []*nd.Matrix
	for _, axis := range p.Position {
		if _, err := nd.Count(h.Bins, len(axis)); err != nil {
			return a, err
		}
		positions = append(positions, softBins(Squashed(axis), -1, 1, h.Bins))
	}
	var values []float64
	for chosen := range uint(1) << len(positions) { // a bit for each axis
		if bits.OnesCount(chosen) != min(h.Axes, len(positions)) {
			continue
		}
		factors := []*nd.Matrix{speeds}
		for k, bins := range positions {
			if chosen>>k&1 == 1 {
				factors = append(factors, bins)
			}
		}
		weights, err := jointWeights(factors, steps)
		if err != nil {
			return a, err
		}
		values = append(values, weights.Data...)
	}
	f64.Sqrt(values, values)
	return nd.Real(values, len(values)/h.Steps, h.Steps).WithRoles(nd.Channel, nd.Time), nil
}

// Bins returns two matrices with a column for each point: its weight in each step of time,
// and its share in each band of Doppler. Points with no Doppler all lie in one band.
func (p Placed) Bins(steps, speeds int) (ofTime, ofDoppler *nd.Matrix, err error) {
	if _, err := nd.Count(max(steps, speeds), len(p.Time)); err != nil {
		return nil, nil, err
	}
	ofTime = softBins(p.Time, 0, 1, steps)
	for step := range steps {
		f64.Mul(ofTime.Row(step), ofTime.Row(step), p.Weight)
	}
	if p.Doppler == nil {
		return ofTime, softBins(p.Time, 0, 1, 1), nil
	}
	return ofTime, softBins(Squashed(p.Doppler), -1, 1, speeds), nil
}

// Squashed brings values of a typical size of 1 between −1 and 1, by x / sqrt(4 + x²).
func Squashed(x []float64) []float64 {
	out := make([]float64, len(x))
	for i, v := range x {
		out[i] = v / math.Sqrt(4+v*v)
	}
	return out
}

// softBins shares each value among the nearest three of count even bins from lo to hi, by the quadratic
// B-spline. It returns a row for each bin. The end bins take what falls outside, so each column sums to 1.
func softBins(values []float64, lo, hi float64, count int) *nd.Matrix {
	bins := nd.NewMatrix(count, len(values))
	for i, v := range values {
		place := max(0, min((v-lo)/(hi-lo), 1)) * float64(count)
		nearest := int(place)
		within := place - float64(nearest)
		before, after := (1-within)*(1-within)/2, within*within/2
		for k, share := range [...]float64{before, 1 - before - after, after} {
			bins.Row(max(0, min(nearest+k-1, count-1)))[i] += share
		}
	}
	return bins
}

var jointScratch linalg.Scratch[float64]

// jointWeights returns the weight in each step of time, with a row for each choice of one bin from every factor.
func jointWeights(factors []*nd.Matrix, steps *nd.Matrix) (*nd.Matrix, error) {
	sizes := []int{max(steps.Cols, steps.Rows)}
	for _, bins := range factors {
		sizes = append(sizes, bins.Rows)
	}
	size, err := nd.Count(sizes...)
	if err != nil {
		return nil, err
	}
	joint := jointScratch.Borrow(size/sizes[0], steps.Cols) // each point's share in each of those rows
	defer joint.Return()
	copy(joint.Data, factors[0].Data)
	rows := factors[0].Rows
	for _, bins := range factors[1:] {
		rows *= bins.Rows
		for row := rows - 1; row >= 0; row-- { // from the last, so that none is written before it is read
			f64.Mul(joint.Row(row), joint.Row(row/bins.Rows), bins.Row(row%bins.Rows))
		}
	}
	return linalg.Mul(joint.N(), linalg.T(steps)), nil
}
