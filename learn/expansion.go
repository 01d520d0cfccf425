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

// An Expansion scores each class, or estimates a number, as Offset + Σ_j Weights[j] K(x, x_j) over its centres.
type Expansion struct {
	Centres []int      // training points, ascending
	Weights *nd.Matrix // a row for each class, and a column for each centre
	Offsets []float64
	// Ratio divides by Σ_j K(x, x_j). Where that is at most a tenth of Σ_j |K(x, x_j)|, there is no estimate, and the score is NaN.
	Ratio bool
	// Temperature, if positive, makes probabilities of the scores: softmax(scores / Temperature).
	Temperature float64
}

// Refs implements Rule.
func (e *Expansion) Refs() []int { return e.Centres }

// Scores implements Rule, on kernel values.
func (e *Expansion) Scores(row []float64) ([]float64, error) {
	if err := checkRow(row, len(e.Centres)); err != nil {
		return nil, err
	}
	total, size := 1.0, 0.0
	if e.Ratio {
		total = 0
		for _, k := range row {
			total, size = total+k, size+math.Abs(k)
		}
		if total <= 0.1*size {
			total = math.NaN()
		}
	}
	scores := slices.Clone(e.Offsets)
	for class := range scores {
		scores[class] += simd.Dot(row, e.Weights.Row(class)) / total
	}
	if e.Temperature > 0 {
		simd.Scale(1/e.Temperature, scores)
		Softmax(scores)
	}
	return scores, nil
}

// Direct is the radar paper's estimator (1.1), which needs no training. A class
// scores the sum of the kernel over its members, and a number is the kernel-weighted mean.
type Direct struct {
	Balanced bool // divide each class's sum by its size, as the paper's code does
}

// Fit needs no kernel values.
func (d Direct) Fit(labels Labels) (*Expansion, error) {
	if err := labels.Check(); err != nil {
		return nil, err
	}
	e := &Expansion{Centres: nd.Range(len(labels.Of)), Weights: labels.targets(), Offsets: make([]float64, labels.Classes), Ratio: labels.Values != nil}
	for class, members := range labels.Members() {
		if d.Balanced && members != nil && !e.Ratio {
			simd.Scale(1/float64(len(members)), e.Weights.Row(class))
		}
	}
	return e, nil
}

// LeaveOneOut returns the mean squared error of estimating each number from the others.
func (d Direct) LeaveOneOut(gram *nd.Matrix, labels Labels) (float64, error) {
	e, err := d.Fit(labels)
	if err = cmp.Or(err, labels.checkTable(gram)); err != nil {
		return 0, err
	}
	total, mean := 0.0, labels.Mean()
	for i, value := range labels.Values {
		row := slices.Clone(gram.Row(i))
		row[i] = 0
		estimate, err := e.Scores(row)
		if err != nil {
			return 0, err
		}
		if math.IsNaN(estimate[0]) {
			estimate[0] = mean
		}
		total += (estimate[0] - value) * (estimate[0] - value)
	}
	return total / float64(gram.Rows), nil
}

// Ridge solves (K + Lambda I) c = f, where f holds numbers or one-hot classes. With a
// Lambda near 0 that is interpolation (equation 4.4). The kernel may be indefinite.
type Ridge struct {
	Lambda float64
	// Uncentred fits f itself, so that the fit falls to 0 far from the data, and not to f's mean.
	Uncentred bool
	// Centres, if any, are the only training points that carry a kernel. The fit then
	// minimises |K c − f|² + Lambda |c|² over all of them (equation 4.5).
	Centres []int
}

func (r Ridge) targets(gram *nd.Matrix, labels Labels) (targets *nd.Matrix, offsets []float64, err error) {
	if err := labels.checkTable(gram); err != nil {
		return nil, nil, err
	}
	if !(r.Lambda >= 0) {
		return nil, nil, fmt.Errorf("lambda cannot be %g", r.Lambda)
	}
	if r.Uncentred {
		return labels.targets(), make([]float64, labels.Classes), nil
	}
	byPoint := labels.targets().T()
	offsets = linalg.CentreColumns(byPoint)
	return byPoint.T(), offsets, nil
}

