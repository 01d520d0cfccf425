// Package linalg is the dense linear algebra on the hot paths: matrix products,
// and full and leading eigendecompositions of symmetric matrices.
// Callers are trusted to pass matching shapes and finite values.
package linalg

import (
	"context"
	"sync"

	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// An Operand is a matrix or its transpose, with no copy made.
type Operand struct {
	data             []float64
	rows, cols       int
	rowStep, colStep int
}

// N is m as it stands.
func N(m *nd.Matrix) Operand { return Operand{m.Data, m.Rows, m.Cols, m.Cols, 1} }

// T is the transpose of m.
func T(m *nd.Matrix) Operand { return Operand{m.Data, m.Cols, m.Rows, 1, m.Cols} }

// RowRange is rows lo to hi-1 of o.
func (o Operand) RowRange(lo, hi int) Operand {
	o.data, o.rows = o.data[lo*o.rowStep:], hi-lo
	return o
}

// A Sum describes c[i][j] += Σ_k Term(A[i][k], B[k][j]).
//
// c may be wider than B. Workers never split k, so an entry's bits depend only on its own row of A and
// column of B: not on the thread count, and not on the other rows and columns.
type Sum struct {
	Term  simd.Term
	A, B  Operand
	Lower bool // only the lower triangle is wanted; entries above it may change
}

const (
	depthBlock = 192 // a packed panel of B stays in the first-level cache
	rowBlock   = 16 * simd.TileRows
)

// Mul returns a·b on the calling goroutine. It is for small matrices.
func Mul(a, b Operand) *nd.Matrix {
	c := nd.NewMatrix(a.rows, b.cols)
	Sum{A: a, B: b}.Add(c)
	return c
}

// MulSymmetric is Mul for a product known to be symmetric, which it makes exactly so.
func MulSymmetric(a, b Operand) *nd.Matrix {
	c := nd.NewMatrix(a.rows, b.cols)
	Sum{A: a, B: b, Lower: true}.Add(c)
	return Mirror(c)
}

// Product returns a·b, using idle processors.
func Product(ctx context.Context, a, b Operand) (*nd.Matrix, error) {
	c := nd.NewMatrix(a.rows, b.cols)
	return c, Sum{A: a, B: b}.AddParallel(ctx, c)
}

// Set overwrites c with the sum, on the calling goroutine.
func (s Sum) Set(c *nd.Matrix) {
	clear(c.Data)
	s.Add(c)
}

// Add adds the sum to c on the calling goroutine.
func (s Sum) Add(c *nd.Matrix) {
	buffer := buffers.Get().(*[]float64)
	defer buffers.Put(buffer)
	for k := 0; k < s.A.cols; k += depthBlock {
		depth := min(depthBlock, s.A.cols-k)
		panels := s.pack(buffer, k, depth)
		for top := 0; top < c.Rows; top += rowBlock {
			s.addRows(c, top, k, depth, panels)
		}
	}
}

// AddParallel adds the sum to c, using idle processors.
func (s Sum) AddParallel(ctx context.Context, c *nd.Matrix) error {
	buffer := buffers.Get().(*[]float64)
	defer buffers.Put(buffer)
	blocks := (c.Rows + rowBlock - 1) / rowBlock
	for k := 0; k < s.A.cols; k += depthBlock {
		depth := min(depthBlock, s.A.cols-k)
		panels := s.pack(buffer, k, depth)
		err := par.Do(ctx, blocks, func(i int) error {
			s.addRows(c, (blocks-1-i)*rowBlock, k, depth, panels) // a triangle's longest rows first
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var buffers = sync.Pool{New: func() any { return new([]float64) }}

// inPlace reports whether whole panels of B are read where they lie, as those of a narrow matrix can be.
func (s Sum) inPlace() bool { return s.B.colStep == 1 && s.B.rowStep < 128 }

// pack copies depth rows of B, from row k, into panels that are one tile wide.
func (s Sum) pack(buffer *[]float64, k, depth int) []float64 {
	b, width := s.B, simd.TileCols()
	size := (b.cols + width - 1) / width * width * depth
	if cap(*buffer) < size {
		*buffer = make([]float64, size)
	}
	panels := (*buffer)[:size]
	for left := 0; left < b.cols; left += width {
		panel, cols := panels[left*depth:][:width*depth], min(width, b.cols-left)
		if cols < width {
			clear(panel)
		} else if s.inPlace() {
			continue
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
	return panels
}

// addRows adds one block of k to one block of rows.
func (s Sum) addRows(c *nd.Matrix, top, k, depth int, panels []float64) {
	const height = simd.TileRows
	a, width := s.A, simd.TileCols()
	bottom := min(top+rowBlock, c.Rows)

	var few []float64 // a matrix shorter than a tile is copied above zeros
	if bottom < height {
		if depth <= height { // so that a tiny product need not clear a whole block
			few = make([]float64, height*height)
		} else {
			few = make([]float64, height*depthBlock)
		}
		for i := range bottom {
			row := a.data[i*a.rowStep+k*a.colStep:]
			if a.colStep == 1 {
				copy(few[i*depth:], row[:depth])
				continue
			}
			for p := range depth {
				few[i*depth+p] = row[p*a.colStep]
			}
		}
	}
	var edge [height * 16]float64 // a tile that overhangs c is computed here
	for left := 0; left < s.B.cols; left += width {
		panel, panelRow, cols := panels[left*depth:], width, min(width, s.B.cols-left)
		if cols == width && s.inPlace() {
			panel, panelRow = s.B.data[k*s.B.rowStep+left:], s.B.rowStep
		}
		for i := top; i < bottom; i += height {
			rows, dst := min(height, bottom-i), c.Data[i*c.Cols+left:]
			switch {
			case s.Lower && left >= i+height:
			case rows == height && cols == width:
				simd.Tile(s.Term, depth, a.data[i*a.rowStep+k*a.colStep:], a.rowStep, a.colStep, panel, dst, panelRow, c.Cols)
			case bottom >= height: // reach back over rows that are done, and keep only the new ones
				back := height - rows
				addEdge(edge[:], back, rows, cols, dst, c.Cols, func() {
					simd.Tile(s.Term, depth, a.data[(i-back)*a.rowStep+k*a.colStep:], a.rowStep, a.colStep, panel, edge[:], panelRow, width)
				})
			default:
				addEdge(edge[:], 0, rows, cols, dst, c.Cols, func() {
					simd.Tile(s.Term, depth, few, depth, 1, panel, edge[:], panelRow, width)
				})
			}
		}
	}
}

// addEdge copies part of dst into a tile from its row back on, runs tile, and copies that part out again.
func addEdge(edge []float64, back, rows, cols int, dst []float64, dstRow int, tile func()) {
	width := simd.TileCols()
	clear(edge)
	for r := range rows {
		copy(edge[(back+r)*width:], dst[r*dstRow:][:cols])
	}
	tile()
	for r := range rows {
		copy(dst[r*dstRow:][:cols], edge[(back+r)*width:])
	}
}

// Mirror copies the lower triangle of a square matrix over the upper, and returns it.
func Mirror(m *nd.Matrix) *nd.Matrix {
	const block = 32
	n := m.Rows
	for top := 0; top < n; top += block {
		bottom := min(top+block, n)
		for left := 0; left < top; left += block {
			simd.Transpose(m.Data[left*n+top:], m.Data[top*n+left:], bottom-top, block, n, n)
		}
		for j := top; j < bottom; j++ {
			for i := j + 1; i < bottom; i++ {
				m.Data[j*n+i] = m.Data[i*n+j]
			}
		}
	}
	return m
}
