package learn

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// roughCondition is the largest ratio of the kernel's trace to Lambda at which single precision serves.
const roughCondition = 4e5

// HeldOut returns, for each training point in a row, the scores that a fit without its
// whole group would give it. It costs one inversion: with G = (K + Lambda I)⁻¹ and
// c = G f, a group's residuals are (G_gg)⁻¹ c_g. With no groups, each point is its own.
func (r Ridge) HeldOut(ctx context.Context, gram *nd.Matrix, labels Labels, groups [][]int) (*nd.Matrix, error) {
	targets, _, err := r.targets(gram, labels)
	if err != nil {
		return nil, err
	}
	invert := linalg.NewInverse[float64]
	if r.Rough && suitsSingle(gram, r.Lambda) {
		invert = linalg.NewInverse[float32]
	}
	table, shift := r.System(gram, labels)
	inverse, err := invert(ctx, table, shift)
	if err != nil {
		return nil, err
	}
	defer inverse.Return()
	return r.heldOutBy(ctx, inverse, targets, labels, groups)
}

func suitsSingle(gram *nd.Matrix, lambda float64) bool {
	const leastLambda, mostLambda = 1e-12, 1e12 // so that nothing leaves the range of single precision
	trace := 0.0
	for i := range gram.Rows {
		trace += math.Abs(gram.At(i, i))
	}
	return lambda > leastLambda && lambda < mostLambda && trace < roughCondition*lambda
}

// LeaveOut is HeldOut, and returns G too.
func (r Ridge) LeaveOut(
	ctx context.Context, gram *nd.Matrix, labels Labels, groups [][]int,
) (scores, inverse *nd.Matrix, err error) {
	targets, _, err := r.targets(gram, labels)
	if err != nil {
		return nil, nil, err
	}
	table, shift := r.System(gram, labels)
	if inverse, err = linalg.Invert(ctx, table, shift); err != nil {
		return nil, nil, err
	}
	scores, err = r.heldOutBy(ctx, linalg.WholeInverse{Matrix: inverse}, targets, labels, groups)
	return scores, inverse, err
}

func (r Ridge) heldOutBy(
	ctx context.Context, inverse linalg.Inverse, targets *nd.Matrix, labels Labels, groups [][]int,
) (*nd.Matrix, error) {
	n := targets.Cols
	weights, err := inverse.Times(ctx, targets)
	if err != nil {
		return nil, err
	}
	if groups == nil {
		groups = slices.Collect(slices.Chunk(nd.Range(n), 1))
	}
	scores := labels.targets().T()
	if r.levels(n) {
		excess := leaning(inverse, weights, labels)
		for i := range scores.Rows {
			simd.Axpy(-1, excess, scores.Row(i))
		}
	}
	classes := nd.Range(weights.Rows)
	for _, group := range groups {
		if slices.ContainsFunc(group, func(i int) bool { return i < 0 || i >= n }) || len(group) == 0 {
			return nil, errors.New("a group is empty, or holds what is not a training point")
		}
		residuals, err := linalg.Solve(ctx, inverse.Block(group), 0, weights.Pick(classes, group))
		if err != nil {
			return nil, err
		}
		for class := range residuals.Rows {
			for k, residual := range residuals.Row(class) {
				scores.Row(group[k])[class] -= residual
			}
		}
	}
	return scores, nil
}

// BestLambda returns the one among lambdas with the least mean squared leave-one-out error, and that error.
func (r Ridge) BestLambda(
	ctx context.Context, gram *nd.Matrix, labels Labels, lambdas ...float64,
) (best, least float64, err error) {
	least = math.Inf(1)
	for _, r.Lambda = range lambdas {
		scores, err := r.HeldOut(ctx, gram, labels, nil)
		if errors.Is(err, linalg.ErrSingular) {
			continue
		}
		if err != nil {
			return 0, 0, err
		}
		misses := scores.T()
		simd.Axpy(-1, labels.targets().Data, misses.Data)
		weighColumns(misses, labels.PointWeights(r.Balanced))
		if mean := simd.Dot(misses.Data, misses.Data) / float64(gram.Rows); mean < least {
			best, least = r.Lambda, mean
		}
	}
	if math.IsInf(least, 1) {
		return 0, 0, linalg.ErrSingular
	}
	return best, least, nil
}
