package engine

import (
	"context"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/memlimit"
	"github.com/subtend/subtend/internal/par"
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

// tableBetween is table for points. It is the one view's distances if that has no kernel,
// and else the weighted mean of the views' kernels. Among the same points, it costs half.
func (f *Fitted) tableBetween(ctx context.Context, from, to []*batch) (*nd.Matrix, error) {
	const valuesInTask = 1 << 14
	if f.views[0].kernel == nil {
		return f.distances(ctx, 0, from[0], to[0])
	}
	if slices.Equal(from, to) {
		return f.kernelAmong(ctx, from)
	}
	mean := nd.NewMatrix(len(from[0].points), len(to[0].points))
	for k, v := range f.views {
		dists, err := f.distances(ctx, k, from[k], to[k])
		if err != nil {
			return nil, err
		}
		err = par.Ranges(ctx, len(mean.Data), valuesInTask, func(lo, hi int) {
			learn.AddTo(mean.Data[lo:hi], f.share(k), v.fittedKernel.Kernel, dists.Data[lo:hi])
		})
		if err != nil {
			return nil, err
		}
	}
	return mean, nil
}

// tableAmongExamples is table for the examples themselves.
func (f *Fitted) tableAmongExamples(ctx context.Context) (*nd.Matrix, error) {
	return f.tableBetween(ctx, f.examples(), f.examples())
}

// kernelAmong goes through the lower triangle a tile at a time, so that all the views add to it in the cache.
func (f *Fitted) kernelAmong(ctx context.Context, points []*batch) (*nd.Matrix, error) {
	n := len(points[0].points)
	if err := memlimit.CheckTable(n); err != nil {
		return nil, err
	}
	readers := make([]tileReader, len(f.views))
	for k, v := range f.views {
		var err error
		if readers[k], err = points[k].tileReader(ctx, v.measure()); err != nil {
			return nil, points[k].pass.blame(*v.metric, err)
		}
	}
	mean, tiles := nd.NewMatrix(n, n), lowerTiles(n)
	step := func() {}
	if len(tiles) > manyTiles {
		step = progress.Start(ctx, "comparing", len(tiles))
	}
	err := par.Do(ctx, len(tiles), func(place int) error {
		defer step()
		t := tiles[place]
		for k, v := range f.views {
			share := f.share(k)
			err := readers[k](t, func(i int, dists []float64) {
				learn.AddTo(mean.Row(i)[t.left:], share, v.fittedKernel.Kernel, dists)
			})
			if err != nil {
				return points[k].pass.blame(*v.metric, err)
			}
		}
		return nil
	})
	return linalg.Mirror(mean), err
}

// manyTiles is the most that take too little time to show progress.
const manyTiles = 10

// share is a view's part in the mean of the kernels.
func (f *Fitted) share(view int) float64 {
	total := 0.0
	for _, v := range f.views {
		total += v.kernelOp().Weight
	}
	return f.views[view].kernelOp().Weight / total
}
