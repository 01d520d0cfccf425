package learn

import (
	"fmt"
	"slices"

	"github.com/subtend/subtend/nd"
)

// KNN lets the K nearest training points vote, or all of them if there are fewer.
type KNN struct {
	K        int
	Balanced bool // weigh each vote by Labels.Weights
}

// Neighbours is a fitted KNN. A class's score is its share of the votes, and a number is the voters' mean.
type Neighbours struct {
	k      int
	labels Labels
	votes  []float64 // that a point of each class has
}

// Fit needs no distances: the labels are the whole rule.
func (k KNN) Fit(labels Labels) (*Neighbours, error) {
	if k.K < 1 {
		return nil, fmt.Errorf("k must be at least 1, not %d", k.K)
	}
	if err := labels.Check(); err != nil {
		return nil, err
	}
	return &Neighbours{k.K, labels, labels.Weights(k.Balanced)}, nil
}

// Refs implements Rule.
func (n *Neighbours) Refs() []int { return nd.Range(len(n.labels.Of)) }

// Scores implements Rule, on distances.
func (n *Neighbours) Scores(dists []float64) ([]float64, error) {
	if err := checkRow(dists, len(n.labels.Of)); err != nil {
		return nil, err
	}
	voters, scores := Nearest(dists, n.k), make([]float64, n.labels.Classes)
	cast := 0.0
	for _, i := range voters {
		class := n.labels.Of[i]
		cast += n.votes[class]
		if n.labels.Values != nil {
			scores[0] += n.labels.Values[i]
		} else {
			scores[class] += n.votes[class]
		}
	}
	for class := range scores {
		scores[class] /= cast
	}
	return scores, nil
}

// Nearest returns the indices of the k smallest distances, smallest first.
// A tie goes to the lower index.
func Nearest(dists []float64, k int) []int {
	var best []int
	for i, d := range dists {
		at := len(best)
		for at > 0 && d < dists[best[at-1]] {
			at--
		}
		if at < k {
			best = slices.Insert(best[:min(len(best), k-1)], at, i)
		}
	}
	return best
}
