package linalg

import (
	"context"
	"errors"
	"slices"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// An Inverse gives those parts of the inverse of a symmetric matrix that leaving samples out needs.
type Inverse interface {
	// Times returns the product with the vector in each row of b.
	Times(ctx context.Context, b *nd.Matrix) (*nd.Matrix, error)
	// Block returns the entries that join some rows with each other.
	Block(rows []int) *nd.Matrix
	// Return gives up the memory, after which the Inverse must not be used.
	Return()
}

// NewInverse returns that of a + shift·I, of which it reads the lower triangle. It never forms the whole inverse,
// unless a is indefinite. In single precision it takes half of the time, and loses that precision times the condition.
func NewInverse[F simd.Float](ctx context.Context, a *nd.Matrix, shift float64) (Inverse, error) {
	root, err := newInverseRoot[F](ctx, a, shift)
	if errors.Is(err, ErrSingular) {
		whole, err := Invert(ctx, Mirror(a.Clone()), shift)
		return WholeInverse{whole}, err
	}
	return root, err
}

// A WholeInverse is an Inverse that has been formed.
type WholeInverse struct{ *nd.Matrix }

// Times implements Inverse.
func (w WholeInverse) Times(ctx context.Context, b *nd.Matrix) (*nd.Matrix, error) {
	product, err := Product(ctx, N(w.Matrix), T(b))
	return product.T(), err
}

// Block implements Inverse.
func (w WholeInverse) Block(rows []int) *nd.Matrix { return w.Pick(rows, rows) }

// Return implements Inverse.
func (WholeInverse) Return() {}

// An inverseRoot is the upper triangle U for which the inverse is U U'.
type inverseRoot[F simd.Float] struct{ *Loan[F] }

var rootScratch scratches

func newInverseRoot[F simd.Float](ctx context.Context, a *nd.Matrix, shift float64) (inverseRoot[F], error) {
	u := scratchOf[F](&rootScratch).Zeros(a.Rows, a.Rows)
	return inverseRoot[F]{u}, factorisation[F]{a: a, shift: shift, out: u.Table, inverts: true}.run(ctx)
}

// Times works out U (U' b'), and passes over the blocks of U that hold only zeros.
func (u inverseRoot[F]) Times(ctx context.Context, b *nd.Matrix) (*nd.Matrix, error) {
	n := u.Rows
	sides, half, whole := TableOf[F](b), NewTable[F](b.Rows, n), NewTable[F](n, b.Rows)
	for top := 0; top < n; top += rowBlock {
		bottom := min(top+rowBlock, n)
		rows := u.RowRange(top, bottom).N().ColRange(top, n)
		SumOf[F]{A: sides.N().ColRange(top, bottom), B: rows}.Add(half.From(top))
	}
	for top := 0; top < n; top += rowBlock {
		bottom := min(top+rowBlock, n)
		rows := u.RowRange(top, bottom).N().ColRange(top, n)
		SumOf[F]{A: rows, B: half.T().RowRange(top, n)}.Add(whole.RowRange(top, bottom))
	}
	return whole.Matrix().T(), ctx.Err()
}

func (u inverseRoot[F]) Block(rows []int) *nd.Matrix {
	left := slices.Min(rows)
	if len(rows) == 1 {
		return &nd.Matrix{Rows: 1, Cols: 1, Data: []float64{simd.SumOfSquares(u.Row(left)[left:])}}
	}
	picked := scratchOf[F](&stepScratch).Borrow(len(rows), u.Cols-left)
	defer picked.Return()
	for k, i := range rows {
		copy(picked.Row(k), u.Row(i)[left:])
	}
	block := NewTable[F](len(rows), len(rows))
	SumOf[F]{A: picked.N(), B: picked.T(), Lower: true}.Add(block)
	return Mirror(block.Matrix())
}
