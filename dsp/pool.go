package dsp

import (
	"github.com/tphakala/simd/f32"

	"github.com/subtend/subtend/internal/linalg"
)

// A pool averages planes of one size over the cells of a grid.
type pool struct {
	rows        int   // of cells
	overRows    *band // nil if the rows are kept apart
	overCols    cellRow
	whole, half *linalg.Loan[float32]
	pooledDown  *linalg.Loan[float32]
}

// A cellRow is the weights of each cell along one axis, both as they are and as a filter down.
type cellRow struct {
	weights plane
	band
}

func (c cellRow) bytes() int { return 4*len(c.weights.Data) + c.band.bytes() }

var cellRows cache[[2]int, cellRow]

// newCellRow takes the number of inputs, and that of cells.
func newCellRow(size [2]int) cellRow {
	const sigma = 0.5
	weights := CellWeights(size[0], size[1], sigma)
	c := cellRow{weights: linalg.TableOf[float32](weights)}
	c.band = newBand(down, weights.Rows, func(int) (first, last int) { return 0, weights.Cols - 1 })
	for k := range weights.Rows {
		c.set(k, 0, weights.Row(k))
	}
	return c
}

// newPool takes a cellsDown of 0 to keep the rows apart.
func newPool(rows, cellsDown, cols, cellsAcross int) pool {
	p := pool{rows: rows, whole: newPlane(rows, cols), half: newPlane(rows, cols)}
	p.pooledDown = newPlane(cellsDown, cols)
	p.overCols = cellRows.get([2]int{cols, cellsAcross}, newCellRow)
	if cellsDown > 0 {
		overRows := cellRows.get([2]int{rows, cellsDown}, newCellRow)
		p.rows, p.overRows = cellsDown, &overRows.band
	}
	return p
}

func (p pool) release() {
	p.whole.Return()
	p.half.Return()
	p.pooledDown.Return()
}

// halves combines a and b, and writes the averages of the positive half of that, and then those of the negative half.
func (p pool) halves(averages []float32, combine func(dst, a, b []float32), a, b plane) {
	whole, half := p.whole.Data, p.half.Data
	combine(whole, a.Data, b.Data)
	f32.ReLU(half, whole)
	p.average(averages, p.half.Table)
	f32.Sub(half, half, whole)
	p.average(averages[p.rows*p.overCols.weights.Rows:], p.half.Table)
}

func (p pool) average(averages []float32, values plane) {
	if p.overRows != nil {
		clear(p.pooledDown.Data)
		p.overRows.add(p.pooledDown.Table, values)
		values = p.pooledDown.Table
	}
	weights := p.overCols.weights
	for r := range p.rows {
		for k := range weights.Rows {
			averages[r*weights.Rows+k] = f32.DotProduct(weights.Row(k), values.Row(r))
		}
	}
}
