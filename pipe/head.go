package pipe

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A head is the fitted end of a pipeline: from each view's distances to scores.
// Evaluation and saved models share it.
type head struct {
	kernels []fittedKernel // for each view, if the views end in kernels
	rule    learn.Rule     // or else
	scorer  mapping
}

type fittedKernel struct {
	learn.Kernel
	gamma, weight float64
}

// A measure gives each view's distances from some points to the training points.
type measure func(view int) (*nd.Matrix, error)

// table returns what the learner reads, on the given columns or all if there are none:
// the one view's distances, or the mean of the views' kernels.
func (h head) table(ctx context.Context, dists measure, cols []int) (*nd.Matrix, error) {
	return h.average(func(v int) (*nd.Matrix, error) {
		d, err := dists(v)
		if err != nil {
			return nil, err
		}
		if cols != nil && len(cols) < d.Cols {
			d = d.Pick(nd.Range(d.Rows), cols)
		}
		if h.kernels == nil {
			return d, nil
		}
		return learn.Apply(ctx, h.kernels[v], d)
	})
}

// gram is table for the training points themselves.
func (h head) gram(ctx context.Context, dists measure) (*nd.Matrix, error) {
	return h.average(func(v int) (*nd.Matrix, error) {
		d, err := dists(v)
		if err != nil || h.kernels == nil {
			return d, err
		}
		return learn.Gram(ctx, h.kernels[v], d)
	})
}

// average returns the weighted mean of the views' tables, which it may overwrite if there are several.
func (h head) average(table measure) (*nd.Matrix, error) {
	mean, err := table(0)
	if err != nil || len(h.kernels) < 2 {
		return mean, err
	}
	total := 0.0
	for _, k := range h.kernels {
		total += k.weight
	}
	simd.Scale(h.kernels[0].weight/total, mean.Data)
	for v := 1; v < len(h.kernels); v++ {
		next, err := table(v)
		if err != nil {
			return nil, err
		}
		simd.Axpy(h.kernels[v].weight/total, next.Data, mean.Data)
	}
	return mean, nil
}

// scores returns each sample's score for each class, from its first view's point or every view's distances.
func (h head) scores(ctx context.Context, points []any, dists measure) ([][]float64, error) {
	if h.scorer != nil {
		scores, err := h.scorer.apply(ctx, points)
		return typed[[]float64](scores), err
	}
	table, err := h.table(ctx, dists, append([]int{}, h.rule.Refs()...))
	if err != nil {
		return nil, err
	}
	return par.Map(ctx, table.Rows, func(i int) ([]float64, error) { return h.rule.Scores(table.Row(i)) })
}

// measure returns the fold's distances from one side.
func (f *Fold) measure(ctx context.Context, spec Spec, s side) measure {
	return func(i int) (*nd.Matrix, error) {
		v := spec.views[i]
		m, _ := v.metric()
		dists, err := f.dists(ctx, v.maps(), m, s)
		return dists, f.blame(v[len(v.maps())], s, err)
	}
}

// trainingFor returns what a view's kernel, or the learner, sees.
func (f *Fold) trainingFor(ctx context.Context, v view) (*training, error) {
	points, err := f.points(ctx, v.maps(), trainSide)
	t := f.trainingOn(ctx, v.maps(), points)
	t.kind = v.maps().out()
	t.metric, _ = v.metric()
	return t, err
}

// judgeKey names the learner if it has a say in the kernels, as that of a regression does.
func (f *Fold) judgeKey(spec Spec) string {
	if l := spec.learner; l != nil && l.leaveOneOut != nil && f.train.Labels.Values != nil {
		return l.full()
	}
	return ""
}

