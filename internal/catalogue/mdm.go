package catalogue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

var mdm = stage.Def[none]{
	Name: "mdm",
	Help: "the nearest class mean; the scores are a softmax of minus the squared distances",
	Does: stage.LearnScorer(fitClassMeans, loadClassMeans),
}

// anyScorer scores whatever kind of point its metric takes.
type anyScorer = stage.Map[any, []float64]

// classMeans holds the mean of each class that has training samples.
type classMeans struct {
	metric  stage.Metric
	classes int
	present []int // the class of each mean
	means   []any
}

func newClassMeans(t *stage.Training) classMeans {
	present := slices.Compact(slices.Sorted(slices.Values(t.Labels.Of)))
	return classMeans{metric: t.Metric, classes: t.Labels.Classes, present: present}
}

func fitClassMeans(ctx context.Context, _ none, points []any, t *stage.Training) (anyScorer, error) {
	m, members := newClassMeans(t), t.Labels.Members()
	var err error
	m.means, err = par.Map(ctx, len(m.present), func(k int) (any, error) {
		return m.metric.Mean(ctx, nd.Pick(points, members[m.present[k]]))
	})
	if errors.Is(err, stage.ErrNoMean) {
		return nil, fmt.Errorf("%w; use knn", err)
	}
	return m, err
}

func (m classMeans) Apply(ctx context.Context, points []any, _ stage.Batch) ([][]float64, error) {
	dists, err := m.metric.Between(ctx, points, m.means)
	if err != nil {
		return nil, err
	}
	scores := make([][]float64, len(points))
	for i := range scores {
		// Distances under 1 count in units of the least, or their differences would round away.
		scale := cmp.Or(min(slices.Min(dists.Row(i)), 1), 1)
		scores[i] = slices.Repeat([]float64{learn.Absent}, m.classes)
		for k, d := range dists.Row(i) {
			scores[i][m.present[k]] = max(learn.Absent/2, -(d/scale)*(d/scale))
		}
		learn.Softmax(scores[i])
	}
	return scores, nil
}

func (m classMeans) ClassMeans() []any { return m.means }

func (m classMeans) Save(w *modelfile.Writer) { m.metric.Takes.Save(w, m.means) }

func loadClassMeans(_ none, r *modelfile.Reader, t *stage.Training) anyScorer {
	m := newClassMeans(t)
	m.means = m.metric.Takes.Load(r)
	r.Require(len(m.means) == len(m.present))
	return m
}
