package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/nd"
)

var errNotTheMean = errors.New("so their mean is not the person's; give examples of every class")

// recentred returns the pipeline with its centres moved to the person's mean.
// The error is errNotTheMean if the samples would give the mean of some classes in its place.
func (m *Model) recentred(ctx context.Context, samples []data.Sample, queries []query) (*engine.Fitted, error) {
	if len(m.classes) < 2 { // a regression, or a transform that was fitted without labels
		return m.fitted.Adapted(ctx, recordingsOf(queries))
	}
	if slices.ContainsFunc(samples, func(s data.Sample) bool { return s.Label == "" }) {
		return m.recentredWithoutLabels(ctx, queries)
	}
	members := make([][]int, len(m.classes))
	for i, s := range samples {
		if class := slices.Index(m.classes, s.Label); class >= 0 { // a new class had no part in the training means
			members[class] = append(members[class], i)
		}
	}
	if class := slices.IndexFunc(members, func(own []int) bool { return own == nil }); class >= 0 {
		return nil, fmt.Errorf("none of the examples is of the class %q, %w", m.classes[class], errNotTheMean)
	}
	return m.fitted.Adapted(ctx, recordingsOf(nd.Pick(queries, inProportion(members, m.Counts()))))
}

// inProportion lists every member of each class, and repeats some, until the classes have the shares of counts.
func inProportion(members [][]int, counts []int) (picked []int) {
	const mostRepeats = 100
	scale := 0.0
	for class, own := range members {
		scale = max(scale, float64(len(own))/float64(max(1, counts[class])))
	}
	for class, own := range members {
		quota := min(int(math.Round(scale*float64(counts[class]))), mostRepeats*len(own))
		for k := range quota {
			picked = append(picked, own[k%len(own)])
		}
	}
	return picked
}

// recentredWithoutLabels trusts the mean of all the samples, unless they are too few for the classes, or
// the model finds only some of its classes among them, and moving takes them farther from the training samples.
func (m *Model) recentredWithoutLabels(ctx context.Context, queries []query) (*engine.Fitted, error) {
	if len(queries) < len(m.classes) {
		return nil, fmt.Errorf("there are fewer examples than the %d classes, %w", len(m.classes), errNotTheMean)
	}
	moved := *m
	var err error
	moved.fitted, err = m.fitted.Adapted(ctx, recordingsOf(queries))
	if err != nil || m.guard == nil {
		return moved.fitted, err
	}
	classesFound, before, err := m.impression(ctx, queries)
	if err != nil || classesFound == len(m.classes) {
		return moved.fitted, err
	}
	_, after, err := moved.impression(ctx, queries)
	if err == nil && after > before {
		const format = "the examples seem to be of only %d of the %d classes, %w"
		return nil, fmt.Errorf(format, classesFound, len(m.classes), errNotTheMean)
	}
	return moved.fitted, err
}

// impression counts the classes that the model names for some queries, and sums their distances.
func (m *Model) impression(ctx context.Context, queries []query) (classes int, distance float64, err error) {
	named := map[string]bool{}
	for batch := range slices.Chunk(queries, batchSize) {
		predictions, err := m.decide(ctx, batch)
		if err != nil {
			return 0, 0, err
		}
		for _, p := range predictions {
			named[p.Label] = true
			distance += p.Distance
		}
	}
	return len(named), distance, nil
}
