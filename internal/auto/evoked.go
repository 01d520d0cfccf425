package auto

import (
	"cmp"
	"context"
	"slices"

	"github.com/subtend/subtend/internal/catalogue"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// An evoked response lies in a few mixtures of the channels, which only the labels can find. A view that
// learns from them would be flattered by ridge's closed form, so this one is fitted again on each inner fold.

// whiteningStage is in the view that xdawn can narrow.
const whiteningStage = "whiten"

func isWhitening(step stage.Step) bool { return step.Name == whiteningStage }

const (
	innerFolds      = 8
	lambdaForEvoked = 1
)

// orEvoked returns the family and its verdict, or else its whitened view with xdawn.
//
// If the whitened view is the heaviest, xdawn is taken unless it is clearly worse, as its inner folds have fewer
// samples, and the family's weights were fitted to the scores that judge them. Otherwise it must be clearly better.
func (f family) orEvoked(ctx context.Context, fold *engine.Fold, j judge, own verdict) (family, verdict, error) {
	if j.labels.Values != nil {
		return f, own, nil
	}
	evoked, isHeaviest := f.narrowed(ctx, fold)
	if evoked == nil {
		return f, own, ctx.Err()
	}
	v, err := evoked.tryRefitted(ctx, fold, j, lambdaForEvoked)
	if err != nil { // as where an inner fold has one class
		return f, own, ctx.Err()
	}
	isFavoured := isHeaviest || !j.showsSkill(own)
	if j.showsSkill(v) && (j.clearlyBetter(v, own) || isFavoured && !j.clearlyBetter(own, v)) {
		return evoked, v, nil
	}
	return f, own, nil
}

// narrowed returns the family's whitened view with xdawn in it. It is nil unless that leaves fewer channels.
func (f family) narrowed(ctx context.Context, fold *engine.Fold) (_ family, isHeaviest bool) {
	for _, v := range f {
		at := slices.IndexFunc(v, isWhitening)
		if at < 0 {
			continue
		}
		xdawn := catalogue.Find("xdawn", stage.Arrays).With(nil)
		narrow := family{slices.Insert(slices.Clone(v), at+1, xdawn)}.withWeights([]float64{1}, 0)
		before, errBefore := family{v}.numbers(ctx, fold)
		after, errAfter := narrow.numbers(ctx, fold)
		if cmp.Or(errBefore, errAfter) == nil && after < before {
			return narrow, v[len(v)-1].Value("weight") == "1" // as withWeights makes the heaviest
		}
	}
	return nil, false
}

// tryRefitted is try for views that learn from the labels. Each sample is scored by a fit of them all without it.
func (f family) tryRefitted(ctx context.Context, fold *engine.Fold, j judge, lambda float64) (verdict, error) {
	spec := j.pipeline(f, "ridge", verdict{lambda: lambda}).Spec
	scores := nd.NewMatrix(len(j.labels.Of), j.labels.Classes)
	for _, heldOut := range j.dealt(innerFolds) {
		inner, err := fold.Split(heldOut)
		if err != nil {
			return verdict{}, err
		}
		fitted, err := inner.Fit(ctx, spec)
		if err != nil {
			return verdict{}, err
		}
		answers, err := fitted.Scores(ctx, inner.HeldOut())
		if err != nil {
			return verdict{}, err
		}
		for k, place := range heldOut {
			copy(scores.Row(place), answers[k].Scores)
		}
	}
	return j.verdictOn(ctx, scores, lambda)
}

// dealt deals the groups into at most so many folds, a class at a time, so that each fold has its share of each.
func (j judge) dealt(most int) [][]int {
	groups := slices.Clone(j.groups)
	slices.SortStableFunc(groups, func(a, b []int) int { return cmp.Compare(j.labels.Of[a[0]], j.labels.Of[b[0]]) })
	folds := make([][]int, min(most, len(groups)))
	for k, group := range groups {
		folds[k%len(folds)] = append(folds[k%len(folds)], group...)
	}
	return folds
}
