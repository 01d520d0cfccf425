package engine

import (
	"context"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/memlimit"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// Distances measures, in one view, from each sample of a pass to some points. The result must not be changed.
// With no points, it measures among the samples themselves.
func (f *Fitted) Distances(ctx context.Context, p *Pass, view int, to []any) (*nd.Matrix, error) {
	from, err := f.points(ctx, p, view)
	if err != nil {
		return nil, err
	}
	target := f.views[view].examples
	if to == nil {
		target = from
	} else if !slices.Equal(to, target.points) {
		target = &batch{points: to}
	}
	return f.distances(ctx, view, from, target)
}

func (f *Fitted) distances(ctx context.Context, view int, from, to *batch) (*nd.Matrix, error) {
	dists, err := from.DistancesTo(ctx, f.views[view].measure(), to)
	return dists, from.pass.blame(*f.views[view].metric, err)
}

// table returns what a learner reads, from each sample of a pass to the given points of each view.
func (f *Fitted) table(ctx context.Context, p *Pass, to []*batch) (*nd.Matrix, error) {
	from, err := f.allPoints(ctx, p)
	if err != nil {
		return nil, err
	}
	return f.tableBetween(ctx, from, to)
}

// tableBetween is table for points. Among the same points, it costs half.
func (f *Fitted) tableBetween(ctx context.Context, from, to []*batch) (*nd.Matrix, error) {
	dists := func(view int) (*nd.Matrix, error) { return f.distances(ctx, view, from[view], to[view]) }
	if slices.Equal(from, to) {
		return f.combine(ctx, dists, learn.Gram)
	}
	return f.combine(ctx, dists, learn.Apply)
}

// tableAmongExamples is table for the examples themselves.
// Where no fold would use each view's distances again, it goes a block of rows at a time, and holds only the result.
func (f *Fitted) tableAmongExamples(ctx context.Context) (*nd.Matrix, error) {
	const block = 48
	examples := f.examples()
	n := len(examples[0].points)
	isKept := func(v view) bool {
		return v.examples.pass != nil && (v.examples.column != nil || !isQuickToMeasure(v.measure(), v.examples.points))
	}
	if slices.ContainsFunc(f.views, isKept) || n <= 4*block {
		return f.tableBetween(ctx, examples, examples)
	}
	if err := memlimit.CheckTable(n); err != nil {
		return nil, err
	}
	between := func(lo, hi int) (some []*batch) {
		for _, b := range examples {
			some = append(some, &batch{points: b.points[lo:hi]})
		}
		return some
	}
	table, blocks := nd.NewMatrix(n, n), (n+block-1)/block
	step := progress.Start(ctx, "comparing", blocks)
	err := par.Do(ctx, blocks, func(k int) error {
		defer step()
		lo := (blocks - 1 - k) * block // the longest rows first
		hi := min(lo+block, n)
		rows, err := f.tableBetween(ctx, between(lo, hi), between(0, hi))
		for i := lo; i < hi && err == nil; i++ {
			copy(table.Row(i), rows.Row(i-lo))
		}
		return err
	})
	return linalg.Mirror(table), err
}

// share is a view's part in the mean of the kernels.
func (f *Fitted) share(view int) float64 {
	total := 0.0
	for _, v := range f.views {
		total += v.kernelOp().Weight
	}
	return f.views[view].kernelOp().Weight / total
}

// combine returns the one view's distances if it has no kernel, and else the weighted mean of the views' kernels.
func (f *Fitted) combine(
	ctx context.Context,
	distancesOf func(view int) (*nd.Matrix, error),
	apply func(context.Context, learn.Kernel, *nd.Matrix) (*nd.Matrix, error),
) (*nd.Matrix, error) {
	if f.views[0].kernel == nil {
		return distancesOf(0)
	}
	var mean *nd.Matrix
	for k, v := range f.views {
		dists, err := distancesOf(k)
		if err != nil {
			return nil, err
		}
		values, err := apply(ctx, v.fittedKernel.Kernel, dists)
		if err != nil {
			return nil, err
		}
		share := f.share(k)
		switch {
		case len(f.views) == 1:
			return values, nil
		case k == 0:
			mean = values
			simd.Scale(share, mean.Data)
		default:
			simd.Axpy(share, values.Data, mean.Data)
		}
	}
	return mean, nil
}
