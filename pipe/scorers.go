package pipe

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/learn"
)

// A scorer is a learner that reads points, not tables: a mapping from a point to its scores.

// nearestMean scores a class by the softmax of minus the squared distance to its mean.
type nearestMean struct {
	kind    *kind
	metric  metric
	members [][]int // of each class; those without any have no mean
	means   []any
}

func fitMeans(ctx context.Context, _ args, t *training) (mapping, error) {
	if t.metric.mean == nil {
		return nil, errors.New("this distance has no mean; use knn")
	}
	m := nearestMean{kind: t.kind, metric: t.metric, members: t.Labels.Members()}
	present := slices.DeleteFunc(slices.Clone(m.members), func(members []int) bool { return members == nil })
	var err error
	m.means, err = par.Map(ctx, len(present), func(i int) (any, error) { return t.metric.mean(ctx, pick(t.points, present[i])) })
	return m, err
}

func loadMeans(_ args, t *training, r *reader) mapping {
	m := nearestMean{t.kind, t.metric, t.Labels.Members(), t.kind.load(r)}
	r.require(len(m.means) == len(slices.Compact(slices.Sorted(slices.Values(t.Labels.Of)))))
	return m
}

func (m nearestMean) save(w *writer) { m.kind.save(w, m.means) }

func (m nearestMean) apply(ctx context.Context, points []any) (scores []any, err error) {
	dists, err := m.metric.between(ctx, points, m.means)
	if err != nil {
		return nil, err
	}
	for i := range points {
		row, logits := dists.Row(i), make([]float64, len(m.members))
		// Distances under 1 count in units of the least, or their differences would round away.
		unit := cmp.Or(min(slices.Min(row), 1), 1)
		for class, members := range m.members {
			if logits[class] = learn.Absent; members != nil {
				logits[class], row = max(learn.Absent/2, -(row[0]/unit)*(row[0]/unit)), row[1:]
			}
		}
		learn.Softmax(logits)
		scores = append(scores, logits)
	}
	return scores, nil
}

type linear struct {
	window geom.Window
	*learn.Linear
}

func fitLinear(ctx context.Context, a args, t *training) (mapping, error) {
	points := typed[*geom.Vector](t.points)
	w, err := geom.WindowOf(points)
	if err != nil {
		return nil, err
	}
	if err := checkMemory(16*float64(len(points))*float64(w.Size()), "the features", "put pca before it"); err != nil {
		return nil, err
	}
	m, err := learn.Logistic{C: a.float("c")}.Fit(ctx, w.Rows(points), t.Labels)
	return linear{w, m}, err
}

func loadLinear(_ args, t *training, r *reader) mapping {
	w := geom.Window(r.shape("window"))
	return linear{w, &learn.Linear{Weights: r.matrix("weights", t.Labels.Classes, w.Size()), Bias: r.floats("bias", t.Labels.Classes)}}
}

func (l linear) save(w *writer) {
	w.ints("window", l.window)
	w.matrix("weights", l.Weights)
	w.floats("bias", l.Bias)
}

func (l linear) apply(ctx context.Context, points []any) ([]any, error) {
	return mapEach(ctx, points, func(v *geom.Vector) ([]float64, error) { return l.Scores(l.window.Fill(v).Re) })
}
