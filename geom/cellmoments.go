package geom

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// constantFeature lets a second moment hold the means too.
const constantFeature = 0.3

// matrixFeatures returns 11 planes: half the row and column as shares of the picture,
// I, 3 I_t, 3 I_f, 3|I_t|, 3|I_f|, 6 I_tt, 6 I_ff, 6 I_tf, and the constant.
func matrixFeatures(a nd.Array) [][]float64 {
	_, rows, cols := a.Dims()
	down, across := make([]float64, len(a.Re)), make([]float64, len(a.Re))
	for c := range cols {
		across[c] = (float64(c) + 0.5) / float64(2*cols)
	}
	for r := range rows {
		row := down[r*cols:][:cols]
		f64.AddScalar(row, row, (float64(r)+0.5)/float64(2*rows))
		copy(across[r*cols:], across[:cols])
	}
	t, f := dsp.Slope(a, 1), dsp.Slope(a, 0)
	simd.Scale(3, t.Re)
	simd.Scale(3, f.Re)
	planes := [][]float64{down, across, a.Re, t.Re, f.Re, absolute(t.Re), absolute(f.Re)}
	for _, second := range []nd.Array{dsp.Slope(t, 1), dsp.Slope(f, 0), dsp.Slope(t, 0)} {
		simd.Scale(2, second.Re)
		planes = append(planes, second.Re)
	}
	return append(planes, slices.Repeat([]float64{constantFeature}, len(a.Re)))
}

// centreOffsets makes the first two features offsets from a cell's centre, by subtracting multiples of the constant.
// For such a feature f and its shift s, with c for the constant:
//
//	M_ff += s (2 M_fc + s M_cc),   and   M_fj += s M_cj for every other j
func centreOffsets(moments linalg.Stack, rows, steps int) {
	constant := moments.Order - 1
	down, across := make([]float64, moments.Cols), make([]float64, moments.Cols)
	for k := range down {
		down[k] = -(float64(k/steps) + 0.5) / float64(2*rows) / constantFeature
		across[k] = -(float64(k%steps) + 0.5) / float64(2*steps) / constantFeature
	}
	for f, shift := range [][]float64{down, across} {
		for j := range moments.Order {
			f64.MulAdd(moments.Entry(f, j), shift, moments.Entry(constant, j))
		}
		f64.MulAdd(moments.Entry(f, f), shift, moments.Entry(f, constant)) // which has been shifted by now
	}
}

// videoFeatures returns 8 planes: the three gradients, their magnitudes, and the
// frame less the mean frame, all over their common deviation; and 1.
func videoFeatures(a nd.Array) (planes [][]float64) {
	for axis := range 3 {
		slope := dsp.Slope(a, axis).Re
		planes = append(planes, slope, absolute(slope))
	}
	centred, _ := dsp.Center(a) // its shape is sound
	planes = append(planes, centred.Re)
	var mean, square float64
	for _, plane := range planes {
		count := float64(len(planes) * len(plane))
		mean += sumOf(plane, func(v float64) float64 { return v }) / count
		square += simd.Dot(plane, plane) / count
	}
	for _, plane := range planes {
		simd.Scale(1/math.Sqrt(max(square-mean*mean, 1e-20)), plane)
	}
	return append(planes, slices.Repeat([]float64{1}, len(a.Re)))
}

func absolute(x []float64) []float64 {
	out := make([]float64, len(x))
	f64.Abs(out, x)
	return out
}

var momentScratch linalg.Scratch[float64]

// secondMoments pools the product of each two planes over a grid, one axis at a time.
// The cells go by step, row and column.
func secondMoments(a nd.Array, planes [][]float64, grid [3]int) linalg.Stack {
	const sigma = 0.6
	frames, rows, cols := a.Dims()
	overFrames := linalg.N(dsp.CellWeights(frames, grid[0], sigma))
	overRows := linalg.N(dsp.CellWeights(rows, grid[1], sigma))
	overCols := linalg.T(dsp.CellWeights(cols, grid[2], sigma))

	pairs, lines := len(planes)*(len(planes)+1)/2, grid[0]*grid[1]
	product, byStep := momentScratch.Borrow(frames, rows*cols), momentScratch.Borrow(grid[0], rows*cols)
	byRow := momentScratch.Zeros(pairs*lines, cols)
	defer product.Return()
	defer byStep.Return()
	defer byRow.Return()
	top := 0
	for i, x := range planes {
		for _, y := range planes[:i+1] {
			f64.Mul(product.Data, x, y)
			steps := product.Table
			if frames > 1 || grid[0] > 1 {
				steps = byStep.Table
				clear(steps.Data)
				linalg.SumOf[float64]{A: overFrames, B: product.N()}.Add(steps)
			}
			for step := range grid[0] {
				picture := linalg.Table[float64]{Rows: rows, Cols: cols, Data: steps.Row(step)}
				linalg.SumOf[float64]{A: overRows, B: picture.N()}.Add(byRow.RowRange(top, top+grid[1]))
				top += grid[1]
			}
		}
	}
	moments := linalg.Mul(byRow.N(), overCols)
	moments.Rows, moments.Cols = pairs, lines*grid[2]
	return linalg.Stack{Order: len(planes), Matrix: moments}
}
