package linalg

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

const (
	epsilon    = 0x1p-52
	negligible = 1e-153 // beside entries near 1; its square can still be divided by
)

// ErrNoConvergence is the end of an eigenvalue iteration on values that are not finite.
var ErrNoConvergence = errors.New("the eigenvalues did not converge; the values may be too large")

// Eigen holds eigenvalues, largest first, and an orthonormal eigenvector for each in the rows of Vectors.
type Eigen struct {
	Values  []float64
	Vectors *nd.Matrix
}

// Top returns the first k pairs, sharing e's memory.
func (e Eigen) Top(k int) Eigen { return Eigen{e.Values[:k], e.Vectors.RowRange(0, k)} }

// SymmetricEigen decomposes a symmetric matrix, of which it reads the lower
// triangle, by Householder reflections and the implicit QL iteration.
func SymmetricEigen(m *nd.Matrix) (Eigen, error) { return eigenInPlace(m.Clone()) }

// eigenInPlace is SymmetricEigen for a matrix that it may overwrite.
func eigenInPlace(a *nd.Matrix) (Eigen, error) {
	n := a.Rows
	scale := normalise(a.Data)
	diag, off := tridiagonalise(a)

	// Reflection i is I − u u' with u in row i of a. Vectors starts as Q' = H_2 ⋯ H_{n−1}.
	vectors, along := nd.Identity(n), make([]float64, n)
	for i := 2; i < n; i++ {
		u := a.Row(i)[:i]
		for r := range i { // all the products first, so that none waits for a row to be written
			along[r] = simd.Dot(u, vectors.Row(r))
		}
		for r, length := range along[:i] {
			simd.Axpy(-length, u, vectors.Row(r))
		}
	}
	e, err := tridiagonalEigen(diag, off, vectors)
	simd.Scale(scale, e.Values)
	return e, err
}

// normalise divides x by a power of two near its largest magnitude, so that
// squares neither overflow nor vanish, and returns that power.
func normalise(x []float64) float64 {
	_, exponent := math.Frexp(MaxAbs(x))
	exponent = max(-1000, min(exponent, 1000))
	simd.Scale(math.Ldexp(1, -exponent), x)
	return math.Ldexp(1, exponent)
}

// MaxAbs returns the largest magnitude in x.
func MaxAbs(x []float64) float64 { return f64.MaxAbs(x) }

// Norm returns the Euclidean length of x.
func Norm(x []float64) float64 { return math.Sqrt(simd.Dot(x, x)) }

// tridiagonalise reduces a's lower triangle, from the last row up, and leaves
// each reflection's vector in its row. off[i] joins i and i+1.
func tridiagonalise(a *nd.Matrix) (diag, off []float64) {
	n := a.Rows
	diag, off, p := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := n - 1; i >= 2; i-- {
		u, p := a.Row(i)[:i], p[:i]
		norm := math.Copysign(Norm(u), u[i-1])
		if math.Abs(norm) < 1e-150 {
			clear(u)
			continue
		}
		off[i-1] = -norm
		u[i-1] += norm
		simd.Scale(1/math.Sqrt(norm*u[i-1]), u) // |u|² = 2

		// H A H = A − u p' − p u', with p = A u − (u'A u / 2) u.
		symmetricTimes(a, u, p)
		simd.Axpy(-simd.Dot(u, p)/2, u, p)
		for r := range i {
			row := a.Row(r)
			simd.Axpy(-u[r], p[:r+1], row)
			simd.Axpy(-p[r], u[:r+1], row)
		}
	}
	for i := range n {
		diag[i] = a.At(i, i)
	}
	if n > 1 {
		off[0] = a.At(1, 0)
	}
	return diag, off
}

// symmetricTimes sets y = A x, for the leading block of a's lower triangle that x fits.
func symmetricTimes(a *nd.Matrix, x, y []float64) {
	for r, xr := range x {
		row := a.Row(r)
		y[r] = simd.DotAxpy(xr, row[:r], y, x) + row[r]*xr
	}
}

// tridiagonalEigen diagonalises a tridiagonal matrix by QL steps with Wilkinson's
// shift, applying each rotation to two rows of vectors. It overwrites its arguments.
func tridiagonalEigen(diag, off []float64, vectors *nd.Matrix) (Eigen, error) {
	n := len(diag)
	for lo := range n {
		for steps := 0; ; steps++ {
			hi := lo
			for hi < n-1 && !(math.Abs(off[hi]) <= epsilon*(math.Abs(diag[hi])+math.Abs(diag[hi+1]))+1e-150) {
				hi++
			}
			if hi == lo {
				break
			}
			if steps == 100 {
				return Eigen{}, ErrNoConvergence
			}
			qlStep(diag, off, lo, hi, vectors)
		}
	}
	return sorted(diag, vectors), nil
}

// qlStep chases one bulge up the unreduced block lo..hi.
func qlStep(diag, off []float64, lo, hi int, vectors *nd.Matrix) {
	g := (diag[lo+1] - diag[lo]) / (2 * off[lo])
	g = diag[hi] - diag[lo] + off[lo]/(g+math.Copysign(math.Hypot(g, 1), g))
	s, c, p := 1.0, 1.0, 0.0
	for i := hi - 1; i >= lo; i-- {
		f, b := s*off[i], c*off[i]
		square := f*f + g*g
		if square < negligible*negligible { // the block has split early
			diag[i+1] -= p
			off[i+1], off[hi] = 0, 0
			return
		}
		// Each rotation waits for the last. So the root and the division run side by side, in s = f r / r².
		r, inverse := math.Sqrt(square), 1/square
		fOver, gOver := f*inverse, g*inverse
		off[i+1] = r
		s, c = fOver*r, gOver*r
		shifted := diag[i+1] - p
		t := (diag[i]-shifted)*f + 2*g*b
		p = fOver * t
		diag[i+1] = shifted + p
		g = gOver*t - b
		simd.Rotate(c, s, vectors.Row(i), vectors.Row(i+1))
	}
	diag[lo] -= p
	off[lo], off[hi] = g, 0
}

func sorted(values []float64, vectors *nd.Matrix) Eigen {
	order := nd.Range(len(values))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(values[j], values[i]) })
	e := Eigen{make([]float64, len(values)), nd.NewMatrix(len(values), vectors.Cols)}
	for to, from := range order {
		e.Values[to] = values[from]
		copy(e.Vectors.Row(to), vectors.Row(from))
	}
	return e
}

// LeadingSign is the sign of x's entry of largest magnitude, the first if several tie.
func LeadingSign(x []float64) float64 {
	best := 0.0
	for _, v := range x {
		if math.Abs(v) > math.Abs(best) {
			best = v
		}
	}
	return math.Copysign(1, best)
}
