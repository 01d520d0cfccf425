package geom

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Shrinkage is a rule for how far to pull correlations towards 0.
type Shrinkage int

const (
	OAS        Shrinkage = iota // oracle approximating shrinkage (Chen et al., 2010), as scikit-learn has it
	LedoitWolf                  // Ledoit and Wolf (2004)
)

// Covariance describes a signal by the covariance of its channels. The zero value is a good default.
//
// Shrinkage works on channels scaled to unit variance, and scales them back, so
// small channels survive beside large ones. A complex signal gives the real
// embedding [Re −Im; Im Re] of its Hermitian covariance.
type Covariance struct {
	Shrinkage Shrinkage
	// Ridge, if positive, replaces shrinkage: divide by n − 1, and add Ridge · trace to the diagonal.
	Ridge     float64
	Uncentred bool
	// Lags adds as many copies of the channels, each Delay time samples after the last.
	Lags, Delay int
}

// signalCopies are used again while they are in the cache, as a covariance costs little more than a fresh copy does.
var signalCopies linalg.Scratch[float64]

// Of returns the covariance of a signal, or of the pixels of frames, and its rank before any shrinkage.
func (c Covariance) Of(a nd.Array) (spd *SPD, rank int, err error) {
	const tolerance = 1e-10
	spd, err = c.of(a, func(correlation *nd.Matrix) { rank = linalg.Rank(correlation, tolerance) })
	return spd, rank, err
}

// OfAnyRank is Of without the time that it takes to find the rank.
func (c Covariance) OfAnyRank(a nd.Array) (*SPD, error) { return c.of(a, func(*nd.Matrix) {}) }

// of shows the correlation matrix to a function, on the way.
func (c Covariance) of(a nd.Array, see func(correlation *nd.Matrix)) (*SPD, error) {
	space := signalCopies.Borrow(0, 0) // channels grows it
	defer space.Return()
	x, n, err := c.channels(a, &space.Data)
	if err != nil {
		return nil, err
	}
	// Each channel becomes a unit vector, so x x' is the correlation.
	lengths, live, meanLog := make([]float64, x.Rows), 0, 0.0
	for i := range lengths {
		if peak := linalg.MaxAbs(x.Row(i)); peak > 1e-300 {
			simd.Scale(1/peak, x.Row(i))
			lengths[i] = linalg.Norm(x.Row(i))
			simd.Scale(1/lengths[i], x.Row(i))
			lengths[i] *= peak
			live, meanLog = live+1, meanLog+math.Log(lengths[i])
		}
	}
	if live == 0 {
		return nil, errors.New("every channel is flat, so it has no covariance")
	}
	s := linalg.MulSymmetric(linalg.N(x), linalg.T(x))
	see(s)
	divisor, ridge, shrinkage := float64(n), 0.0, 0.0
	if c.Ridge > 0 {
		if !c.Uncentred {
			divisor--
		}
		ridge = c.Ridge * simd.Dot(lengths, lengths) / divisor
	} else {
		shrinkage = max(1e-8, min(1, c.Shrinkage.amount(x, s, float64(live))))
		for i, length := range lengths {
			if length == 0 { // a flat channel sits well under the others
				lengths[i] = 1e-3 * math.Exp(meanLog/float64(live))
			}
		}
	}
	for i, length := range lengths {
		for j := range i {
			s.Set(i, j, (1-shrinkage)*s.At(i, j)*length*lengths[j]/divisor)
		}
		s.Set(i, i, length*length/divisor+ridge)
	}
	if err := linalg.Mirror(s).Check(); err != nil {
		return nil, err
	}
	spd, err := newSymmetricSPD(s)
	if err == nil && c.Ridge >= leastRidgeForFewColumns && x.Cols < x.Rows {
		factor := x.Clone()
		for i, length := range lengths {
			simd.Scale(length/math.Sqrt(divisor*ridge), factor.Row(i))
		}
		spd.logVector = sync.OnceValues(func() (*Vector, error) { return logOfFewColumns(factor, ridge) })
	}
	return spd, err
}

// leastRidgeForFewColumns is a share of the trace. Under it, squaring the factor would lose the small eigenvalues.
const leastRidgeForFewColumns = 1e-6

// logOfFewColumns returns the LogVector of r (I + F F'), from the eigenpairs of the smaller F'F:
//
//	log r · I + Σ log(1 + λ) / λ · (F v)(F v)'
func logOfFewColumns(f *nd.Matrix, r float64) (*Vector, error) {
	e, err := linalg.SymmetricEigen(linalg.MulSymmetric(linalg.T(f), linalg.N(f)))
	if err != nil {
		return nil, err
	}
	e.Vectors = linalg.Mul(linalg.N(e.Vectors), linalg.T(f))
	log := e.Func(func(lambda float64) float64 {
		if lambda <= 0 {
			return 1
		}
		return math.Log1p(lambda) / lambda
	})
	logRidge := math.Log(r)
	for i := range log.Rows {
		log.Row(i)[i] += logRidge
	}
	return vectorOf(log), nil
}

