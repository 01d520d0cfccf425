package engine

import (
	"context"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Pruned returns f with only the examples that a model needs, which give the same scores.
//
// A learner that reads tables keeps the points that it reads. Any other keeps the mean of each class, for the guard and
// for calibration. A pipeline that recentres keeps all, to tell whether a person's samples cover the classes.
func (f *Fitted) Pruned(ctx context.Context) (*Fitted, error) {
	if f.head == nil || f.spec.Recentres() {
		return f, nil
	}
	h, readsTables := f.head.(ruleHead)
	if !readsTables {
		return f.withClassMeans(ctx)
	}
	rule, isSparse := h.rule.(stage.SparseRule)
	refs := h.rule.Refs()
	if !isSparse || len(refs) == 0 || len(refs) == len(f.labels.Of) {
		return f, nil
	}
	out := f.withExamples(h.support, f.labels.Pick(refs))
	out.head = ruleHead{rule.Alone(), h.support}
	if f.rows != nil {
		out.rows = nd.Pick(f.rows, refs)
	}
	return out, nil
}

// withExamples returns f with other examples, which are no rows of a Store.
func (f *Fitted) withExamples(examples []*batch, labels learn.Labels) *Fitted {
	out := *f
	out.views = slices.Clone(f.views)
	out.labels, out.rows = labels, nil
	for k := range out.views {
		out.views[k].examples = examples[k]
	}
	return &out
}

func (f *Fitted) withClassMeans(ctx context.Context) (*Fitted, error) {
	labels, members := learn.Labels{Classes: f.labels.Classes}, f.labels.Members()
	for class := range members {
		if members[class] != nil {
			labels.Of = append(labels.Of, class)
		}
	}
	if f.labels.Values != nil {
		labels.Values = []float64{f.labels.Mean()}
	}
	var means []*batch
	for _, v := range f.views {
		b := new(batch)
		for k, class := range labels.Of {
			points := nd.Pick(v.examples.points, members[class])
			mean, err := f.classMean(ctx, v.measure(), k, points)
			if err == nil {
				mean, err = asNarrowAs(points[0], mean)
			}
			if err != nil {
				return nil, err
			}
			b.points = append(b.points, mean)
		}
		means = append(means, b)
	}
	return f.withExamples(means, labels), nil
}

// classMean returns the mean of the kth class that has points, which the learner may have found already.
func (f *Fitted) classMean(ctx context.Context, metric stage.Metric, k int, points []any) (any, error) {
	if h, isScorer := f.head.(scorerHead); isScorer {
		if keeper, hasMeans := h.scorer.Map().(stage.MeanKeeper); hasMeans {
			return keeper.ClassMeans()[k], nil
		}
	}
	return metric.Mean(ctx, points)
}

// asNarrowAs rounds the mean of some vectors to whole numbers if they are the many levels that compress gives,
// and else to single precision. Any other point stays as it is.
func asNarrowAs(example, mean any) (any, error) {
	const fewestLevels = 16
	vector, isVector := mean.(*geom.Vector)
	if !isVector {
		return mean, nil
	}
	values := example.(*geom.Vector).Array().Re
	isCoded := linalg.AreWhole(values) && slices.Max(values)-slices.Min(values) >= fewestLevels
	a := vector.Array()
	for i, v := range a.Re {
		if single := float64(float32(v)); isCoded {
			a.Re[i] = math.Round(v)
		} else if single != 0 && !math.IsInf(single, 0) {
			a.Re[i] = single
		}
	}
	return geom.NewVector(a)
}
