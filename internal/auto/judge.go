package auto

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/optim"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A judge scores kernels by their held-out predictions, which ridge has in closed form.
type judge struct {
	labels  learn.Labels
	groups  [][]int
	scored  []int     // the samples that count
	counted []float64 // what a sample of each class counts for; more for the rare ones, if they are uneven

	// If directions is positive, the views are judged as the model will hold them: compressed to so many.
	directions  int
	addedLambda float64 // for what that drops
}

func newJudge(labels learn.Labels, groups [][]int) judge {
	j := judge{labels: labels, groups: groups}
	j.scored, j.counted = Learnable(labels, groups), labels.Weights(labels.Uneven())
	return j
}

// onAtMost returns a fold and its judge for only so many of the samples, with each class in its share.
func (j judge) onAtMost(count int, fold *engine.Fold) (*engine.Fold, judge) {
	places := j.labels.Landmarks(count, rand.New(rand.NewPCG(fold.Training().Seed, uint64(count))))
	var groups [][]int
	for _, group := range j.groups {
		var members []int
		for _, i := range group {
			if at, isKept := slices.BinarySearch(places, i); isKept {
				members = append(members, at)
			}
		}
		if members != nil {
			groups = append(groups, members)
		}
	}
	some := newJudge(j.labels.Pick(places), groups)
	some.directions, some.addedLambda = j.directions, j.addedLambda
	return fold.Among(places), some
}

// gram returns the mean of a family's kernels among the training samples.
func (j judge) gram(ctx context.Context, fold *engine.Fold, f family) (*nd.Matrix, error) {
	if j.directions > 0 {
		f = f.compressed(j.directions, false)
	}
	return fold.Gram(ctx, notation.Sum(f, nil))
}

// blind returns the losses of a guess that ignores the sample: equal probabilities, or the mean.
func (j judge) blind() verdict {
	v, mean := verdict{losses: make([]float64, len(j.labels.Of))}, j.labels.Mean()
	for _, i := range j.scored {
		if j.labels.Values == nil {
			v.losses[i] = j.counted[j.labels.Of[i]] * (1 - 1/float64(j.labels.Classes))
		} else {
			v.losses[i] = (j.labels.Values[i] - mean) * (j.labels.Values[i] - mean)
		}
	}
	return v
}

