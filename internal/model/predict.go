package model

import (
	"cmp"
	"context"
	"iter"
	"strconv"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/novelty"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A Prediction is a model's answer for one recording. It does not depend on any other recording.
type Prediction struct {
	Label  string    // the class with the highest score; of several, the first
	Scores []float64 // in the order of Model.Classes
	Value  float64   // the estimate of a regression, which Label then spells
	// Distance is to the nearest training sample that the model keeps, or else to the nearest mean of a class.
	// With several views, it is the root mean square of their distances, each over its median spacing.
	Distance float64
	// Strangeness is what Unknown is judged by: the Distance, made less by a high score from a ridge.
	Strangeness float64
	// Typicality is the share of genuine samples, held out in training, whose Strangeness was at least as great.
	Typicality float64
	Unknown    bool   // the recording is unlike the training data, so Label means little
	Reason     string // why it is Unknown, in words
}

// A Query is a recording that has been held to the Reading, and prepared.
type Query struct {
	Recording engine.Recording
	Texture   novelty.Texture
}

// newQuery takes a recording that passes its Check.
func (m *Model) newQuery(ctx context.Context, a nd.Array) (Query, error) {
	if m.fitted == nil {
		return Query{}, errEmpty
	}
	a, err := m.reading.Conform(a)
	if err != nil {
		return Query{}, err
	}
	recording, err := m.fitted.Prepare(ctx, a)
	if err != nil { // the recording's own sizes say more than those of what a stage made of it
		return Query{}, cmp.Or(ctx.Err(), m.reading.Mismatch(a), err)
	}
	if m.guard == nil { // nothing will read its texture
		return Query{Recording: recording}, nil
	}
	return Query{recording, novelty.TextureOf(a)}, nil
}

// unguarded returns a copy that prepares recordings faster, and cannot Decide.
func (m *Model) unguarded() *Model {
	plain := *m
	plain.guard = nil
	return &plain
}

func recordingsOf(queries []Query) []engine.Recording {
	recordings := make([]engine.Recording, len(queries))
	for i, q := range queries {
		recordings[i] = q.Recording
	}
	return recordings
}

// queryOf is newQuery for a recording that has not been checked.
func (m *Model) queryOf(ctx context.Context, recording nd.Array) (Query, error) {
	if err := cmp.Or(ctx.Err(), recording.Check()); err != nil {
		return Query{}, err
	}
	return m.newQuery(ctx, recording)
}

// Predict answers for one recording.
func (m *Model) Predict(ctx context.Context, recording nd.Array) (Prediction, error) {
	q, err := m.queryOf(ctx, recording)
	if err != nil {
		return Prediction{}, err
	}
	predictions, err := m.Decide(ctx, []Query{q})
	if err != nil {
		return Prediction{}, err
	}
	return predictions[0], nil
}

// PredictAll answers for each sample in order.
func (m *Model) PredictAll(ctx context.Context, samples []data.Sample) iter.Seq2[Prediction, error] {
	return inBatches(ctx, m, samples, m.Decide)
}

// ScoreAll is PredictAll for the Scores alone.
func (m *Model) ScoreAll(ctx context.Context, samples []data.Sample) iter.Seq2[[]float64, error] {
	return inBatches(ctx, m.unguarded(), samples, func(ctx context.Context, queries []Query) ([][]float64, error) {
		answers, err := m.fitted.Scores(ctx, engine.NewPass(recordingsOf(queries)))
		scores := make([][]float64, len(answers))
		for i, answer := range answers {
			scores[i] = answer.Scores
		}
		return scores, err
	})
}

// Decide answers for recordings that have been prepared.
func (m *Model) Decide(ctx context.Context, queries []Query) ([]Prediction, error) {
	if m.guard == nil {
		return nil, engine.ErrNoLearner
	}
	pass := engine.NewPass(recordingsOf(queries))
	nearest, err := m.guard.Nearest(ctx, m.fitted, pass)
	if err != nil {
		return nil, err
	}
	answers, err := m.fitted.Scores(ctx, pass)
	if err != nil {
		return nil, err
	}
	predictions := make([]Prediction, len(answers))
	for i, answer := range answers {
		p := Prediction{Label: m.classes[learn.Best(answer.Scores)], Scores: answer.Scores, Distance: nearest[i]}
		p.Strangeness = m.guard.Strangeness(nearest[i], answer.Top)
		p.Typicality = m.guard.Typicality(p.Strangeness)
		p.Reason = m.guard.Objection(nearest[i], answer.Top, queries[i].Texture, m.Reject)
		if answer.NoEstimate {
			p.Reason = "no training sample is near enough for an estimate"
		}
		p.Unknown = p.Reason != ""
		if m.Regresses() {
			p.Value = answer.Scores[0]
			p.Label = strconv.FormatFloat(p.Value, 'g', -1, 64)
		}
		predictions[i] = p
	}
	return predictions, nil
}

// Transform returns what the model makes of new samples, up to its learner if it has one.
func (m *Model) Transform(ctx context.Context, samples []data.Sample) (*engine.Output, error) {
	entries, err := collect(inBatches(ctx, m, samples, func(ctx context.Context, queries []Query) ([]any, error) {
		return m.fitted.Transform(ctx, engine.NewPass(recordingsOf(queries)))
	}))
	if err != nil {
		return nil, err
	}
	return m.fitted.Stack(entries)
}
