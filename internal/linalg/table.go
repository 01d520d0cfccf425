package linalg

import (
	"slices"
	"sync"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Table is an nd.Matrix in either precision.
type Table[F simd.Float] struct {
	Rows, Cols int
	Data       []F
}

// NewTable returns a table of zeros.
func NewTable[F simd.Float](rows, cols int) Table[F] {
	return Table[F]{rows, cols, make([]F, rows*cols)}
}

// TableOf returns a copy of m.
func TableOf[F simd.Float](m *nd.Matrix) Table[F] {
	t := NewTable[F](m.Rows, m.Cols)
	simd.Convert(t.Data, m.Data)
	return t
}

// Matrix returns a copy of t.
func (t Table[F]) Matrix() *nd.Matrix {
	m := nd.NewMatrix(t.Rows, t.Cols)
	simd.Convert(m.Data, t.Data)
	return m
}

// Row returns row i, sharing t's memory.
func (t Table[F]) Row(i int) []F { return t.Data[i*t.Cols:][:t.Cols:t.Cols] }

// RowRange returns rows lo to hi-1, sharing t's memory.
func (t Table[F]) RowRange(lo, hi int) Table[F] {
	return Table[F]{hi - lo, t.Cols, t.Data[lo*t.Cols : hi*t.Cols]}
}

// From returns t without its first columns, for a Sum to add to. Its rows are still as far apart.
func (t Table[F]) From(col int) Table[F] { return Table[F]{t.Rows, t.Cols, t.Data[col:]} }

// N is t as it stands.
func (t Table[F]) N() Operand[F] { return Operand[F]{t.Data, t.Rows, t.Cols, t.Cols, 1} }

// T is the transpose of t.
func (t Table[F]) T() Operand[F] { return Operand[F]{t.Data, t.Cols, t.Rows, 1, t.Cols} }

// N is m as it stands.
func N(m *nd.Matrix) Operand[float64] { return Table[float64](*m).N() }

// T is the transpose of m.
func T(m *nd.Matrix) Operand[float64] { return Table[float64](*m).T() }

// An Operand is a matrix or its transpose, with no copy made.
type Operand[F simd.Float] struct {
	data             []F
	rows, cols       int
	rowStep, colStep int
}

// RowRange is rows lo to hi-1 of o.
func (o Operand[F]) RowRange(lo, hi int) Operand[F] {
	o.data, o.rows = o.data[lo*o.rowStep:], hi-lo
	return o
}

// ColRange is columns lo to hi-1 of o.
func (o Operand[F]) ColRange(lo, hi int) Operand[F] {
	o.data, o.cols = o.data[lo*o.colStep:], hi-lo
	return o
}

// A Scratch lends memory for work that is done many times over, which spares the collector and the cache.
// Each use has its own, so that its tables are of about one size. The zero value is ready.
type Scratch[F simd.Float] struct{ pool sync.Pool }

// A Loan is a table from a Scratch.
type Loan[F simd.Float] struct {
	Table[F]
	lender *Scratch[F]
}

// Borrow returns a table that holds anything.
func (s *Scratch[F]) Borrow(rows, cols int) *Loan[F] {
	loan, _ := s.pool.Get().(*Loan[F])
	if loan == nil {
		loan = &Loan[F]{lender: s}
	}
	loan.Table = Table[F]{rows, cols, slices.Grow(loan.Data[:0], rows*cols)[:rows*cols]}
	return loan
}

// Zeros is Borrow for a table of zeros.
func (s *Scratch[F]) Zeros(rows, cols int) *Loan[F] {
	loan := s.Borrow(rows, cols)
	clear(loan.Data)
	return loan
}

// Return gives the memory back.
func (l *Loan[F]) Return() { l.lender.pool.Put(l) }

// scratches is a Scratch for each precision.
type scratches struct {
	singles Scratch[float32]
	doubles Scratch[float64]
}

func scratchOf[F simd.Float](both *scratches) *Scratch[F] {
	if s, isSingle := any(&both.singles).(*Scratch[F]); isSingle {
		return s
	}
	return any(&both.doubles).(*Scratch[F])
}
