package reduce

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tphakala/simd/f32"
	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Compress turns vectors into a few small whole numbers, whose distances are nearly in proportion to the vectors' own.
type Compress struct {
	// Dim is how many directions to keep, those in which the vectors vary most. All are kept if it is 0,
	// or if a basis would not save much room.
	Dim int
	// Levels is how many steps of rounding make up the median vector's distance from the mean. 0 picks enough.
	Levels float64
	Seed   uint64
}

const (
	// LargestInByte is the largest size of a signed byte.
	LargestInByte = 127

	fewestLevels  = 64
	roundingShare = 0.002   // of the variance, that rounding may add
	smallEnough   = 1 << 18 // numbers in all the vectors, which are then not worth a basis
	enoughForMean = 128     // vectors; no distance depends on the mean, so it need only lie near the middle
)

var centredScratch linalg.Scratch[float32]

// Fit finds the Code of some vectors. It passes over wild ones, which would set the steps and drown the directions.
func (c Compress) Fit(ctx context.Context, vectors []*geom.Vector) (*Code, error) {
	if c.Dim < 0 || !(c.Levels >= 0) {
		return nil, errors.New("no setting can be negative")
	}
	window, err := geom.WindowOf(vectors)
	if err != nil {
		return nil, err
	}
	mean, reach := meanAndReach(window, survey.Evenly(vectors, enoughForMean))
	if reach == 0 {
		mean, reach = meanAndReach(window, vectors)
	}
	if reach == 0 {
		return nil, learn.ErrNoSpread
	}
	if !(reach < math.MaxFloat64 && 1/reach < math.MaxFloat64) {
		return nil, errors.New("the values are too large or too small; scale them first")
	}
	code := &Code{Window: window, Mean: mean, Gains: []float64{1}}
	x := centredScratch.Borrow(len(vectors), window.Size()) // in units of the reach
	defer x.Return()
	if err := code.centre(ctx, x.Table, vectors, 1/reach); err != nil {
		return nil, err
	}
	lengths := lengthsOf(x.Table, reach)
	if tame := withoutWild(window, vectors, lengths); len(tame) < len(vectors) {
		return c.Fit(ctx, tame)
	}
	typical, kept := medianAboveZero(lengths), x.Cols
	if c.Shortens(x.Cols, x.Rows) {
		basis, err := c.basis(ctx, x.Table)
		if err != nil {
			return nil, err
		}
		code.Gains, kept = Quantise(basis, LargestInByte), basis.Rows
		code.Basis = make([]int8, len(basis.Data))
		for i, v := range basis.T().Data {
			code.Basis[i] = int8(v)
		}
	}
	levels := c.Levels
	if levels == 0 { // each coordinate gains a variance of step² / 12
		levels = max(fewestLevels, math.Sqrt(float64(kept)/12/roundingShare))
	}
	simd.Scale(levels/typical, code.Gains)
	if code.Basis != nil && c.Levels == 0 {
		code.squeeze(x.Table, reach)
	}
	for k, mean := range code.Mean {
		if single := float64(float32(mean)); math.Abs(single-mean) < typical/levels {
			code.Mean[k] = single
		}
	}
	return code, nil
}

// meanAndReach returns the mean, and the most by which a value differs from that of the first vector.
// Measuring from the first keeps a large offset out of the sum.
func meanAndReach(window geom.Window, vectors []*geom.Vector) (mean []float64, reach float64) {
	mean = window.Fill(vectors[0]).Re
	shift, row := make([]float64, len(mean)), make([]float64, len(mean))
	for _, v := range vectors {
		window.FillInto(row, v)
		f64.Sub(row, row, mean)
		reach = max(reach, linalg.MaxAbs(row))
		simd.Axpy(1/float64(len(vectors)), row, shift)
	}
	simd.Axpy(1, shift, mean)
	return mean, reach
}

// lengthsOf returns those of the rows of x times unit.
func lengthsOf(x linalg.Table[float32], unit float64) []float64 {
	lengths := make([]float64, x.Rows)
	for i := range lengths {
		lengths[i] = unit * math.Sqrt(simd.SumOfSquares(x.Row(i)))
	}
	return lengths
}

// medianAboveZero is the median of the values that are not 0, or 0 if there are none.
func medianAboveZero(values []float64) float64 {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v == 0 })
	if len(values) == 0 {
		return 0
	}
	return linalg.Median(values)
}

