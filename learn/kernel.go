package learn

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Kernel turns a distance into a likeness, which is 1 at distance 0.
type Kernel interface{ At(dist float64) float64 }

// Gauss is the kernel exp(−Gamma d²).
type Gauss struct{ Gamma float64 }

// Laplace is the kernel exp(−Gamma d).
type Laplace struct{ Gamma float64 }

// At implements Kernel.
func (g Gauss) At(d float64) float64 { return math.Exp(-g.Gamma * d * d) }

// At implements Kernel.
func (l Laplace) At(d float64) float64 { return math.Exp(-l.Gamma * d) }

// Apply returns the kernel's value at each distance in a table.
func Apply(ctx context.Context, k Kernel, dists *nd.Matrix) (*nd.Matrix, error) {
	values := nd.NewMatrix(dists.Rows, dists.Cols)
	return values, par.Ranges(ctx, len(dists.Data), 1<<14, func(lo, hi int) {
		atEach(k, values.Data[lo:hi], dists.Data[lo:hi])
	})
}

// AddTo adds the kernel's value at each distance, times a weight, to sums.
func AddTo(sums []float64, weight float64, k Kernel, dists []float64) {
	var values [256]float64
	for left := 0; left < len(dists); left += len(values) {
		some := dists[left:min(left+len(values), len(dists))]
		atEach(k, values[:], some)
		simd.Axpy(weight, values[:len(some)], sums[left:])
	}
}

func atEach(k Kernel, values, dists []float64) {
	if gauss, ok := k.(Gauss); ok && gauss.Gamma >= 0 {
		simd.Gaussians(values, dists, gauss.Gamma)
		return
	}
	for i, d := range dists {
		values[i] = k.At(d)
	}
}

// Gram is Apply for a symmetric table, at half the cost. The result may be indefinite.
func Gram(ctx context.Context, k Kernel, dists *nd.Matrix) (*nd.Matrix, error) {
	if err := dists.CheckSquare(); err != nil {
		return nil, err
	}
	gram := nd.NewMatrix(dists.Rows, dists.Cols)
	err := par.Ranges(ctx, dists.Rows, 16, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			atEach(k, gram.Row(i), dists.Row(i)[:i+1])
		}
	})
	return linalg.Mirror(gram), err
}

// ErrNoSpread is the error for training points with no distance between them.
var ErrNoSpread = errors.New("the training samples are all the same, so they give no scale")

// MedianDistance returns the median distance between distinct training points.
// Gauss and Laplace suit the data when their Gamma is 1 over its square, or 1 over it.
func MedianDistance(dists *nd.Matrix) (float64, error) {
	if err := dists.CheckSquare(); err != nil {
		return 0, err
	}
	pairs := make([]float64, 0, len(dists.Data)/2)
	for i := range dists.Rows {
		for _, d := range dists.Row(i)[:i] {
			if d > 0 {
				pairs = append(pairs, d)
			}
		}
	}
	if len(pairs) == 0 {
		return 0, ErrNoSpread
	}
	return linalg.Median(pairs), nil
}

// Spacing holds each training point's distance to the nearest that differs from it, ascending.
type Spacing []float64

// SpacingOf measures the spacing in a table of distances among training points.
func SpacingOf(dists *nd.Matrix) (Spacing, error) {
	if err := dists.CheckSquare(); err != nil {
		return nil, err
	}
	spacing := make(Spacing, dists.Rows)
	for i := range spacing {
		nearest := math.Inf(1)
		for _, d := range dists.Row(i) {
			if d < nearest && d > 0 {
				nearest = d
			}
		}
		if math.IsInf(nearest, 1) {
			return nil, ErrNoSpread
		}
		spacing[i] = nearest
	}
	slices.Sort(spacing)
	return spacing, nil
}

// Separation returns the least distance between distinct training points, the η of equation 4.8.
func (s Spacing) Separation() float64 { return s[0] }

// Median returns the typical spacing.
func (s Spacing) Median() float64 { return (s[(len(s)-1)/2] + s[len(s)/2]) / 2 }

// Unusual reports whether a point at distance delta from the nearest training
// point is unlike them: whether it lies beyond every spacing, or
//
//	(1 + #{i: δ_i ≥ delta}) / (n + 1) ≤ rate.
func (s Spacing) Unusual(delta, rate float64) bool {
	closer, _ := slices.BinarySearch(s, delta)
	return closer == len(s) || float64(1+len(s)-closer) <= rate*float64(len(s)+1)
}
