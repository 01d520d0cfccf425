package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Adapted returns f with every stage that can adapt, as recenter can, fitted again to some recordings.
// The examples and the learner stay as they are.
func (f *Fitted) Adapted(ctx context.Context, recordings []Recording) (*Fitted, error) {
	out, p := *f, NewPass(recordings)
	out.views = slices.Clone(f.views)
	adapted := map[*fittedMap]*fittedMap{} // views may share a step
	for k, v := range f.views {
		var maps []*fittedMap
		for _, m := range v.fittedMaps {
			if adapted[m] == nil {
				next, err := m.adapted(ctx, p, v.front, maps)
				if err != nil {
					return nil, err
				}
				adapted[m] = next
			}
			maps = append(maps, adapted[m])
		}
		out.views[k].fittedMaps = maps
	}
	return &out, nil
}

// adapted fits a step again to the samples of a pass, as the steps before it leave them.
func (m *fittedMap) adapted(ctx context.Context, p *Pass, f front, before []*fittedMap) (*fittedMap, error) {
	if m.mapping == nil {
		return m, nil
	}
	points, err := p.through(ctx, f, before)
	if err != nil {
		return nil, err
	}
	mapping, err := m.mapping.Adapt(ctx, points)
	return &fittedMap{m.task, mapping}, p.blame(m.task, err)
}

// Extended returns f with some recordings after its examples, and its learner fitted again.
// labels are those of all the examples, and personal is as in stage.Training. The other stages stay as they are.
func (f *Fitted) Extended(ctx context.Context, more []Recording, labels learn.Labels, personal []int) (*Fitted, error) {
	if f.head == nil {
		return nil, ErrNoLearner
	}
	if f.spec.Learner().Network {
		return nil, errors.New("a network cannot be calibrated; train it again with the new samples")
	}
	out, p := *f, NewPass(more)
	out.labels = labels
	out.views = slices.Clone(f.views)
	for k, v := range f.views {
		added, err := f.points(ctx, p, k)
		if err != nil {
			return nil, err
		}
		out.views[k].examples = &batch{points: slices.Concat(v.examples.points, added.points)}
	}
	training := &stage.Training{
		Batch:    out.views[0].examples,
		Labels:   labels,
		Personal: personal,
		Note:     func(string, ...any) {},
	}
	among := func() (*nd.Matrix, error) { return out.tableAmongExamples(ctx) }
	var err error
	if out.head, err = out.fitHead(ctx, stage.Table{Training: training, Among: among}); err != nil {
		return nil, err
	}
	return &out, nil
}
