package linalg

import (
	"math"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Triangle is a lower triangular matrix, with its rows end to end.
type Triangle struct {
	Order int
	Data  []float64
}

// NewTriangle returns a triangle of zeros.
func NewTriangle(n int) Triangle { return Triangle{n, make([]float64, n*(n+1)/2)} }

// Row returns row i, up to the diagonal.
func (t Triangle) Row(i int) []float64 { return t.Data[i*(i+1)/2:][: i+1 : i+1] }

// Dense returns the square matrix.
func (t Triangle) Dense() *nd.Matrix {
	m := nd.NewMatrix(t.Order, t.Order)
	for i := range t.Order {
		copy(m.Row(i), t.Row(i))
	}
	return m
}

// Cholesky returns L with L L' = a, reading a's lower triangle. It also returns
// the least L_ii² / a_ii, which no scaling of the variables changes, and which
// nears 0 as a nears singular. If a is not positive definite, that is 0.
func Cholesky(a *nd.Matrix) (l Triangle, pivot float64) {
	l, pivot = NewTriangle(a.Rows), 1
	for j := range a.Rows { // by columns, so that one entry need not wait for the last
		top := l.Row(j)
		square := a.At(j, j) - simd.Dot(top[:j], top)
		if !(square > 0) {
			return l, 0
		}
		top[j], pivot = math.Sqrt(square), min(pivot, square/a.At(j, j))
		inverse := 1 / top[j]
		for i := j + 1; i < a.Rows; i++ {
			row := l.Row(i)
			row[j] = (a.At(i, j) - simd.Dot(top[:j], row)) * inverse
		}
	}
	return l, pivot
}

// Inverse returns the inverse, by forward substitution.
func (t Triangle) Inverse() Triangle {
	inverse := NewTriangle(t.Order)
	for i := range t.Order {
		row, out := t.Row(i), inverse.Row(i)
		out[i] = 1
		for k, v := range row[:i] {
			simd.Axpy(-v, inverse.Row(k), out)
		}
		simd.Scale(1/row[i], out)
	}
	return inverse
}

// LogDet returns log det(L L').
func (t Triangle) LogDet() float64 {
	product, exponent := 1.0, 0
	for i := range t.Order {
		fraction, e := math.Frexp(product * t.Row(i)[i])
		product, exponent = fraction, exponent+e
	}
	return 2 * (math.Log(product) + float64(exponent)*math.Ln2)
}

// IndependentRows returns orthonormal rows that span those of m, in their order, by Cholesky's method on m m'.
// It passes over a row if no more than a share of its squared length lies outside the rows before it.
// That is quick, but leaves errors of the rounding over that share.
func IndependentRows(m *nd.Matrix, share float64) *nd.Matrix {
	gram, l := MulSymmetric(N(m), T(m)), NewTriangle(m.Rows)
	var kept []int
	for i := range m.Rows {
		row := l.Row(len(kept))
		for k, j := range kept {
			row[k] = (gram.At(i, j) - simd.Dot(row[:k], l.Row(k))) / l.Row(k)[k]
		}
		if left := gram.At(i, i) - simd.Dot(row[:len(kept)], row); left > share*gram.At(i, i) {
			row[len(kept)] = math.Sqrt(left)
			kept = append(kept, i)
		}
	}
	if len(kept) < m.Rows {
		m, l.Order = m.Pick(kept, nd.Range(m.Cols)), len(kept)
	}
	return Mul(N(l.Inverse().Dense()), N(m))
}

// Rank counts the directions in which a positive semidefinite matrix with a diagonal
// of ones and zeros has more than the tolerance, by Cholesky's method with pivoting.
func Rank(a *nd.Matrix, tolerance float64) int {
	if _, pivot := Cholesky(a); pivot > math.Sqrt(tolerance) {
		return a.Rows
	}
	a = a.Clone()
	for rank := range a.Rows {
		best := 0
		for i := range a.Rows {
			if a.At(i, i) > a.At(best, best) {
				best = i
			}
		}
		if !(a.At(best, best) > tolerance) {
			return rank
		}
		row := append([]float64(nil), a.Row(best)...)
		for i, v := range row {
			simd.Axpy(-v/row[best], row, a.Row(i))
		}
	}
	return a.Rows
}
