package reduce

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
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

// A Code maps x to round(Gains · Basis (x − Mean)). Its own numbers take little room too.
type Code struct {
	Window geom.Window
	Mean   []float64      // in single precision
	Basis  []*geom.Vector // its rows, of whole numbers that fit a byte; nil stands for the identity
	Gains  []float64      // for each row of Basis, or one for all if that is nil
}

const (
	// LargestInByte is the largest size of a signed byte.
	LargestInByte = 127

	fewestLevels  = 64
	roundingShare = 0.002   // of the variance, that rounding may add
	smallEnough   = 1 << 18 // numbers in all the vectors, which are then not worth a basis
	basisPasses   = 2
)

// Fit takes the vectors in the rows of x, which it centres, as they fill a window.
// total is how many vectors the Code will store, of which these may be a sample.
func (c Compress) Fit(ctx context.Context, window geom.Window, x *nd.Matrix, total int) (*Code, error) {
	if c.Dim < 0 || !(c.Levels >= 0) || x.Rows == 0 || x.Cols != window.Size() {
		return nil, errors.New("the vectors must fill the window, and no setting can be negative")
	}
	code := &Code{Window: window, Mean: linalg.CentreColumns(x), Gains: []float64{1}}
	var lengths []float64
	for i := range x.Rows {
		if length := linalg.Norm(x.Row(i)); length > 0 {
			lengths = append(lengths, length)
		}
	}
	if lengths == nil {
		return nil, errors.New("the training samples are all the same")
	}
	typical, kept := linalg.Median(lengths), x.Cols
	if c.Shortens(x.Cols, total) {
		basis, err := c.basis(ctx, x)
		if err != nil {
			return nil, err
		}
		code.Gains, kept = Quantise(basis, LargestInByte), basis.Rows
		narrow := make([]int8, len(basis.Data))
		for i, v := range basis.Data {
			narrow[i] = int8(v)
		}
		code.Basis = geom.ByteVectors(narrow, basis.Cols)
	}
	levels := c.Levels
	if levels == 0 { // each coordinate gains a variance of step² / 12
		levels = max(fewestLevels, math.Sqrt(float64(kept)/12/roundingShare))
	}
	simd.Scale(levels/typical, code.Gains)
	if code.Basis != nil && c.Levels == 0 {
		code.squeeze(x)
	}
	for k, mean := range code.Mean {
		if single := float64(float32(mean)); math.Abs(single-mean) < typical/levels {
			code.Mean[k] = single
		}
	}
	return code, nil
}

// squeeze makes the steps a little coarser, if the codes of the centred vectors in x then fit a byte.
// The largest codes are those of the leading directions.
func (c *Code) squeeze(x *nd.Matrix) {
	const leading, mostCoarser = 6, 1.5
	rows := geom.Window{x.Cols}.Rows(c.Basis[:min(leading, len(c.Basis))])
	products, largest := linalg.Mul(linalg.N(x), linalg.T(rows)).T(), 0.0
	for k := range products.Rows {
		largest = max(largest, c.Gains[k]*linalg.MaxAbs(products.Row(k)))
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

// basis finds orthonormal rows near the leading principal components, by subspace iteration from a random start.
func (c Compress) basis(ctx context.Context, x *nd.Matrix) (basis *nd.Matrix, err error) {
	rng := rand.New(rand.NewPCG(c.Seed, 6))
	mixes := nd.NewMatrix(x.Rows, c.Dim)
	for i := range mixes.Data {
		mixes.Data[i] = rng.NormFloat64()
	}
	for pass := range basisPasses {
		if pass > 0 {
			if mixes, err = linalg.Product(ctx, linalg.N(x), linalg.T(basis)); err != nil {
				return nil, err
			}
		}
		if basis, err = linalg.Product(ctx, linalg.T(mixes), linalg.N(x)); err != nil {
			return nil, err
		}
		basis = independentRows(basis)
	}
	return basis, nil
}

// independentRows makes the rows orthonormal, up to the first that adds nothing to those before it.
func independentRows(m *nd.Matrix) *nd.Matrix {
	const leastLeft = 1e-10
	for i := range m.Rows {
		before := linalg.Norm(m.Row(i))
		if linalg.Orthogonalise(m.Row(i), m.RowRange(0, i)) <= leastLeft*before && i > 0 {
			return m.RowRange(0, i)
		}
	}
	return m
}

// Quantise replaces each row by whole numbers up to largest in size, and returns the steps that they count.
func Quantise(m *nd.Matrix, largest float64) (steps []float64) {
	for i := range m.Rows {
		row := m.Row(i)
		step := linalg.MaxAbs(row) / largest
		steps = append(steps, step)
		for k, v := range row {
			if step > 0 {
				row[k] = math.Round(v / step)
			}
		}
	}
	return steps
}

// Apply returns the code of each vector in a row. A row's bits do not depend on the other vectors.
func (c *Code) Apply(ctx context.Context, vectors ...*geom.Vector) (*nd.Matrix, error) {
	codes := nd.NewMatrix(len(vectors), cmp.Or(len(c.Basis), c.Window.Size()))
	err := c.Window.Strips(ctx, vectors, func(left int, strip *nd.Matrix) error {
		for i := range strip.Rows {
			simd.Axpy(-1, c.Mean[left:][:strip.Cols], strip.Row(i))
			if c.Basis == nil {
				copy(codes.Row(i)[left:], strip.Row(i))
			}
		}
		return c.addProducts(ctx, strip, left, codes)
	})
	if err != nil {
		return nil, err
	}
	for i := range codes.Rows {
		row := codes.Row(i)
		for k, v := range row {
			row[k] = math.Round(v * c.Gains[min(k, len(c.Gains)-1)])
		}
	}
	return codes, nil
}

// addProducts adds to the codes what one strip of the vectors gives. It widens only a few rows of the basis at a time.
func (c *Code) addProducts(ctx context.Context, strip *nd.Matrix, left int, codes *nd.Matrix) error {
	const rowsAtOnce = 32
	for top := 0; top < len(c.Basis); top += rowsAtOnce {
		rows := c.Basis[top:min(top+rowsAtOnce, len(c.Basis))]
		part := nd.NewMatrix(strip.Rows, len(rows))
		err := geom.Window{c.Window.Size()}.Strips(ctx, rows, func(_ int, whole *nd.Matrix) error {
			same := linalg.T(whole).RowRange(left, left+strip.Cols) // vectors of one axis come in one strip
			return linalg.Sum{A: linalg.N(strip), B: same}.AddParallel(ctx, part)
		})
		if err != nil {
			return err
		}
		for i := range part.Rows {
			simd.Axpy(1, part.Row(i), codes.Row(i)[top:][:part.Cols])
		}
	}
	return nil
}
