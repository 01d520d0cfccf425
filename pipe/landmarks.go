package pipe

import (
	"context"
	"maps"
	"math/rand/v2"

	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// Past mostExact samples, tables among them all grow too large, and landmarkCount samples stand in.
// Tests lower both.
var mostExact, landmarkCount = 6000, 3000

// takesLandmarks reports whether the learner can do without a table among all the samples.
func (s Spec) takesLandmarks() bool {
	return s.Auto() != nil || s.learner != nil && s.learner.name == "ridge" && s.learner.args.int("centres") == 0
}

func (t Training) landmarks() Training {
	keep := t.Labels.Landmarks(landmarkCount, rand.New(rand.NewPCG(t.Seed, 5)))
	return Training{pick(t.Index, keep), t.Labels.Pick(keep), t.Seed}
}

// Landmarks returns the fold that a pipeline's stages are fitted on, and its training samples.
// That is f itself, unless it is large and the learner is ridge or auto. Then it trains on
// landmarks, and only the ridge's weights are fitted on all of f's samples.
func (f *Fold) Landmarks(spec Spec) (*Fold, []int) {
	if len(f.train.Index) <= mostExact || !spec.takesLandmarks() {
		return f, f.train.Index
	}
	if f.small == nil {
		f.small = f.cache.newFold(f.train.landmarks(), f.index[testSide])
		f.small.whole, f.small.final = f, f.final
		f.note("with over %d training samples, ridge puts its kernels on %d landmarks", mostExact, landmarkCount)
	}
	return f.small, f.small.train.Index
}

// fitOnWhole returns how a fold of landmarks fits a ridge on the samples of its whole, or nil.
func (f *Fold) fitOnWhole(ctx context.Context, spec Spec, h head) func(learn.Ridge, *nd.Matrix) (*learn.Expansion, error) {
	if f.whole == nil {
		return nil
	}
	all, block := f.whole.train, 2048
	if spec.Recentres() { // a group's mean needs all of the group
		block = len(all.Index)
	}
	return func(ridge learn.Ridge, among *nd.Matrix) (*learn.Expansion, error) {
		step := progress.Start(ctx, "fitting", (len(all.Index)+block-1)/block)
		return ridge.FitLandmarks(ctx, among, all.Labels, block, func(lo, hi int) (*nd.Matrix, error) {
			defer step()
			part := f.cache.newFold(f.train, all.Index[lo:hi])
			part.final, part.memo.entries = f.final, maps.Clone(f.memo.entries)
			maps.DeleteFunc(part.memo.entries, func(_ string, e *entry) bool { return e.phase == scoring })
			return h.table(ctx, part.measure(ctx, spec, testSide), nil)
		})
	}
}
