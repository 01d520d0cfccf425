package geom

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// MaxOrder is the order of the largest SPD matrix.
const MaxOrder = 1024

// An SPD is a symmetric positive definite matrix. It keeps its factorisations, so
// that no pair repeats the work on one point.
type SPD struct {
	x      *nd.Matrix
	unit   linalg.Triangle // the Cholesky factor, scaled to determinant 1
	logDet float64

	unitInverse func() linalg.Triangle
	logVector   func() (*Vector, error)
}

var errNotDefinite = errors.New("it is not positive definite")

// NewSPD makes a point of a matrix that is symmetric, to within rounding, and positive definite.
func NewSPD(m *nd.Matrix) (*SPD, error) {
	x, err := symmetricCopy(m)
	if err != nil {
		return nil, err
	}
	return newSymmetricSPD(x)
}

// newSymmetricSPD takes over a matrix that is exactly symmetric.
func newSymmetricSPD(x *nd.Matrix) (*SPD, error) {
	l, pivot := linalg.Cholesky(x)
	if pivot == 0 {
		return nil, errNotDefinite
	}
	return newSPD(x, l)
}

func checkOrder(n int) error {
	if n > MaxOrder {
		return fmt.Errorf("a matrix of order %d is past the limit of %d; reduce the channels first", n, MaxOrder)
	}
	return nil
}

func symmetricCopy(m *nd.Matrix) (*nd.Matrix, error) {
	if err := m.CheckSquare(); err != nil {
		return nil, err
	}
	if err := checkOrder(m.Rows); err != nil {
		return nil, err
	}
	const tolerance = 1e-5 // of an entry, or of the geometric mean of its two diagonal entries
	x := m.T()
	for k, a := range m.Data {
		b := x.Data[k]
		x.Data[k] = a/2 + b/2
		gap := math.Abs(a - b)
		if gap <= tolerance*math.Abs(a) {
			continue
		}
		i, j := k/m.Cols, k%m.Cols
		if j < i && gap > tolerance*math.Sqrt(math.Abs(m.At(i, i)))*math.Sqrt(math.Abs(m.At(j, j))) {
			return nil, fmt.Errorf("it is not symmetric: row %d, column %d has %g, and its mirror %g", j+1, i+1, b, a)
		}
	}
	return x, nil
}

// newSPD takes over x and its Cholesky factor.
func newSPD(x *nd.Matrix, l linalg.Triangle) (*SPD, error) {
	s := &SPD{x: x, unit: l, logDet: l.LogDet()}
	if simd.Scale(1/s.scale(), l.Data); nd.FirstNonFinite(l.Data) >= 0 || nd.FirstNonFinite(x.Data) >= 0 {
		return nil, errors.New("the matrix is singular, or its values overflow")
	}
	s.unitInverse = sync.OnceValue(l.Inverse)
	s.logVector = sync.OnceValues(func() (*Vector, error) {
		log, err := s.Log()
		if err != nil {
			return nil, err
		}
		return vectorOf(log), nil
	})
	return s, nil
}

// fromFactor returns f f'. Where it can, it gives the point that NewSPD would make
// of that product, so that saving the matrix loses nothing.
func fromFactor(f *nd.Matrix) (*SPD, error) {
	x := linalg.MulSymmetric(linalg.N(f), linalg.T(f))
	l, pivot := linalg.Cholesky(x)
	for ridge := 0x1p-50; pivot == 0 && ridge < 1e-9; ridge *= 4 { // rounding hid the smallest eigenvalues
		for i := range x.Rows {
			x.Set(i, i, x.At(i, i)*(1+ridge))
		}
		l, pivot = linalg.Cholesky(x)
	}
	if pivot == 0 {
		return nil, errNotDefinite
	}
	return newSPD(x, l)
}

// Order returns the number of rows.
func (s *SPD) Order() int { return s.x.Rows }

// Matrix returns a copy of the matrix.
func (s *SPD) Matrix() *nd.Matrix { return s.x.Clone() }

// LogDet returns the logarithm of the determinant.
func (s *SPD) LogDet() float64 { return s.logDet }

// scale is what the unit factor was divided by.
func (s *SPD) scale() float64 { return math.Exp(s.logDet / float64(2*s.Order())) }

// factor returns L with L L' = s.
func (s *SPD) factor() *nd.Matrix { return scaled(s.unit.Dense(), s.scale()) }

