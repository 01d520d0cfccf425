package pipe

import (
	"context"
	"errors"
	"slices"

	"github.com/subtend/subtend/learn"
)

// DefaultReject is the share of genuine samples that a new model may call unknown.
const DefaultReject = 0.01

// A Model is a fitted pipeline. Any number of goroutines may use it.
type Model struct {
	// Reject is the share of genuine samples that may be called unknown.
	Reject float64

	spec       Spec
	input      Input
	classes    []string
	labels     learn.Labels
	mappings   map[string]mapping // by the key of the chain up to each fitted step
	views      []modelView
	head       head
	spacing    learn.Spacing // of genuine samples, in units of novelty
	separation float64
	textures   [2]texture // the least and the greatest that are usual
}

type modelView struct {
	usual  []int   // the sizes that its front gave in training
	points []any   // of the training samples, if it has a metric
	unit   float64 // their median spacing
}

// Fit fits a pipeline for keeping. classes names the classes of train's labels.
// A pipeline without a learner gives a model that can only Transform.
func (c *Cache) Fit(ctx context.Context, spec Spec, train Training, classes []string) (*Model, []string, error) {
	f, err := c.Fold(train, nil)
	if err != nil {
		return nil, nil, err
	}
	if len(classes) != train.Labels.Classes || len(spec.views) == 0 {
		return nil, nil, errors.New("the pipeline is empty, or the classes do not match the labels")
	}
	f.final = true
	whole := f
	f, _ = f.Landmarks(spec)
	m := &Model{Reject: DefaultReject, spec: spec, input: c.input, classes: slices.Clone(classes), labels: f.train.Labels, mappings: map[string]mapping{}}
	for _, v := range spec.views {
		shared, err := f.front(v)
		if err != nil {
			return nil, nil, err
		}
		mv := modelView{usual: shared.usual, unit: 1}
		for i, s := range v {
			if s.fit != nil && err == nil {
				m.mappings[v[:i+1].key()], err = f.mapping(ctx, v[:i+1])
			}
		}
		if _, ok := v.metric(); ok && err == nil {
			mv.points, err = f.points(ctx, v.maps(), trainSide)
		}
		if err != nil {
			return nil, nil, err
		}
		m.views = append(m.views, mv)
	}
	if m.head, err = f.fitHead(ctx, spec); err == nil && spec.Learns() {
		m.textures = textureBounds(pick(c.textures, train.Index), spec.ignoresGain())
		err = m.fitNovelty(ctx, f)
	}
	return m, whole.notes, err
}

// Spec returns the pipeline.
func (m *Model) Spec() Spec { return m.spec }

// Classes returns the class names, in the order of a Prediction's scores.
func (m *Model) Classes() []string { return slices.Clone(m.classes) }

// Regresses reports whether the model estimates a number. It then has one class.
func (m *Model) Regresses() bool { return m.labels.Values != nil }

// Separation returns the least distance between distinct training samples, in the units of Prediction.Distance.
func (m *Model) Separation() float64 { return m.separation }

// Input describes the recordings that the model was trained on.
func (m *Model) Input() Input { return m.input }

// Counts returns the number of training samples in each class.
func (m *Model) Counts() []int {
	counts := make([]int, len(m.classes))
	for _, class := range m.labels.Of {
		counts[class]++
	}
	return counts
}

// Support returns the number of training samples that a decision reads.
func (m *Model) Support() int {
	if m.head.rule == nil {
		return 0
	}
	return len(m.head.rule.Refs())
}
