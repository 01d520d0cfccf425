package linalg

import (
	"math"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Past this ratio of eigenvalues, forming f f' loses too much of the small ones.
const squaringLimit = 1e8

// EigenOfFactor decomposes f f', for a square f of full rank. Even its smallest
// eigenvalues are accurate: where squaring would lose them, it works on f itself.
func EigenOfFactor(f *nd.Matrix) (Eigen, error) {
	return EigenOfProduct(MulSymmetric(N(f), T(f)), func() *nd.Matrix { return f })
}

// EigenOfProduct is EigenOfFactor where f f' is at hand. It overwrites that, and seldom asks for f.
func EigenOfProduct(product *nd.Matrix, f func() *nd.Matrix) (Eigen, error) {
	e, err := eigenInPlace(product)
	if err != nil || e.Values[len(e.Values)-1]*squaringLimit > e.Values[0] {
		return e, err
	}
	return Jacobi(f())
}

// ValuesOfFactor is EigenOfFactor without the vectors.
func ValuesOfFactor(f *nd.Matrix) ([]float64, error) {
	a := MulSymmetric(N(f), T(f))
	scale := normalise(a.Data)
	values, err := TridiagonalValues(tridiagonalise(a))
	if err != nil || values[len(values)-1]*squaringLimit > values[0] {
		simd.Scale(scale, values)
		return values, err
	}
	e, err := Jacobi(f)
	return e.Values, err
}

// TridiagonalValues returns eigenvalues, largest first. off[i] joins rows i and i+1. It overwrites both.
func TridiagonalValues(diag, off []float64) ([]float64, error) {
	e, err := tridiagonalEigen(diag, off, nd.NewMatrix(len(diag), 0))
	return e.Values, err
}

// Jacobi gives as many eigenpairs of f f' as f has columns, by rotating f's columns until they are orthogonal
// (Hestenes). It is slow, but loses nothing to the scaling of f's rows.
func Jacobi(f *nd.Matrix) (Eigen, error) {
	columns := f.T()
	scale := normalise(columns.Data)
	squares := make([]float64, columns.Rows)
	tolerance := epsilon * math.Sqrt(float64(columns.Cols))
	for sweep, rotated := 0, true; rotated; sweep++ {
		if sweep == 100 {
			return Eigen{}, ErrNoConvergence
		}
		rotated = false
		for i := range squares {
			x := columns.Row(i)
			squares[i] = simd.Dot(x, x)
			for j := range i {
				y := columns.Row(j)
				inner := simd.Dot(x, y)
				if math.Abs(inner) <= tolerance*math.Sqrt(squares[i])*math.Sqrt(squares[j]) || min(squares[i], squares[j]) < 1e-290 {
					continue
				}
				zeta := (squares[j] - squares[i]) / (2 * inner)
				t := math.Copysign(1, zeta) / (math.Abs(zeta) + math.Hypot(1, zeta))
				c := 1 / math.Sqrt(1+t*t)
				simd.Rotate(c, c*t, x, y)
				squares[i], squares[j], rotated = simd.Dot(x, x), simd.Dot(y, y), true
			}
		}
	}
	for i, square := range squares {
		if square > 0 {
			simd.Scale(1/math.Sqrt(square), columns.Row(i))
		}
		squares[i] = square * scale * scale
	}
	return sorted(squares, columns), nil
}

// Func returns Σ f(λ) v v', which is exactly symmetric.
func (e Eigen) Func(f func(float64) float64) *nd.Matrix {
	return MulSymmetric(T(e.Scaled(f)), N(e.Vectors))
}

// Scaled returns the vectors, each times f of its value.
func (e Eigen) Scaled(f func(float64) float64) *nd.Matrix {
	scaled := e.Vectors.Clone()
	for i, v := range e.Values {
		simd.Scale(f(v), scaled.Row(i))
	}
	return scaled
}

// Orthonormalise makes m's rows orthonormal, in order, and returns m.
// It is the Q of a QR factorisation whose R has a positive diagonal.
func Orthonormalise(m *nd.Matrix) *nd.Matrix {
	for i := range m.Rows {
		Orthogonalise(m.Row(i), m.RowRange(0, i))
	}
	return m
}

// Symmetrise replaces a square matrix by (m + m')/2, and returns it.
func Symmetrise(m *nd.Matrix) *nd.Matrix {
	for i := range m.Rows {
		for j := range i {
			v := m.At(i, j)/2 + m.At(j, i)/2
			m.Set(i, j, v)
			m.Set(j, i, v)
		}
	}
	return m
}

// CentreColumns subtracts the mean row, and returns it. Measuring from the first
// row keeps a large offset out of the sum.
func CentreColumns(x *nd.Matrix) []float64 {
	mean, shift := make([]float64, x.Cols), make([]float64, x.Cols)
	copy(mean, x.Row(0))
	for i := range x.Rows {
		simd.Axpy(-1, mean, x.Row(i))
		simd.Axpy(1/float64(x.Rows), x.Row(i), shift)
	}
	for i := range x.Rows {
		simd.Axpy(-1, shift, x.Row(i))
	}
	simd.Axpy(1, shift, mean)
	return mean
}