// whitener returns the inverse of factor.
func (s *SPD) whitener() *nd.Matrix { return scaled(s.unitInverse().Dense(), 1/s.scale()) }

func scaled(m *nd.Matrix, by float64) *nd.Matrix {
	simd.Scale(by, m.Data)
	return m
}

func product(a, b *nd.Matrix) *nd.Matrix { return linalg.Mul(linalg.N(a), linalg.N(b)) }

func (s *SPD) eigen() (linalg.Eigen, error) { return linalg.EigenOfProduct(s.Matrix(), s.factor) }

// Inverse returns the inverse matrix.
func (s *SPD) Inverse() *nd.Matrix {
	w := s.whitener()
	return linalg.MulSymmetric(linalg.T(w), linalg.N(w))
}

// Log returns the matrix logarithm.
func (s *SPD) Log() (*nd.Matrix, error) {
	e, err := s.eigen()
	if err != nil {
		return nil, err
	}
	return e.Func(math.Log), nil
}

// LogVector returns the logarithm as a vector of the same length, laid out like a tangent vector.
func (s *SPD) LogVector() (*Vector, error) { return s.logVector() }

// Pow returns the matrix to the power p.
func (s *SPD) Pow(p float64) (*SPD, error) {
	e, err := s.eigen()
	if err != nil {
		return nil, err
	}
	return fromFactor(e.Scaled(power(p / 2)).T())
}

func power(p float64) func(float64) float64 {
	return func(v float64) float64 { return math.Pow(v, p) }
}

// Exp returns the exponential of a symmetric matrix.
func Exp(symmetric *nd.Matrix) (*SPD, error) {
	half, err := halfExp(symmetric)
	if err != nil {
		return nil, err
	}
	return fromFactor(half)
}

// halfExp returns a factor of the exponential.
func halfExp(symmetric *nd.Matrix) (*nd.Matrix, error) {
	m, err := symmetricCopy(symmetric)
	if err != nil {
		return nil, err
	}
	e, err := linalg.SymmetricEigen(m)
	if err != nil {
		return nil, err
	}
	return e.Scaled(func(v float64) float64 { return math.Exp(v / 2) }).T(), nil
}

// Project returns W'XW, for a W of full column rank.
func (s *SPD) Project(w *nd.Matrix) (*SPD, error) {
	if err := w.Check(); err != nil {
		return nil, err
	}
	if w.Rows != s.Order() || w.Cols > w.Rows {
		return nil, fmt.Errorf("a matrix of order %d cannot be projected by one of %d x %d", s.Order(), w.Rows, w.Cols)
	}
	return fromFactor(linalg.Mul(linalg.T(w), linalg.N(s.factor())))
}

// compare is a total order. Measuring from the lesser of two points makes a distance exactly symmetric.
func (s *SPD) compare(other *SPD) int {
	if order := cmp.Compare(s.logDet, other.logDet); order != 0 {
		return order
	}
	return slices.Compare(s.x.Data, other.x.Data)
}

func sameOrder(points ...*SPD) error {
	if len(points) == 0 {
		return errors.New("there are no matrices")
	}
	for _, p := range points {
		if p.Order() != points[0].Order() {
			return fmt.Errorf("a matrix of order %d cannot be compared with one of order %d", p.Order(), points[0].Order())
		}
	}
	return nil
}

// vectorOf lays out a symmetric matrix as its upper triangle, by rows, with the
// entries off the diagonal times √2. The vector is as long as the matrix.
func vectorOf(m *nd.Matrix) *Vector {
	values := make([]float64, 0, m.Rows*(m.Rows+1)/2)
	for i := range m.Rows {
		values = append(values, m.Row(i)[i:]...)
		simd.Scale(math.Sqrt2, values[len(values)-(m.Rows-i-1):])
	}
	return denseVector([]int{len(values)}, values)
}

// Symmetric undoes the layout of a tangent vector.
func Symmetric(v *Vector) (*nd.Matrix, error) {
	values := v.Array().Re
	n := int(math.Sqrt(2 * float64(len(values))))
	if n*(n+1)/2 != len(values) {
		return nil, fmt.Errorf("%d values are not the triangle of a matrix", len(values))
	}
	m := nd.NewMatrix(n, n)
	for i := range n {
		m.Set(i, i, values[0])
		for j := i + 1; j < n; j++ {
			m.Set(j, i, values[j-i]/math.Sqrt2)
		}
		values = values[n-i:]
	}
	return linalg.Mirror(m), nil
}
