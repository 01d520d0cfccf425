package dsp

import (
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
)

// A plane is a matrix in single precision, with room for a whole number of the product's tiles both down and across.
type plane = linalg.Table[float32]

var planeScratch linalg.Scratch[float32]

// newPlane borrows a plane of zeros.
func newPlane(rows, cols int) *linalg.Loan[float32] {
	return planeScratch.Zeros(linalg.RoundUp(rows, simd.TileRows), linalg.RoundUp(cols, simd.TileCols[float32]()))
}

// A direction says which axis of a plane a filter runs on.
type direction int

const (
	down  direction = iota // each column
	along                  // each row
)

// outputsInBlock is the side of a tile in that direction.
func (d direction) outputsInBlock() int {
	if d == down {
		return simd.TileRows
	}
	return simd.TileCols[float32]()
}

// A band is a filter as a matrix from inputs to outputs, of which only the blocks that it passes through are kept.
// The zero band gives zeros.
type band struct {
	direction
	blocks []bandBlock
}

// A bandBlock has a row for each input from the first that it reads, and a column for each of its outputs.
type bandBlock struct {
	firstInput int
	weights    plane
}

// newBand returns a band of zeros. span gives the first and last input that an output reads, and must not descend.
func newBand(d direction, outputs int, span func(output int) (first, last int)) band {
	b, size := band{direction: d}, d.outputsInBlock()
	for output := 0; output < outputs; output += size {
		first, _ := span(output)
		_, last := span(min(output+size, outputs) - 1)
		b.blocks = append(b.blocks, bandBlock{first, linalg.NewTable[float32](last-first+1, size)})
	}
	return b
}

// set gives an output its weights, from an input on.
func (b band) set(output, input int, weights []float64) {
	size := b.outputsInBlock()
	block := b.blocks[output/size]
	column := block.weights.Data[(input-block.firstInput)*size+output%size:]
	for j, w := range weights {
		column[j*size] = float32(w)
	}
}

func (b band) isZero() bool { return b.blocks == nil }

func (b band) bytes() (total int) {
	for _, block := range b.blocks {
		total += 4 * len(block.weights.Data)
	}
	return total
}

// add filters src, and adds the result to dst.
func (b band) add(dst, src plane) {
	const height = simd.TileRows
	width := simd.TileCols[float32]()
	for k, block := range b.blocks {
		depth, weights := block.weights.Rows, block.weights.Data
		if b.direction == down {
			inputs, outputs := src.Data[block.firstInput*src.Cols:], dst.Data[k*height*dst.Cols:]
			for left := 0; left < dst.Cols; left += width {
				simd.Tile(simd.Product, depth, weights, 1, height, inputs[left:], outputs[left:], src.Cols, dst.Cols)
			}
			continue
		}
		for top := 0; top < dst.Rows; top += height {
			inputs, outputs := src.Data[top*src.Cols+block.firstInput:], dst.Data[top*dst.Cols+k*width:]
			simd.Tile(simd.Product, depth, inputs, src.Cols, 1, weights, outputs, width, dst.Cols)
		}
	}
}
