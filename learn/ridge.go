package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Ridge solves (K + Lambda I) c = f, where f holds numbers or one-hot classes. With a
// Lambda near 0 that is interpolation (equation 4.4). The kernel may be indefinite.
type Ridge struct {
	Lambda float64
	// Uncentred fits f itself, so that the fit falls to 0 far from the data, and not to f's mean.
	Uncentred bool
	// Centres, if any, are the only training points that carry a kernel. The fit then
	// minimises |K c − f|² + Lambda |c|² over all of them (equation 4.5).
	Centres []int
	// Balanced weighs each point's squared error by Labels.Weights, which puts Lambda / w_i on the diagonal.
	// It also moves the offsets, so that new points lean to no class: see leaning.
	Balanced bool
	// Rough lets HeldOut work in single precision where Lambda is large enough, for scores good to about two decimals.
	Rough bool
}

func (r Ridge) targets(gram *nd.Matrix, labels Labels) (targets *nd.Matrix, offsets []float64, err error) {
	if err := labels.checkTable(gram); err != nil {
		return nil, nil, err
	}
	if !(r.Lambda >= 0) {
		return nil, nil, fmt.Errorf("lambda cannot be %g", r.Lambda)
	}
	targets, offsets = r.centredTargets(labels)
	return targets, offsets, nil
}

// centredTargets returns a row for each class, less the offset that the fit falls to far from the data.
func (r Ridge) centredTargets(labels Labels) (targets *nd.Matrix, offsets []float64) {
	targets, offsets = labels.targets(), make([]float64, labels.Classes)
	if r.Uncentred {
		return targets, offsets
	}
	weights := labels.PointWeights(r.Balanced)
	for class := range offsets {
		row := targets.Row(class)
		offsets[class] = simd.Dot(weights, row) / float64(len(row))
		for i := range row {
			row[i] -= offsets[class]
		}
	}
	return targets, offsets
}

// System returns a table and a shift of its diagonal, whose sum is K + Lambda W⁻¹.
func (r Ridge) System(gram *nd.Matrix, labels Labels) (table *nd.Matrix, shift float64) {
	if !r.Balanced {
		return gram, r.Lambda
	}
	table = gram.Clone()
	for i, weight := range labels.PointWeights(true) {
		table.Row(i)[i] += r.Lambda / weight
	}
	return table, 0
}

// weighColumns multiplies the column of each point by the root of its weight, for a fit by least squares.
func weighColumns(m *nd.Matrix, weights []float64) *nd.Matrix {
	for row := range slices.Chunk(m.Data, m.Cols) {
		for i, weight := range weights {
			row[i] *= math.Sqrt(weight)
		}
	}
	return m
}

// Fit trains on the kernel values among the training points.
func (r Ridge) Fit(ctx context.Context, gram *nd.Matrix, labels Labels) (*Expansion, error) {
	targets, offsets, err := r.targets(gram, labels)
	if err != nil {
		return nil, err
	}
	e := &Expansion{Centres: slices.Sorted(slices.Values(r.Centres)), Offsets: offsets}
	switch {
	case e.Centres == nil && r.levels(gram.Rows):
		e.Centres = nd.Range(gram.Rows)
		e.Weights, err = r.fitLevelled(ctx, gram, labels, targets, e.Offsets)
	case e.Centres == nil:
		e.Centres = nd.Range(gram.Rows)
		table, shift := r.System(gram, labels)
		e.Weights, err = linalg.Solve(ctx, table, shift, targets)
	case e.Centres[0] < 0 || e.Centres[len(e.Centres)-1] >= gram.Rows:
		err = errors.New("a centre is not a training point")
	default:
		weights := labels.PointWeights(r.Balanced)
		basis := weighColumns(gram.Pick(e.Centres, nd.Range(gram.Cols)), weights)
		e.Weights, err = leastSquares(ctx, basis, r.Lambda, weighColumns(targets, weights))
	}
	if errors.Is(err, linalg.ErrSingular) {
		err = fmt.Errorf("%w, as copies of a sample make it; try a larger lambda", err)
	}
	return e, err
}

// fitLevelled returns the weights c = G f, where G = (K + Lambda W⁻¹)⁻¹, and takes their leaning off the offsets.
func (r Ridge) fitLevelled(
	ctx context.Context, gram *nd.Matrix, labels Labels, targets *nd.Matrix, offsets []float64,
) (*nd.Matrix, error) {
	table, shift := r.System(gram, labels)
	inverse, err := linalg.NewInverse[float64](ctx, table, shift)
	if err != nil {
		return nil, err
	}
	defer inverse.Return()
	weights, err := inverse.Times(ctx, targets)
	simd.Axpy(-1, leaning(inverse, weights, labels), offsets)
	return weights, err
}

// levels reports whether a fit on so many points takes its leaning out.
func (r Ridge) levels(points int) bool {
	const mostLevelled = 6000 // past which the leaning is slight, and the inverse is dear
	return r.Balanced && !r.Uncentred && points <= mostLevelled
}

// leaning returns how much too high each class is scored on points that the fit has not seen, if all count the same.
// A fit follows the noise of a rare class's few points, so new ones score lower, whatever their weight.
// It is the mean of the leave-one-out errors:
//
//	−Σ_i w_i c_i / G_ii / n
func leaning(inverse linalg.Inverse, weights *nd.Matrix, labels Labels) []float64 {
	shares := labels.PointWeights(true)
	for i := range shares {
		shares[i] /= inverse.Block([]int{i}).Data[0] * float64(len(shares))
	}
	excess := make([]float64, weights.Rows)
	for class := range excess {
		excess[class] = -simd.Dot(shares, weights.Row(class))
	}
	return excess
}

// leastSquares fits each row of targets as a sum of the rows of basis, by QR, with √lambda I beside the basis.
func leastSquares(ctx context.Context, basis *nd.Matrix, lambda float64, targets *nd.Matrix) (*nd.Matrix, error) {
	m, n := basis.Rows, basis.Cols
	q, r := nd.NewMatrix(m, n+m), linalg.NewTriangle(m) // basis = r q
	for i := range m {
		copy(q.Row(i), basis.Row(i))
		q.Set(i, n+i, math.Sqrt(lambda))
		for j := range i {
			r.Row(i)[j] = simd.Dot(q.Row(i), q.Row(j))
		}
		r.Row(i)[i] = linalg.Orthogonalise(q.Row(i), q.RowRange(0, i))
		if r.Row(i)[i] < 1e-14*r.Row(0)[0] || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), linalg.ErrSingular)
		}
	}
	weights := linalg.Mul(linalg.N(targets), linalg.T(q).RowRange(0, n))
	for w := range slices.Chunk(weights.Data, m) {
		for i := m - 1; i >= 0; i-- {
			w[i] /= r.Row(i)[i]
			simd.Axpy(-w[i], r.Row(i)[:i], w)
		}
	}
	return weights, nil
}
