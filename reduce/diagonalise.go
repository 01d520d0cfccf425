package reduce

import (
	"context"
	"errors"
	"math"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// transformed returns W C W'.
func transformed(w, c *nd.Matrix) *nd.Matrix {
	return linalg.MulSymmetric(linalg.N(linalg.Mul(linalg.N(w), linalg.N(c))), linalg.T(w))
}

// whitener returns W with W C W' = I. It has a row for each direction in which the covariance C has any variance.
// It works on correlations, so that a channel in small units is not taken for a missing direction.
func whitener(covariance *nd.Matrix) (*nd.Matrix, error) {
	const leastShare = 1e-10 // of the largest eigenvalue; rounding to single precision leaves far less
	scales := nd.NewMatrix(covariance.Rows, covariance.Rows)
	for i := range scales.Rows {
		if variance := covariance.At(i, i); variance > 0 {
			scales.Set(i, i, 1/math.Sqrt(variance))
		}
	}
	e, err := linalg.SymmetricEigen(transformed(scales, covariance))
	if err != nil {
		return nil, err
	}
	rank := 0
	for rank < len(e.Values) && e.Values[rank] > leastShare*e.Values[0] {
		rank++
	}
	if rank == 0 {
		return nil, errors.New("every channel is flat")
	}
	directions := e.Top(rank).Scaled(func(value float64) float64 { return 1 / math.Sqrt(value) })
	return linalg.Mul(linalg.N(directions), linalg.N(scales)), nil
}

// strongestDirections returns the solutions w of C w = λ N w in rows, the largest λ first. white is N's whitener.
func strongestDirections(c, white *nd.Matrix) (*nd.Matrix, error) {
	e, err := linalg.SymmetricEigen(transformed(white, c))
	if err != nil {
		return nil, err
	}
	return linalg.Mul(linalg.N(e.Vectors), linalg.N(white)), nil
}

// jointDiagonaliser returns W such that W C W' is as nearly diagonal as can be for each of the covariances.
// For two it is exact. For more, it improves on that by Pham's method (2001), which lowers
//
//	Σ_C log det diag(W C W') − log det(W C W')
func jointDiagonaliser(ctx context.Context, covariances []*nd.Matrix) (*nd.Matrix, error) {
	const mostSweeps, leastGain = 100, 1e-12
	white, err := whitener(meanOf(nd.Range(len(covariances)), func(k int) *nd.Matrix { return covariances[k] }))
	if err != nil {
		return nil, err
	}
	w, err := strongestDirections(covariances[0], white)
	if err != nil || len(covariances) == 2 {
		return w, err
	}
	var current []*nd.Matrix
	for _, c := range covariances {
		current = append(current, transformed(w, c))
	}
	for range mostSweeps {
		gain := 0.0
		for i := range w.Rows {
			for j := range i {
				gain += improvePair(w, current, i, j)
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
		if gain < leastGain*float64(w.Rows*w.Rows) {
			break
		}
	}
	return w, w.Check()
}

// improvePair mixes rows i and j of w, and of each matrix with its columns, and returns about what the loss fell by.
// With means over the matrices, g = (c_ij / c_ii, c_ij / c_jj), ω_i = c_jj / c_ii and ω_j = c_ii / c_jj,
//
//	h = [ω_i 1; 1 ω_j]⁻¹ g,   row i −= t h_i row j,   row j −= t h_j row i,   t = 2 / (1 + √(1 − 4 h_i h_j))
func improvePair(w *nd.Matrix, matrices []*nd.Matrix, i, j int) (gain float64) {
	const damping = 1 + 1e-9 // keeps the system solvable where the pair's powers are in one proportion throughout
	var gi, gj, omegaI, omegaJ float64
	share := 1 / float64(len(matrices))
	for _, c := range matrices {
		gi += share * c.At(i, j) / c.At(i, i)
		gj += share * c.At(i, j) / c.At(j, j)
		omegaI += share * damping * c.At(j, j) / c.At(i, i)
		omegaJ += share * damping * c.At(i, i) / c.At(j, j)
	}
	determinant := omegaI*omegaJ - 1
	hi, hj := (omegaJ*gi-gj)/determinant, (omegaI*gj-gi)/determinant
	t := 2 / (1 + math.Sqrt(max(0, 1-4*hi*hj)))
	mix := func(data []float64, atI, atJ, stride, count int) {
		for k := 0; k < count*stride; k += stride {
			x, y := data[atI+k], data[atJ+k]
			data[atI+k], data[atJ+k] = x-t*hi*y, y-t*hj*x
		}
	}
	mix(w.Data, i*w.Cols, j*w.Cols, 1, w.Cols)
	for _, c := range matrices {
		mix(c.Data, i*c.Cols, j*c.Cols, 1, c.Cols)
		mix(c.Data, i, j, c.Cols, c.Rows)
	}
	return gi*hi + gj*hj
}
