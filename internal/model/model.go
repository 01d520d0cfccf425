// Package model joins a Fitted, the Reading of its training files and a guard for unknown.
// Package pipe is its public face, and documents it for users.
package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/novelty"
)

// DefaultReject is the share of genuine samples that a new model may call unknown.
const DefaultReject = 0.01

// A Model is a fitted pipeline that takes recordings as they come from files.
type Model struct {
	// Reject is the share of genuine samples that may be called unknown.
	Reject float64
	// TextLabels tells Python to keep the classes as text, although they read as numbers.
	TextLabels bool

	fitted  *engine.Fitted
	reading data.Reading
	guard   *novelty.Guard // nil without a learner
	classes []string
	seed    uint64
	notes   []string // of the calibration that made it; they are not saved
}

// A Set describes the samples of a Store.
type Set struct {
	Reading data.Reading
	Classes []string
	novelty.Set
}

// Train fits a pipeline on a fold of a set. One without a learner gives a model that can only Transform.
func Train(ctx context.Context, fold *engine.Fold, spec notation.Spec, set Set) (*Model, error) {
	fitted, err := fold.Fit(ctx, spec)
	if err != nil {
		return nil, err
	}
	if fitted, err = fitted.Pruned(ctx); err != nil {
		return nil, err
	}
	var strangers *engine.Strangers
	if fitted.Adapts() {
		if strangers, err = fold.Strangers(ctx, fitted, set.Groups(fold.For(spec).Training())); err != nil {
			return nil, err
		}
	}
	if fitted, err = fitted.WithTrustFrom(ctx, strangers); err != nil {
		return nil, err
	}
	m := &Model{
		Reject:  DefaultReject,
		fitted:  fitted.Detached(),
		reading: set.Reading.Clone(),
		classes: slices.Clone(set.Classes),
		seed:    fold.Training().Seed,
	}
	if spec.Transposes() {
		m.reading = m.reading.BeforeTranspose()
	}
	if spec.Learns() {
		if m.guard, err = novelty.Fit(ctx, fold, fitted, set.Set, strangers); err != nil {
			return nil, err
		}
	}
	return m, nil
}

var errEmpty = errors.New("the model is empty; train one, or load one")

// Fitted returns the fitted pipeline, which has no stages in a Model that was neither trained nor loaded.
func (m *Model) Fitted() *engine.Fitted {
	if m.fitted == nil {
		return new(engine.Fitted)
	}
	return m.fitted
}

// Reading returns a copy of the training files' Reading.
func (m *Model) Reading() data.Reading { return m.reading.Clone() }

// WithBackground returns a copy of the model in which these classes, and no others, are background.
func (m *Model) WithBackground(classes []string) (*Model, error) {
	for _, name := range classes {
		if !slices.Contains(m.classes, name) {
			return nil, fmt.Errorf("the background class %q is not among the classes, which are %q", name, m.classes)
		}
	}
	marked := *m
	marked.reading.Background = slices.Clone(classes)
	return &marked, nil
}

// Classes returns a copy of the class names.
func (m *Model) Classes() []string { return slices.Clone(m.classes) }

// Seed returns the seed that the model was trained with.
func (m *Model) Seed() uint64 { return m.seed }

// Notes returns what calibration had to say.
func (m *Model) Notes() []string { return slices.Clone(m.notes) }

// Regresses reports whether the model estimates a number.
func (m *Model) Regresses() bool { return m.Fitted().Labels().Values != nil }

// Separation returns the least distance between distinct training samples, or 0 without a learner.
func (m *Model) Separation() float64 {
	if m.guard == nil {
		return 0
	}
	return m.guard.Separation()
}

// Counts returns the number of labelled samples of each class that the model has learned from.
func (m *Model) Counts() []int { return m.Fitted().Counts() }
