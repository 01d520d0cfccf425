package engine

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A head is a fitted learner. It owns what it needs to decide: support points, class means or weights.
type head interface {
	// scores takes some samples in each view, and returns each one's score for each class, before any temperature.
	scores(ctx context.Context, f *Fitted, points []*batch) ([][]float64, error)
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

func (h ruleHead) scores(ctx context.Context, f *Fitted, points []*batch) ([][]float64, error) {
	table, err := f.tableBetween(ctx, points, h.support)
	if err != nil {
		return nil, err
	}
	return scoreRows(ctx, h.rule, table)
}

// scoresGiven is the head's scores, for points whose table to the examples is at hand. It may have more columns after.
func (f *Fitted) scoresGiven(ctx context.Context, points []*batch, toExamples *nd.Matrix) ([][]float64, error) {
	h, readsTables := f.head.(ruleHead)
	if !readsTables {
		return f.head.scores(ctx, f, points)
	}
	support := h.rule.Refs()
	return par.Map(ctx, toExamples.Rows, func(i int) ([]float64, error) {
		return h.rule.Scores(nd.Pick(toExamples.Row(i), support))
	})
}

func scoreRows(ctx context.Context, rule learn.Rule, table *nd.Matrix) ([][]float64, error) {
	return par.Map(ctx, table.Rows, func(i int) ([]float64, error) { return rule.Scores(table.Row(i)) })
}

func (h ruleHead) save(w *modelfile.Writer) { h.rule.Save(w) }

// A scorerHead gives probabilities from the points of the one view.
type scorerHead struct{ scorer stage.Mapping }

func (h scorerHead) scores(ctx context.Context, _ *Fitted, points []*batch) ([][]float64, error) {
	scores, err := h.scorer.Apply(ctx, points[0])
	return stage.Typed[[]float64](scores), err
}

func (h scorerHead) save(w *modelfile.Writer) { h.scorer.Save(w) }

// checkLabels refuses labels that the learner cannot take.
func (f *Fitted) checkLabels() error {
	if err := f.labels.Check(); err != nil || f.labels.Values == nil {
		return err
	}
	return f.spec.CheckRegression()
}

// fitHead fits the learner on the examples, in training and in calibration alike.
func (f *Fitted) fitHead(ctx context.Context, t stage.Table) (h head, err error) {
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
	// Top is the highest score before any temperature, and before any guess about the user's unlabelled samples.
	Top float64
}

// ErrNoLearner is the error of asking for scores from a pipeline that stops short of them.
var ErrNoLearner = errors.New("the model has no learner, so it can only transform")

// Scores answers for each sample of a pass.
func (f *Fitted) Scores(ctx context.Context, p *Pass) ([]Answer, error) {
	if f.head == nil {
		return nil, ErrNoLearner
	}
	return remember(p.memo, p.phase, memoKey{what: "scores", of: p, how: f}, func() ([]Answer, error) {
		points, err := f.allPoints(ctx, p)
		if err != nil {
			return nil, err
		}
		answers, err := f.answers(ctx, points)
		return answers, p.blame(*f.learner, err)
	})
}

func (f *Fitted) answers(ctx context.Context, points []*batch) ([]Answer, error) {
	all, corrections, err := f.scoresAndCorrections(ctx, points)
	if err != nil {
		return nil, err
	}
	answers := make([]Answer, len(all))
	for i, scores := range all {
		a := Answer{Scores: scores, NoEstimate: math.IsNaN(scores[0]), Top: slices.Max(scores)}
		if f.own != nil {
			a.Scores = corrections[i]
			simd.Axpy(1, scores, a.Scores[:len(scores)])
			if len(f.own.labels.Of) > 0 {
				a.Top = slices.Max(a.Scores)
			}
		}
		_, givesProbabilities := f.head.(scorerHead)
		switch {
		case a.NoEstimate:
			a.Scores[0] = f.labels.Mean()
		case f.temperature() > 0:
			learn.Temper(a.Scores, f.temperature())
		case givesProbabilities && f.own != nil:
			asProbabilities(a.Scores)
		}
		answers[i] = a
	}
	return answers, nil
}

// temperature is 0 unless the head's scores are to become probabilities. An estimate of a number takes none.
func (f *Fitted) temperature() float64 {
	if f.process() == nil || f.labels.Values != nil {
		return 0
	}
	return f.process().Temperature()
}

// asProbabilities mends probabilities that a correction has taken below 0. They still sum to 1 before that.
func asProbabilities(scores []float64) {
	for class, score := range scores {
		scores[class] = max(0, score)
	}
	simd.Scale(1/linalg.Total(scores), scores)
}

// Support returns the number of training samples that a decision reads.
func (f *Fitted) Support() int {
	h, readsTables := f.head.(ruleHead)
	if !readsTables {
		return 0
	}
	return len(h.support[0].points)
}
