package linalg

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// residualLimit is the largest |A v − λ v| accepted, relative to |A|.
const residualLimit = 1e-13

// LeadingEigen returns the k largest eigenpairs of a symmetric matrix, of which
// it reads the lower triangle. It uses the Lanczos iteration with full
// reorthogonalisation, from fixed starting vectors.
func LeadingEigen(ctx context.Context, a *nd.Matrix, k int) (Eigen, error) {
	n := a.Rows
	k = min(k, n)
	if n <= 64 || n <= 4*k && n <= 512 {
		e, err := SymmetricEigen(a)
		if err != nil {
			return e, err
		}
		return e.Top(k), nil
	}
	l := lanczos{a: a, rng: rand.New(rand.NewPCG(1, 2)), unit: MaxAbs(a.Data)}
	if l.unit == 0 {
		return Eigen{make([]float64, k), nd.Identity(n).RowRange(0, k)}, nil
	}
	found, err := l.run(ctx, nd.NewMatrix(0, n), k, math.Inf(-1))

	// One run sees a repeated eigenvalue once, so search the complement for more.
	for hidden := l.largestUnseen(); err == nil && k < n && hidden >= found.Values[k-1]; {
		var next Eigen
		bar := found.Values[k-1] + 10*residualLimit*l.norm
		if next, err = l.run(ctx, found.Vectors, 1, bar); err != nil || next.Values[0] <= bar {
			break
		}
		both := &nd.Matrix{Rows: k + 1, Cols: n, Data: slices.Concat(found.Vectors.Data, next.Vectors.Data)}
		found = sorted(slices.Concat(found.Values, next.Values), both).Top(k)
	}
	simd.Scale(l.unit, found.Values)
	return found, err
}

type lanczos struct {
	a    *nd.Matrix
	rng  *rand.Rand
	unit float64 // the iteration sees a / unit
	norm float64 // a running estimate of |a| / unit
	seen float64 // |T|² of the last run's tridiagonal matrix
}

// largestUnseen bounds the eigenvalues outside the space of the last run, by sqrt(|A|² − |T|²) in the Frobenius norm.
func (l *lanczos) largestUnseen() float64 {
	if l.unit < 1e-100 || l.unit > 1e100 {
		return math.Inf(1)
	}
	squares := 0.0
	for i := range l.a.Rows {
		row := l.a.Row(i)
		squares += 2*simd.Dot(row[:i], row) + row[i]*row[i]
	}
	return math.Sqrt((1+1e-10)*squares/(l.unit*l.unit) - l.seen)
}

// run returns the k largest eigenpairs orthogonal to the rows of known.
// It ends early, with rough pairs, once the largest is clearly below bar.
func (l *lanczos) run(ctx context.Context, known *nd.Matrix, k int, bar float64) (Eigen, error) {
	n := l.a.Rows
	basis := known.Clone()
	var diag, off []float64
	v := l.start(basis)
	for check := 2*k + 10; ; {
		if err := ctx.Err(); err != nil {
			return Eigen{}, err
		}
		basis.Rows, basis.Data = basis.Rows+1, append(basis.Data, v...)
		w := make([]float64, n)
		symmetricTimes(l.a, v, w)
		simd.Scale(1/l.unit, w)
		l.norm = max(l.norm, Norm(w))
		diag = append(diag, simd.Dot(v, w))
		beta := Orthogonalise(w, basis)
		full := basis.Rows == n
		if v = w; beta <= 10*epsilon*l.norm && !full { // an invariant subspace: go on outside it
			v, beta = l.start(basis), 0
		}
		off = append(off, beta)

		m := len(diag)
		if m < check && !full {
			continue
		}
		check = m + max(5, m/8)
		// A Ritz pair's residual is beta times the last entry of its small eigenvector.
		last := nd.NewMatrix(m, 1)
		last.Data[m-1] = 1
		ritz, err := tridiagonalEigen(slices.Clone(diag), slices.Clone(off), last)
		if err != nil {
			return Eigen{}, err
		}
		residual := beta * MaxAbs(ritz.Vectors.Data[:k])
		if full || residual <= residualLimit*l.norm || 1e3*residual < bar-ritz.Values[0] {
			if ritz, err = tridiagonalEigen(diag, off, nd.Identity(m)); err != nil {
				return Eigen{}, err
			}
			l.seen, ritz = simd.Dot(ritz.Values, ritz.Values), ritz.Top(k)
			return Eigen{ritz.Values, Mul(N(ritz.Vectors), N(basis.RowRange(known.Rows, basis.Rows)))}, nil
		}
	}
}

// start returns a random unit vector orthogonal to the rows of basis.
func (l *lanczos) start(basis *nd.Matrix) []float64 {
	v := make([]float64, l.a.Rows)
	for i := range v {
		v[i] = l.rng.NormFloat64()
	}
	Orthogonalise(v, basis)
	return v
}

// Orthogonalise turns v into a unit vector orthogonal to the orthonormal rows of
// basis, by two passes of Gram-Schmidt. It returns the length that was left.
func Orthogonalise(v []float64, basis *nd.Matrix) float64 {
	for range 2 {
		for i := basis.Rows - 1; i >= 0; i-- {
			row := basis.Row(i)
			simd.Axpy(-simd.Dot(row, v), row, v)
		}
	}
	length := Norm(v)
	if length > 0 {
		simd.Scale(1/length, v)
	}
	return length
}
