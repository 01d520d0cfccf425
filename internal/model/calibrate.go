package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/novelty"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Calibrate returns a model adapted to the person that the samples came from.
func (m *Model) Calibrate(ctx context.Context, samples []data.Sample) (*Model, error) {
	spec := m.Fitted().Spec()
	labelled := slices.DeleteFunc(nd.Range(len(samples)), func(i int) bool { return samples[i].Label == "" })
	teaches := len(labelled) > 0 && spec.Learns()
	switch {
	case len(samples) == 0:
		return nil, errors.New("there are no samples")
	case !teaches && !spec.Recentres():
		return nil, errors.New("the model has no recenter, so it can be calibrated only by a learner, " +
			"on samples with labels")
	}
	asTheyAre := func(_ context.Context, queries []query) ([]query, error) { return queries, nil }
	queries, err := collect(inBatches(ctx, m, samples, asTheyAre))
	if err != nil {
		return nil, err
	}
	out := *m
	out.notes = nil
	if spec.Recentres() {
		recentred, err := m.recentred(ctx, samples, queries)
		switch {
		case err == nil:
			out.fitted = recentred
		case !errors.Is(err, errNotTheMean):
			return nil, err
		case !teaches:
			return nil, fmt.Errorf("%w; give examples of the whole range that the model was trained on", err)
		default:
			out.notes = []string{fmt.Sprintf("%v, and recenter stays where it was", err)}
		}
	}
	if teaches {
		if err := out.learn(ctx, nd.Pick(samples, labelled), nd.Pick(queries, labelled)); err != nil {
			return nil, err
		}
	}
	if m.guard != nil {
		textures := make([]novelty.Texture, len(queries))
		for i, q := range queries {
			textures[i] = q.texture
		}
		out.guard = m.guard.Admitting(out.fitted, textures)
	}
	return &out, nil
}

// learn adds labelled samples to the examples, and fits the learner again.
func (m *Model) learn(ctx context.Context, samples []data.Sample, queries []query) error {
	old := m.fitted.Labels()
	var labels learn.Labels
	if m.Regresses() {
		values, err := data.Values(samples)
		if err != nil {
			return err
		}
		labels = learn.Numbers(slices.Concat(old.Values, values))
	} else {
		names := nd.Pick(m.classes, old.Of)
		for _, s := range samples {
			names = append(names, s.Label)
		}
		m.classes, labels.Of = data.Index(names)
		labels.Classes = len(m.classes)
		if err := data.CheckSpelling("label", m.classes); err != nil {
			return err
		}
	}
	var err error
	m.fitted, err = m.fitted.Extended(ctx, recordingsOf(queries), labels, evenlyByClass(labels, len(old.Of)))
	return err
}

// evenlyByClass picks, among the examples from first on, the most that give every class the same number.
//
// Only those may count for more than anyone else's. If some classes had more of them than the rest,
// the learner would take "made by this person" for a sign of those classes.
func evenlyByClass(labels learn.Labels, first int) (picked []int) {
	members := labels.Members()
	each := len(labels.Of)
	for class := range members {
		members[class] = slices.DeleteFunc(members[class], func(i int) bool { return i < first })
		each = min(each, len(members[class]))
	}
	for _, own := range members {
		picked = append(picked, own[:each]...)
	}
	return picked
}
