package linalg

import (
	"context"

	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A factorisation is Cholesky's method for a large matrix, a + shift·I = L L', a panel of columns at a time.
// With C for the panel's corner on the diagonal of L, the rows under that corner are
//
//	L[i, panel] = (a[i, panel] − L[i, before] L[panel, before]') C⁻ᵀ
//
// The same formula, with 0 for a, gives the rows above the corner in U = L⁻ᵀ. It reads a's lower triangle.
type factorisation[F simd.Float] struct {
	a     *nd.Matrix
	shift float64
	out   Table[F] // zeros at first, and L at the end
	// inverts leaves U in place of L. A row of L is not needed after its own panel, so a row of U takes its room.
	inverts bool
}

var stepScratch scratches

func (f factorisation[F]) run(ctx context.Context) error {
	width := RoundUp(panelWidth, simd.TileCols[F]())
	for left := 0; left < f.a.Rows; left += width {
		if err := f.addPanel(ctx, left, min(left+width, f.a.Rows)); err != nil {
			return err
		}
	}
	return nil
}

// addPanel fills the columns from left to right-1.
func (f factorisation[F]) addPanel(ctx context.Context, left, right int) error {
	const leastPivot = 1e-14
	n, width, scratch := f.a.Rows, right-left, scratchOf[F](&stepScratch)
	before := scratch.Borrow(left, width) // −L[panel, before]'
	defer before.Return()
	simd.Transpose(before.Data, f.out.Data[left*n:], width, left, width, n)
	simd.Negate(before.Data)

	square := f.reduced(left, right, before.Table)
	reduced := square.Matrix()
	square.Return()
	for i := range width {
		reduced.Row(i)[i] += f.shift
	}
	corner, pivot := Cholesky(reduced)
	if pivot < leastPivot {
		return ErrSingular
	}
	turned := TableOf[F](corner.Inverse().Dense().T())
	fill := func(top, bottom int) {
		rows := f.reduced(top, bottom, before.Table)
		defer rows.Return()
		SumOf[F]{A: rows.N(), B: turned.N()}.Add(f.out.RowRange(top, bottom).From(left))
	}
	if err := par.Ranges(ctx, n-right, rowBlock, func(lo, hi int) { fill(right+lo, right+hi) }); err != nil {
		return err
	}
	if !f.inverts {
		for i := range width {
			simd.Convert(f.out.Row(left + i)[left:], corner.Row(i))
		}
		return nil
	}
	clear(f.out.RowRange(left, right).Data)
	copyRows(f.out.Data[left*n+left:], n, turned.Data, width, width, width)
	return par.Ranges(ctx, left, rowBlock/2, fill)
}

// reduced returns the bracket of the formula, for some rows that lie all above the panel's top or none.
func (f factorisation[F]) reduced(top, bottom int, before Table[F]) *Loan[F] {
	left, start := before.Rows, 0
	rows := scratchOf[F](&stepScratch).Borrow(bottom-top, before.Cols)
	if top < left {
		clear(rows.Data)
		start = top // U has zeros up to its diagonal
	} else {
		for i := range rows.Rows {
			simd.Convert(rows.Row(i), f.a.Row(top + i)[left:][:rows.Cols])
		}
	}
	done := f.out.RowRange(top, bottom).N().ColRange(start, left)
	SumOf[F]{A: done, B: before.N().RowRange(start, left)}.Add(rows.Table)
	return rows
}
