package engine

import (
	"context"
	"slices"
	"strconv"

	"github.com/subtend/subtend/internal/notation"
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

// Taught returns f after it has learned from a user's samples: some with labels, whose classes
// start with f's own, and some without. The stages before the learner stay as they are.
func (f *Fitted) Taught(
	ctx context.Context, taught []Recording, labels learn.Labels, seen []Recording,
) (*Fitted, error) {
	if f.refits() && len(seen) > 0 {
		return nil, ErrCannotAdapt
	}
	if f.refits() {
		return f.extended(ctx, taught, labels)
	}
	a, err := f.NewAdapter(ctx, taught, labels)
	if err != nil {
		return nil, err
	}
	if err := a.Observe(ctx, seen); err != nil {
		return nil, err
	}
	return a.Fitted(ctx)
}

// extended returns f with some recordings after its examples, and its learner fitted again.
func (f *Fitted) extended(ctx context.Context, more []Recording, labels learn.Labels) (*Fitted, error) {
	added, err := f.allPoints(ctx, NewPass(more))
	if err != nil {
		return nil, err
	}
	out := f.withExamples(joined(f.examples(), added), f.labels.Join(labels))
	out.plan = planOf(f.withBalanceSettled())
	out.counts = labels.Counts()
	for class, count := range f.counts {
		out.counts[class] += count
	}
	if err := out.checkLabels(); err != nil {
		return nil, err
	}
	if out.head, err = out.fitHead(ctx, out.tableOfExamples(ctx)); err != nil {
		return nil, err
	}
	return out, nil
}

// withBalanceSettled returns the pipeline with balance=auto spelled out as what it was in training.
// A few examples of a new class would otherwise make the classes uneven, and each of them outvote many others.
func (f *Fitted) withBalanceSettled() notation.Spec {
	learner := *f.spec.Learner()
	if learner.Value("balance") == "auto" {
		learner = learner.SetWord("balance", strconv.FormatBool(learn.Uneven(f.counts)))
	}
	return notation.Sum(f.spec.Views(), &learner)
}

// tableOfExamples is what the learner is fitted on, for examples that belong to no fold.
func (f *Fitted) tableOfExamples(ctx context.Context) stage.Table {
	training := &stage.Training{Batch: f.views[0].examples, Labels: f.labels, Note: func(string, ...any) {}}
	return stage.Table{Training: training, Among: func() (*nd.Matrix, error) { return f.tableAmongExamples(ctx) }}
}
