package auto

import (
	"context"
	"slices"

	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// The family of a signal is broad: it has views for many fields, of which most are only noise on any one set.
// So it is sifted, where other families are merely weighed. No view in it learns from the labels,
// which would flatter its held-out scores; evoked.go has the one that does.

// leadingStage makes the view that leads a broad family, and starts with half of the weight.
const leadingStage = "rocket"

// A view's skill is the share of a blind guess's loss that it removes, on held-out groups.
// These are shares of the best view's skill.
const (
	goodSkill   = 0.7 // under which a view, if clearly worse too, has no weight of its own right
	usefulSkill = 0.2 // under which it has none in the blend either
)

const (
	slightShare = 0.02 // of the whole weight, under which a view is not worth its time
	mostSifted  = 2000 // samples that each view is tried on, as that takes their cube
)

func leads(v notation.View) bool {
	return slices.ContainsFunc(v, func(step stage.Step) bool { return step.Name == leadingStage })
}

func (f family) isBroad() bool { return slices.ContainsFunc(f, leads) }

// firstShares returns the share of the weight that each of some views starts with, and 0 for the others.
func (f family) firstShares(places []int) []float64 {
	shares := make([]float64, len(f))
	for _, k := range places {
		shares[k] = 1
		if leads(f[k]) {
			shares[k] = max(1, float64(len(places)-1))
		}
	}
	return normalised(shares)
}

func normalised(weights []float64) []float64 {
	total := linalg.Total(weights)
	for k := range weights {
		weights[k] /= total
	}
	return weights
}

// withFirstWeights returns the family as it is judged before any view has been tried.
func (f family) withFirstWeights() family {
	if !f.isBroad() {
		return f
	}
	return f.withWeights(f.firstShares(nd.Range(len(f))), 0)
}

// sifted drops the views that do not earn their time, and weighs the rest. first is the whole family's verdict.
// If no view does better than a blind guess, there is nothing to choose by, and all stay.
func (f family) sifted(ctx context.Context, fold *engine.Fold, j judge, first verdict) (family, verdict, error) {
	some, ofSome := j.onAtMost(mostSifted, fold)
	alone, err := f.tryEach(ctx, some, ofSome, first.lambda)
	if err != nil {
		return nil, first, err
	}
	if !slices.ContainsFunc(alone, ofSome.showsSkill) {
		gram, err := j.gram(ctx, fold, f)
		if err != nil {
			return nil, first, err
		}
		cautious, err := j.bestLambda(ctx, gram)
		return f, cautious, err
	}
	shares, err := f.earnedShares(ctx, ofSome, alone)
	if err != nil {
		return nil, first, err
	}
	kept := f.withWeights(shares, slightShare)
	v, err := kept.try(ctx, fold, j, first.lambda)
	if err != nil || j.clearlyBetter(first, v) {
		return f, first, err
	}
	return kept, v, nil
}

// earnedShares gives half of the weight to the good views, by their first shares, which is safe with few samples.
// The other half goes by the best blend of the useful ones, which finds a weak view that knows what the others do not.
func (f family) earnedShares(ctx context.Context, j judge, alone []verdict) ([]float64, error) {
	good, useful := j.skilled(alone, goodSkill), j.skilled(alone, usefulSkill)
	// The whitened view repeats that of the waveform, so it counts as good only where it is the best of all.
	best := learn.Best(j.skills(alone))
	isRepeat := func(k int) bool { return k != best && slices.ContainsFunc(f[k], isWhitening) }
	shares := f.firstShares(slices.DeleteFunc(good, isRepeat))
	blend, err := j.blend(ctx, scoresOf(nd.Pick(alone, useful)))
	if err != nil {
		return nil, err
	}
	if blend = normalised(blend); nd.FirstNonFinite(blend) < 0 { // unless it overflowed
		for k, place := range useful {
			shares[place] = (shares[place] + blend[k]) / 2
		}
	}
	return shares, nil
}

// scoreEach returns the held-out scores of each view alone.
func (f family) scoreEach(ctx context.Context, fold *engine.Fold, j judge, lambda float64) ([]*nd.Matrix, error) {
	step := progress.Start(ctx, "choosing", len(f))
	scores := make([]*nd.Matrix, len(f))
	for k, v := range f {
		gram, err := j.gram(ctx, fold, family{v})
		if err != nil {
			return nil, err
		}
		if scores[k], err = j.heldOut(ctx, gram, lambda); err != nil {
			return nil, err
		}
		step()
	}
	return scores, nil
}

// tryEach judges each view alone.
func (f family) tryEach(ctx context.Context, fold *engine.Fold, j judge, lambda float64) ([]verdict, error) {
	scores, err := f.scoreEach(ctx, fold, j, lambda)
	if err != nil {
		return nil, err
	}
	return par.Map(ctx, len(f), func(k int) (verdict, error) { return j.verdictOn(ctx, scores[k], lambda) })
}

func scoresOf(verdicts []verdict) (scores []*nd.Matrix) {
	for _, v := range verdicts {
		scores = append(scores, v.scores)
	}
	return scores
}

// skills returns how much of a blind guess's loss each verdict removes.
func (j judge) skills(verdicts []verdict) []float64 {
	blind := linalg.Total(j.blind().losses)
	skills := make([]float64, len(verdicts))
	for k, v := range verdicts {
		skills[k] = blind - linalg.Total(v.losses)
	}
	return skills
}

// skilled lists the verdicts that have some share of the best one's skill, or are not clearly worse than it.
func (j judge) skilled(verdicts []verdict, share float64) (places []int) {
	skills := j.skills(verdicts)
	best := learn.Best(skills)
	for k, v := range verdicts {
		if skills[k] >= share*skills[best] || !j.clearlyBetter(verdicts[best], v) {
			places = append(places, k)
		}
	}
	return places
}
