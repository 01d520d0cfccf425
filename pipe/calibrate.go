package pipe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// personalGain is how much more a ridge lets one person's samples say about each other than about anyone else's.
const personalGain = 2

// Calibrate returns a model adapted to the person that the samples came from, without the training files.
//
// Every recenter moves to the samples' mean. Samples with labels, which may name new
// classes, then join the training points, and the learner is fitted again.
// The other fitted stages and the kernels' scales stay as they are.
func (m *Model) Calibrate(ctx context.Context, samples []data.Sample) (*Model, error) {
	labelled := slices.DeleteFunc(nd.Range(len(samples)), func(i int) bool { return samples[i].Label == "" })
	switch {
	case len(samples) == 0:
		return nil, errors.New("there are no samples")
	case (len(labelled) == 0 || !m.spec.Learns()) && !m.spec.Recentres():
		return nil, errors.New("the model has no recenter, so it can be calibrated only by a learner, on samples with labels")
	}
	var queries []*query
	for q, err := range inBatches(ctx, m, samples, func(_ context.Context, batch []*query) ([]*query, error) { return batch, nil }) {
		if err != nil {
			return nil, err
		}
		queries = append(queries, q)
	}
	c := *m
	c.mappings, c.views = maps.Clone(m.mappings), slices.Clone(m.views)
	byView, err := c.mapViews(ctx, queries, func(key string, points []any) (err error) {
		if r, ok := c.mappings[key].(recentring); ok {
			c.mappings[key], err = r.at(ctx, points)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, q := range queries {
		c.textures = q.texture.admit(c.textures)
	}
	if len(labelled) == 0 || !m.spec.Learns() {
		return &c, nil
	}
	for v, points := range byView {
		c.views[v].points = slices.Concat(c.views[v].points, pick(points, labelled))
	}
	if err := c.addLabels(pick(samples, labelled)); err != nil {
		return nil, err
	}
	if err := c.refit(ctx, len(m.labels.Of)); err != nil {
		return nil, fmt.Errorf("%s: %w", m.spec.learner.name, err)
	}
	return &c, nil
}

func (m *Model) addLabels(samples []data.Sample) error {
	if m.Regresses() {
		values, err := data.Values(samples)
		m.labels = learn.Numbers(slices.Concat(m.labels.Values, values))
		return err
	}
	names := pick(m.classes, m.labels.Of)
	for _, s := range samples {
		names = append(names, s.Label)
	}
	m.classes, m.labels.Of = data.Index(names)
	m.labels.Classes = len(m.classes)
	return data.CheckSpelling("label", m.classes)
}

// refit fits the learner again. The points from first on are the new person's.
func (m *Model) refit(ctx context.Context, first int) (err error) {
	l, t := m.spec.learner, m.training(0)
	if l.in == arrays {
		return errors.New("a network cannot be calibrated; train it again with the new samples")
	}
	if l.fitScorer != nil {
		m.head.scorer, err = l.fitScorer(ctx, l.args, t)
		return err
	}
	t.dists = func(metric metric) (*nd.Matrix, error) { return pairs(ctx, metric, t.points) }
	personal := l.name == "ridge" && l.args["centres"] == "all"
	m.head.rule, err = l.fitRule(ctx, l.args, t, func() (*nd.Matrix, error) {
		gram, err := m.head.gram(ctx, func(v int) (*nd.Matrix, error) { return pairs(ctx, m.training(v).metric, m.views[v].points) })
		for i := first; personal && err == nil && i < gram.Rows; i++ {
			simd.Scale(personalGain, gram.Row(i)[first:])
		}
		return gram, err
	})
	if personal && err == nil { // what is predicted comes from that person too
		weights := m.head.rule.(*learn.Expansion).Weights
		for class := range weights.Rows {
			simd.Scale(personalGain, weights.Row(class)[first:])
		}
	}
	return err
}