// fitKernels returns a head with no rule yet.
func (f *Fold) fitKernels(ctx context.Context, spec Spec) (h head, err error) {
	for i, v := range spec.views {
		if v.out() != kernelValues {
			break
		}
		last := v[len(v)-1]
		k, err := remember(&f.memo, fitting, "kernel "+v.unweighted().key()+f.judgeKey(spec), func() (k fittedKernel, err error) {
			t, err := f.trainingFor(ctx, v)
			if l := spec.learner; f.judgeKey(spec) != "" {
				t.judge = func(gram *nd.Matrix) (float64, error) { return l.leaveOneOut(ctx, l.args, t, gram) }
			}
			if k.gamma = last.args.float("gamma"); err == nil && k.gamma == 0 {
				var dists *nd.Matrix
				if dists, err = f.measure(ctx, spec, trainSide)(i); err == nil {
					k.gamma, err = last.fitKernel(ctx, last.args, t, dists)
				}
			}
			if err == nil {
				k.Kernel, err = last.makeKernel(last.args, t, k.gamma)
			}
			return k, err
		})
		if err != nil {
			return h, f.blame(last, trainSide, err)
		}
		k.weight = last.args.float("weight")
		h.kernels = append(h.kernels, k)
	}
	return h, nil
}

// trainTable is the gram of the fold, kept for the learners of a sweep.
func (f *Fold) trainTable(ctx context.Context, spec Spec, h head) (*nd.Matrix, error) {
	return remember(&f.memo, fitting, "gram "+Spec{views: spec.views}.String()+f.judgeKey(spec), func() (*nd.Matrix, error) {
		return h.gram(ctx, f.measure(ctx, spec, trainSide))
	})
}

// fittedTable fits the kernels, if there are any, and returns their trainTable.
func (f *Fold) fittedTable(ctx context.Context, spec Spec) (*nd.Matrix, error) {
	h, err := f.fitKernels(ctx, spec)
	if err != nil {
		return nil, err
	}
	return f.trainTable(ctx, spec, h)
}

func (f *Fold) fitHead(ctx context.Context, spec Spec) (head, error) {
	return remember(&f.memo, fitting, "head "+spec.String(), func() (head, error) {
		h, err := f.fitKernels(ctx, spec)
		if err != nil || spec.learner == nil {
			return h, err
		}
		t, err := f.trainingFor(ctx, spec.views[0])
		if err = cmp.Or(err, t.Labels.Check()); err != nil {
			return h, err
		}
		if l := spec.learner; t.Labels.Values != nil && !l.regresses {
			err = spec.CheckRegression()
		} else if l.fitScorer != nil {
			h.scorer, err = l.fitScorer(ctx, l.args, t)
		} else {
			t.fitOnWhole = f.fitOnWhole(ctx, spec, h)
			h.rule, err = l.fitRule(ctx, l.args, t, func() (*nd.Matrix, error) { return f.trainTable(ctx, spec, h) })
		}
		return h, f.blame(*spec.learner, trainSide, err)
	})
}

// fillEstimate puts the training mean where a regression has no estimate, and reports whether it did.
func fillEstimate(scores []float64, labels learn.Labels) bool {
	if !math.IsNaN(scores[0]) {
		return false
	}
	scores[0] = labels.Mean()
	return true
}

// An Outcome is what a trial gave.
type Outcome struct {
	Scores   [][]float64 // of each test sample, for each class
	Cost     Cost
	Reducers []Reducer
}

// Trial fits a pipeline, and tries it on the test samples.
func (f *Fold) Trial(ctx context.Context, spec Spec) (Outcome, error) {
	if !spec.Learns() {
		return Outcome{}, errors.New("the pipeline has no learner")
	}
	f, _ = f.Landmarks(spec)
	scores, err := remember(&f.memo, scoring, "scores "+spec.String(), func() ([][]float64, error) {
		h, err := f.fitHead(ctx, spec)
		if err != nil {
			return nil, err
		}
		points, err := f.points(ctx, spec.views[0].maps(), testSide)
		if err != nil {
			return nil, err
		}
		scores, err := h.scores(ctx, points, f.measure(ctx, spec, testSide))
		for _, s := range scores {
			if fillEstimate(s, f.train.Labels) {
				f.note("%s had no estimate for some test samples, which count as the training mean", spec.learner.name)
			}
		}
		return scores, f.blame(*spec.learner, testSide, err)
	})
	return Outcome{scores, f.memo.settle(), f.reducers(spec)}, err
}
