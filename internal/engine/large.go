package engine

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/subtend/subtend/internal/memlimit"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// Past mostShared samples, a table for each view is too much to keep, and landmarkCount samples stand in
// wherever something is chosen or scaled. Tests lower both.
var mostShared, landmarkCount = 6000, 3000

// mostExact is the most samples whose ridge fits in memory. Tests replace it.
var mostExact = func() int {
	const tables, bytesEach, usableShare = 3, 8, 0.6
	return int(math.Sqrt(usableShare * memlimit.Bytes() / (tables * bytesEach)))
}

// For returns the fold that a pipeline's stages are fitted on. That is f itself, unless it is large and the
// learner can take landmarks. Then it trains on landmarks, and only the learner is fitted on all of f.
func (f *Fold) For(spec notation.Spec) *Fold {
	if len(f.training.Rows) <= mostShared || !planOf(spec).takesLandmarks() {
		return f
	}
	if f.landmarks == nil {
		training := f.training.landmarks(landmarkCount)
		train := f.train.store.newPass(training.Rows, fitting, f.train.memo)
		f.landmarks = &Fold{training: training, train: train, heldOut: f.heldOut, notes: f.notes, whole: f}
	}
	return f.landmarks
}

// Among returns a fold for quick trials, whose Gram is among only the training samples at some places, which ascend.
// Its stages and kernels are f's own, so nothing is fitted again.
func (f *Fold) Among(places []int) *Fold {
	if len(places) == len(f.training.Rows) {
		return f
	}
	some := *f
	some.training, some.landmarks, some.whole = f.training.Pick(places), nil, nil
	some.source, some.places = f, places
	return &some
}

// pickFromSource returns what the source fits up to the learner, with only some of its examples.
func (f *Fold) pickFromSource(ctx context.Context, spec notation.Spec) (*Fitted, error) {
	fitted, err := f.source.fitKernels(ctx, spec)
	if err != nil || fitted.views[0].metric == nil {
		return fitted, err
	}
	examples := fitted.examples()
	for k, all := range examples {
		pick := func() (*batch, error) { return all.pick(f.places), nil }
		key := memoKey{what: "some", of: all, how: f}
		examples[k], _ = remember(f.train.memo, fitting, key, pick) // which cannot fail
	}
	return fitted.withExamples(examples, f.training.Labels), nil
}

func (t Training) landmarks(count int) Training {
	return t.Pick(t.Labels.Landmarks(count, rand.New(rand.NewPCG(t.Seed, 5))))
}

// fitOnWholeSet fits the learner on all the samples that a fold of landmarks stands for.
// It is exact if their table fits in memory. Otherwise half as many as would fit carry the kernels.
func (f *Fold) fitOnWholeSet(ctx context.Context, fitted *Fitted) (*Fitted, error) {
	centres := f.whole.training
	isExact := len(centres.Rows) <= mostExact()
	if !isExact {
		centres = centres.landmarks(max(landmarkCount, mostExact()/2))
		const format = "memory holds an exact ridge for %d samples, so its kernels are put on %d landmarks"
		f.Note(format, mostExact(), len(centres.Rows))
	}
	examples, err := fitted.allPoints(ctx, f.train.store.newPass(centres.Rows, fitting, newMemo()))
	if err != nil {
		return nil, err
	}
	for k, b := range examples {
		examples[k] = &batch{points: b.points}
	}
	out := fitted.withExamples(examples, centres.Labels)
	out.rows = centres.Rows
	table := out.tableOfExamples(ctx)
	if !isExact {
		table.Whole = f.wholeSet(ctx, out)
	}
	out.head, err = out.fitHead(ctx, table)
	return out, err
}

// wholeSet returns the kernel values from the samples that a fold of landmarks stands for, or nil for any other fold.
func (f *Fold) wholeSet(ctx context.Context, fitted *Fitted) *stage.WholeSet {
	const usualBlock = 2048
	if f.whole == nil {
		return nil
	}
	all := f.whole.training
	block := usualBlock
	if fitted.spec.Recentres() { // a group's mean needs all of the group
		block = len(all.Rows)
	}
	step := progress.Start(ctx, "fitting", (len(all.Rows)+block-1)/block)
	return &stage.WholeSet{Labels: all.Labels, Block: block, Rows: func(lo, hi int) (*nd.Matrix, error) {
		defer step()
		return fitted.table(ctx, f.train.store.newPass(all.Rows[lo:hi], fitting, newMemo()), fitted.examples())
	}}
}
