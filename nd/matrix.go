package nd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/internal/simd"
)

// A Matrix is a dense table of real numbers.
// For gonum, mat.NewDense(m.Rows, m.Cols, m.Data) is a view of it.
type Matrix struct {
	Rows, Cols int
	Data       []float64
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) *Matrix {
	// A new page that is read before it is written faults twice, and the second time it stops every other thread.
	const valuesInPage = 512
	data := make([]float64, rows*cols)
	for i := valuesInPage; i < len(data); i += valuesInPage {
		data[i] = 0
	}
	return &Matrix{rows, cols, data}
}

// Identity returns the identity matrix of order n.
func Identity(n int) *Matrix {
	m := NewMatrix(n, n)
	for i := range n {
		m.Data[i*n+i] = 1
	}
	return m
}

// FromRows copies rows of equal length into a matrix.
func FromRows(rows [][]float64) (*Matrix, error) {
	if len(rows) == 0 {
		return nil, errors.New("the matrix has no rows")
	}
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			return nil, fmt.Errorf("row %d has %d values, and row 1 has %d", i+1, len(row), len(rows[0]))
		}
	}
	return &Matrix{len(rows), len(rows[0]), slices.Concat(rows...)}, nil
}

// At returns the entry in row i and column j.
func (m *Matrix) At(i, j int) float64 { return m.Data[i*m.Cols+j] }

// Set changes the entry in row i and column j.
func (m *Matrix) Set(i, j int, v float64) { m.Data[i*m.Cols+j] = v }

// Row returns row i, sharing m's memory.
func (m *Matrix) Row(i int) []float64 { return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols] }

// RowRange returns rows lo to hi-1, sharing m's memory.
func (m *Matrix) RowRange(lo, hi int) *Matrix {
	return &Matrix{hi - lo, m.Cols, m.Data[lo*m.Cols : hi*m.Cols]}
}

// Clone returns a copy.
func (m *Matrix) Clone() *Matrix { return &Matrix{m.Rows, m.Cols, slices.Clone(m.Data)} }

// Array returns m as a sample, sharing its memory.
func (m *Matrix) Array() Array { return Real(m.Data, m.Rows, m.Cols) }

// T returns the transpose, as a copy.
func (m *Matrix) T() *Matrix {
	out := NewMatrix(m.Cols, m.Rows)
	simd.Transpose(out.Data, m.Data, m.Rows, m.Cols, m.Rows, m.Cols)
	return out
}

// Pick copies the given rows and columns, in the given order.
func (m *Matrix) Pick(rows, cols []int) *Matrix {
	out := NewMatrix(len(rows), len(cols))
	for i, r := range rows {
		dst, src := out.Row(i), m.Row(r)
		for j, c := range cols {
			dst[j] = src[c]
		}
	}
	return out
}

// Check reports a matrix that is nil, empty, misshapen or not finite.
func (m *Matrix) Check() error {
	if m == nil || m.Rows <= 0 || m.Cols <= 0 {
		return errors.New("the matrix is empty")
	}
	if len(m.Data)/m.Cols != m.Rows || len(m.Data)%m.Cols != 0 {
		return fmt.Errorf("%d values do not fill a matrix of %d x %d", len(m.Data), m.Rows, m.Cols)
	}
	if i := FirstNonFinite(m.Data); i >= 0 {
		return fmt.Errorf("%v at %s", m.Data[i], m.Array().Place(i))
	}
	return nil
}

// CheckSquare is Check for a matrix that must also be square.
func (m *Matrix) CheckSquare() error {
	if err := m.Check(); err != nil {
		return err
	}
	if m.Rows != m.Cols {
		return fmt.Errorf("a matrix of %d x %d is not square", m.Rows, m.Cols)
	}
	return nil
}

// Range returns 0 to n-1, which picks every row or column.
func Range(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
