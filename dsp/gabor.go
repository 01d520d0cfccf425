package dsp

import (
	"fmt"
	"math"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// MaxGaborSide is the longest side that Gabor takes.
const MaxGaborSide = 1024

// Gabor describes a matrix by how strongly each cell of a grid answers to ripples of
// several sizes and directions. Each complex answer is split into its four signed
// halves, so a rising ridge differs from a falling one, and then averaged over the cell.
type Gabor struct {
	// Rows of 0 keeps the rows apart, as channels, and filters along time alone.
	Rows, Cols int
	Scales     int // deviations of 1, 2, 4… entries; a ripple's period is 3.3 deviations
	Angles     int
}

// Apply returns the square roots of those averages, as one vector in single precision. It ignores the gain.
func (g Gabor) Apply(a nd.Array) (nd.Array, error) {
	a, err := matrixAlongTime(a)
	if err != nil {
		return a, err
	}
	_, rows, cols := a.Dims()
	if max(rows, cols, g.Rows, g.Cols, g.Angles) > MaxGaborSide || min(g.Rows+1, g.Cols, g.Scales, g.Angles) < 1 || g.Scales > 10 {
		return a, fmt.Errorf("it is %s, and the filters take at most %d a side; put resize or focus first", a, MaxGaborSide)
	}
	picture := (&nd.Matrix{Rows: rows, Cols: cols, Data: a.Re}).Clone()
	simd.Scale(1/max(linalg.MaxAbs(a.Re), 1e-300), picture.Data)
	var out []float64
	for scale := range g.Scales {
		sigma := math.Ldexp(1, scale)
		down := func(frequency float64) *ripple { return rippleOf(rows, sigma, frequency) }
		angles := g.Angles
		if g.Rows == 0 {
			down, angles = func(float64) *ripple { return nil }, 1
		}
		smooth, _ := answer(picture, down(0), rippleOf(cols, sigma, 0))
		poolRows, poolCols := nd.Identity(rows), CellWeights(smooth.Cols, g.Cols, 0.5)
		if g.Rows > 0 {
			poolRows = CellWeights(smooth.Rows, g.Rows, 0.5)
		}
		half := nd.NewMatrix(smooth.Rows, smooth.Cols)
		for k := range angles {
			sin, cos := math.Sincos(math.Pi * float64(k) / float64(angles))
			across, along := down(0.3/sigma*sin), rippleOf(cols, sigma, 0.3/sigma*cos)
			re, im := answer(picture, across, along)
			simd.Axpy(-math.Exp(-2*math.Pow(math.Pi*envelope*0.3, 2)), smooth.Data, re.Data) // so that a constant gives 0
			for _, part := range []*nd.Matrix{re, im} {
				for _, sign := range []float64{1, -1} {
					for i, v := range part.Data {
						half.Data[i] = (math.Abs(v) + sign*v) / 2
					}
					out = append(out, linalg.Mul(linalg.N(linalg.Mul(linalg.N(poolRows), linalg.N(half))), linalg.T(poolCols)).Data...)
				}
			}
		}
	}
	for i, v := range out {
		out[i] = float64(float32(math.Sqrt(v)))
	}
	return nd.Real(out).WithRoles(nd.Column), nil
}
