package geom

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Cells describes a spectrogram or a video by a grid of local covariances. The grid
// keeps the coarse order of events, and each cell tolerates shifts within it.
//
// A cell is the second moment of a few features of each pixel, under Gaussian
// weights of 0.6 cells, plus a hundredth of its mean eigenvalue.
type Cells struct {
	// Steps counts cells along time, Rows down the picture, and Cols across a frame.
	// 0 means 4, then 6 for a matrix or 3 for frames, and 2.
	Steps, Rows, Cols int
	// Unstretched leaves the size alone. Otherwise a matrix becomes 96 x 64 (34 x 32
	// if it has under 48 rows), and frames become 16 x 24 x 24.
	Unstretched bool
	// Relative subtracts each place's mean logarithm over time, which leaves change and removes looks.
	Relative bool
}

// Of returns the cells by row, column and then time, with their logarithms in single precision.
func (c Cells) Of(a nd.Array) (*Product, error) {
	if err := checkReal(a); err != nil {
		return nil, err
	}
	a, err := dsp.AlongTime(a)
	if err != nil {
		return nil, err
	}
	if len(a.Shape) == 1 || len(a.Shape) > 3 || min(c.Steps, c.Rows, c.Cols) < 0 || max(c.Steps, c.Rows, c.Cols) > 64 {
		return nil, fmt.Errorf("it is %s, and cells need a matrix or frames, and at most 64 a side", a)
	}
	size, grid, features := [3]int{0, 96, 64}, [3]int{1, cmp.Or(c.Rows, 6), cmp.Or(c.Steps, 4)}, matrixFeatures
	if len(a.Shape) == 3 {
		size, grid, features = [3]int{16, 24, 24}, [3]int{cmp.Or(c.Steps, 4), cmp.Or(c.Rows, 3), cmp.Or(c.Cols, 2)}, videoFeatures
	} else if a.Shape[0] < 48 {
		size = [3]int{0, 34, 32}
	}
	if c.Unstretched {
		size = [3]int{}
	}
	a, err = dsp.Resize(a, size[0], size[1], size[2])
	if err != nil {
		return nil, err
	}
	if _, err := nd.Count(len(a.Re), 11); err != nil {
		return nil, err
	}
	a, _ = dsp.Blur(a, 0.7) // its shape is sound
	simd.Scale(1/max(linalg.MaxAbs(a.Re), 1e-300), a.Re)

	planes := features(a)
	logs := nd.NewMatrix(grid[0]*grid[1]*grid[2], len(planes)*(len(planes)+1)/2)
	steps := cmp.Or(c.Steps, 4)
	for k, moment := range secondMoments(a, planes, grid) {
		if len(a.Shape) == 2 {
			centreOffsets(moment, (float64(k/steps)+0.5)/float64(grid[1]), (float64(k%steps)+0.5)/float64(steps))
		} else {
			k = k%(grid[1]*grid[2])*steps + k/(grid[1]*grid[2]) // time goes last
		}
		e, err := linalg.SymmetricEigen(moment)
		if err != nil {
			return nil, err
		}
		ridge := 0.01 * sumOf(e.Values, math.Abs) / float64(moment.Rows)
		copy(logs.Row(k), vectorOf(e.Func(func(v float64) float64 { return math.Log(v + ridge) })).values)
	}
	for top := 0; c.Relative && top < logs.Rows; top += steps {
		linalg.CentreColumns(logs.RowRange(top, top+steps))
	}
	for i, v := range logs.Data {
		logs.Data[i] = float64(float32(v))
	}
	return NewProduct(logs)
}

// constantFeature lets a second moment hold the means too.
const constantFeature = 0.3

// matrixFeatures returns 11 planes: half the row and column as shares of the picture,
// I, 3 I_t, 3 I_f, 3|I_t|, 3|I_f|, 6 I_tt, 6 I_ff, 6 I_tf, and the constant.
func matrixFeatures(a nd.Array) [][]float64 {
	_, rows, cols := a.Dims()
	down, across := make([]float64, len(a.Re)), make([]float64, len(a.Re))
	for i := range down {
		down[i], across[i] = (float64(i/cols)+0.5)/float64(2*rows), (float64(i%cols)+0.5)/float64(2*cols)
	}
	t, f := dsp.Slope(a, 1), dsp.Slope(a, 0)
	simd.Scale(3, t.Re)
	simd.Scale(3, f.Re)
	planes := [][]float64{down, across, a.Re, t.Re, f.Re, absolute(t.Re), absolute(f.Re), dsp.Slope(t, 1).Re, dsp.Slope(f, 0).Re, dsp.Slope(t, 0).Re}
	for _, second := range planes[7:] {
		simd.Scale(2, second)
	}
	return append(planes, slices.Repeat([]float64{constantFeature}, len(a.Re)))
}

// centreOffsets makes the first two features offsets from a cell's centre, by subtracting multiples of the constant.
func centreOffsets(moment *nd.Matrix, down, across float64) {
	shift := nd.Identity(moment.Rows)
	shift.Set(0, moment.Rows-1, -down/2/constantFeature)
	shift.Set(1, moment.Rows-1, -across/2/constantFeature)
	*moment = *linalg.MulSymmetric(linalg.N(product(shift, moment)), linalg.T(shift))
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
		mean, square = mean+sumOf(plane, func(v float64) float64 { return v })/count, square+simd.Dot(plane, plane)/count
	}
	for _, plane := range planes {
		simd.Scale(1/math.Sqrt(max(square-mean*mean, 1e-20)), plane)
	}
	return append(planes, slices.Repeat([]float64{1}, len(a.Re)))
}

func absolute(x []float64) []float64 {
	out := make([]float64, len(x))
	for i, v := range x {
		out[i] = math.Abs(v)
	}
	return out
}

// secondMoments pools the product of each two planes over a grid, one axis at a time.
func secondMoments(a nd.Array, planes [][]float64, grid [3]int) []*nd.Matrix {
	frames, rows, cols := a.Dims()
	overFrames, overRows, overCols := dsp.CellWeights(frames, grid[0], 0.6), dsp.CellWeights(rows, grid[1], 0.6), dsp.CellWeights(cols, grid[2], 0.6)
	moments := make([]*nd.Matrix, grid[0]*grid[1]*grid[2])
	for k := range moments {
		moments[k] = nd.NewMatrix(len(planes), len(planes))
	}
	both, byStep, byRow := nd.NewMatrix(frames, rows*cols), nd.NewMatrix(grid[0], rows*cols), nd.NewMatrix(grid[1], cols)
	if frames == 1 && grid[0] == 1 {
		byStep = both
	}
	for i, x := range planes {
		for j, y := range planes[:i+1] {
			if f64.Mul(both.Data, x, y); byStep != both {
				linalg.Sum{A: linalg.N(overFrames), B: linalg.N(both)}.Set(byStep)
			}
			for step := range grid[0] {
				linalg.Sum{A: linalg.N(overRows), B: linalg.N(&nd.Matrix{Rows: rows, Cols: cols, Data: byStep.Row(step)})}.Set(byRow)
				for k := range grid[1] * grid[2] {
					moments[step*grid[1]*grid[2]+k].Set(i, j, simd.Dot(byRow.Row(k/grid[2]), overCols.Row(k%grid[2])))
				}
			}
		}
	}
	for _, m := range moments {
		linalg.Mirror(m)
	}
	return moments
}
