package geom

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Projection is the metric |UU' − VV'| / √2 on subspaces: the root of Σ sin² of the principal angles.
type Projection struct{}

// Pairs implements Metric.
func (m Projection) Pairs(ctx context.Context, points []*Subspace) (*nd.Matrix, error) {
	return overlapTable(ctx, points, nil, m.dist)
}

// Between implements Metric.
func (m Projection) Between(ctx context.Context, rows, cols []*Subspace) (*nd.Matrix, error) {
	return overlapTable(ctx, rows, append([]*Subspace{}, cols...), m.dist)
}

// dist uses (rank U + rank V)/2 − |U'V|², unless that cancels.
func (Projection) dist(a, b *Subspace, overlap *nd.Matrix) (float64, error) {
	square := float64(a.rank+b.rank) / 2
	for i := range overlap.Rows {
		square -= overlap.At(i, i) * overlap.At(i, i)
		for j := range i { // in an order that swapping a and b keeps
			square -= float64(overlap.At(i, j)*overlap.At(i, j)) + float64(overlap.At(j, i)*overlap.At(j, i))
		}
	}
	if square < 1e-4 {
		ab, ba := outside(a, b, overlap).Data, outside(b, a, overlap.T()).Data
		square = (sumOf(ab, squared) + sumOf(ba, squared)) / 2
	}
	return math.Sqrt(square), nil
}

func squared(x float64) float64 { return x * x }

// outside returns the part of each of a's basis vectors that lies outside b.
func outside(a, b *Subspace, overlap *nd.Matrix) *nd.Matrix {
	rest := scaled(product(overlap, b.basis), -1)
	simd.Axpy(1, a.basis.Data, rest.Data)
	return rest
}

// Mean implements Averager: the leading eigenvectors of Σ UU'.
func (Projection) Mean(ctx context.Context, points []*Subspace) (*Subspace, error) {
	points, err := align(points)
	if err != nil {
		return nil, err
	}
	svd, err := truncatedSVD(ctx, stack(points), points[0].basis.Rows, points[0].blocks)
	if err != nil {
		return nil, err
	}
	return svd.Subspace, nil
}

// Grassmann is the geodesic metric on subspaces: the length of their vector of principal angles.
// A Gaussian of it is indefinite, where one of Projection is definite.
type Grassmann struct{}

// Pairs implements Metric.
func (m Grassmann) Pairs(ctx context.Context, points []*Subspace) (*nd.Matrix, error) {
	return overlapTable(ctx, points, nil, m.dist)
}

// Between implements Metric.
func (m Grassmann) Between(ctx context.Context, rows, cols []*Subspace) (*nd.Matrix, error) {
	return overlapTable(ctx, rows, append([]*Subspace{}, cols...), m.dist)
}

func (Grassmann) dist(a, b *Subspace, overlap *nd.Matrix) (float64, error) {
	if cmp.Or(a.rank-b.rank, slices.Compare(a.basis.Data, b.basis.Data)) > 0 {
		a, b, overlap = b, a, overlap.T()
	}
	angles, err := principalAngles(a, b, overlap)
	return math.Sqrt(sumOf(angles, squared)), err
}

// Angles returns the principal angles, ascending. A dimension that only one subspace has gives π/2.
func Angles(a, b *Subspace) ([]float64, error) {
	pair, err := align([]*Subspace{a, b})
	if err != nil {
		return nil, err
	}
	if a, b = pair[0], pair[1]; a.rank > b.rank {
		a, b = b, a
	}
	return principalAngles(a, b, linalg.Mul(linalg.N(a.basis), linalg.T(b.basis)))
}

// principalAngles takes cosines from the overlap and, where those lose accuracy,
// sines from what lies outside. a must not have the higher rank.
func principalAngles(a, b *Subspace, overlap *nd.Matrix) ([]float64, error) {
	cosines, err := linalg.Jacobi(overlap)
	if err != nil {
		return nil, err
	}
	angles := cosines.Values[:b.rank]
	for k, square := range angles {
		angles[k] = math.Acos(math.Sqrt(min(square, 1)))
	}
	if a.rank == 0 || angles[0] > 0.1 {
		return angles, nil
	}
	sines, err := linalg.Jacobi(outside(a, b, overlap).RowRange(0, a.rank).T())
	for k := 0; err == nil && k < a.rank && angles[k] < math.Pi/4; k++ {
		angles[k] = math.Asin(math.Sqrt(sines.Values[a.rank-1-k]))
	}
	return angles, err
}