// Fit trains on the kernel values among the training points.
func (r Ridge) Fit(ctx context.Context, gram *nd.Matrix, labels Labels) (*Expansion, error) {
	targets, offsets, err := r.targets(gram, labels)
	if err != nil {
		return nil, err
	}
	e := &Expansion{Centres: slices.Sorted(slices.Values(r.Centres)), Offsets: offsets}
	switch {
	case e.Centres == nil:
		e.Centres = nd.Range(gram.Rows)
		e.Weights, err = linalg.Solve(ctx, gram, r.Lambda, targets)
	case e.Centres[0] < 0 || e.Centres[len(e.Centres)-1] >= gram.Rows:
		err = errors.New("a centre is not a training point")
	default:
		e.Weights, err = leastSquares(ctx, gram.Pick(e.Centres, nd.Range(gram.Cols)), r.Lambda, targets)
	}
	if errors.Is(err, linalg.ErrSingular) {
		err = fmt.Errorf("%w, as copies of a sample make it; try a larger lambda", err)
	}
	return e, err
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
		if r.Row(i)[i] = linalg.Orthogonalise(q.Row(i), q.RowRange(0, i)); r.Row(i)[i] < 1e-14*r.Row(0)[0] || ctx.Err() != nil {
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

// HeldOut returns, for each training point in a row, the scores that a fit without its
// whole group would give it. It costs one inversion: with G = (K + Lambda I)⁻¹ and
// c = G f, a group's residuals are (G_gg)⁻¹ c_g. With no groups, each point is its own.
func (r Ridge) HeldOut(ctx context.Context, gram *nd.Matrix, labels Labels, groups [][]int) (*nd.Matrix, error) {
	targets, _, err := r.targets(gram, labels)
	if err != nil {
		return nil, err
	}
	inverse, err := linalg.Invert(ctx, gram, r.Lambda)
	if err != nil {
		return nil, err
	}
	if groups == nil {
		groups = slices.Collect(slices.Chunk(nd.Range(gram.Rows), 1))
	}
	weights, scores := linalg.Mul(linalg.N(inverse), linalg.T(targets)).T(), labels.targets().T()
	for _, group := range groups {
		if slices.ContainsFunc(group, func(i int) bool { return i < 0 || i >= gram.Rows }) || len(group) == 0 {
			return nil, errors.New("a group is empty, or holds what is not a training point")
		}
		residuals, err := linalg.Solve(ctx, inverse.Pick(group, group), 0, weights.Pick(nd.Range(weights.Rows), group))
		if err != nil {
			return nil, err
		}
		for k, residual := range slices.Collect(slices.Chunk(residuals.T().Data, weights.Rows)) {
			simd.Axpy(-1, residual, scores.Row(group[k]))
		}
	}
	return scores, nil
}

// BestLambda returns the one among lambdas with the least mean squared leave-one-out error, and that error.
func (r Ridge) BestLambda(ctx context.Context, gram *nd.Matrix, labels Labels, lambdas ...float64) (best, least float64, err error) {
	least = math.Inf(1)
	for _, r.Lambda = range lambdas {
		scores, err := r.HeldOut(ctx, gram, labels, nil)
		if errors.Is(err, linalg.ErrSingular) {
			continue
		}
		if err != nil {
			return 0, 0, err
		}
		simd.Axpy(-1, labels.targets().T().Data, scores.Data)
		if mean := simd.Dot(scores.Data, scores.Data) / float64(gram.Rows); mean < least {
			best, least = r.Lambda, mean
		}
	}
	if math.IsInf(least, 1) {
		return 0, 0, linalg.ErrSingular
	}
	return best, least, nil
}

// FarthestPoints picks up to m points, each as far as can be from those before it,
// which keeps their separation large. It starts from point 0.
func FarthestPoints(dists *nd.Matrix, m int) (picked []int) {
	if dists.CheckSquare() != nil {
		return nil
	}
	gaps := slices.Repeat([]float64{math.Inf(1)}, dists.Rows)
	for next := 0; len(picked) < m && gaps[next] > 0; next = Best(gaps) {
		picked = append(picked, next)
		for j, d := range dists.Row(next) {
			gaps[j] = min(gaps[j], d)
		}
		gaps[next] = 0
	}
	return picked
}
