package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

var errNotTheMean = errors.New("so their mean is not the person's")

// recentred returns the pipeline with its centres moved to the person's mean.
// The error is errNotTheMean if the samples would give the mean of some classes in its place.
func (m *Model) recentred(ctx context.Context, samples []data.Sample, queries []Query) (*engine.Fitted, error) {
	strata := m.strata()
	if len(strata.names) < 2 { // a transform that was fitted without labels
		return m.fitted.Adapted(ctx, recordingsOf(queries))
	}
	if slices.ContainsFunc(samples, func(s data.Sample) bool { return s.Label == "" }) {
		return m.recentredWithoutLabels(ctx, strata, queries)
	}
	members, err := strata.sort(samples)
	if err != nil {
		return nil, err
	}
	if k := slices.IndexFunc(members, func(own []int) bool { return own == nil }); k >= 0 {
		return nil, fmt.Errorf("none of the examples is of %s, %w", strata.names[k], errNotTheMean)
	}
	return m.fitted.Adapted(ctx, recordingsOf(nd.Pick(queries, inProportion(members, strata.trained.Members()))))
}

// strata are what a person's examples must cover: the classes, or the thirds of a regression's values.
type strata struct {
	names   []string
	trained learn.Labels // the stratum of each of the model's examples

	classes []string
	tops    []float64 // of a regression: the largest value of each stratum but the last
}

func (m *Model) strata() strata {
	labels := m.fitted.Labels()
	if !m.Regresses() {
		s := strata{trained: labels, classes: m.classes[:labels.Classes]}
		for _, class := range s.classes {
			s.names = append(s.names, fmt.Sprintf("the class %q", class))
		}
		return s
	}
	sorted := slices.Sorted(slices.Values(labels.Values))
	last := len(sorted) - 1
	var s strata
	for _, top := range slices.Compact([]float64{sorted[last/3], sorted[2*last/3]}) {
		if top < sorted[last] {
			s.tops = append(s.tops, top)
			s.names = append(s.names, fmt.Sprintf("the training values' third that ends at %g", top))
		}
	}
	s.names = append(s.names, "the highest third of the training values")
	s.trained.Classes = len(s.names)
	for _, v := range labels.Values {
		k, _ := slices.BinarySearch(s.tops, v)
		s.trained.Of = append(s.trained.Of, k)
	}
	return s
}

// sort lists the samples of each stratum. One of a new class is in none, as it had no part in the training means.
func (s strata) sort(samples []data.Sample) ([][]int, error) {
	members := make([][]int, len(s.names))
	if s.classes != nil {
		for i, sample := range samples {
			if k := slices.Index(s.classes, sample.Label); k >= 0 {
				members[k] = append(members[k], i)
			}
		}
		return members, nil
	}
	values, err := data.Values(samples)
	for i, v := range values {
		k, _ := slices.BinarySearch(s.tops, v)
		members[k] = append(members[k], i)
	}
	return members, err
}

// inProportion lists every member of each stratum, and repeats some, until the strata have their shares in training.
func inProportion(members, trained [][]int) (picked []int) {
	const mostRepeats = 100
	scale := 0.0
	for k, own := range members {
		scale = max(scale, float64(len(own))/float64(max(1, len(trained[k]))))
	}
	for k, own := range members {
		quota := min(int(math.Round(scale*float64(len(trained[k])))), mostRepeats*len(own))
		for turn := range quota {
			picked = append(picked, own[turn%len(own)])
		}
	}
	return picked
}

// recentredWithoutLabels trusts the mean of all the samples, unless they are too few, or two signs agree that
// they are of one class. Neither is enough alone: a stranger's offset can draw all the answers to one class,
// and some people make all their classes much alike.
func (m *Model) recentredWithoutLabels(ctx context.Context, s strata, queries []Query) (*engine.Fitted, error) {
	if len(queries) < len(s.names) {
		return nil, fmt.Errorf("there are fewer than %d examples, %w", len(s.names), errNotTheMean)
	}
	moved, err := m.fitted.Adapted(ctx, recordingsOf(queries))
	if err != nil || !moved.Spec().Learns() {
		return moved, err
	}
	pass := engine.NewPass(recordingsOf(queries))
	answers, err := m.fitted.Scores(ctx, pass)
	if err != nil {
		return nil, err
	}
	favourite := s.favourite(answers)
	if favourite < 0 {
		return moved, nil
	}
	spread, err := spreadOf(ctx, moved, s.trained, pass)
	if err != nil {
		return nil, err
	}
	if spread.isNarrow() {
		return nil, fmt.Errorf("the examples seem to be mostly of %s, %w", s.names[favourite], errNotTheMean)
	}
	return moved, nil
}

// scored is how many of an answer's scores are of the strata. Any more are of classes that calibration added.
func (s strata) scored() int { return max(1, len(s.classes)) }

// favourite returns a stratum whose share of the answers is nearer to all of them than to its share in training, or -1.
func (s strata) favourite(answers []engine.Answer) int {
	shares := make([]float64, len(s.names))
	for _, answer := range answers {
		k := learn.Best(answer.Scores[:s.scored()])
		if s.classes == nil {
			k, _ = slices.BinarySearch(s.tops, answer.Scores[0])
		}
		shares[k] += 1 / float64(len(answers))
	}
	k := learn.Best(shares)
	usual := float64(len(s.trained.Members()[k])) / float64(len(s.trained.Of))
	if shares[k] < (1+usual)/2 {
		return -1
	}
	return k
}
