// Package geom has the kinds of point that a sample can become, and the
// distances between them. Points never change once made, so any number of
// goroutines may use them. Constructors check their input; nothing else needs to.
package geom

import (
	"context"

	"github.com/subtend/subtend/nd"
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