// Mean implements Averager, by gradient steps from the Projection mean.
func (Grassmann) Mean(ctx context.Context, points []*Subspace) (*Subspace, error) {
	mean, err := Projection{}.Mean(ctx, points)
	if err != nil {
		return nil, err
	}
	points, _ = align(points) // as Mean just did
	for range 200 {
		step, err := par.Sum(ctx, len(points), 8, len(mean.basis.Data), func(lo, hi int, sum []float64) error {
			for _, p := range points[lo:hi] {
				// The logarithm at M is f(G G') G (what lies outside M), with G = M'U and f(cos² θ) = θ / (sin θ cos θ).
				overlap := linalg.Mul(linalg.N(mean.basis), linalg.T(p.basis))
				e, err := linalg.SymmetricEigen(linalg.MulSymmetric(linalg.N(overlap), linalg.T(overlap)))
				if err != nil {
					return err
				}
				stretch := e.Func(func(square float64) float64 {
					angle := math.Acos(math.Sqrt(max(1e-16, min(square, 1-1e-16))))
					return 2 * angle / math.Sin(2*angle)
				})
				simd.Axpy(1/float64(len(points)), product(product(stretch, overlap), outside(p, mean, overlap.T())).Data, sum)
			}
			return nil
		})
		if err != nil || linalg.Norm(step) < 1e-9 {
			return mean, err
		}
		simd.Axpy(1, step, mean.basis.Data)
		mean = spanOf(mean.basis, mean.blocks)
	}
	return mean, nil // far-flung subspaces have a flat cost, and any point this near its floor serves
}

// overlapTable gets every U'V from large matrix products: among rows alone, if cols is nil.
func overlapTable(ctx context.Context, rows, cols []*Subspace, dist func(a, b *Subspace, overlap *nd.Matrix) (float64, error)) (*nd.Matrix, error) {
	all, err := align(slices.Concat(rows, cols))
	if err != nil {
		return nil, err
	}
	symmetric, bases, r := cols == nil, stack(all), all[0].basis.Rows
	if rows, cols = all[:len(rows)], all[len(rows):]; symmetric {
		cols = rows
	}
	table, first, size := nd.NewMatrix(len(rows), len(cols)), len(all)-len(cols), max(1, 384/r)
	err = par.Do(ctx, (len(cols)+size-1)/size, func(block int) error {
		lo, hi, top := block*size, min((block+1)*size, len(cols)), 0
		if symmetric {
			top = lo
		}
		overlaps, err := linalg.Product(ctx, linalg.N(bases.RowRange(top*r, len(rows)*r)), linalg.T(bases.RowRange((first+lo)*r, (first+hi)*r)))
		overlap := nd.NewMatrix(r, r)
		for i := top; i < len(rows); i++ {
			for j := lo; j < hi && !(symmetric && j >= i) && err == nil; j++ {
				for k := range r {
					copy(overlap.Row(k), overlaps.Row((i-top)*r + k)[(j-lo)*r:])
				}
				if overlap.Data[0] < 1-1e-9 && rows[i].rank > 0 || !slices.Equal(rows[i].basis.Data, cols[j].basis.Data) { // a copy is at exactly 0
					table.Row(i)[j], err = dist(rows[i], cols[j], overlap)
				}
			}
			err = cmp.Or(err, ctx.Err())
		}
		return err
	})
	if symmetric {
		linalg.Mirror(table)
	}
	return table, err
}

// SVDDist weighs the distance du between singular vectors, taken in order, with the
// distance dσ between singular values. It is sqrt(Alpha du² + Beta dσ²), whose
// Gaussian is the radar paper's Gaussian kernel, or else Alpha du + Beta dσ, for its Laplace kernel.
//
// The paper's du = |U − V| depends on the vectors' arbitrary signs. Ours is
// du² = Σ_k (1 − (u_k·v_k)²), which agrees for close vectors.
type SVDDist struct {
	Alpha, Beta float64
	Linear      bool
	Signed      bool // the paper's du, with each vector's largest-magnitude entry positive
}

// Pairs implements Metric.
func (m SVDDist) Pairs(ctx context.Context, points []*SVD) (*nd.Matrix, error) {
	return pairwise(ctx, points, nil, m.dist)
}

// Between implements Metric.
func (m SVDDist) Between(ctx context.Context, rows, cols []*SVD) (*nd.Matrix, error) {
	return pairwise(ctx, rows, append([]*SVD{}, cols...), m.dist)
}

func (m SVDDist) dist(a, b *SVD) (float64, error) {
	if len(a.Values) != len(b.Values) || len(a.Values) != a.basis.Rows || len(b.Values) != b.basis.Rows {
		return 0, errors.New("the decompositions differ in rank")
	}
	if a.basis.Cols > b.basis.Cols {
		a, b = b, a
	}
	du, dSigma := float64(a.rank+b.rank)/2, 0.0
	for k, value := range a.Values {
		inner := simd.Dot(a.basis.Row(k), b.basis.Row(k)[margin(b.basis.Cols, a.basis.Cols):])
		if !m.Signed {
			inner *= inner
		}
		du, dSigma = du-inner, dSigma+squared(value-b.Values[k])
	}
	if du < 1e-13 { // rounding alone
		du = 0
	} else if m.Signed {
		du *= 2
	}
	if m.Linear {
		return m.Alpha*math.Sqrt(du) + m.Beta*math.Sqrt(dSigma), nil
	}
	return math.Sqrt(m.Alpha*du + m.Beta*dSigma), nil
}
