// Package optim minimises smooth functions.
package optim

import (
	"context"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
)

// LBFGS minimises f from x by the limited-memory BFGS method, with Armijo's search.
// f returns its value and sets its gradient. The result has converged if the
// gradient fell to tolerance times its first size, or rounding stopped all gain.
func LBFGS(ctx context.Context, f func(x, grad []float64) float64, x []float64, tolerance float64, maxSteps int) (best []float64, converged bool, err error) {
	const memory = 12
	var moves, changes [][]float64 // in x and in the gradient, oldest first
	grad := make([]float64, len(x))
	value := f(x, grad)
	first := linalg.Norm(grad)
	for range maxSteps {
		if err := ctx.Err(); err != nil {
			return nil, false, err
		}
		if linalg.Norm(grad) <= tolerance*first {
			return x, true, nil
		}
		uphill := newtonStep(grad, moves, changes)
		slope := simd.Dot(grad, uphill)
		next, nextGrad := make([]float64, len(x)), make([]float64, len(x))
		for step := 1.0; ; step /= 2 {
			if !(step*slope > 1e-15*math.Abs(value)) {
				return x, !math.IsNaN(slope), nil
			}
			copy(next, x)
			simd.Axpy(-step, uphill, next)
			if nextValue := f(next, nextGrad); nextValue <= value-1e-4*step*slope {
				value = nextValue
				break
			}
		}
		move, change := slices.Clone(next), slices.Clone(nextGrad)
		simd.Axpy(-1, x, move)
		simd.Axpy(-1, grad, change)
		if simd.Dot(move, change) > 0 {
			keep := max(0, len(moves)+1-memory)
			moves, changes = append(moves[keep:], move), append(changes[keep:], change)
		}
		x, grad = next, nextGrad
	}
	return x, false, nil
}

// newtonStep multiplies the gradient by the estimate of the inverse Hessian, in two loops.
func newtonStep(grad []float64, moves, changes [][]float64) []float64 {
	q, alphas, rhos := slices.Clone(grad), make([]float64, len(moves)), make([]float64, len(moves))
	for i := len(moves) - 1; i >= 0; i-- {
		rhos[i] = 1 / simd.Dot(moves[i], changes[i])
		alphas[i] = rhos[i] * simd.Dot(moves[i], q)
		simd.Axpy(-alphas[i], changes[i], q)
	}
	if last := len(moves) - 1; last >= 0 {
		simd.Scale(1/(rhos[last]*simd.Dot(changes[last], changes[last])), q)
	} else {
		simd.Scale(1/linalg.Norm(grad), q)
	}
	for i := range moves {
		simd.Axpy(alphas[i]-rhos[i]*simd.Dot(changes[i], q), moves[i], q)
	}
	return q
}
