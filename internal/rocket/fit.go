package rocket

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

const (
	mostMixed  = 9   // channels in one mixture
	mostGauged = 256 // signals that a channel's usual deviation is taken from
	// tieMargin, in usual deviations, lifts each level clear of the answer that it was drawn from. Rounding then
	// does not decide on which side the equal answers fall, of which a flat or a coarsely quantised signal has many.
	tieMargin = 1e-4
)

// Fit draws a bank of at least so many filters for some training signals, whose rows are channels. It reads no label.
func Fit(ctx context.Context, signals []*nd.Matrix, filters int, seed uint64) (*Bank, error) {
	if len(signals) == 0 || filters < 1 {
		return nil, errors.New("it needs a signal and a filter")
	}
	channels := signals[0].Rows
	if slices.ContainsFunc(signals, func(s *nd.Matrix) bool { return s.Rows != channels }) {
		return nil, errors.New("the signals differ in their number of channels")
	}
	groups := (filters + GroupSize - 1) / GroupSize
	b := &Bank{
		Gains:     gainsOf(survey.Evenly(signals, mostGauged)),
		Dilations: dilationsFor(signals, groups),
		Mixtures:  nd.NewMatrix(groups, channels),
		Levels:    make([]float64, groups*GroupSize),
	}
	rng := rand.New(rand.NewPCG(seed, uint64(taps)))
	examples := make([]*nd.Matrix, groups)
	for group := range groups {
		drawMixture(rng, b.Mixtures.Row(group))
		examples[group] = signals[rng.IntN(len(signals))]
	}
	return b, par.Do(ctx, groups, func(group int) error {
		b.setLevels(group, examples[group])
		return nil
	})
}

// gainsOf returns 1 over each channel's median deviation, or its largest if it is mostly flat, or 0 if always.
func gainsOf(signals []*nd.Matrix) []float64 {
	gains := make([]float64, signals[0].Rows)
	deviations := make([]float64, len(signals))
	for channel := range gains {
		for i, signal := range signals {
			centred, _ := dsp.Center(nd.Real(signal.Row(channel))) // its shape is sound
			deviations[i] = linalg.Norm(centred.Re) / math.Sqrt(float64(signal.Cols))
		}
		if usual := cmp.Or(linalg.Median(deviations), slices.Max(deviations)); usual > 0 {
			gains[channel] = 1 / usual
		}
	}
	return gains
}

// dilationsFor rises by one factor with each round of the patterns, from 1 until a filter spans the median signal.
func dilationsFor(signals []*nd.Matrix, groups int) []int {
	const rounding = 1e-9
	lengths := make([]float64, len(signals))
	for i, signal := range signals {
		lengths[i] = float64(signal.Cols)
	}
	largest := max(1, min((linalg.Median(lengths)-1)/(taps-1), MaxDilation))
	groupsInRound := len(patterns) / GroupSize
	lastRound := max(1, (groups-1)/groupsInRound)
	dilations := make([]int, groups)
	for group := range dilations {
		round := group / groupsInRound
		dilations[group] = int(math.Pow(largest, float64(round)/float64(lastRound)) + rounding)
	}
	return dilations
}

// drawMixture picks channels and their signs. The logarithm of their number is uniform, so most mixtures are small.
// A single channel keeps its sign, since to turn it over only turns a share s into 1 − s.
func drawMixture(rng *rand.Rand, mixture []float64) {
	most := min(len(mixture), mostMixed)
	count := min(most, int(math.Pow(float64(most+1), rng.Float64())))
	for k, channel := range rng.Perm(len(mixture))[:count] {
		mixture[channel] = 1
		if k > 0 && rng.IntN(2) == 0 {
			mixture[channel] = -1
		}
	}
}

// setLevels takes quantiles of a group's answers to an example. Steps of the golden ratio spread those evenly.
func (b *Bank) setLevels(group int, example *nd.Matrix) {
	dilation := b.Dilations[group]
	w := newWorkspace(example.Cols, dilation)
	w.mix(b.normalised(example), b.Mixtures.Row(group))
	x, answers := w.taps(dilation), make([]float64, example.Cols)
	rests, singles := make([]float32, example.Cols), make([]float32, example.Cols)
	simd.Rests(rests, x, dilation)
	for filter := group * GroupSize; filter < (group+1)*GroupSize; filter++ {
		simd.Answers(singles, rests, x, dilation, patternOf(filter))
		simd.Convert(answers, singles)
		_, share := math.Modf(float64(filter+1) * math.Phi)
		quantile := linalg.Select(answers, int(share*float64(len(answers))))
		b.Levels[filter] = float64(float32(quantile + tieMargin))
	}
}
