package auto

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Groups parts some training samples, by their places, into those that are left out together.
type Groups func(engine.Training) [][]int

// slightWeight is the share of the heaviest view's weight under which a view is left out.
const slightWeight = 0.1

// Past manySamples, the choice costs more than the fit and is no better for it, so it is made on a sample.
const manySamples, samplesToChooseOn = 1200, 900

// samplesToWeighOn is how many each view is tried on alone. The weights that come of it are then put to all.
const samplesToWeighOn = 400

// A Choice is the pipeline that auto stands for on some training samples.
type Choice struct {
	Spec     notation.Spec
	TakenFor string
	// Scores has a row for each of Rows, on which the choice was made. Each was scored without its group.
	Rows   []int
	Scores *nd.Matrix
}

// Note is the note that says what the samples were taken for.
func Note(takenFor string) string { return "auto reads the samples as " + takenFor }

// Resolve returns the plan's best pipeline for a fold's training samples. Each group is predicted from the others.
//
// The family with the least held-out loss wins. It starts with equal weights and a small
// lambda, which are hard to beat, and keeps them unless others are clearly better. A broad family is sifted instead.
func Resolve(ctx context.Context, fold *engine.Fold, plan Plan, groupsOf Groups) (choice Choice, err error) {
	fold.Note("%s", Note(plan.Description))
	fold = fold.For(plan.spec)
	trial, j := fold, newJudge(fold.Training().Labels, groupsOf(fold.Training()))
	isBroad := slices.ContainsFunc(plan.families, family.isBroad)
	if len(fold.Training().Rows) > manySamples && !isBroad {
		trial, j = j.onAtMost(samplesToChooseOn, fold)
	}
	options, _ := plan.spec.Auto()
	if options.Small && options.Recenter != "" {
		return choice, errors.New("recenter needs training samples in the model, so it cannot go with size=small")
	}
	rivals := plan.families
	if options.Small {
		rivals = withOnlyVectors(rivals)
	}
	// A lone family's views are nearly always all kept, so compressing them first is free, and spares their tables.
	if len(rivals) == 1 && !isBroad && !options.Small && j.labels.Values == nil {
		j.directions = rivals[0].directions()
	}
	err = fold.Charge(func() error {
		chosen, best, err := choose(ctx, trial, rivals, j)
		if err == nil && !options.Small {
			chosen, best, err = chosen.orEvoked(ctx, trial, j, best)
		}
		switch {
		case err != nil:
		case options.Small:
			choice, err = smallModel(ctx, trial, chosen, j, best)
		case j.labels.Values != nil:
			choice, err = modelOfNumbers(ctx, trial, chosen, j)
		default:
			choice, err = modelOfClasses(ctx, fold, chosen, j, best)
		}
		return err
	})
	choice.TakenFor, choice.Rows = plan.Description, trial.Training().Rows
	return choice, err
}

// choose returns the best of the families with its weights, and the verdict on it.
func choose(ctx context.Context, fold *engine.Fold, rivals []family, j judge) (family, verdict, error) {
	var chosen family
	var best verdict
	for _, rival := range rivals {
		rival, gram, err := rival.withFirstWeights().withoutFlatViews(ctx, fold, j)
		if err != nil {
			return nil, best, err
		}
		if j.directions > 0 {
			if j.addedLambda, err = rival.lambdaForCompression(ctx, fold); err != nil {
				return nil, best, err
			}
		}
		tune := j.bestLambda
		if rival.isBroad() {
			tune = j.lambdaForSignals
		}
		v, err := tune(ctx, gram)
		if err != nil {
			return nil, best, err
		}
		if chosen == nil || rival.handicapped(linalg.Total(v.losses), j) < linalg.Total(best.losses) {
			chosen, best = rival, v
		}
	}
	if chosen.isInPlace() {
		fold.Note("the labels depend on range, so the model holds only at the distances of its training")
	}
	return chosen.refined(ctx, fold, j, best)
}

// rounded keeps so many significant digits, which keeps a pipeline's text short.
func rounded(v float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // it is a number
	return short
}

func (f family) try(ctx context.Context, fold *engine.Fold, j judge, lambda float64) (verdict, error) {
	gram, err := j.gram(ctx, fold, f)
	if err != nil {
		return verdict{}, err
	}
	return j.verdict(ctx, gram, lambda)
}

// withoutFlatViews drops the views in which all the samples are alike, and returns the gram of the rest.
func (f family) withoutFlatViews(ctx context.Context, fold *engine.Fold, j judge) (family, *nd.Matrix, error) {
	gram, err := j.gram(ctx, fold, f)
	if !errors.Is(err, learn.ErrNoSpread) {
		return f, gram, err
	}
	f = slices.DeleteFunc(slices.Clone(f), func(v notation.View) bool {
		_, err := j.gram(ctx, fold, family{v})
		return errors.Is(err, learn.ErrNoSpread)
	})
	if len(f) > 0 {
		gram, err = j.gram(ctx, fold, f)
	}
	return f, gram, err
}

// refined returns the family with the weights that it is to have, and their verdict. first is that of its present ones.
func (f family) refined(ctx context.Context, fold *engine.Fold, j judge, first verdict) (family, verdict, error) {
	if len(f) == 1 {
		return f, first, nil
	}
	if f.isBroad() {
		return f.sifted(ctx, fold, j, first)
	}
	weighted, err := f.weighted(ctx, fold, j, first.lambda)
	if err != nil {
		return nil, first, err
	}
	v, err := weighted.try(ctx, fold, j, first.lambda)
	if err != nil || !j.clearlyBetter(v, first) {
		return f, first, err
	}
	return weighted, v, nil
}

// weighted gives each view its share in the best blend of the views' own held-out scores.
func (f family) weighted(ctx context.Context, fold *engine.Fold, j judge, lambda float64) (family, error) {
	fold, j = j.onAtMost(samplesToWeighOn, fold)
	alone, err := f.scoreEach(ctx, fold, j, lambda)
	if err != nil {
		return nil, err
	}
	weights, err := j.blend(ctx, alone)
	if err != nil {
		return nil, err
	}
	if nd.FirstNonFinite(weights) >= 0 { // the blend overflowed
		return f, nil
	}
	return f.withWeights(weights, slightWeight*slices.Max(weights)), nil
}

// withWeights gives the views weights in some proportions, the heaviest 1. It leaves out those under the least.
func (f family) withWeights(weights []float64, least float64) (kept family) {
	heaviest := slices.Max(weights)
	for k, weight := range weights {
		if weight < least {
			continue
		}
		v := slices.Clone(f[k])
		v[len(v)-1] = v[len(v)-1].Set("weight", rounded(weight/heaviest, 2))
		kept = append(kept, v)
	}
	return kept
}
