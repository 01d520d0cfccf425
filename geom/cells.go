package geom

import (
	"cmp"
	"fmt"
	"math"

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
	const mostPlanes, mostPairs = 11, 66
	_, _, cols := a.Dims()
	if _, err := nd.Count(len(a.Re), mostPlanes); err != nil {
		return nil, err
	}
	if _, err := nd.Count(mostPairs, grid[0], grid[1], cols); err != nil {
		return nil, err
	}
	a, _ = dsp.Blur(a, 0.7) // its shape is sound
	simd.Scale(1/max(linalg.MaxAbs(a.Re), 1e-300), a.Re)

	moments := secondMoments(a, features(a), grid)
	steps := cmp.Or(c.Steps, 4)
	if len(a.Shape) == 2 {
		centreOffsets(moments, grid[1], steps)
	}
	logs := ridgedLogs(moments)
	if len(a.Shape) == 3 {
		logs = timeLast(logs, steps)
	}
	for top := 0; c.Relative && top < logs.Rows; top += steps {
		linalg.CentreColumns(logs.RowRange(top, top+steps))
	}
	for i, v := range logs.Data {
		logs.Data[i] = float64(float32(v))
	}
	return NewProduct(logs)
}

// ridgeShare is the share of a cell's mean eigenvalue that is added to its diagonal.
// In units of that ridge, the eigenvalues of 11 features lie from 1 to 1101, as linalg's logarithms need.
const ridgeShare = 0.01

// ridgedLogs returns the LogVector of each moment in a row. It overwrites the moments.
//
//	log(M + r I) = log(M / r + I) + log(r) I
func ridgedLogs(moments linalg.Stack) *nd.Matrix {
	order, ridges := moments.Order, make([]float64, moments.Cols)
	for i := range order {
		simd.Axpy(ridgeShare/float64(order), moments.Entry(i, i), ridges)
	}
	for entry := range moments.Rows {
		f64.Div(moments.Row(entry), moments.Row(entry), ridges)
	}
	for i := range order {
		f64.AddScalar(moments.Entry(i, i), moments.Entry(i, i), 1)
	}
	moments.Logs()
	logRidges := make([]float64, len(ridges))
	for k, ridge := range ridges {
		logRidges[k] = math.Log(ridge)
	}
	upper := &nd.Matrix{Rows: moments.Rows, Cols: moments.Cols, Data: make([]float64, 0, len(moments.Data))}
	for i := range order {
		simd.Axpy(1, logRidges, moments.Entry(i, i))
		upper.Data = append(upper.Data, moments.Entry(i, i)...)
		for j := i + 1; j < order; j++ {
			simd.Scale(math.Sqrt2, moments.Entry(i, j))
			upper.Data = append(upper.Data, moments.Entry(i, j)...)
		}
	}
	return upper.T()
}

// timeLast reorders rows that go by step and then by place.
func timeLast(logs *nd.Matrix, steps int) *nd.Matrix {
	places, out := logs.Rows/steps, nd.NewMatrix(logs.Rows, logs.Cols)
	for k := range logs.Rows {
		copy(out.Row(k%places*steps+k/places), logs.Row(k))
	}
	return out
}
