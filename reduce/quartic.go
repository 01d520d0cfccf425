package reduce

import (
	"cmp"
	"context"
	"math"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A quartic is the problem: maximise f(W) = tr(W' L(W) W) subject to W'W = I, where
//
//	L(W) = −Σ_ij B_ij (A_i − A_j) W W' (A_i − A_j) = 2 Σ_i (A_i W)(C_i W)',   C_i = Σ_j B_ij A_j.
//
// The second form holds as B's rows sum to 0, and has no term in N².
// a and c hold a flattened symmetric matrix in each row.
type quartic struct{ a, c *nd.Matrix }

// newQuartic returns the problem for a given B.
func newQuartic(ctx context.Context, logs, b *nd.Matrix) (quartic, error) {
	c, err := linalg.Product(ctx, linalg.N(b), linalg.N(logs))
	return quartic{logs, c}, err
}

func (q quartic) order() int { return int(math.Sqrt(float64(q.a.Cols))) }

// square returns row i of a or c as the matrix it is.
func square(rows *nd.Matrix, i int) *nd.Matrix {
	n := int(math.Sqrt(float64(rows.Cols)))
	return &nd.Matrix{Rows: n, Cols: n, Data: rows.Row(i)}
}

// at returns L(W).
func (q quartic) at(ctx context.Context, basis *nd.Matrix) (*nd.Matrix, error) {
	n := q.order()
	sum, err := par.Sum(ctx, q.a.Rows, 8, n*n, func(lo, hi int, sum []float64) error {
		times := func(rows *nd.Matrix) *nd.Matrix { // each W'A_i, one under another
			out := nd.NewMatrix((hi-lo)*basis.Rows, n)
			for i := lo; i < hi; i++ {
				linalg.Sum{A: linalg.N(basis), B: linalg.N(square(rows, i))}.Add(out.RowRange((i-lo)*basis.Rows, (i-lo+1)*basis.Rows))
			}
			return out
		}
		left := times(q.a)
		right := left
		if q.c != q.a {
			right = times(q.c)
		}
		linalg.Sum{A: linalg.T(left), B: linalg.N(right), Lower: true}.Add(&nd.Matrix{Rows: n, Cols: n, Data: sum})
		return nil
	})
	if err != nil {
		return nil, err
	}
	simd.Scale(2, sum)
	return linalg.Mirror(&nd.Matrix{Rows: n, Cols: n, Data: sum}), nil
}

// spectralStart returns the leading eigenvectors of L at W W' = I, which do not depend on the coordinates.
func (q quartic) spectralStart(ctx context.Context, dim int) (*nd.Matrix, error) {
	l, err := q.at(ctx, nd.Identity(q.order()))
	if err != nil {
		return nil, err
	}
	return leadingRows(l, dim)
}

func leadingRows(m *nd.Matrix, k int) (*nd.Matrix, error) {
	e, err := linalg.SymmetricEigen(m)
	if err != nil {
		return nil, err
	}
	return e.Top(k).Vectors, nil
}

// traceOn returns tr(W' L W).
func traceOn(basis, l *nd.Matrix) float64 {
	return simd.Dot(linalg.Mul(linalg.N(basis), linalg.N(l)).Data, basis.Data)
}

// maximise repeats W = the leading eigenvectors of L(W) + s W W'. With s = 0 that is
// the paper's step, which can fall or cycle. Unless plain is set, s grows until a
// step gains a quarter of what it predicts, so f never falls. The loss is −f.
//
// A fit that is still creeping after ten steps gains momentum: L gets a growing share
// of its last change, for as long as the steps pass the same test.
func (q quartic) maximise(ctx context.Context, basis *nd.Matrix, maxSteps int, plain bool) (*nd.Matrix, Trace, error) {
	l, err := q.at(ctx, basis)
	if err != nil {
		return nil, Trace{}, err
	}
	f, shift := traceOn(basis, l), 0.0
	trace := Trace{Loss: []float64{-f}, Stop: OutOfSteps}
	lastL, run := l, 0.0 // run counts the steps taken with momentum
	for len(trace.Loss) <= cmp.Or(maxSteps, 200) {
		size, shifted := linalg.Norm(l.Data), l.Clone()
		simd.Axpy(shift, linalg.MulSymmetric(linalg.T(basis), linalg.N(basis)).Data, shifted.Data)
		momentum := run / (run + 3)
		simd.Axpy(momentum, l.Data, shifted.Data)
		simd.Axpy(-momentum, lastL.Data, shifted.Data)
		next, err := leadingRows(shifted, basis.Rows)
		if err != nil {
			return nil, trace, err
		}
		nextL, err := q.at(ctx, next)
		if err != nil {
			return nil, trace, err
		}
		gain, predicted := traceOn(next, nextL)-f, 2*(traceOn(next, l)-f)
		if momentum > 0 && gain < max(0, predicted/4) {
			run = 0
			continue
		}
		if !plain && gain < predicted/4-1e-14*size {
			if shift > 1e12*size || size == 0 { // only rounding is left
				trace.Stop = Converged
				break
			}
			shift = max(2*shift, 0.05*size)
			continue
		}
		if gain >= 0.75*predicted && predicted > 1e-10*size {
			shift /= 2
		}
		if !plain && len(trace.Loss) >= 10 {
			run++
		}
		basis, lastL, l, f = next, l, nextL, f+gain
		trace.Loss = append(trace.Loss, -f)
		if limit := 1e-7 * max(math.Abs(f), size); math.Abs(gain) <= limit && predicted <= 8*limit {
			trace.Stop = Converged
			break
		}
	}
	return basis, trace, nil
}
