package reduce

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// A descent minimises a cost over a curved set of flat vectors.
type descent struct {
	// cost adds the Euclidean gradient to grad, unless that is nil.
	cost      func(x, grad []float64) (float64, error)
	project   func(x, v []float64) // makes v tangent at x
	retract   func(x []float64)    // brings x back to the set
	conjugate bool                 // Polak and Ribière's directions, rather than the steepest
	maxSteps  int
}

// minimise searches along each unit direction by Armijo's rule, from twice the last
// step. It stops on a zero gradient, or a relative gain under 1e-6.
func (d descent) minimise(ctx context.Context, x []float64) ([]float64, Trace, error) {
	var trace Trace
	var lastGrad, direction []float64
	maxSteps := cmp.Or(d.maxSteps, 100)
	count := progress.Start(ctx, "reducing", maxSteps)
	for step := 0.5; ; count() {
		grad := make([]float64, len(x))
		cost, err := d.cost(x, grad)
		if err != nil {
			return nil, trace, err
		}
		trace.Loss, trace.Stop = append(trace.Loss, cost), Converged
		whole := linalg.Norm(grad)
		if d.project(x, grad); !(linalg.Norm(grad) > 1e-12*whole) {
			return x, trace, nil
		}
		direction = d.direction(x, grad, lastGrad, direction)
		lastGrad = grad

		length := linalg.Norm(direction)
		slope := simd.Dot(grad, direction) / length
		var next []float64
		var nextCost float64
		for step = min(1, 2*step); ; step /= 2 {
			if step < 1e-12 {
				return x, trace, nil
			}
			next = slices.Clone(x)
			simd.Axpy(step/length, direction, next)
			d.retract(next)
			if nextCost, err = d.cost(next, nil); err != nil {
				return nil, trace, err
			}
			if nextCost <= cost+1e-4*step*slope {
				break
			}
		}
		if x = next; cost-nextCost > 1e-6*math.Abs(cost) {
			if len(trace.Loss) < maxSteps {
				continue
			}
			trace.Stop = OutOfSteps
		}
		trace.Loss = append(trace.Loss, nextCost)
		return x, trace, nil
	}
}

func (d descent) direction(x, grad, lastGrad, last []float64) []float64 {
	steepest := slices.Clone(grad)
	simd.Scale(-1, steepest)
	if !d.conjugate || last == nil {
		return steepest
	}
	lastSquare := simd.Dot(lastGrad, lastGrad)
	d.project(x, lastGrad)
	d.project(x, last)
	simd.Scale(max(0, (simd.Dot(grad, grad)-simd.Dot(grad, lastGrad))/lastSquare), last)
	if simd.Axpy(1, steepest, last); simd.Dot(last, grad) < 0 {
		return last
	}
	return steepest
}

// shaped views the front of a flat vector as a matrix of like's size. nil stays nil.
func shaped(like *nd.Matrix, x []float64) *nd.Matrix {
	if x == nil {
		return nil
	}
	return &nd.Matrix{Rows: like.Rows, Cols: like.Cols, Data: x[:len(like.Data)]}
}

// projectOut removes from v the part that only rotates the basis within its span.
// If rotations matter, it removes only the part that would break orthonormality.
func projectOut(basis, v *nd.Matrix, rotationsMatter bool) {
	inside := linalg.Mul(linalg.N(v), linalg.T(basis))
	if rotationsMatter {
		linalg.Symmetrise(inside)
	}
	simd.Axpy(-1, linalg.Mul(linalg.N(inside), linalg.N(basis)).Data, v.Data)
}
