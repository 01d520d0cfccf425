package model

import (
	"context"
	"slices"

	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A spread says how widely samples vary in the directions that tell classes apart.
// A person's own offset moves all their samples alike, and so has no part in it.
type spread struct {
	total, within float64 // of the training samples: in all, and about the means of their classes
	examples      float64
}

// isNarrow reports whether the examples have hardly any of the variance between classes.
func (s spread) isNarrow() bool {
	const leastShareOfBetween = 0.25
	return s.examples < s.within+leastShareOfBetween*(s.total-s.within)
}

// spreadOf measures the samples of a pass beside some of the training samples. Every view counts the same.
func spreadOf(ctx context.Context, fitted *engine.Fitted, labels learn.Labels, pass *engine.Pass) (spread, error) {
	const mostOfEachClass = 30
	var places []int
	for _, members := range labels.Members() {
		places = append(places, survey.Evenly(members, mostOfEachClass)...)
	}
	members := slices.DeleteFunc(labels.Pick(places).Members(), func(own []int) bool { return len(own) < 2 })
	var s spread
	if len(members) < 2 {
		return s, nil
	}
	for view := range fitted.Views() {
		points := nd.Pick(fitted.Examples(view), places)
		among, err := fitted.Metric(view).Pairs(ctx, points)
		if err != nil {
			return s, err
		}
		fromExamples, err := fitted.Distances(ctx, pass, view, points)
		if err != nil {
			return s, err
		}
		trained := leanings(among, members)
		total := variance(trained, nd.Range(trained.Rows))
		if total == 0 {
			continue
		}
		s.total++
		for _, own := range members {
			s.within += variance(trained, own) * float64(len(own)) / float64(len(places)) / total
		}
		s.examples += variance(leanings(fromExamples, members), nd.Range(fromExamples.Rows)) / total
	}
	return s, nil
}

// leanings returns each sample's mean squared distance to the other members of each class, less their mean
// over the classes. In a Euclidean space that is −2 x · (μ_c − μ) and a constant,
// where μ_c is the class's mean.
func leanings(dists *nd.Matrix, members [][]int) *nd.Matrix {
	byClass := nd.NewMatrix(len(members), dists.Rows)
	for class, own := range members {
		for i := range dists.Rows {
			others := slices.DeleteFunc(nd.Pick(dists.Row(i), own), func(d float64) bool { return d == 0 })
			byClass.Set(class, i, simd.Dot(others, others)/float64(max(1, len(others))))
		}
	}
	linalg.CentreColumns(byClass)
	return byClass.T()
}

// variance sums the variances of the columns, over some rows.
func variance(m *nd.Matrix, rows []int) float64 {
	some := m.Pick(rows, nd.Range(m.Cols))
	linalg.CentreColumns(some)
	return simd.Dot(some.Data, some.Data) / float64(max(1, len(rows)-1))
}
