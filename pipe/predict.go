package pipe

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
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

// A query is a recording on its way through a model.
type query struct {
	fronts  []any // the point that each view's front made of it
	texture texture
}

var errNoLearner = errors.New("the model has no learner, so it can only transform")

// Predict answers for one recording.
func (m *Model) Predict(ctx context.Context, recording nd.Array) (Prediction, error) {
	if err := recording.Check(); err != nil {
		return Prediction{}, err
	}
	q, err := m.newQuery(recording)
	if err != nil {
		return Prediction{}, err
	}
	answers, err := m.decide(ctx, []*query{q})
	if err != nil {
		return Prediction{}, err
	}
	return answers[0], nil
}

// PredictAll answers for each sample in order, faster than a loop over Predict.
// An error names its sample, and the others still follow, unless ctx has ended.
func (m *Model) PredictAll(ctx context.Context, samples []data.Sample) iter.Seq2[Prediction, error] {
	return inBatches(ctx, m, samples, m.decide)
}

// inBatches loads samples a batch at a time, runs the model's fronts on them, and then finish.
func inBatches[T any](ctx context.Context, m *Model, samples []data.Sample, finish func(context.Context, []*query) ([]T, error)) iter.Seq2[T, error] {
	const batchSize = 96
	return func(yield func(T, error) bool) {
		step := progress.Start(ctx, "reading", len(samples))
		for batch := range slices.Chunk(samples, batchSize) {
			faults := make([]error, len(batch))
			queries, _ := par.Map(ctx, len(batch), func(i int) (q *query, _ error) {
				defer step()
				var a nd.Array
				if a, faults[i] = batch[i].Read(ctx); faults[i] == nil {
					q, faults[i] = m.newQuery(a)
				}
				return q, nil
			})
			var answers []T
			if good := slices.DeleteFunc(slices.Clone(queries), func(q *query) bool { return q == nil }); len(good) > 0 {
				// If this fails, each sample is tried alone below, to find those at fault.
				answers, _ = finish(ctx, good)
			}
			for i, err := range faults {
				var answer T
				if ctx.Err() != nil {
					yield(answer, ctx.Err())
					return
				}
				if err == nil && len(answers) == 0 {
					answers, err = finish(ctx, queries[i:i+1])
				}
				if err == nil {
					answer, answers = answers[0], answers[1:]
				} else {
					err = fmt.Errorf("%s: %w", batch[i].Name, err)
				}
				if !yield(answer, err) {
					return
				}
			}
		}
	}
}

// newQuery runs each view's front on a recording.
func (m *Model) newQuery(a nd.Array) (*query, error) {
	switch axes := m.input.Axes; { // a vector and a matrix of one row are the same signal
	case axes == 1 && len(a.Shape) == 2 && slices.Contains(a.Shape, 1):
		a.Shape, a.Axes = []int{len(a.Re)}, nil
	case axes == 2 && len(a.Shape) == 1:
		a.Shape, a.Axes = []int{1, len(a.Re)}, nil
	case axes != len(a.Shape):
		return nil, fmt.Errorf("it is %s, and the model takes %s", a, m.input)
	}
	a, err := m.input.Conform(a)
	if err != nil {
		return nil, err
	}
	fronts := make([]view, len(m.views))
	for i, v := range m.spec.views {
		fronts[i] = v.front()
	}
	points, err := runFronts(a, fronts, func(string, time.Time, string) {})
	if err != nil {
		return nil, err
	}
	for i, p := range points {
		if err := fronts[i].out().checkSizes(p, m.views[i].usual); err != nil {
			return nil, err
		}
	}
	return &query{points, textureOf(a)}, nil
}

// mapViews takes each sample's fronts through the rest of each view's maps, and returns the points by view.
// before, if set, sees what each step is about to be given.
func (m *Model) mapViews(ctx context.Context, queries []*query, before func(key string, points []any) error) ([][]any, error) {
	done, byView := map[string][]any{}, make([][]any, len(m.views))
	for k, v := range m.spec.views {
		for _, q := range queries {
			byView[k] = append(byView[k], q.fronts[k])
		}
		for i, s := range v.maps() {
			key := v[:i+1].key()
			if i < len(v.front()) && s.fit == nil {
				continue
			}
			if done[key] == nil {
				if before != nil {
					if err := before(key, byView[k]); err != nil {
						return nil, fmt.Errorf("%s: %w", s.name, err)
					}
				}
				out, err := applyStep(ctx, s, m.mappings[key], byView[k])
				if err != nil {
					return nil, fmt.Errorf("%s: %w", s.name, err)
				}
				done[key] = out
			}
			byView[k] = done[key]
		}
	}
	return byView, nil
}

// measure returns the distances from each view's points to its training points, each computed once.
func (m *Model) measure(ctx context.Context, byView [][]any) measure {
	tables := make([]*nd.Matrix, len(m.views))
	return func(v int) (table *nd.Matrix, err error) {
		if tables[v] == nil {
			metric, _ := m.spec.views[v].metric()
			tables[v], err = metric.between(ctx, byView[v], m.views[v].points)
		}
		return tables[v], err
	}
}

func (m *Model) decide(ctx context.Context, queries []*query) ([]Prediction, error) {
	if !m.spec.Learns() {
		return nil, errNoLearner
	}
	byView, err := m.mapViews(ctx, queries, nil)
	if err != nil {
		return nil, err
	}
	dists := m.measure(ctx, byView)
	scores, err := m.head.scores(ctx, byView[0], dists)
	if err != nil {
		return nil, err
	}
	novelty, err := m.novelty(dists)
	if err != nil {
		return nil, err
	}
	answers := make([]Prediction, len(scores))
	for i, s := range scores {
		nearest := slices.Min(novelty.Row(i))
		unknown := m.spacing.Unusual(nearest, m.Reject) || !queries[i].texture.within(m.textures)
		answers[i] = Prediction{Label: m.classes[learn.Best(s)], Scores: s, Distance: nearest, Unknown: unknown}
		if p := &answers[i]; m.Regresses() {
			p.Unknown = fillEstimate(s, m.labels) || unknown
			p.Value, p.Label = s[0], strconv.FormatFloat(s[0], 'g', -1, 64)
		}
	}
	return answers, nil
}
