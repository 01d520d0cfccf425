// Package linalg is the dense linear algebra on the hot paths: matrix products,
// and full and leading eigendecompositions of symmetric matrices.
// Callers are trusted to pass matching shapes and finite values.
package linalg

import (
	"context"

	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A SumOf describes c[i][j] += Σ_k Term(A[i][k], B[k][j]).
//
// c may be wider than B. Workers never split k, so an entry's bits depend only on its own row of A and
// column of B: not on the thread count, and not on the other rows and columns.
type SumOf[F simd.Float] struct {
	Term  simd.Term
	A, B  Operand[F]
	Lower bool // only the lower triangle is wanted; entries above it may change
}

// A Sum is a SumOf that adds to an nd.Matrix.
type Sum SumOf[float64]

const (
	depthBlock = 192 // a packed panel of B stays in the first-level cache
	rowBlock   = 16 * simd.TileRows
)

// Mul returns a·b on the calling goroutine. It is for small matrices.
func Mul(a, b Operand[float64]) *nd.Matrix {
	c := nd.NewMatrix(a.rows, b.cols)
	Sum{A: a, B: b}.Add(c)
	return c
}

// MulSymmetric is Mul for a product known to be symmetric, which it makes exactly so.
func MulSymmetric(a, b Operand[float64]) *nd.Matrix {
	c := nd.NewMatrix(a.rows, b.cols)
	Sum{A: a, B: b, Lower: true}.Add(c)
	return Mirror(c)
}

// Product returns a·b, using idle processors.
func Product(ctx context.Context, a, b Operand[float64]) (*nd.Matrix, error) {
	c := nd.NewMatrix(a.rows, b.cols)
	return c, Sum{A: a, B: b}.AddParallel(ctx, c)
}

// Add adds the sum to c on the calling goroutine.
func (s Sum) Add(c *nd.Matrix) { SumOf[float64](s).Add(Table[float64](*c)) }

// AddParallel adds the sum to c, using idle processors.
func (s Sum) AddParallel(ctx context.Context, c *nd.Matrix) error {
	return SumOf[float64](s).AddParallel(ctx, Table[float64](*c))
}

// Add adds the sum to c on the calling goroutine.
func (s SumOf[F]) Add(c Table[F]) {
	panels := s.borrowPanels()
	defer panels.Return()
	for k := 0; k < s.A.cols; k += depthBlock {
		depth := min(depthBlock, s.A.cols-k)
		s.pack(panels.Data, k, depth)
		for top := 0; top < c.Rows; top += rowBlock {
			s.addRows(c, top, k, depth, panels.Data)
		}
	}
}

// AddParallel adds the sum to c, using idle processors.
func (s SumOf[F]) AddParallel(ctx context.Context, c Table[F]) error {
	panels := s.borrowPanels()
	defer panels.Return()
	blocks := (c.Rows + rowBlock - 1) / rowBlock
	for k := 0; k < s.A.cols; k += depthBlock {
		depth := min(depthBlock, s.A.cols-k)
		s.pack(panels.Data, k, depth)
		err := par.Do(ctx, blocks, func(i int) error {
			s.addRows(c, (blocks-1-i)*rowBlock, k, depth, panels.Data) // a triangle's longest rows first
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var panelScratch scratches

func (s SumOf[F]) borrowPanels() *Loan[F] {
	return scratchOf[F](&panelScratch).Borrow(min(depthBlock, s.A.cols), RoundUp(s.B.cols, simd.TileCols[F]()))
}

// inPlace reports whether B is read where it lies, as a narrow matrix that fills a tile can be.
func (s SumOf[F]) inPlace() bool {
	const mostBytesInRow = 1024
	isNarrow := s.B.colStep == 1 && s.B.rowStep*simd.BytesIn[F]() <= mostBytesInRow
	return isNarrow && s.B.cols >= simd.TileCols[F]()
}

// pack copies depth rows of B, from row k, into panels that are one tile wide.
func (s SumOf[F]) pack(panels []F, k, depth int) {
	if s.inPlace() {
		return
	}
	b, width := s.B, simd.TileCols[F]()
	for left := 0; left < b.cols; left += width {
		panel, cols := panels[left*depth:][:width*depth], min(width, b.cols-left)
		if cols < width {
			clear(panel)
		}
		src := b.data[k*b.rowStep+left*b.colStep:]
		if b.colStep == 1 {
			for p := range depth {
				copy(panel[p*width:][:cols], src[p*b.rowStep:])
			}
			continue
		}
		simd.Transpose(panel, src, cols, depth, width, b.colStep)
	}
}

// addRows adds one block of k to one block of rows.
func (s SumOf[F]) addRows(c Table[F], top, k, depth int, panels []F) {
	const height = simd.TileRows
	a, width := s.A.ColRange(k, k+depth), simd.TileCols[F]()
	bottom := min(top+rowBlock, c.Rows)
	if bottom < height {
		few := a.aboveZeros(bottom, height)
		defer few.Return()
		a = few.N()
	}
	var edge [height * simd.MaxTileCols]F // a tile that overhangs c is computed here
	for left := 0; left < s.B.cols; left += width {
		panel, panelRow, cols := panels[left*depth:], width, min(width, s.B.cols-left)
		before := 0 // columns that are done, and that a last tile reaches back over
		if s.inPlace() {
			before = width - cols
			panel, panelRow = s.B.data[k*s.B.rowStep+left-before:], s.B.rowStep
		}
		for i := top; i < bottom; i += height {
			rows, dst := min(height, bottom-i), c.Data[i*c.Cols+left:]
			switch {
			case s.Lower && left >= i+height:
			case rows == height && cols == width:
				simd.Tile(s.Term, depth, a.data[i*a.rowStep:], a.rowStep, a.colStep, panel, dst, panelRow, c.Cols)
			default: // reach back over rows that are done, and keep only the new ones
				back := min(i, height-rows)
				kept := edge[back*width+before:]
				copyRows(kept, width, dst, c.Cols, rows, cols)
				from := a.data[(i-back)*a.rowStep:]
				simd.Tile(s.Term, depth, from, a.rowStep, a.colStep, panel, edge[:], panelRow, width)
				copyRows(dst, c.Cols, kept, width, rows, cols)
			}
		}
	}
}

var shortScratch scratches

// aboveZeros copies the first rows of o to a taller table.
func (o Operand[F]) aboveZeros(rows, height int) *Loan[F] {
	tall := scratchOf[F](&shortScratch).Zeros(height, o.cols)
	if o.colStep == 1 {
		copyRows(tall.Data, o.cols, o.data, o.rowStep, rows, o.cols)
	} else {
		simd.Transpose(tall.Data, o.data, o.cols, rows, o.cols, o.colStep)
	}
	return tall
}

// copyRows copies a block between tables whose rows lie so far apart.
func copyRows[F simd.Float](dst []F, dstRow int, src []F, srcRow, rows, cols int) {
	for r := range rows {
		copy(dst[r*dstRow:][:cols], src[r*srcRow:])
	}
}

// Mirror copies the lower triangle of a square matrix over the upper, and returns it.
func Mirror(m *nd.Matrix) *nd.Matrix {
	Table[float64](*m).Mirror()
	return m
}

// Mirror is the function of that name, for either precision.
func (m Table[F]) Mirror() Table[F] {
	const block = 8
	n := m.Rows
	for top := 0; top < n; top += block {
		bottom := min(top+block, n)
		simd.Transpose(m.Data[top:], m.Data[top*n:], bottom-top, top, n, n)
		for j := top; j < bottom; j++ {
			for i := j + 1; i < bottom; i++ {
				m.Data[j*n+i] = m.Data[i*n+j]
			}
		}
	}
	return m
}
