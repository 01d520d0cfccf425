package dsp

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tphakala/simd/f32"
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
	picture := newPlane(rows, cols)
	defer picture.Return()
	scaled, gain := make([]float64, cols), 1/max(linalg.MaxAbs(a.Re), 1e-300)
	for r := range rows {
		f64.Scale(scaled, a.Re[r*cols:][:cols], gain)
		simd.Convert(picture.Row(r), scaled)
	}
	if g.Rows == 0 {
		g.Angles = 1
	}
	perScale := g.Angles * halvesOfAnswer * cmp.Or(g.Rows, rows) * g.Cols
	averages := make([]float32, g.Scales*perScale)
	for scale := range g.Scales {
		s := gaborScale{Gabor: g, picture: picture.Table, rows: rows, cols: cols, sigma: math.Ldexp(1, scale)}
		s.average(averages[scale*perScale:][:perScale])
	}
	f32.Sqrt(averages, averages)
	out := make([]float64, len(averages))
	simd.Convert(out, averages)
	return nd.Real(out).WithRoles(nd.Column), nil
}

// halvesOfAnswer counts the positive and negative halves of its real part, and then those of its imaginary part.
const halvesOfAnswer = 4

// A gaborScale filters a picture with the ripples of one size.
type gaborScale struct {
	Gabor
	picture    plane
	rows, cols int
	sigma      float64
}

// average fills in the averages for each angle in turn.
func (s gaborScale) average(averages []float32) {
	perAngle := len(averages) / s.Angles
	pool := newPool(s.outputRows(), s.Rows, outputsOf(s.cols, s.sigma), s.Cols)
	defer pool.release()

	smooth, none := s.filter(wave{along, s.cols, s.sigma, 0}.ripple().re, 0)
	defer smooth.Return()
	none.Return()
	answerToConstant := math.Exp(-2 * math.Pow(math.Pi*envelope*cycles, 2))
	f32.Scale(smooth.Data, smooth.Data, float32(answerToConstant))

	for k := 0; 2*k <= s.Angles && k < s.Angles; k++ {
		sin, cos := math.Sincos(math.Pi * float64(k) / float64(s.Angles))
		// The answer is (r + i q)(x + i y), where x + i y comes of filtering along, and r + i q filters down.
		// The mirrored angle has −y for y, and so the same products.
		first := wave{along, s.cols, s.sigma, cycles / s.sigma * cos}.ripple()
		rx, qx := s.filter(first.re, cycles/s.sigma*sin)
		ry, qy := s.filter(first.im, cycles/s.sigma*sin)
		f32.Sub(rx.Data, rx.Data, smooth.Data)

		into := averages[k*perAngle:]
		pool.halves(into, f32.Sub, rx.Table, qy.Table)
		pool.halves(into[perAngle/2:], f32.Add, qx.Table, ry.Table)
		if mirrored := s.Angles - k; mirrored != k && k > 0 {
			into = averages[mirrored*perAngle:]
			pool.halves(into, f32.Add, rx.Table, qy.Table)
			pool.halves(into[perAngle/2:], f32.Sub, qx.Table, ry.Table)
		}
		for _, loan := range [...]*linalg.Loan[float32]{rx, qx, ry, qy} {
			loan.Return()
		}
	}
}

func (s gaborScale) outputRows() int {
	if s.Rows == 0 {
		return s.rows
	}
	return outputsOf(s.rows, s.sigma)
}

// filter runs a band along the picture, and then both parts of a ripple down it, unless the rows are kept apart.
func (s gaborScale) filter(first band, frequencyDown float64) (re, im *linalg.Loan[float32]) {
	cols := outputsOf(s.cols, s.sigma)
	re, im = newPlane(s.outputRows(), cols), newPlane(s.outputRows(), cols)
	if s.Rows == 0 || first.isZero() {
		first.add(re.Table, s.picture)
		return re, im
	}
	between := newPlane(s.rows, cols)
	defer between.Return()
	first.add(between.Table, s.picture)
	second := wave{down, s.rows, s.sigma, frequencyDown}.ripple()
	second.re.add(re.Table, between.Table)
	second.im.add(im.Table, between.Table)
	return re, im
}
