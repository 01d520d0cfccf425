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

// A frame is a candidate mean M = G G', seen from which the points are W X W' with W = G⁻¹.
// Moving G along a geodesic carries tangent vectors with it unchanged.
type frame struct {
	g, w *nd.Matrix
	cost float64    // mean Σ term(λ)
	pull *nd.Matrix // mean pull(W X W'), which is downhill, and 0 at the mean
}

// descend minimises the mean of Σ term(λ) over the eigenvalues of M⁻¹X_i. It
// repeats M = G exp(t·pull) G', with Barzilai and Borwein's step t up to longest,
// halved whenever the cost would rise.
func descend(ctx context.Context, points []*SPD, term, pull func(float64) float64, longest float64) (*SPD, error) {
	const tolerance, mostSteps = 1e-10, 1000
	start, err := startOfMean(points)
	if err != nil {
		return nil, err
	}
	at := frame{g: start.factor(), w: start.whitener()}
	if err := at.survey(ctx, points, term, pull); err != nil {
		return nil, err
	}
	t, least, stalled := 1.0, math.Inf(1), 0
	for range mostSteps {
		size := linalg.Norm(at.pull.Data)
		if stalled++; size < least {
			least, stalled = size, 0
		}
		if size < tolerance || stalled > 10 && size < 1e-4 { // ill-conditioned points leave a floor of rounding error
			return fromFactor(at.g)
		}
		e, err := linalg.SymmetricEigen(at.pull)
		if err != nil {
			return nil, err
		}
		move := func(by float64) *nd.Matrix { return e.Func(func(v float64) float64 { return math.Exp(by * v / 2) }) }
		t = min(t, 8/linalg.MaxAbs(e.Values))
		next := frame{g: product(at.g, move(t)), w: product(move(-t), at.w)}
		if err := next.survey(ctx, points, term, pull); err != nil {
			return nil, err
		}
		if next.cost > at.cost*(1+1e-9) && size > 1e-4 {
			t /= 2
			continue
		}
		change := at.pull.Clone()
		simd.Axpy(-1, next.pull.Data, change.Data)
		if bb := t * simd.Dot(at.pull.Data, change.Data) / simd.Dot(change.Data, change.Data); bb > 0 {
			t = min(bb, longest)
		}
		at = next
	}
	return nil, errors.New("the mean did not converge")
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

// survey sets the cost and the pull.
func (f *frame) survey(ctx context.Context, points []*SPD, term, pull func(float64) float64) error {
	n := f.g.Rows
	total, err := par.Sum(ctx, len(points), 8, n*n+1, func(lo, hi int, sum []float64) error {
		for _, p := range points[lo:hi] {
			e, err := linalg.EigenOfFactor(product(f.w, p.factor()))
			if err != nil {
				return err
			}
			simd.Axpy(1, e.Func(pull).Data, sum)
			sum[n*n] += sumOf(e.Values, term)
		}
		return nil
	})
	if err != nil {
		return err
	}
	simd.Scale(1/float64(len(points)), total)
	f.pull, f.cost = &nd.Matrix{Rows: n, Cols: n, Data: total[:n*n]}, total[n*n]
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
