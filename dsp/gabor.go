package dsp

import (
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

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
		out = append(out, g.atScale(picture, math.Ldexp(1, scale))...)
	}
	for i, v := range out {
		out[i] = float64(float32(math.Sqrt(v)))
	}
	return nd.Real(out).WithRoles(nd.Column), nil
}

const (
	envelope = 0.9 // the Gaussian's deviation, over the scale
	cycles   = 0.3 // of the ripple, in one scale
)

// atScale returns the averages for each angle in turn.
func (g Gabor) atScale(picture *nd.Matrix, sigma float64) []float64 {
	down := func(frequency float64) ripple { return rippleOf(picture.Rows, sigma, frequency) }
	angles := g.Angles
	if g.Rows == 0 {
		down, angles = func(float64) ripple { return ripple{} }, 1
	}
	smooth := down(0).realDown(rippleOf(picture.Cols, sigma, 0).realAlong(picture))
	p := pool{cols: CellWeights(smooth.Cols, g.Cols, 0.5), scratch: nd.NewMatrix(smooth.Rows, smooth.Cols)}
	if g.Rows > 0 {
		p.rows = CellWeights(smooth.Rows, g.Rows, 0.5)
	}
	simd.Scale(math.Exp(-2*math.Pow(math.Pi*envelope*cycles, 2)), smooth.Data) // what a constant would answer

	byAngle := make([][]float64, angles)
	for k := 0; 2*k <= angles && k < angles; k++ {
		sin, cos := math.Sincos(math.Pi * float64(k) / float64(angles))
		across, along := down(cycles/sigma*sin), rippleOf(picture.Cols, sigma, cycles/sigma*cos)
		x, y := along.realAlong(picture), along.imagAlong(picture)
		// The answer is (across.re + i across.im)' (x + i y).
		// The mirrored angle has −y for y, and so the same products.
		rx, ry, ix, iy := across.realDown(x), across.realDown(y), across.imagDown(x), across.imagDown(y)
		simd.Axpy(-1, smooth.Data, rx.Data)
		byAngle[k] = slices.Concat(p.halves(rx, -1, iy), p.halves(ix, 1, ry))
		if mirrored := angles - k; mirrored != k && k > 0 {
			byAngle[mirrored] = slices.Concat(p.halves(rx, 1, iy), p.halves(ix, -1, ry))
		}
	}
	return slices.Concat(byAngle...)
}

// A pool averages over the cells of a grid. With no rows, it keeps them apart.
type pool struct{ rows, cols, scratch *nd.Matrix }

// halves returns the averages of the positive half of a + sign·b, and then those of the negative half.
func (p pool) halves(a *nd.Matrix, sign float64, b *nd.Matrix) (averages []float64) {
	half := p.scratch
	for _, side := range []float64{1, -1} {
		copy(half.Data, a.Data)
		simd.Axpy(sign, b.Data, half.Data)
		simd.Scale(side, half.Data)
		f64.ReLU(half.Data, half.Data)
		pooled := half
		if p.rows != nil {
			pooled = linalg.Mul(linalg.N(p.rows), linalg.N(half))
		}
		averages = append(averages, linalg.Mul(linalg.N(pooled), linalg.T(p.cols)).Data...)
	}
	return averages
}
