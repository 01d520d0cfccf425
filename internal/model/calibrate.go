package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/novelty"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Calibrate returns a model adapted to the person that the samples came from.
func (m *Model) Calibrate(ctx context.Context, samples []data.Sample) (*Model, error) {
	if err := m.checkCalibration(samples); err != nil {
		return nil, err
	}
	asTheyAre := func(_ context.Context, queries []Query) ([]Query, error) { return queries, nil }
	queries, err := collect(inBatches(ctx, m, samples, asTheyAre))
	if err != nil {
		return nil, err
	}
	return m.CalibrateOn(ctx, samples, queries)
}

func isLabelled(s data.Sample) bool { return s.Label != "" }

func (m *Model) checkCalibration(samples []data.Sample) error {
	fitted := m.Fitted()
	switch {
	case m.fitted == nil:
		return errEmpty
	case len(samples) == 0:
		return errors.New("there are no samples")
	case fitted.Spec().Recentres() || fitted.Adapts():
		return nil
	case !fitted.Spec().Learns():
		return errors.New("the model has no learner and no recenter, so there is nothing to calibrate")
	case !slices.ContainsFunc(samples, isLabelled) && m.Regresses():
		return errors.New("the samples have no labels, and a regression needs the number that goes with each")
	case !slices.ContainsFunc(samples, isLabelled):
		return fmt.Errorf("the samples have no labels, and %w", engine.ErrCannotAdapt)
	}
	return nil
}

// CalibrateOn is Calibrate for samples that have been prepared. It reads only their names and labels.
func (m *Model) CalibrateOn(ctx context.Context, samples []data.Sample, queries []Query) (*Model, error) {
	if err := m.checkCalibration(samples); err != nil {
		return nil, err
	}
	var labelled, unlabelled []int
	for i, s := range samples {
		if isLabelled(s) {
			labelled = append(labelled, i)
		} else {
			unlabelled = append(unlabelled, i)
		}
	}
	out, spec := *m, m.fitted.Spec()
	out.notes = nil
	admitted := labelled
	if spec.Recentres() {
		recentred, err := m.recentred(ctx, samples, queries)
		switch {
		case err == nil:
			out.fitted, admitted = recentred, nd.Range(len(samples))
		case !errors.Is(err, errNotTheMean):
			return nil, err
		case labelled == nil || !spec.Learns():
			return nil, fmt.Errorf("%w; give examples of the whole range that the model was trained on", err)
		default:
			out.note("%v, and recenter stays where it was", err)
		}
	}
	if !spec.Learns() {
		return &out, nil
	}
	var textures []novelty.Texture
	for _, i := range admitted {
		textures = append(textures, queries[i].Texture)
	}
	out.guard = m.guard.Admitting(textures)
	taught, seen := nd.Pick(queries, labelled), nd.Pick(queries, unlabelled)
	if err := out.learn(ctx, nd.Pick(samples, labelled), taught, seen); err != nil {
		return nil, err
	}
	return &out, nil
}

func (m *Model) note(format string, a ...any) { m.notes = append(m.notes, fmt.Sprintf(format, a...)) }

// ErrAllUnknown is the error of calibrating on samples that could teach nothing.
var ErrAllUnknown = errors.New("the samples have no labels, and the model calls them all unknown; " +
	"give them labels, which may name a new class")

// learn takes samples with labels, and those without that the learner can use.
func (m *Model) learn(ctx context.Context, samples []data.Sample, taught, seen []Query) error {
	if err := m.checkNewClasses(ctx, samples, taught); err != nil {
		return err
	}
	m.noteLabels(samples, len(seen))
	labels, err := m.labelsOf(samples)
	if err != nil {
		return err
	}
	switch {
	case len(seen) == 0 || m.fitted.Spec().Recentres(): // they have served already
		seen = nil
	case m.fitted.Adapts():
		if seen, err = m.withoutUnknown(ctx, seen); err != nil {
			return err
		}
		if len(seen)+len(taught) == 0 {
			return ErrAllUnknown
		}
	default:
		m.note("%d samples have no label and are left out, as %v", len(seen), engine.ErrCannotAdapt)
		seen = nil
	}
	if len(taught)+len(seen) > 0 {
		m.fitted, err = m.fitted.Taught(ctx, recordingsOf(taught), labels, recordingsOf(seen))
	}
	return err
}

// withoutUnknown drops the samples that the model calls unknown, so that what is no gesture teaches nothing.
func (m *Model) withoutUnknown(ctx context.Context, queries []Query) (known []Query, err error) {
	for batch := range slices.Chunk(queries, batchSize) {
		predictions, err := m.Decide(ctx, batch)
		if err != nil {
			return nil, err
		}
		for i, p := range predictions {
			if !p.Unknown {
				known = append(known, batch[i])
			}
		}
	}
	if unknown := len(queries) - len(known); unknown > 0 {
		m.note("%d of %d samples without labels are unknown to the model, and are left out", unknown, len(queries))
	}
	return known, nil
}

// labelsOf reads the samples' numbers or classes. A new class goes after the model's own.
func (m *Model) labelsOf(samples []data.Sample) (learn.Labels, error) {
	if m.Regresses() {
		values, err := data.Values(samples)
		return learn.Numbers(values), err
	}
	var labels learn.Labels
	for _, s := range samples {
		if !slices.Contains(m.classes, s.Label) {
			m.classes = append(slices.Clip(m.classes), s.Label)
		}
		labels.Of = append(labels.Of, slices.Index(m.classes, s.Label))
	}
	labels.Classes = len(m.classes)
	return labels, data.CheckSpelling("label", m.classes)
}
