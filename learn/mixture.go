package learn

import (
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Mixture says where a learner's mean score lies, for different shares of the classes.
type Mixture struct {
	Trained, Even []float64 // with the classes as often as in training, and all as often as each other
	Reach         float64   // how far the mean score of one class lies from Trained, at most
}

// MixtureOf takes the scores of some labelled samples in its rows, and how many each class had in training.
// The scores may have more classes than those.
func MixtureOf(scores *nd.Matrix, labels Labels, trained []int) Mixture {
	m := Mixture{Trained: make([]float64, scores.Cols), Even: make([]float64, scores.Cols)}
	var means [][]float64
	for class, members := range labels.Members() {
		if members != nil {
			mean := linalg.CentreColumns(scores.Pick(members, nd.Range(scores.Cols)))
			simd.Axpy(float64(trained[class])/float64(linalg.Total(trained)), mean, m.Trained)
			simd.Axpy(1, mean, m.Even)
			means = append(means, mean)
		}
	}
	simd.Scale(1/float64(len(means)), m.Even)
	for _, mean := range means {
		simd.Axpy(-1, m.Trained, mean)
		m.Reach = max(m.Reach, linalg.Norm(mean))
	}
	return m
}

// gapFrom returns the shortest way from a mean score to any that lies between Trained and Even.
// A user is as likely to have either mixture of classes.
func (m Mixture) gapFrom(mean []float64) []float64 {
	gap, along := slices.Clone(m.Trained), slices.Clone(m.Even)
	simd.Axpy(-1, mean, gap)
	simd.Axpy(-1, m.Trained, along)
	if length := simd.Dot(along, along); length > 0 {
		simd.Axpy(max(0, min(-simd.Dot(gap, along)/length, 1)), along, gap)
	}
	return gap
}
