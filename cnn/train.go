package cnn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/progress"
)

// A Trainer minimises the cross-entropy with Adam. Zeros mean the paper's code's
// 50 epochs, batches of 16, and rate of 1e-3.
type Trainer struct {
	Design
	Epochs, Batch int
	Rate          float64
	Seed          uint64
	Balanced      bool // draw every class as often, in each epoch
}

// Fit trains on matrices, padded to a common size of at least the SmallestSide and
// divided by their largest magnitude. It also returns each epoch's mean loss.
func (t Trainer) Fit(ctx context.Context, pictures []*geom.Vector, labels learn.Labels) (*Network, []float64, error) {
	window, err := geom.WindowOf(pictures)
	if err = cmp.Or(err, labels.Check()); err != nil {
		return nil, nil, err
	}
	if len(pictures) != len(labels.Of) || t.Epochs < 0 || t.Batch < 0 {
		return nil, nil, errors.New("a label is needed for each picture, and no setting can be negative")
	}
	peak := 0.0
	for _, p := range pictures {
		peak = max(peak, linalg.MaxAbs(p.Array().Re))
	}
	for axis := range window {
		window[axis] = max(window[axis], t.SmallestSide())
	}
	n, err := New(t.Design, window, 1/cmp.Or(peak, 1), labels.Classes, nil)
	if err != nil {
		return nil, nil, err
	}
	rng := rand.New(rand.NewPCG(t.Seed, 3))
	n.randomise(rng)

	epochs, size := cmp.Or(t.Epochs, 50), min(cmp.Or(t.Batch, 16), len(pictures))
	optimiser := adam{rate: cmp.Or(t.Rate, 1e-3), mean: make([]float64, len(n.weights)), square: make([]float64, len(n.weights))}
	grads := make([][]float32, min(size, 16))
	for i := range grads {
		grads[i] = make([]float32, len(n.weights))
	}
	losses := make([]float64, epochs)
	step := progress.Start(ctx, "training", epochs*((len(pictures)+size-1)/size))
	for epoch := range losses {
		for batch := range slices.Chunk(t.draw(labels, rng), size) {
			// Each sum has fixed members, so the bits do not depend on the workers.
			sums, err := par.Map(ctx, len(grads), func(g int) (loss float64, err error) {
				clear(grads[g])
				for k := g; k < len(batch) && ctx.Err() == nil; k += len(grads) {
					loss += n.gradient(pictures[batch[k]], labels.Of[batch[k]], grads[g])
				}
				return loss, ctx.Err()
			})
			if err != nil {
				return nil, nil, err
			}
			for g, loss := range sums {
				if losses[epoch] += loss / float64(len(pictures)); g > 0 {
					simd.PatchAxpy(1, 1, len(n.weights), grads[g], 0, grads[0], 0)
				}
			}
			if math.IsNaN(losses[epoch]) {
				return nil, nil, errors.New("the training diverged; try a smaller rate")
			}
			optimiser.step(n.weights, grads[0], 1/float64(len(batch)))
			n.repack()
			step()
		}
	}
	return n, losses, nil
}

// draw returns the samples of one epoch, in order.
func (t Trainer) draw(labels learn.Labels, rng *rand.Rand) []int {
	order := rng.Perm(len(labels.Of))
	if !t.Balanced {
		return order
	}
	classes := slices.DeleteFunc(labels.Members(), func(members []int) bool { return members == nil })
	for k, turn := range order {
		members := classes[turn%len(classes)]
		order[k] = members[rng.IntN(len(members))]
	}
	return order
}

// randomise draws each weight evenly from ±1/sqrt(its inputs), as PyTorch does.
// Biases stay 0: a negative one can switch off a channel for good on sparse pictures.
func (n *Network) randomise(rng *rand.Rand) {
	fill := func(weights []float32) {
		for i := range weights {
			weights[i] = float32((2*rng.Float64() - 1) / math.Sqrt(float64(len(weights))))
		}
	}
	for _, l := range n.layers {
		for c := range l.channels {
			fill(l.filter(n.weights, c))
		}
	}
	for class := range n.classes {
		fill(n.dense(n.weights, class))
	}
	n.repack()
}

// adam is Kingma and Ba's method, with their constants.
type adam struct {
	rate, steps  float64
	mean, square []float64
}

func (a *adam) step(weights, grad []float32, scale float64) {
	a.steps++
	rate, correction := a.rate/(1-math.Pow(0.9, a.steps)), 1/(1-math.Pow(0.999, a.steps))
	for i, g := range grad {
		g := scale*float64(g) + 1e-100 // keeps an idle weight's moments from going subnormal, which is slow
		a.mean[i] += 0.1 * (g - a.mean[i])
		a.square[i] += 0.001 * (g*g - a.square[i])
		weights[i] -= float32(rate * a.mean[i] / (math.Sqrt(a.square[i]*correction) + 1e-8))
	}
}
