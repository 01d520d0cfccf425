package geom

import (
	"context"
	"errors"
	"math"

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
	eigens []linalg.Eigen // of each W X W'
	cost   float64
	pulled *nd.Matrix // mean pull(W X W'), which is downhill, and 0 at the mean
}

// descend repeats M = G exp(t S) G', where S is Newton's step, and t is halved until the cost falls.
func descend(ctx context.Context, points []*SPD, s spread) (*SPD, error) {
	const tolerance, mostSteps = 1e-10, 200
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
		last = size
		step, err := at.newton(ctx, max(min(0.03, size)*size, tolerance/4))
		if err != nil {
			return nil, err
		}
		for t := min(1, 4/linalg.MaxAbs(step.Values)); ; t /= 2 {
			move := func(by float64) *nd.Matrix { return step.Func(func(v float64) float64 { return math.Exp(by * v / 2) }) }
			next := frame{spread: s, g: product(at.g, move(t)), w: product(move(-t), at.w)}
			if linalg.Norm(step.Values) < 1e-6 { // what is left is of the order of its square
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
func (f *frame) hessianTimes(ctx context.Context, s *nd.Matrix) ([]float64, error) {
	n := s.Rows
	total, err := par.Sum(ctx, len(f.eigens), 8, n*n, func(lo, hi int, sum []float64) error {
		half, inner, pulls := nd.NewMatrix(n, n), nd.NewMatrix(n, n), make([]float64, n)
		for _, e := range f.eigens[lo:hi] {
			v := linalg.N(e.Vectors)
			linalg.Sum{A: v, B: linalg.N(s)}.Set(half)
			linalg.Sum{A: linalg.N(half), B: linalg.T(e.Vectors), Lower: true}.Set(inner)
			for a, lambda := range e.Values {
				pulls[a] = f.pull(lambda)
				row := inner.Row(a)
				for b, other := range e.Values[:a+1] {
					row[b] *= f.stiffness(lambda, other, pulls[a], pulls[b]) / float64(len(f.eigens))
				}
			}
			linalg.Sum{A: linalg.N(linalg.Mirror(inner)), B: v}.Set(half)
			linalg.Sum{A: linalg.T(e.Vectors), B: linalg.N(half), Lower: true}.Add(&nd.Matrix{Rows: n, Cols: n, Data: sum})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return linalg.Mirror(&nd.Matrix{Rows: n, Cols: n, Data: total}).Data, nil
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
	f.eigens = make([]linalg.Eigen, len(points))
	total, err := par.Sum(ctx, len(points), 8, n*n+1, func(lo, hi int, sum []float64) error {
		for i, p := range points[lo:hi] {
			e, err := linalg.EigenOfFactor(product(f.w, p.factor()))
			if err != nil {
				return err
			}
			f.eigens[lo+i] = e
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

// A TangentSpace flattens the matrices near a base point M. Lengths in it are AIRM distances from M.
type TangentSpace struct {
	base              *SPD
	root, inverseRoot *nd.Matrix
}

// NewTangentSpace returns the tangent space at base.
func NewTangentSpace(base *SPD) (*TangentSpace, error) {
	e, err := base.eigen()
	if err != nil {
		return nil, err
	}
	// M^−½ = Q L⁻¹ with Q orthogonal. In that form it whitens exactly, whatever the channels' units.
	q := linalg.Orthonormalise(product(e.Func(power(-0.5)), base.factor()))
	return &TangentSpace{base, linalg.Mul(linalg.N(base.factor()), linalg.T(q)), product(q, base.whitener())}, nil
}

// Base returns M.
func (t *TangentSpace) Base() *SPD { return t.base }

// Whiten returns M^−½ X M^−½, which moves M to the identity and keeps every AIRM distance.
func (t *TangentSpace) Whiten(x *SPD) (*SPD, error) { return x.Project(t.inverseRoot.T()) }

// Vector returns log(M^−½ X M^−½) as its upper triangle, by rows, with the entries off the diagonal times √2.
func (t *TangentSpace) Vector(x *SPD) (*Vector, error) {
	if err := sameOrder(t.base, x); err != nil {
		return nil, err
	}
	e, err := linalg.EigenOfFactor(product(t.inverseRoot, x.factor()))
	if err != nil {
		return nil, err
	}
	return vectorOf(e.Func(math.Log)), nil
}

// Point undoes Vector.
func (t *TangentSpace) Point(v *Vector) (*SPD, error) {
	log, err := Symmetric(v)
	if err != nil {
		return nil, err
	}
	if log.Rows != t.base.Order() {
		return nil, errors.New("the vector belongs to matrices of another order")
	}
	half, err := halfExp(log)
	if err != nil {
		return nil, err
	}
	return fromFactor(product(t.root, half))
}