// showsSkill reports whether a verdict is clearly better than a blind guess.
// Its standard error is that among the samples, as two or three groups would agree by chance too often.
func (j judge) showsSkill(v verdict) bool {
	j.groups = slices.Collect(slices.Chunk(j.scored, 1))
	return j.clearlyBetter(v, j.blind())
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

// clearlyBetter reports whether a's gain on b, summed in each group, stands clear of its standard error:
//
//	mean² ≥ standardErrors² · variance / groups
func (j judge) clearlyBetter(a, b verdict) bool {
	const standardErrors, leastShare = 2, 0.01
	var total, squares float64
	for _, group := range j.groups {
		gain := 0.0
		for _, i := range group {
			gain += b.losses[i] - a.losses[i]
		}
		total += gain
		squares += gain * gain
	}
	n := float64(len(j.groups))
	significant := total*total*(n-1) >= standardErrors*standardErrors*(n*squares-total*total)
	return significant && total > leastShare*linalg.Total(b.losses)
}

// heldOut returns each sample's scores from a ridge on the other groups.
func (j judge) heldOut(ctx context.Context, gram *nd.Matrix, lambda float64) (*nd.Matrix, error) {
	ridge := learn.Ridge{Lambda: lambda + j.addedLambda, Balanced: j.labels.Uneven(), Rough: j.labels.Values == nil}
	return ridge.HeldOut(ctx, gram, j.labels, j.groups)
}

func (j judge) verdict(ctx context.Context, gram *nd.Matrix, lambda float64) (verdict, error) {
	scores, err := j.heldOut(ctx, gram, lambda)
	if err != nil {
		return verdict{}, err
	}
	return j.verdictOn(ctx, scores, lambda)
}

// verdictOn judges the held-out scores of a ridge with some lambda.
func (j judge) verdictOn(ctx context.Context, scores *nd.Matrix, lambda float64) (verdict, error) {
	const leastGain, mostGain = 1e-3, 1e6
	v := verdict{lambda: lambda, scores: scores, losses: make([]float64, scores.Rows)}
	if j.labels.Values == nil {
		gains, err := j.blend(ctx, []*nd.Matrix{scores})
		if err != nil {
			return verdict{}, err
		}
		v.gain = max(leastGain, min(gains[0], mostGain))
	}
	for _, i := range j.scored {
		miss := slices.Clone(scores.Row(i))
		if j.labels.Values == nil {
			simd.Scale(v.gain, miss)
			learn.Softmax(miss)
			miss[j.labels.Of[i]]--
		} else {
			miss[0] -= j.labels.Values[i]
		}
		v.losses[i] = j.counted[j.labels.Of[i]] * simd.Dot(miss, miss)
	}
	return v, nil
}

var (
	lambdasForClasses = []float64{0.01, 0.1, 1, 10}
	lambdasForSignals = []float64{0.01, 0.1, 0.3, 1, 3, 10}
	lambdasForNumbers = []float64{1e-7, 1e-5, 1e-3, 0.01, 0.1, 1, 10}
)

// bestLambda keeps a small lambda for even classes, unless a larger one is clearly better.
// Uneven ones get no such favour, as the smaller the lambda, the less their weights can do.
func (j judge) bestLambda(ctx context.Context, gram *nd.Matrix) (verdict, error) {
	if j.labels.Values != nil {
		return j.climb(ctx, gram, lambdasForNumbers, false)
	}
	return j.climb(ctx, gram, lambdasForClasses, !j.labels.Uneven())
}

// lambdaForSignals looks more closely, and favours none, as signals such as EEG are mostly noise.
func (j judge) lambdaForSignals(ctx context.Context, gram *nd.Matrix) (verdict, error) {
	if j.labels.Values != nil {
		return j.bestLambda(ctx, gram)
	}
	return j.climb(ctx, gram, lambdasForSignals, false)
}

// climb tries the lambdas in turn for as long as the loss falls.
// It returns the last of those, or if it is cautious, the last that was clearly better.
func (j judge) climb(ctx context.Context, gram *nd.Matrix, lambdas []float64, cautious bool) (best verdict, err error) {
	var lastLoss float64
	for k, lambda := range lambdas {
		v, err := j.verdict(ctx, gram, lambda)
		if err != nil {
			return best, err
		}
		loss := linalg.Total(v.losses)
		if k > 0 && loss >= lastLoss {
			break
		}
		lastLoss = loss
		if k == 0 || !cautious || j.clearlyBetter(v, best) {
			best = v
		}
	}
	return best, nil
}

// blend finds the positive weights whose sum of scores has the least loss. It searches over their logarithms.
func (j judge) blend(ctx context.Context, scores []*nd.Matrix) ([]float64, error) {
	const tolerance, mostSteps, leastLog = 1e-4, 60, -50
	mean := j.labels.Mean()
	weights := make([]float64, len(scores))
	blended, slope := make([]float64, j.labels.Classes), make([]float64, j.labels.Classes)
	cost := func(logs, gradient []float64) (loss float64) {
		for v, log := range logs {
			weights[v] = math.Exp(log)
		}
		clear(gradient)
		for _, i := range j.scored {
			clear(blended)
			for v, s := range scores {
				simd.Axpy(weights[v], s.Row(i), blended)
			}
			if j.labels.Values == nil {
				loss += j.crossEntropy(blended, j.labels.Of[i], slope)
			} else { // whatever weight is left over goes to the mean
				slope[0] = blended[0] + ((1-linalg.Total(weights))*mean - j.labels.Values[i])
				loss += slope[0] * slope[0] / 2
			}
			for v, s := range scores {
				gradient[v] += weights[v] * (simd.Dot(slope, s.Row(i)) - slope[0]*mean)
			}
		}
		return loss
	}
	equal := slices.Repeat([]float64{-math.Log(float64(len(scores)))}, len(scores))
	logs, _, err := optim.LBFGS(ctx, cost, equal, tolerance, mostSteps)
	for v, log := range logs {
		weights[v] = math.Exp(max(leastLog, log))
	}
	return weights, err
}

// crossEntropy returns that of the softmax of a sample's scores, as its class counts. slope gets its derivatives.
// The truth is smoothed by one sample in n + 2, as Platt does, so that perfect answers do not lead to certainty.
func (j judge) crossEntropy(scores []float64, trueClass int, slope []float64) float64 {
	n := float64(len(j.scored))
	copy(slope, scores)
	loss := learn.Softmax(slope)
	for class := range slope {
		truth := 1 / (n + 2) / float64(len(scores))
		if class == trueClass {
			truth += (n + 1) / (n + 2)
		}
		loss -= truth * scores[class]
		slope[class] -= truth
	}
	simd.Scale(j.counted[trueClass], slope)
	return j.counted[trueClass] * loss
}
