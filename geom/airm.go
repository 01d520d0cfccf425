package geom

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// AIRM is the affine-invariant Riemannian metric: sqrt(Σ log² λ) over the eigenvalues of Y⁻¹X.
//
// Tables put one pair in each vector lane. An ill-conditioned pair is solved in both
// orders, and one with an eigenvalue past about 1e10 goes alone, through singular values.
type AIRM struct{}

// Pairs implements Metric.
func (AIRM) Pairs(ctx context.Context, points []*SPD) (*nd.Matrix, error) {
	return airmTable(ctx, points, points, true)
}

// Between implements Metric.
func (AIRM) Between(ctx context.Context, rows, cols []*SPD) (*nd.Matrix, error) {
	if len(rows) <= len(cols) {
		return airmTable(ctx, rows, cols, false)
	}
	table, err := airmTable(ctx, cols, rows, false) // the longer side fills the lanes
	if err != nil {
		return nil, err
	}
	return table.T(), nil
}

// airmTable sorts the columns, so that a block of them nearly always lies on one side of a row.
func airmTable(ctx context.Context, rows, cols []*SPD, symmetric bool) (*nd.Matrix, error) {
	table := nd.NewMatrix(len(rows), len(cols))
	if len(table.Data) == 0 {
		return table, nil
	}
	if err := sameOrder(slices.Concat(rows, cols)...); err != nil {
		return nil, err
	}
	order := nd.Range(len(cols))
	slices.SortFunc(order, func(a, b int) int { return cols[a].compare(cols[b]) })
	blocks := slices.Collect(slices.Chunk(order, simd.Lanes()))
	step := progress.Start(ctx, "distances", len(blocks))
	return table, par.Do(ctx, len(blocks), func(b int) error {
		defer step()
		block := newAIRMBlock(cols, blocks[b])
		defer airmBlocks.Put(block)
		for i, row := range rows {
			dists, err := block.distances(row, !symmetric)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			for lane, j := range blocks[b] {
				if d := dists[lane]; d > 0 {
					if table.Set(i, j, d); symmetric {
						table.Set(j, i, d)
					}
				}
			}
		}
		return nil
	})
}

// An airmBlock holds a few points, ascending, in the lanes.
type airmBlock struct {
	*linalg.Pencils
	points                    []*SPD
	inverses, factors, other  linalg.Stacked
	haveInverses, haveFactors bool
}

var airmBlocks sync.Pool

func newAIRMBlock(all []*SPD, index []int) *airmBlock {
	b, _ := airmBlocks.Get().(*airmBlock)
	if n := all[0].Order(); b == nil || b.Order() != n {
		p := linalg.NewPencils(n)
		b = &airmBlock{Pencils: p, inverses: p.NewStacked(), factors: p.NewStacked(), other: p.NewStacked()}
	}
	b.points, b.haveInverses, b.haveFactors = b.points[:0], false, false
	for _, j := range index {
		b.points = append(b.points, all[j])
	}
	return b
}

// fill puts a triangle of each point in its lane, and the last point's in any lanes left over.
func (b *airmBlock) fill(m linalg.Stacked, filled *bool, triangle func(*SPD) linalg.Triangle) linalg.Stacked {
	for lane := 0; lane < simd.Lanes() && !*filled; lane++ {
		b.Put(m, lane, triangle(b.points[min(lane, len(b.points)-1)]))
	}
	*filled = true
	return m
}

// distances measures from x to the block's lesser points and, if asked, to its greater ones. The rest stay 0.
func (b *airmBlock) distances(x *SPD, greaterToo bool) (dists [simd.MaxLanes]float64, err error) {
	lesser, _ := slices.BinarySearchFunc(b.points, x, (*SPD).compare)
	greater := lesser
	for greater < len(b.points) && b.points[greater].compare(x) == 0 {
		greater++
	}
	fromBlock := func() (left, right linalg.Stacked) {
		b.Spread(b.other, x.unit)
		return b.fill(b.inverses, &b.haveInverses, func(p *SPD) linalg.Triangle { return p.unitInverse() }), b.other
	}
	fromX := func() (left, right linalg.Stacked) {
		b.Spread(b.other, x.unitInverse())
		return b.other, b.fill(b.factors, &b.haveFactors, func(p *SPD) linalg.Triangle { return p.unit })
	}
	if lesser > 0 {
		sums := b.LogSquares(fromBlock, fromX, 0, lesser)
		for lane := 0; lane < lesser && err == nil; lane++ {
			dists[lane], err = finishAIRM(b.points[lane], x, sums[lane])
		}
	}
	if greaterToo && greater < len(b.points) {
		sums := b.LogSquares(fromX, fromBlock, greater, len(b.points))
		for lane := greater; lane < len(b.points) && err == nil; lane++ {
			dists[lane], err = finishAIRM(x, b.points[lane], sums[lane])
		}
	}
	return dists, err
}

// finishAIRM adds the determinants' share to Σ log² λ of the unit factors, which is NaN if the lanes gave up.
func finishAIRM(lesser, greater *SPD, sum float64) (float64, error) {
	if math.IsNaN(sum) {
		e, err := linalg.Jacobi(product(lesser.unitInverse().Dense(), greater.unit.Dense()))
		if sum = sumOf(e.Values, AIRM{}.Term); err != nil || !(sum <= math.MaxFloat64) {
			return 0, errors.New("two matrices are too far apart to measure")
		}
	}
	gap := greater.logDet - lesser.logDet
	return math.Sqrt(sum + gap*gap/float64(lesser.Order())), nil
}

// Term is one eigenvalue's share of the squared distance.
func (AIRM) Term(lambda float64) float64 { return math.Log(lambda) * math.Log(lambda) }

// Slope is the derivative of Term.
func (AIRM) Slope(lambda float64) float64 { return 2 * math.Log(lambda) / lambda }

// Mean implements Averager: the point at which the tangent vectors sum to 0.
func (m AIRM) Mean(ctx context.Context, points []*SPD) (*SPD, error) {
	return descend(ctx, points, spread{m.Term, math.Log, func(a, b, logA, logB float64) float64 {
		if math.Abs(logA-logB) < 1e-6 {
			return 1
		}
		return (logA - logB) * (a + b) / (2 * (a - b))
	}})
}

// Geodesic returns the point a fraction t of the way from a to b.
func Geodesic(a, b *SPD, t float64) (*SPD, error) {
	if err := sameOrder(a, b); err != nil {
		return nil, err
	}
	e, err := linalg.EigenOfFactor(product(a.whitener(), b.factor()))
	if err != nil {
		return nil, err
	}
	return fromFactor(linalg.Mul(linalg.N(a.factor()), linalg.T(e.Scaled(power(t/2)))))
}
