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
	// Distance is to the nearest training sample. With several views, it is the
	// root mean square of their distances, each over its median spacing.
	Distance float64
	Unknown  bool // the recording is unlike the training data, so Label means little
}

// A query is a recording that has been held to the Reading, and prepared.
type query struct {
	recording engine.Recording
	texture   novelty.Texture
}

// newQuery takes a recording that passes its Check.
func (m *Model) newQuery(ctx context.Context, a nd.Array) (query, error) {
	if m.fitted == nil {
		return query{}, errEmpty
	}
	a, err := m.reading.Conform(a)
	if err != nil {
		return query{}, err
	}
	recording, err := m.fitted.Prepare(ctx, a)
	return query{recording, novelty.TextureOf(a)}, err
}

func recordingsOf(queries []query) []engine.Recording {
	recordings := make([]engine.Recording, len(queries))
	for i, q := range queries {
		recordings[i] = q.recording
	}
	return recordings
}

// Predict answers for one recording.
func (m *Model) Predict(ctx context.Context, recording nd.Array) (Prediction, error) {
	if err := cmp.Or(ctx.Err(), recording.Check()); err != nil {
		return Prediction{}, err
	}
	q, err := m.newQuery(ctx, recording)
	if err != nil {
		return Prediction{}, err
	}
	predictions, err := m.decide(ctx, []query{q})
	if err != nil {
		return Prediction{}, err
	}
	return predictions[0], nil
}

// PredictAll answers for each sample in order.
func (m *Model) PredictAll(ctx context.Context, samples []data.Sample) iter.Seq2[Prediction, error] {
	return inBatches(ctx, m, samples, m.decide)
}

func (m *Model) decide(ctx context.Context, queries []query) ([]Prediction, error) {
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
		p.Unknown = answer.NoEstimate || m.guard.Unknown(nearest[i], queries[i].texture, m.Reject)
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
	entries, err := collect(inBatches(ctx, m, samples, func(ctx context.Context, queries []query) ([]any, error) {
		return m.fitted.Transform(ctx, engine.NewPass(recordingsOf(queries)))
	}))
	if err != nil {
		return nil, err
	}
	return m.fitted.Stack(entries)
}
