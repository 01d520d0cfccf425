// Package geom has the kinds of point that a sample can become, and the
// distances between them. Points never change once made, so any number of
// goroutines may use them. Constructors check their input; nothing else needs to.
package geom

import (
	"cmp"
	"context"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// A Metric measures distances between points of one kind.
//
// A distance depends on its two points alone: it has the same bits in either
// order, in any table, and on any number of threads.
type Metric[P any] interface {
	// Pairs returns the distances among the points: symmetric, with a zero diagonal.
	Pairs(ctx context.Context, points []P) (*nd.Matrix, error)
	// Between returns the distances from each of rows to each of cols.
	Between(ctx context.Context, rows, cols []P) (*nd.Matrix, error)
}

// Dist returns one distance. Whole tables are much faster than a loop over Dist.
func Dist[P any](m Metric[P], a, b P) (float64, error) {
	table, err := m.Between(context.Background(), []P{a}, []P{b})
	if err != nil {
		return 0, err
	}
	return table.Data[0], nil
}

// An Averager is a Metric with a mean.
type Averager[P any] interface {
	Metric[P]
	// Mean returns the point with the least sum of squared distances to the others.
	Mean(ctx context.Context, points []P) (P, error)
}

// pairwise fills a table one pair at a time: among rows alone, if cols is nil.
func pairwise[P any](ctx context.Context, rows, cols []P, dist func(a, b P) (float64, error)) (*nd.Matrix, error) {
	symmetric := cols == nil
	if symmetric {
		cols = rows
	}
	table, step := nd.NewMatrix(len(rows), len(cols)), progress.Start(ctx, "distances", len(rows))
	err := par.Do(ctx, len(rows), func(i int) (err error) {
		defer step()
		for j := 0; j < len(cols) && !(symmetric && j == i) && err == nil; j++ {
			table.Row(i)[j], err = dist(rows[i], cols[j])
			err = cmp.Or(err, ctx.Err())
		}
		return err
	})
	if symmetric {
		linalg.Mirror(table)
	}
	return table, err
}