// channels returns a copy of the signal as real rows, lagged and centred, and its length in time.
// The copy may lie in space.
func (c Covariance) channels(a nd.Array, space *[]float64) (*nd.Matrix, int, error) {
	if err := a.Check(); err != nil {
		return nil, 0, err
	}
	a, _ = dsp.AlongTime(a) // its shape is sound
	length := a.Length()
	rows := len(a.Re) / length
	a = a.MoveAxis(a.TimeAxis(), len(a.Shape)-1)
	a.Axes = nil // whatever is not time is a channel
	delay, parts := max(1, c.Delay), 1
	if a.IsComplex() {
		parts = 2
	}
	if c.Lags < 0 || c.Lags > MaxOrder || length-c.Lags*delay < 2 {
		return nil, 0, fmt.Errorf("%d time samples are too few for a covariance with %d lags", length, c.Lags)
	}
	if err := checkOrder(parts * rows * (c.Lags + 1)); err != nil {
		return nil, 0, fmt.Errorf("%w, or transpose if time runs down the rows", err)
	}
	n := length - c.Lags*delay
	if _, err := nd.Count(parts*rows*(c.Lags+1), parts*n); err != nil {
		return nil, 0, err
	}
	lagged := slices.Grow((*space)[:0], parts*rows*(c.Lags+1)*n)
	*space = lagged
	a = a.Map([]int{rows * (c.Lags + 1), n}, func(x []float64) []float64 {
		start := len(lagged)
		for i := range rows * (c.Lags + 1) {
			lagged = append(lagged, x[i%rows*length+i/rows*delay:][:n]...)
			if !c.Uncentred {
				dsp.RemoveMean(lagged[len(lagged)-n:])
			}
		}
		return lagged[start:]
	})
	return realEmbedding(a), n, nil
}

// realEmbedding returns a real matrix as it is, and a complex one as [Re −Im; Im Re].
func realEmbedding(a nd.Array) *nd.Matrix {
	rows, cols := a.Shape[0], a.Shape[1]
	if !a.IsComplex() {
		return &nd.Matrix{Rows: rows, Cols: cols, Data: a.Re}
	}
	m := nd.NewMatrix(2*rows, 2*cols)
	for i := range rows {
		row := a.Slice(i)
		copy(m.Row(i), row.Re)
		simd.Axpy(-1, row.Im, m.Row(i)[cols:])
		copy(m.Row(rows+i), slices.Concat(row.Im, row.Re))
	}
	return m
}

// amount returns the share of the identity to mix in, for p unit rows x with correlation r.
func (rule Shrinkage) amount(x, r *nd.Matrix, p float64) float64 {
	n, squares := float64(x.Cols), simd.Dot(r.Data, r.Data)
	if squares <= p {
		return 1
	}
	if rule == OAS { // (|R|² + p²) / ((n + 1)(|R|² − p))
		return (squares + p*p) / ((n + 1) * (squares - p))
	}
	return linalg.LedoitWolf(x, squares, p)
}

// ImageSetCovariance describes frames C_j by Σ (C_j − M)(C_j − M)' / (n − 1), where M
// is their mean, with ridge · trace added to the diagonal. Its order is their height.
func ImageSetCovariance(frames nd.Array, ridge float64) (*SPD, error) {
	if err := frames.Check(); err != nil {
		return nil, err
	}
	frames, _ = dsp.AlongTime(frames) // its shape is sound
	if len(frames.Shape) != 3 || frames.Shape[0] < 2 || frames.IsComplex() {
		return nil, fmt.Errorf("it is %s, and two or more real frames are needed", frames)
	}
	count, rows, cols := frames.Dims()
	if err := checkOrder(rows); err != nil {
		return nil, err
	}
	centred, _ := dsp.Center(frames) // its shape is sound
	s := nd.NewMatrix(rows, rows)
	for j := range count {
		c := &nd.Matrix{Rows: rows, Cols: cols, Data: centred.Slice(j).Re}
		linalg.Sum{A: linalg.N(c), B: linalg.T(c), Lower: true}.Add(s)
	}
	trace := simd.Dot(centred.Re, centred.Re)
	if trace == 0 {
		return nil, errors.New("the frames are all the same, so they have no covariance")
	}
	for i := range rows {
		s.Set(i, i, s.At(i, i)+ridge*trace)
	}
	return NewSPD(scaled(linalg.Mirror(s), 1/float64(count-1)))
}

// AsSPD takes an array that is a covariance already, real or Hermitian. If it is
// singular to within its rounding, as one of low rank is, the diagonal grows by
// a small share and lifted is true.
func AsSPD(a nd.Array) (spd *SPD, lifted bool, err error) {
	if err := a.Check(); err != nil {
		return nil, false, err
	}
	if len(a.Shape) != 2 || a.Shape[0] != a.Shape[1] {
		return nil, false, fmt.Errorf("it is %s, and a square matrix is needed; cov makes one of a signal", a)
	}
	x, err := symmetricCopy(realEmbedding(a))
	if err != nil {
		return nil, false, err
	}
	rounding := 0x1p-24
	if !linalg.FitsSingle(x.Data) {
		rounding = 0x1p-53
	}
	l, pivot := linalg.Cholesky(x)
	if lifted = pivot < 8*float64(x.Rows)*rounding; lifted {
		mean := 0.0
		for i := range x.Rows {
			mean += x.At(i, i) / float64(x.Rows)
		}
		for i := range x.Rows {
			x.Set(i, i, cmp.Or(x.At(i, i), 1e-6*mean)*(1+1e-4))
		}
		if l, pivot = linalg.Cholesky(x); pivot == 0 {
			return nil, false, errNotDefinite
		}
	}
	spd, err = newSPD(x, l)
	return spd, lifted, err
}
