package model

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// fewestToDoubt is how many examples a new class must have before their answers say anything of it.
const fewestToDoubt = 8

// checkNewClasses refuses a new class that is plainly a mixture of the known ones. That is what a folder of
// recordings without labels looks like, once its name is taken for their label. To learn it would ruin the model.
func (m *Model) checkNewClasses(ctx context.Context, samples []data.Sample, queries []Query) error {
	if m.Regresses() {
		return nil
	}
	var labels []string
	for _, s := range samples {
		labels = append(labels, s.Label)
	}
	names, places := data.Index(labels)
	for k, members := range (learn.Labels{Of: places, Classes: len(names)}).Members() {
		if len(members) < fewestToDoubt || slices.Contains(m.classes, names[k]) {
			continue
		}
		predictions, err := m.Decide(ctx, nd.Pick(queries, survey.Evenly(members, batchSize)))
		if err != nil {
			return err
		}
		if isMixture(predictions) {
			const format = "%q would be a new class, but its samples look like several of the known ones; " +
				"give --no-labels if it is only a folder's name, or else fewer than %d of them"
			return fmt.Errorf(format, names[k], fewestToDoubt)
		}
	}
	return nil
}

// isMixture reports whether some samples are mostly known, and go to different classes by clear margins.
// One new gesture may go to several classes too, but then its scores lie between theirs, and vary little.
func isMixture(predictions []Prediction) bool {
	const leastVariance = 0.2 // sure answers that are split evenly between two classes have 0.5
	scores, known := nd.NewMatrix(len(predictions), len(predictions[0].Scores)), 0
	votes := make([]float64, scores.Cols)
	for i, p := range predictions {
		if math.Abs(linalg.Total(p.Scores)-1) > 0.1 { // they are on some other scale
			return false
		}
		copy(scores.Row(i), p.Scores)
		votes[learn.Best(p.Scores)] += 1 / float64(scores.Rows)
		if !p.Unknown {
			known++
		}
	}
	linalg.CentreColumns(scores)
	variance := simd.Dot(scores.Data, scores.Data) / float64(scores.Rows)
	isSpread := slices.Max(votes) < (1+1/float64(scores.Cols))/2
	return 2*known > scores.Rows && isSpread && variance > leastVariance
}

// noteLabels says so if the samples have no labels, or if many have the same known one. The files may have misled.
func (m *Model) noteLabels(labelled []data.Sample, unlabelled int) {
	if len(labelled) == 0 && unlabelled > 0 {
		m.note("the samples have no labels; if their names or folders hold some, give --paths")
	}
	isOther := func(s data.Sample) bool { return s.Label != labelled[0].Label }
	isOneClass := len(labelled) >= fewestToDoubt && !slices.ContainsFunc(labelled, isOther)
	if isOneClass && slices.Contains(m.classes, labelled[0].Label) {
		const format = "all %d labels are %q, which favours that class; if they are not the true ones, give --no-labels"
		m.note(format, len(labelled), labelled[0].Label)
	}
}
