package engine

import (
	"context"
	"errors"
	"math"

	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/stage"
)

// A head is a fitted learner. It owns what it needs to decide: support points, class means or weights.
type head interface {
	// scores returns each sample's score for each class.
	scores(context.Context, *Fitted, *Pass) ([][]float64, error)
	save(*modelfile.Writer)
}

// A ruleHead decides by the distances or kernel values to its support points.
type ruleHead struct {
	rule    stage.Rule
	support []*batch // in each view
}

func newRuleHead(rule stage.Rule, examples []*batch) ruleHead {
	h, refs := ruleHead{rule: rule}, rule.Refs()
	for _, all := range examples {
		h.support = append(h.support, all.pick(refs))
	}
	return h
}

func (h ruleHead) scores(ctx context.Context, f *Fitted, p *Pass) ([][]float64, error) {
	table, err := f.table(ctx, p, h.support)
	if err != nil {
		return nil, err
	}
	return par.Map(ctx, table.Rows, func(i int) ([]float64, error) { return h.rule.Scores(table.Row(i)) })
}

func (h ruleHead) save(w *modelfile.Writer) { h.rule.Save(w) }

// A scorerHead decides from the points of the one view.
type scorerHead struct{ scorer stage.Mapping }

func (h scorerHead) scores(ctx context.Context, f *Fitted, p *Pass) ([][]float64, error) {
	points, err := f.points(ctx, p, 0)
	if err != nil {
		return nil, err
	}
	scores, err := h.scorer.Apply(ctx, points)
	return stage.Typed[[]float64](scores), err
}

func (h scorerHead) save(w *modelfile.Writer) { h.scorer.Save(w) }

// fitHead fits the learner on the examples, in training and in calibration alike.
func (f *Fitted) fitHead(ctx context.Context, t stage.Table) (h head, err error) {
	if err := f.labels.Check(); err != nil {
		return nil, err
	}
	if f.labels.Values != nil {
		if err := f.spec.CheckRegression(); err != nil {
			return nil, err
		}
	}
	t.Metric = f.views[0].measure()
	pass := f.views[0].examples.pass
	if learner := f.ruleLearner(); learner != nil {
		rule, err := learner.Fit(ctx, t)
		if err != nil {
			return nil, pass.blame(*f.learner, err)
		}
		return newRuleHead(rule, f.examples()), nil
	}
	scorer, err := f.learner.op.(stage.ScorerOp).Fit(ctx, t.Training)
	return scorerHead{scorer}, pass.blame(*f.learner, err)
}

// An Answer is what a Fitted says of one sample.
type Answer struct {
	Scores []float64 // of each class, or the one estimate of a regression
	// NoEstimate is set where a regression has none, so that the training mean stands in.
	NoEstimate bool
}

// ErrNoLearner is the error of asking for scores from a pipeline that stops short of them.
var ErrNoLearner = errors.New("the model has no learner, so it can only transform")

// Scores answers for each sample of a pass.
func (f *Fitted) Scores(ctx context.Context, p *Pass) ([]Answer, error) {
	if f.head == nil {
		return nil, ErrNoLearner
	}
	return remember(p.memo, p.phase, memoKey{what: "scores", of: p, how: f}, func() ([]Answer, error) {
		all, err := f.head.scores(ctx, f, p)
		if err != nil {
			return nil, p.blame(*f.learner, err)
		}
		answers := make([]Answer, len(all))
		for i, scores := range all {
			answers[i] = Answer{Scores: scores, NoEstimate: math.IsNaN(scores[0])}
			if answers[i].NoEstimate {
				scores[0] = f.labels.Mean()
			}
		}
		return answers, nil
	})
}

// Support returns the number of training samples that a decision reads.
func (f *Fitted) Support() int {
	h, readsTables := f.head.(ruleHead)
	if !readsTables {
		return 0
	}
	return len(h.support[0].points)
}
