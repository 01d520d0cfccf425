package auto

import (
	"context"
	"slices"

	"github.com/subtend/subtend/internal/catalogue"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/stage"
)

const (
	// The views share this many numbers for each training sample, within these bounds for one view.
	numbersInSample                  = 768
	fewestDirections, mostDirections = 96, 256
	// What compression drops from each sample acted as its own noise. This much more lambda stands in for that.
	lambdaForDropped = 0.03
	// An estimate shows rounding that would change no class.
	levelsForNumbers = 8192
)

// isCompressible reports whether a view ends in the Euclidean distance between vectors, and a kernel.
func isCompressible(v notation.View) bool {
	metric := v[len(v)-2]
	return metric.Name == "euclid" || metric.Name == "logeuclid" && metric.In == stage.Products
}

// withOnlyVectors drops the views that weights could not stand for.
func withOnlyVectors(rivals []family) (kept []family) {
	for _, f := range rivals {
		f = slices.DeleteFunc(slices.Clone(f), func(v notation.View) bool { return !isCompressible(v) })
		if len(f) > 0 {
			kept = append(kept, f)
		}
	}
	return kept
}

// compressed puts compress before the distance of each view that can take it. A dim of 0 keeps every direction.
func (f family) compressed(dim int, regresses bool) (out family) {
	euclid := catalogue.Find("euclid", stage.Vectors).With(nil)
	for _, v := range f {
		if !isCompressible(v) {
			out = append(out, v)
			continue
		}
		points, kernel := v[:len(v)-2], v[len(v)-1]
		compress := catalogue.Find("compress", points.Gives()).With(map[string]string{"dim": "all"})
		if dim > 0 {
			compress = compress.Set("dim", float64(dim))
		}
		if regresses {
			compress = compress.Set("levels", levelsForNumbers)
		}
		out = append(out, slices.Concat(points, notation.View{compress, euclid, kernel}))
	}
	return out
}

// directions is how many each view keeps in a usual model.
func (f family) directions() int {
	return min(max(numbersInSample/len(f), fewestDirections), mostDirections)
}

// modelOfNumbers returns the chosen views, compressed, under a ridge with the lambda that then suits them.
func modelOfNumbers(ctx context.Context, fold *engine.Fold, chosen family, j judge) (Choice, error) {
	views := chosen.compressed(chosen.directions(), true)
	gram, err := j.gram(ctx, fold, views)
	if err != nil {
		return Choice{}, err
	}
	best, err := j.bestLambda(ctx, gram)
	return j.pipeline(views, "ridge", best), err
}

// modelOfClasses returns the chosen views, compressed, under a ridge. best is the verdict on them.
func modelOfClasses(ctx context.Context, fold *engine.Fold, chosen family, j judge, best verdict) (Choice, error) {
	added, err := chosen.lambdaForCompression(ctx, fold)
	best.lambda = rounded(best.lambda+added, 3)
	return j.pipeline(chosen.compressed(chosen.directions(), false), "ridge", best), err
}

// lambdaForCompression is lambdaForDropped, or 0 if compressing the views would drop no direction.
func (f family) lambdaForCompression(ctx context.Context, fold *engine.Fold) (float64, error) {
	before, err := f.numbers(ctx, fold)
	if err != nil {
		return 0, err
	}
	after, err := f.compressed(f.directions(), false).numbers(ctx, fold)
	if after < before {
		return lambdaForDropped, err
	}
	return 0, err
}

// numbers counts those of the first training sample, in all the views.
func (f family) numbers(ctx context.Context, fold *engine.Fold) (count int, err error) {
	fitted, err := fold.FitMaps(ctx, notation.Sum(f, nil))
	if err != nil {
		return 0, err
	}
	for k := range f {
		count += len(fitted.Metric(k).Takes.Array(fitted.Examples(k)[0]).Re)
	}
	return count, nil
}

// smallModel returns the chosen views under a linear learner, with its own temperature, or lambda for numbers.
func smallModel(ctx context.Context, fold *engine.Fold, chosen family, j judge, best verdict) (Choice, error) {
	views := chosen.compressed(0, j.labels.Values != nil)
	linear := catalogue.Find("linear", stage.KernelValues).With(nil)
	gram, err := fold.Gram(ctx, notation.Sum(views, &linear))
	if err != nil {
		return Choice{}, err
	}
	if j.labels.Values != nil {
		best, err = j.bestLambda(ctx, gram)
	} else {
		best, err = j.verdict(ctx, gram, max(best.lambda, catalogue.LambdaForLinear))
	}
	return j.pipeline(views, "linear", best), err
}

// pipeline puts a learner after some views, with a verdict's lambda and temperature.
func (j judge) pipeline(views family, learner string, v verdict) Choice {
	step := catalogue.Find(learner, stage.KernelValues).With(nil)
	if v.lambda > 0 { // as it is, unless the verdict failed
		step = step.Set("lambda", v.lambda)
	}
	if j.labels.Values == nil && v.gain > 0 {
		step = step.Set("temperature", rounded(1/v.gain, 3))
	}
	return Choice{Spec: notation.Sum(views, &step), Scores: v.scores}
}
