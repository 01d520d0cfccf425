package geom

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// RelativeValues returns the eigenvalues of Y⁻¹X, largest first.
// Every affine-invariant divergence is a sum of one term for each.
func RelativeValues(x, y *SPD) ([]float64, error) {
	if err := sameOrder(x, y); err != nil {
		return nil, err
	}
	return linalg.ValuesOfFactor(product(y.whitener(), x.factor()))
}

// RelativeEigen is RelativeValues with a row v for each: X v = λ Y v, and v'Y v = 1.
func RelativeEigen(x, y *SPD) (values []float64, vectors *nd.Matrix, err error) {
	if err := sameOrder(x, y); err != nil {
		return nil, nil, err
	}
	w := y.whitener()
	e, err := linalg.EigenOfFactor(product(w, x.factor()))
	if err != nil {
		return nil, nil, err
	}
	return e.Values, product(e.Vectors, w), nil
}

func sumOf(values []float64, term func(float64) float64) (sum float64) {
	for _, v := range values {
		sum += term(v)
	}
	return sum
}

// AlphaBeta is the log-det divergence of that name, for positive Alpha and Beta.
// It is symmetric only if they are equal.
type AlphaBeta struct{ Alpha, Beta float64 }

// Divergence returns the sum of Term over the eigenvalues of Y⁻¹X.
func (d AlphaBeta) Divergence(x, y *SPD) (float64, error) {
	if !(d.Alpha > 0 && d.Beta > 0) {
		return 0, fmt.Errorf("alpha and beta must be positive, not %g and %g", d.Alpha, d.Beta)
	}
	values, err := RelativeValues(x, y)
	return sumOf(values, d.Term), err
}

// Term is log((α λ^β + β λ^−α) / (α + β)) / (α β).
func (d AlphaBeta) Term(lambda float64) float64 {
	a, b, log := d.Alpha, d.Beta, math.Log(lambda)
	return math.Log1p((a*math.Expm1(b*log)+b*math.Expm1(-a*log))/(a+b)) / (a * b)
}

// Stein is the square root of the divergence log det((X + Y)/2) − (log det X + log det Y)/2.
type Stein struct{}

// Pairs implements Metric.
func (m Stein) Pairs(ctx context.Context, points []*SPD) (*nd.Matrix, error) {
	return pairwise(ctx, points, nil, m.dist)
}

// Between implements Metric.
func (m Stein) Between(ctx context.Context, rows, cols []*SPD) (*nd.Matrix, error) {
	return pairwise(ctx, rows, append([]*SPD{}, cols...), m.dist)
}

func (m Stein) dist(x, y *SPD) (float64, error) {
	divergence, err := m.Divergence(x, y)
	return math.Sqrt(divergence), err
}

// Divergence returns the square of the distance.
func (Stein) Divergence(x, y *SPD) (float64, error) {
	if err := sameOrder(x, y); err != nil {
		return 0, err
	}
	l, pivot := linalg.Cholesky(midpoint(x, y))
	if pivot == 0 {
		return 0, errNotDefinite
	}
	return max(0, l.LogDet()-(x.logDet+y.logDet)/2), nil
}

func midpoint(x, y *SPD) *nd.Matrix {
	mid := x.Matrix()
	simd.Axpy(1, y.x.Data, mid.Data)
	return scaled(mid, 0.5)
}

// Gradients returns the divergence's derivatives in X and in Y: (X + Y)⁻¹ − X⁻¹/2, and likewise.
func (Stein) Gradients(x, y *SPD) (inX, inY *nd.Matrix, err error) {
	if err := sameOrder(x, y); err != nil {
		return nil, nil, err
	}
	mid, err := NewSPD(midpoint(x, y))
	if err != nil {
		return nil, nil, err
	}
	inX = scaled(mid.Inverse(), 0.5)
	inY = inX.Clone()
	simd.Axpy(-0.5, x.Inverse().Data, inX.Data)
	simd.Axpy(-0.5, y.Inverse().Data, inY.Data)
	return inX, inY, nil
}

// Mean implements Averager: the M with M⁻¹ = mean ((X_i + M)/2)⁻¹.
func (Stein) Mean(ctx context.Context, points []*SPD) (*SPD, error) {
	return descend(ctx, points, spread{
		term:      func(l float64) float64 { return math.Log((1+l)/2) - math.Log(l)/2 },
		pull:      func(l float64) float64 { return 2 * (l - 1) / (l + 1) },
		stiffness: func(_, _, pullA, pullB float64) float64 { return 1 - pullA*pullB/4 },
	})
}

// LogEuclid is the metric |log X − log Y|. It never exceeds AIRM, and is far cheaper.
type LogEuclid struct{}

// Pairs implements Metric.
func (LogEuclid) Pairs(ctx context.Context, points []*SPD) (*nd.Matrix, error) {
	logs, err := logVectors(ctx, points)
	if err != nil {
		return nil, err
	}
	return Euclid{}.Pairs(ctx, logs)
}

// Between implements Metric.
func (LogEuclid) Between(ctx context.Context, rows, cols []*SPD) (*nd.Matrix, error) {
	logs, err := logVectors(ctx, slices.Concat(rows, cols))
	if err != nil {
		return nil, err
	}
	return Euclid{}.Between(ctx, logs[:len(rows)], logs[len(rows):])
}

// Mean implements Averager: exp(mean log X).
func (LogEuclid) Mean(ctx context.Context, points []*SPD) (*SPD, error) {
	logs, err := logVectors(ctx, points)
	if err != nil {
		return nil, err
	}
	mean, err := Euclid{}.Mean(ctx, logs)
	if err != nil {
		return nil, err
	}
	log, err := Symmetric(mean)
	if err != nil {
		return nil, err
	}
	return Exp(log)
}

func logVectors(ctx context.Context, points []*SPD) ([]*Vector, error) {
	if err := sameOrder(points...); err != nil {
		return nil, err
	}
	return par.Map(ctx, len(points), func(i int) (*Vector, error) { return points[i].logVector() })
}
