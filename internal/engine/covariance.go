package engine

import (
	"context"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// This file has an Adapter's model of the head's errors on a user's samples.

// covariance returns V without its noise, and with personalGain on the kernel among the favoured samples.
func (a *Adapter) covariance(kernel, explained *nd.Matrix, favoured []int) *nd.Matrix {
	v := kernel.Clone()
	for _, i := range favoured {
		for _, j := range favoured {
			v.Row(i)[j] *= personalGain
		}
	}
	simd.Axpy(-1, explained.Data, v.Data)
	if a.shape.power == powerForSomeClasses {
		for i := range v.Data {
			v.Data[i] += sharedByAll
		}
	}
	return linalg.Symmetrise(v)
}

// noises returns that of each sample. One with a label has what its class had in training.
func (a *Adapter) noises() []float64 {
	counted := a.base.labels.Weights(a.noise.balanced)
	noises := slices.Repeat([]float64{a.noise.unlabelled}, len(a.samples))
	for i, class := range a.labels.Of {
		noises[i] = a.noise.labelled
		if !a.isNew(class) {
			noises[i] /= counted[class]
		}
	}
	return noises
}

// fit adds the noise to the person's covariance, and fits the correction.
//
// Where the noise is large, a few examples of a new class would never be heard. Theirs is then halved until most
// are named rightly, and no further: any more, and the class would take over whatever else this person does.
func (a *Adapter) fit(ctx context.Context, person learn.Person) (*learn.Expansion, error) {
	const mostHalvings = 12
	noises, noiseless := a.noises(), person.Covariance
	for halvings := 0; ; halvings++ {
		person.Covariance = noiseless.Clone()
		for i, noise := range noises {
			person.Covariance.Row(i)[i] += noise
		}
		e, err := person.Fit(ctx)
		if err != nil || halvings == mostHalvings {
			return e, err
		}
		unheard := a.unheard(e, noises)
		if len(unheard) == 0 {
			return e, nil
		}
		for i, class := range a.labels.Of {
			if unheard[class] {
				noises[i] /= 2
			}
		}
	}
}

// unheard finds the new classes that a correction leaves without a clear win on most of their own examples.
// An example's corrected scores are its targets less its noise times its weights.
func (a *Adapter) unheard(e *learn.Expansion, noises []float64) map[int]bool {
	const clearRatio = 1.25
	unheard := map[int]bool{}
	for class, members := range a.labels.Members() {
		wins := 0
		for _, i := range members {
			own, rival := 1-noises[i]*e.Weights.At(class, i), 0.0
			for other := range e.Weights.Rows {
				if other != class {
					rival = max(rival, -noises[i]*e.Weights.At(other, i))
				}
			}
			if own > clearRatio*rival {
				wins++
			}
		}
		if a.isNew(class) && members != nil && 2*wins <= len(members) {
			unheard[class] = true
		}
	}
	return unheard
}

// isNew reports whether the head had no samples of a class.
func (a *Adapter) isNew(class int) bool {
	return class >= len(a.base.counts) || a.base.counts[class] == 0
}

// favoured picks the most labelled samples that give every class the same number.
//
// Only those may count for more than anyone else's. If some classes had more of them than the rest,
// the learner would take "made by this person" for a sign of those classes.
func (a *Adapter) favoured() (picked []int) {
	each := slices.Min(a.labels.Counts())
	for _, members := range a.labels.Members() {
		picked = append(picked, members[:each]...)
	}
	return picked
}
