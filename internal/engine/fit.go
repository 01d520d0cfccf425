package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// Fit fits a pipeline on the fold's training samples.
func (f *Fold) Fit(ctx context.Context, spec notation.Spec) (*Fitted, error) {
	f = f.For(spec)
	fitted, err := f.fitKernels(ctx, spec)
	if err != nil || fitted.learner == nil {
		return fitted, err
	}
	if err := fitted.checkLabels(); err != nil {
		return nil, err
	}
	key := memoKey{what: "head", of: f, how: spec.String()}
	return remember(f.train.memo, fitting, key, func() (*Fitted, error) {
		switch {
		case fitted.isLinear():
			fitted.head, err = f.fitLinear(ctx, fitted)
			return fitted, f.train.blame(*fitted.learner, err)
		case f.whole != nil:
			return f.fitOnWholeSet(ctx, fitted)
		}
		fitted.head, err = fitted.fitHead(ctx, stage.Table{
			Training: f.trainingOn(fitted.views[0].examples),
			Among:    func() (*nd.Matrix, error) { return f.rememberedTable(ctx, fitted) },
		})
		return fitted, err
	})
}

// FitMaps is Fit for only the stages before the metrics. Its result gives points and distances, and nothing more.
func (f *Fold) FitMaps(ctx context.Context, spec notation.Spec) (*Fitted, error) {
	if f.source != nil {
		return f.source.FitMaps(ctx, spec)
	}
	if len(spec.Views()) == 0 || spec.IsAuto() {
		return nil, errors.New("the pipeline is empty, or has an auto that is not yet resolved")
	}
	fitted := &Fitted{plan: planOf(spec), labels: f.training.Labels, rows: f.training.Rows}
	fitted.counts = cmp.Or(f.whole, f).training.Labels.Counts()
	for _, plan := range fitted.plan.views {
		v, err := f.fitView(ctx, plan)
		if err != nil {
			return nil, err
		}
		fitted.views = append(fitted.views, v)
	}
	return fitted, nil
}

func (f *Fold) fitView(ctx context.Context, plan viewPlan) (view, error) {
	points, err := f.train.start(plan.front)
	if err != nil {
		return view{}, err
	}
	v := view{viewPlan: plan, usual: f.train.store.columns[plan.front.key()].usual}
	for _, t := range plan.maps {
		m, err := f.fitMap(ctx, t, points)
		if err != nil {
			return view{}, err
		}
		v.fittedMaps = append(v.fittedMaps, m)
		if plan.metric == nil && len(v.fittedMaps) == len(plan.maps) {
			return v, nil // nothing needs what the last step makes of the training samples
		}
		if points, err = f.train.apply(ctx, m, points); err != nil {
			return view{}, err
		}
	}
	if plan.metric != nil {
		v.examples = points
	}
	return v, nil
}

func (f *Fold) fitMap(ctx context.Context, t task, points *batch) (*fittedMap, error) {
	return remember(f.train.memo, fitting, memoKey{what: "fit", of: points, how: t.key}, func() (*fittedMap, error) {
		op, learns := t.op.(stage.FitOp)
		if !learns {
			return &fittedMap{task: t}, nil
		}
		mapping, err := op.Fit(ctx, f.trainingOn(points))
		return &fittedMap{t, mapping}, f.train.blame(t, err)
	})
}

// trainingOn returns what a fit sees of the fold.
func (f *Fold) trainingOn(points *batch) *stage.Training {
	t := &stage.Training{Batch: points, Labels: f.training.Labels, Seed: f.training.Seed, Note: f.Note}
	t.HeldOutInTable = points.column != nil && len(f.heldOut.rows) > 0 && f.heldOut.scope == f.train.scope
	if len(points.points) > mostShared {
		t.Landmarks = landmarkCount
	}
	return t
}

// fitKernels fits all but the learner.
func (f *Fold) fitKernels(ctx context.Context, spec notation.Spec) (*Fitted, error) {
	if f.source != nil {
		return f.pickFromSource(ctx, spec)
	}
	fitted, err := f.FitMaps(ctx, spec)
	if err != nil {
		return nil, err
	}
	var judge stage.Judge
	if f.training.Labels.Values != nil {
		judge, _ = fitted.ruleLearner().(stage.Judge)
	}
	for k := range fitted.views {
		v := &fitted.views[k]
		if v.kernel == nil {
			continue
		}
		if v.fittedKernel, err = f.fitKernel(ctx, v, judge); err != nil {
			return nil, f.train.blame(*v.kernel, err)
		}
	}
	return fitted, nil
}

func (f *Fold) fitKernel(ctx context.Context, v *view, judge stage.Judge) (fittedKernel, error) {
	options := v.kernelOp().Kernel
	key := memoKey{what: "kernel", of: v.examples, how: [...]any{v.measure().Key, options, judge}}
	return remember(f.train.memo, fitting, key, func() (fittedKernel, error) {
		var loss stage.Loss
		if judge != nil {
			loss = func(gram *nd.Matrix) (float64, error) { return judge.LeaveOneOut(ctx, gram, f.training.Labels) }
		}
		t := f.trainingOn(v.examples)
		t.Metric = v.measure()
		gamma, err := options.Gamma(ctx, t, loss)
		if err != nil {
			return fittedKernel{}, err
		}
		kernel, err := options.WithGamma(gamma, v.examples.points)
		return fittedKernel{kernel, gamma}, err
	})
}

// Gram fits a pipeline up to its learner, and returns its distances or kernel values among the training samples.
// It keeps no table, as auto tries many, but it returns the one that a fit has kept. The result must not be changed.
func (f *Fold) Gram(ctx context.Context, spec notation.Spec) (*nd.Matrix, error) {
	fitted, err := f.fitKernels(ctx, spec)
	switch {
	case err != nil:
		return nil, err
	case fitted.views[0].metric == nil:
		return nil, errors.New("the pipeline has no distance")
	case fitted.isLinear():
		gram, _, err := fitted.linearGram(ctx)
		return gram, err
	case f.train.memo.holds(f.tableKey(fitted)):
		return f.rememberedTable(ctx, fitted)
	}
	return fitted.tableAmongExamples(ctx)
}

// rememberedTable is the table among the training samples, kept for the learners of a sweep.
func (f *Fold) rememberedTable(ctx context.Context, fitted *Fitted) (*nd.Matrix, error) {
	return remember(f.train.memo, fitting, f.tableKey(fitted), func() (*nd.Matrix, error) {
		return fitted.tableAmongExamples(ctx)
	})
}

func (f *Fold) tableKey(fitted *Fitted) memoKey {
	var how strings.Builder
	for k, steps := range fitted.spec.Views() {
		fmt.Fprintln(&how, steps, fitted.views[k].fittedKernel.gamma)
	}
	return memoKey{what: "gram", of: f, how: how.String()}
}
