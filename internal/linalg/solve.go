package linalg

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// ErrSingular is the error for a system with no unique solution.
var ErrSingular = errors.New("the system is singular")

// panelWidth is how many columns are eliminated between matrix products.
const panelWidth = 48

// Solve returns X with (a + shift·I) X' = B', for a symmetric a and a right-hand side in each row of b.
func Solve(ctx context.Context, a *nd.Matrix, shift float64, b *nd.Matrix) (*nd.Matrix, error) {
	if a.Rows == 1 && a.Data[0]+shift != 0 { // as it is for each sample that is left out alone
		x := b.Clone()
		simd.Scale(1/(a.Data[0]+shift), x.Data)
		return x, nil
	}
	s, err := NewSystem(ctx, a, shift)
	if err != nil {
		return nil, err
	}
	return s.Solve(ctx, b)
}

// A System is a + shift·I, ready to be solved many times.
type System struct {
	factor *nd.Matrix // Cholesky's

	// These serve in its place if a is indefinite.
	a, inverse *nd.Matrix
	shift      float64
}

// NewSystem takes a symmetric a. It uses Cholesky's method if it can, and pivoting otherwise.
func NewSystem(ctx context.Context, a *nd.Matrix, shift float64) (*System, error) {
	factor := nd.NewMatrix(a.Rows, a.Rows)
	err := factorisation[float64]{a: a, shift: shift, out: Table[float64](*factor)}.run(ctx)
	if !errors.Is(err, ErrSingular) {
		return &System{factor: factor}, err
	}
	inverse, err := invertByPivoting(ctx, a, shift)
	return &System{a: a, inverse: inverse, shift: shift}, err
}

// Solve returns the solution for the right-hand side in each row of b.
func (s *System) Solve(ctx context.Context, b *nd.Matrix) (*nd.Matrix, error) {
	if s.factor == nil {
		x := Mul(N(b), T(s.inverse))
		for range 2 { // an explicit inverse needs refining
			miss := Mul(N(x), T(s.a))
			simd.Axpy(s.shift, x.Data, miss.Data)
			simd.Axpy(-1, b.Data, miss.Data)
			simd.Axpy(-1, Mul(N(miss), T(s.inverse)).Data, x.Data)
		}
		return x, nil
	}
	x := b.Clone()
	return x, par.Ranges(ctx, x.Rows, rowBlock, func(lo, hi int) { substitute(s.factor, x.RowRange(lo, hi)) })
}

// substitute solves L y = b and then L' x = y for each row, in place. It goes a panel of unknowns at a time,
// so that what the solved ones contribute is one matrix product.
func substitute(l, sides *nd.Matrix) {
	n := l.Rows
	for left := 0; left < n; left += panelWidth {
		right := min(left+panelWidth, n)
		known := Mul(N(sides).ColRange(0, left), T(l).ColRange(left, right).RowRange(0, left))
		for r := range sides.Rows {
			y := sides.Row(r)[left:right]
			for i := range y {
				own := l.Row(left + i)[left:]
				y[i] = (y[i] - known.At(r, i) - simd.Dot(own[:i], y)) / own[i]
			}
		}
	}
	for right := n; right > 0; right -= panelWidth {
		left := max(0, right-panelWidth)
		known := nd.NewMatrix(sides.Rows, right-left)
		if right < n {
			Sum{A: N(sides).ColRange(right, n), B: N(l).RowRange(right, n).ColRange(left, right)}.Add(known)
		}
		for r := range sides.Rows {
			x := sides.Row(r)[left:right]
			simd.Axpy(-1, known.Row(r), x)
			for i := len(x) - 1; i >= 0; i-- {
				own := l.Row(left + i)[left:]
				x[i] /= own[i]
				simd.Axpy(-x[i], own[:i], x)
			}
		}
	}
}

// Invert returns the inverse of a + shift·I, for a symmetric a that may be indefinite.
func Invert(ctx context.Context, a *nd.Matrix, shift float64) (*nd.Matrix, error) {
	root, err := newInverseRoot[float64](ctx, a, shift)
	if errors.Is(err, ErrSingular) {
		return invertByPivoting(ctx, a, shift)
	}
	if err != nil {
		return nil, err
	}
	defer root.Return()
	// The inverse is U U'. Columns k onwards reach only the rows above their end.
	n, inverse := a.Rows, nd.NewMatrix(a.Rows, a.Rows)
	for k := 0; k < n; k += depthBlock {
		end := min(k+depthBlock, n)
		u := root.RowRange(0, end)
		sum := Sum{A: u.N().ColRange(k, end), B: u.T().RowRange(k, end), Lower: true}
		if err := sum.AddParallel(ctx, inverse.RowRange(0, end)); err != nil {
			return nil, err
		}
	}
	return Mirror(inverse), nil
}

// invertByPivoting is Gauss-Jordan elimination in place, with partial pivoting.
// Each panel of columns is eliminated alone, and then applied to the rest as one product.
func invertByPivoting(ctx context.Context, a *nd.Matrix, shift float64) (*nd.Matrix, error) {
	n, m := a.Rows, a.Clone()
	for i := range n {
		m.Row(i)[i] += shift
	}
	swaps, tiny := make([]int, n), 1e-15*MaxAbs(m.Data)
	for k := 0; k < n; k += panelWidth {
		width := min(panelWidth, n-k)
		panel := m.Pick(nd.Range(n), nd.Range(k + width)[k:])
		for j := range width {
			best := k + j
			for i := best; i < n; i++ {
				if math.Abs(panel.At(i, j)) > math.Abs(panel.At(best, j)) {
					best = i
				}
			}
			pivot := panel.At(best, j)
			if !(math.Abs(pivot) > tiny) {
				return nil, ErrSingular
			}
			swaps[k+j] = best
			swapRows(panel, k+j, best)
			swapRows(m, k+j, best)
			top := panel.Row(k + j)
			top[j] = 1
			simd.Scale(1/pivot, top)
			for i := range n {
				if row := panel.Row(i); i != k+j {
					factor := row[j]
					row[j] = 0
					simd.Axpy(-factor, top, row)
				}
			}
		}
		pivotRows := m.RowRange(k, k+width).Clone()
		clear(m.RowRange(k, k+width).Data)
		if err := (Sum{A: N(panel), B: N(pivotRows)}).AddParallel(ctx, m); err != nil {
			return nil, err
		}
		for i := range n {
			copy(m.Row(i)[k:], panel.Row(i))
		}
	}
	for row := range slices.Chunk(m.Data, n) {
		for j := n - 1; j >= 0; j-- {
			row[j], row[swaps[j]] = row[swaps[j]], row[j]
		}
	}
	return m, nil
}

func swapRows(m *nd.Matrix, i, j int) {
	a, b := m.Row(i), m.Row(j)
	for k := range a {
		a[k], b[k] = b[k], a[k]
	}
}