// withoutWild drops the vectors that lie hundreds of usual distances from the mean. lengths has how far each lies.
// A wild one can drag the mean that far from all the rest, so it must also lie well beyond most of them.
// If more than a few lie so far, it drops none: those may be the gestures among samples of silence.
func withoutWild(window geom.Window, vectors []*geom.Vector, lengths []float64) (tame []*geom.Vector) {
	const usualDistances, medianLengths, oneIn = 300, 2, 100
	usual := usualDistance(window, vectors)
	if usual == 0 {
		return vectors
	}
	limit := max(usualDistances*usual, medianLengths*medianAboveZero(lengths))
	for i, v := range vectors {
		if lengths[i] <= limit {
			tame = append(tame, v)
		}
	}
	if len(vectors)-len(tame) > 1+len(vectors)/oneIn {
		return vectors
	}
	return tame
}

// usualDistance is the median among a few pairs that differ. The two of a pair come from far apart in the list.
func usualDistance(window geom.Window, vectors []*geom.Vector) float64 {
	const pairs = 9
	some := survey.Evenly(vectors, 2*pairs)
	a, b := make([]float64, window.Size()), make([]float64, window.Size())
	distances := make([]float64, len(some)/2)
	for k := range distances {
		window.FillInto(a, some[k])
		window.FillInto(b, some[k+len(distances)])
		f64.Sub(a, a, b)
		distances[k] = linalg.Norm(a)
	}
	return medianAboveZero(distances)
}

// squeeze makes the steps a little coarser, if the codes of the centred vectors, which are x times unit,
// then fit a byte. The largest codes are those of the leading directions.
func (c *Code) squeeze(x linalg.Table[float32], unit float64) {
	const leading, mostCoarser = 6, 1.5
	directions := linalg.NewTable[float32](min(leading, len(c.Gains)), x.Cols)
	for k := range directions.Rows {
		for j := range x.Cols {
			directions.Row(k)[j] = float32(c.Basis[j*len(c.Gains)+k])
		}
	}
	largest := 0.0
	for i := range x.Rows {
		for k, gain := range c.Gains[:directions.Rows] {
			largest = max(largest, gain*unit*math.Abs(float64(f32.DotProduct(directions.Row(k), x.Row(i)))))
		}
	}
	if largest > LargestInByte && largest < mostCoarser*LargestInByte {
		simd.Scale(LargestInByte/largest, c.Gains)
	}
}

// Shortens reports whether so many vectors of that size get a basis: it must halve the room that they take.
func (c Compress) Shortens(size, vectors int) bool {
	whole := float64(size) * float64(vectors)
	return c.Dim > 0 && whole > smallEnough && 2*float64(c.Dim)*float64(size+vectors) < whole
}

// basis finds orthonormal rows near the leading principal components, by one step of subspace iteration.
// It starts from random mixtures, into which the vectors are dealt.
func (c Compress) basis(ctx context.Context, x linalg.Table[float32]) (*nd.Matrix, error) {
	const leastNewShare = 1e-12 // of a row's square, under which it is only the rounding of single precision
	rng := rand.New(rand.NewPCG(c.Seed, 6))
	start := linalg.NewTable[float32](c.Dim, x.Cols)
	for turn, i := range rng.Perm(x.Rows) {
		f32.AddScaled(start.Row(turn%c.Dim), float32(rng.NormFloat64()), x.Row(i))
	}
	answers := linalg.NewTable[float32](x.Rows, c.Dim)
	if err := (linalg.SumOf[float32]{A: x.N(), B: start.T()}).AddParallel(ctx, answers); err != nil {
		return nil, err
	}
	mixes := linalg.TableOf[float32](linalg.IndependentRows(answers.Matrix().T(), leastNewShare))
	basis := start.RowRange(0, mixes.Rows)
	clear(basis.Data)
	if err := (linalg.SumOf[float32]{A: mixes.N(), B: x.N()}).AddParallel(ctx, basis); err != nil {
		return nil, err
	}
	rows := linalg.IndependentRows(basis.Matrix(), leastNewShare)
	if rows.Check() != nil {
		return nil, errors.New("a few vectors lie too far from all the others")
	}
	return rows, nil
}

// Quantise replaces each row by whole numbers up to largest in size, and returns the steps that they count.
func Quantise(m *nd.Matrix, largest float64) (steps []float64) {
	for i := range m.Rows {
		row := m.Row(i)
		step := linalg.MaxAbs(row) / largest
		steps = append(steps, step)
		if step > 0 {
			simd.Scale(1/step, row)
			f64.Round(row, row)
		}
	}
	return steps
}
