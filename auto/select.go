package auto

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/optim"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/progress"
)

// Select returns the plan's best pipeline for a fold's training samples, which have
// the given labels. groups parts those samples; each is predicted from the others.
//
// The family with the least held-out loss wins. It starts with equal weights and a small
// lambda, which are hard to beat, and keeps them unless others are clearly better.
func (p Plan) Select(ctx context.Context, f *pipe.Fold, labels learn.Labels, groups [][]int) (pipe.Spec, error) {
	j := judge{labels: labels, groups: groups, scored: Learnable(labels, groups)}
	var family Family
	var best verdict
	for _, rival := range p.Families {
		rival, gram, err := rival.withoutFlatViews(ctx, f)
		if err != nil {
			return pipe.Spec{}, err
		}
		v, err := j.bestLambda(ctx, gram)
		if err != nil {
			return pipe.Spec{}, err
		}
		if family == nil || linalg.Total(v.losses) < linalg.Total(best.losses) {
			family, best = rival, v
		}
	}
	weights, weighed, err := j.weigh(ctx, f, family, best.lambda)
	if err != nil {
		return pipe.Spec{}, err
	}
	if weights != nil && j.clearlyBetter(weighed, best) {
		best = weighed
	} else {
		weights = nil
	}
	if labels.Values != nil {
		return parse(fmt.Sprintf("%s | ridge(lambda=%g)", family.text(weights), best.lambda))
	}
	return parse(fmt.Sprintf("%s | ridge(lambda=%g, temperature=%.3g)", family.text(weights), best.lambda, 1/best.gain))
}

// withoutFlatViews drops the views in which all the samples are alike, and returns the mean kernel of the rest.
func (family Family) withoutFlatViews(ctx context.Context, f *pipe.Fold) (Family, *nd.Matrix, error) {
	all, err := gramOf(ctx, f, family.text(nil))
	if !errors.Is(err, learn.ErrNoSpread) {
		return family, all, err
	}
	family = slices.DeleteFunc(slices.Clone(family), func(v string) bool {
		_, err := gramOf(ctx, f, Family{v}.text(nil))
		return errors.Is(err, learn.ErrNoSpread)
	})
	if len(family) > 0 {
		all, err = gramOf(ctx, f, family.text(nil))
	}
	return family, all, err
}

func gramOf(ctx context.Context, f *pipe.Fold, text string) (*nd.Matrix, error) {
	spec, err := parse(text)
	if err != nil {
		return nil, err
	}
	return f.Gram(ctx, spec)
}

// A judge scores kernels by their held-out predictions, which ridge has in closed form.
type judge struct {
	labels learn.Labels
	groups [][]int
	scored []int // the samples that count
}

// Learnable lists the samples whose class occurs outside their own group. No fit could get the others right.
func Learnable(labels learn.Labels, groups [][]int) (samples []int) {
	members := labels.Members()
	for _, group := range groups {
		inside := make([]int, labels.Classes)
		for _, i := range group {
			inside[labels.Of[i]]++
		}
		for _, i := range group {
			if class := labels.Of[i]; inside[class] < len(members[class]) {
				samples = append(samples, i)
			}
		}
	}
	return samples
}

// A verdict is how one kernel did.
type verdict struct {
	lambda float64
	scores *nd.Matrix
	gain   float64   // on the scores, that makes their softmax the best probabilities
	losses []float64 // of each sample: the squared error of its probabilities, or of its estimate
}

// clearlyBetter reports whether a's gain on b, summed in each group, stands two standard errors above 0.
func (j judge) clearlyBetter(a, b verdict) bool {
	var total, squares float64
	for _, group := range j.groups {
		gain := 0.0
		for _, i := range group {
			gain += b.losses[i] - a.losses[i]
		}
		total, squares = total+gain, squares+gain*gain
	}
	n := float64(len(j.groups))
	return total > 0.01*linalg.Total(b.losses) && total*total*(n-1) >= 4*(n*squares-total*total)
}

func (j judge) try(ctx context.Context, f *pipe.Fold, text string, lambda float64) (verdict, error) {
	gram, err := gramOf(ctx, f, text)
	if err != nil {
		return verdict{}, err
	}
	return j.verdict(ctx, gram, lambda)
}

