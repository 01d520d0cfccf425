package geom

import (
	"context"
	"errors"
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A spread is a cost to minimise over M: the mean of Σ term(λ) over the eigenvalues of M⁻¹X_i.
type spread struct {
	term, pull func(lambda float64) float64 // pull is proportional to λ term'(λ)
	// stiffness is the Hessian's factor on the entry that joins two eigenvectors.
	stiffness func(a, b, pullA, pullB float64) float64
}

// A frame is a candidate mean M = G G', seen from which the points are W X W' with W = G⁻¹.
type frame struct {
	spread
	g, w   *nd.Matrix
	bends  []bend // of each W X W'
	cost   float64
	pulled *nd.Matrix // mean pull(W X W'), which is downhill, and 0 at the mean
}

// A bend is one point's part in the Hessian. A rough Hessian only slows Newton's method, so it is in single precision.
type bend struct {
	vectors   linalg.Table[float32] // the eigenvectors, in rows
	stiffness linalg.Table[float32] // of each pair of them
}

// descend repeats M = G exp(t S) G', where S is Newton's step, and t is halved until the cost falls.
func descend(ctx context.Context, points []*SPD, s spread) (*SPD, error) {
	const tolerance, mostSteps = 1e-9, 200
	start, err := startOfMean(points)
	if err != nil {
		return nil, err
	}
	at := frame{spread: s, g: start.factor(), w: start.whitener()}
	if err := at.survey(ctx, points); err != nil {
		return nil, err
	}
	for steps, last := 0, math.Inf(1); steps < mostSteps; steps++ {
		size := linalg.Norm(at.pulled.Data)
		if size < tolerance || size < 1e-5 && size > last/2 { // ill-conditioned points leave a floor of rounding error
			return fromFactor(at.g)
		}
		// Near the mean, each step squares the pull. So the last two foretell the next, and spare a survey.
		foretold := size * (size / last) * (size / last)
		isLast := size < 1e-6 || steps > 0 && size < 1e-3 && foretold < tolerance
		last = size
		step, err := at.newton(ctx, max(min(1e-3, size/100)*size, tolerance/4))
		if err != nil {
			return nil, err
		}
		for t := min(1, 4/linalg.MaxAbs(step.Values)); ; t /= 2 {
			move := func(by float64) *nd.Matrix { return step.Func(func(v float64) float64 { return math.Exp(by * v / 2) }) }
			next := frame{spread: s, g: product(at.g, move(t)), w: product(move(-t), at.w)}
			if isLast && linalg.Norm(step.Values) < 2*size { // a longer step means a flat cost, where that may not hold
				return fromFactor(next.g)
			}
			if err := next.survey(ctx, points); err != nil {
				return nil, err
			}
			if next.cost <= at.cost || size < 1e-3 || t < 1e-3 {
				at = next
				break
			}
		}
	}
	return nil, errors.New("the mean did not converge")
}

// newton solves H S = pulled by conjugate gradients, to the given residual.
func (f *frame) newton(ctx context.Context, tolerance float64) (linalg.Eigen, error) {
	step, residual, direction := nd.NewMatrix(f.g.Rows, f.g.Rows), f.pulled.Clone(), f.pulled.Clone()
	square := simd.Dot(residual.Data, residual.Data)
	for i := 0; i < 50 && square > tolerance*tolerance; i++ {
		bent, err := f.hessianTimes(ctx, direction)
		if err != nil {
			return linalg.Eigen{}, err
		}
		length := square / simd.Dot(direction.Data, bent)
		simd.Axpy(length, direction.Data, step.Data)
		simd.Axpy(-length, bent, residual.Data)
		before := square
		square = simd.Dot(residual.Data, residual.Data)
		simd.Axpy(1, residual.Data, scaled(direction, square/before).Data)
	}
	return linalg.SymmetricEigen(step)
}

// hessianTimes returns mean V_i' (K_i ∘ V_i S V_i') V_i, where K_i holds the stiffnesses.
func (f *frame) hessianTimes(ctx context.Context, direction *nd.Matrix) ([]float64, error) {
	type product = linalg.SumOf[float32]
	n, size := direction.Rows, linalg.MaxAbs(direction.Data)
	side := linalg.RoundUp(n, bendSide)
	s := padded(scaled(direction.Clone(), 1/size), side)
	total, err := par.Sum(ctx, len(f.bends), 16, side*side, func(lo, hi int, sum []float64) error {
		half, inner := linalg.NewTable[float32](side, side), linalg.NewTable[float32](side, side)
		all := linalg.NewTable[float32](side, side)
		for _, b := range f.bends[lo:hi] {
			v := b.vectors
			clear(half.Data)
			clear(inner.Data)
			product{A: s.N(), B: v.T()}.Add(half)
			product{A: v.N(), B: half.N(), Lower: true}.Add(inner)
			f32.Mul(inner.Data, inner.Data, b.stiffness.Data)
			clear(half.Data)
			product{A: inner.Mirror().N(), B: v.N()}.Add(half)
			product{A: v.T(), B: half.N(), Lower: true}.Add(all)
		}
		simd.Convert(sum, all.Data)
		return nil
	})
	if err != nil {
		return nil, err
	}
	bent := (&nd.Matrix{Rows: side, Cols: side, Data: total}).Pick(nd.Range(n), nd.Range(n))
	return scaled(linalg.Mirror(bent), size/float64(len(f.bends))).Data, nil
}

// bendSide is a whole number of vectors. Padding a matrix to a multiple of it saves more than it costs.
const bendSide = 16

// padded returns m in single precision, in the corner of a square of zeros.
func padded(m *nd.Matrix, side int) linalg.Table[float32] {
	t := linalg.NewTable[float32](side, side)
	for i := range m.Rows {
		simd.Convert(t.Row(i), m.Row(i))
	}
	return t
}

func (s spread) bendOf(e linalg.Eigen) bend {
	side := linalg.RoundUp(len(e.Values), bendSide)
	b, pulls := bend{padded(e.Vectors, side), linalg.NewTable[float32](side, side)}, make([]float64, len(e.Values))
	for i, lambda := range e.Values {
		pulls[i] = s.pull(lambda)
		row := b.stiffness.Row(i)
		for j, other := range e.Values[:i+1] {
			row[j] = float32(s.stiffness(lambda, other, pulls[i], pulls[j]))
		}
	}
	return b
}

// startOfMean is the geodesic midpoint of the arithmetic and harmonic means of the
// points, each scaled to the mean determinant. It is cheap, and affine-invariant as the mean is.
func startOfMean(points []*SPD) (*SPD, error) {
	if err := sameOrder(points...); err != nil {
		return nil, err
	}
	n, count, logDet := points[0].Order(), float64(len(points)), 0.0
	sum, inverseSum := nd.NewMatrix(n, n), nd.NewMatrix(n, n)
	for _, p := range points {
		size := p.scale() * p.scale()
		simd.Axpy(1/size, p.x.Data, sum.Data)
		simd.Axpy(size, p.Inverse().Data, inverseSum.Data)
		logDet += p.logDet / count
	}
	arithmetic, err := NewSPD(sum)
	if err != nil {
		return nil, err
	}
	inverse, err := NewSPD(inverseSum)
	if err != nil {
		return points[0], nil // too ill-conditioned to help
	}
	harmonic, err := fromFactor(inverse.whitener().T())
	if err != nil {
		return nil, err
	}
	mid, err := Geodesic(arithmetic, harmonic, 0.5)
	if err != nil {
		return nil, err
	}
	return fromFactor(scaled(mid.unit.Dense(), math.Exp(logDet/float64(2*n))))
}

// survey decomposes the points as the frame sees them, and sums their cost and pull.
func (f *frame) survey(ctx context.Context, points []*SPD) error {
	n := f.g.Rows
	f.bends = make([]bend, len(points))
	total, err := par.Sum(ctx, len(points), 8, n*n+1, func(lo, hi int, sum []float64) error {
		for i, p := range points[lo:hi] {
			e, err := linalg.EigenOfFactor(product(f.w, p.factor()))
			if err != nil {
				return err
			}
			f.bends[lo+i] = f.bendOf(e)
			simd.Axpy(1, e.Func(f.pull).Data, sum)
			sum[n*n] += sumOf(e.Values, f.term)
		}
		return nil
	})
	if err != nil {
		return err
	}
	simd.Scale(1/float64(len(points)), total)
	f.pulled, f.cost = &nd.Matrix{Rows: n, Cols: n, Data: total[:n*n]}, total[n*n]
	return nil
}
