package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Landmarks draws up to m points, in ascending order. Each class keeps its share, and at least one.
func (l Labels) Landmarks(m int, rng *rand.Rand) []int {
	turn := make([]float64, len(l.Of))
	for _, members := range l.Members() {
		for rank, k := range rng.Perm(len(members)) {
			turn[members[k]] = float64(rank) / float64(len(members))
		}
	}
	order := nd.Range(len(turn))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(turn[a], turn[b]) })
	return slices.Sorted(slices.Values(order[:max(0, min(m, len(order)))]))
}

// FitLandmarks trains on more points than a square table could hold (Nyström's method).
// among holds the kernel values among the landmarks, and rows gives K, those from training
// points lo to hi−1 to the landmarks, a block at a time. It solves
//
//	(K'WK + Lambda among) c = K'Wf
func (r Ridge) FitLandmarks(ctx context.Context, among *nd.Matrix, labels Labels, block int, rows func(lo, hi int) (*nd.Matrix, error)) (*Expansion, error) {
	if err := cmp.Or(labels.Check(), among.CheckSquare()); err != nil {
		return nil, err
	}
	if block < 1 || !(r.Lambda >= 0) {
		return nil, fmt.Errorf("the block cannot be %d, nor lambda %g", block, r.Lambda)
	}
	m, n := among.Rows, len(labels.Of)
	targets, offsets := r.centredTargets(labels)
	e := &Expansion{Centres: nd.Range(m), Offsets: offsets}
	weights := labels.PointWeights(r.Balanced)
	targets = weighColumns(targets, weights).T()
	normal, moments := among.Clone(), nd.NewMatrix(labels.Classes, m)
	simd.Scale(r.Lambda, normal.Data)
	for lo := 0; lo < n; lo += block {
		hi := min(lo+block, n)
		k, err := rows(lo, hi)
		if err != nil {
			return nil, err
		}
		if k.Rows != hi-lo || k.Cols != m {
			return nil, errors.New("a block does not fit the landmarks")
		}
		if r.Balanced {
			k = weighColumns(k.T(), weights[lo:hi]).T()
		}
		linalg.Sum{A: linalg.T(targets.RowRange(lo, hi)), B: linalg.N(k)}.Add(moments)
		if err := (linalg.Sum{A: linalg.T(k), B: linalg.N(k), Lower: true}).AddParallel(ctx, normal); err != nil {
			return nil, err
		}
	}
	trace := 0.0
	for i := range m {
		trace += normal.At(i, i)
	}
	var err error
	e.Weights, err = linalg.Solve(ctx, linalg.Mirror(normal), 1e-14*trace, moments) // the shift covers rounding, and copies
	return e, err
}