func (j judge) verdict(ctx context.Context, gram *nd.Matrix, lambda float64) (v verdict, err error) {
	v.lambda = lambda
	if v.scores, err = (learn.Ridge{Lambda: lambda}).HeldOut(ctx, gram, j.labels, j.groups); err != nil {
		return v, err
	}
	if j.labels.Values == nil {
		gains, err := j.blend(ctx, []*nd.Matrix{v.scores})
		if err != nil {
			return v, err
		}
		v.gain = max(1e-3, min(gains[0], 1e6))
	}
	v.losses = make([]float64, gram.Rows)
	for _, i := range j.scored {
		miss := slices.Clone(v.scores.Row(i))
		if j.labels.Values == nil {
			simd.Scale(v.gain, miss)
			learn.Softmax(miss)
			miss[j.labels.Of[i]]--
		} else {
			miss[0] -= j.labels.Values[i]
		}
		v.losses[i] = simd.Dot(miss, miss)
	}
	return v, nil
}

// bestLambda climbs from a small lambda for as long as the loss falls, and returns the last that was clearly better.
func (j judge) bestLambda(ctx context.Context, gram *nd.Matrix) (best verdict, err error) {
	lambdas := []float64{0.01, 0.1, 1, 10}
	if j.labels.Values != nil {
		lambdas = append([]float64{1e-7, 1e-5, 1e-3}, lambdas...)
	}
	last := math.Inf(1)
	for k, lambda := range lambdas {
		v, err := j.verdict(ctx, gram, lambda)
		if err != nil || k > 0 && linalg.Total(v.losses) >= last {
			return best, err
		}
		if last = linalg.Total(v.losses); k == 0 || j.labels.Values != nil || j.clearlyBetter(v, best) {
			best = v
		}
	}
	return best, nil
}

// weigh gives each view its share in the best blend of the views' own held-out
// scores, leaving out the slight ones, and judges the kernel with those weights.
func (j judge) weigh(ctx context.Context, f *pipe.Fold, family Family, lambda float64) (weights []float64, v verdict, err error) {
	if len(family) == 1 {
		return nil, v, nil
	}
	step := progress.Start(ctx, "choosing", len(family))
	var scores []*nd.Matrix
	for _, view := range family {
		alone, err := j.try(ctx, f, Family{view}.text(nil), lambda)
		if step(); err != nil {
			return nil, v, err
		}
		scores = append(scores, alone.scores)
	}
	if weights, err = j.blend(ctx, scores); err != nil {
		return nil, v, err
	}
	simd.Scale(1/slices.Max(weights), weights)
	for k, w := range weights {
		if w < 0.1 {
			weights[k] = 0
		}
	}
	v, err = j.try(ctx, f, family.text(weights), lambda)
	return weights, v, err
}

// blend finds the positive weights whose sum of scores has the least loss: the
// cross-entropy of its softmax, or its squared error. The truth is smoothed by one
// sample in n + 2, as Platt does, so that perfect answers do not lead to certainty.
func (j judge) blend(ctx context.Context, scores []*nd.Matrix) (weights []float64, err error) {
	classes, n, mean := j.labels.Classes, float64(len(j.scored)), j.labels.Mean()
	weights = make([]float64, len(scores))
	cost := func(logs, grad []float64) (loss float64) {
		for v, log := range logs {
			weights[v] = math.Exp(log)
		}
		clear(grad)
		blended, slope := make([]float64, classes), make([]float64, classes)
		for _, i := range j.scored {
			clear(blended)
			for v, s := range scores {
				simd.Axpy(weights[v], s.Row(i), blended)
			}
			if copy(slope, blended); j.labels.Values != nil {
				slope[0] += (1-linalg.Total(weights))*mean - j.labels.Values[i]
				loss += slope[0] * slope[0] / 2
			} else {
				loss += learn.Softmax(slope)
				for class := range slope {
					truth := 1 / (n + 2) / float64(classes)
					if class == j.labels.Of[i] {
						truth += (n + 1) / (n + 2)
					}
					loss, slope[class] = loss-truth*blended[class], slope[class]-truth
				}
			}
			for v, s := range scores {
				grad[v] += weights[v] * (simd.Dot(slope, s.Row(i)) - slope[0]*mean)
			}
		}
		return loss
	}
	logs, _, err := optim.LBFGS(ctx, cost, slices.Repeat([]float64{-math.Log(float64(len(scores)))}, len(scores)), 1e-4, 60)
	for v, log := range logs {
		weights[v] = math.Exp(max(-50, log))
	}
	return weights, err
}
