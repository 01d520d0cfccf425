package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/examples/internal/paper"
	"github.com/subtend/subtend/internal/report"
)

// The two kinds of experiment that the paper makes on both radar and video.

// A comparison is a table of accuracies and times.
type comparison struct {
	name    string
	header  []string // over the names of the rows
	rows    []row
	split   string
	repeats int
}

// A row is a method's pipeline as subtend has it, and with its authors' constants if those differ.
type row struct {
	names         []string
	ours, authors string
}

func (s *study) writeComparison(ctx context.Context, set *paper.Set, c comparison) error {
	var pipelines []string
	for _, r := range c.rows {
		pipelines = append(pipelines, r.ours)
		if r.authors != "" {
			pipelines = append(pipelines, r.authors)
		}
	}
	results, err := s.Evaluate(ctx, set, c.split, eval.Options{Repeats: c.repeats}, pipelines)
	if err != nil {
		return err
	}
	header := slices.Concat(c.header, paper.ScoreHeader, []string{"% with authors' constants"})
	table := report.Table{Name: c.name, Align: strings.Repeat("l", len(c.header)) + "r", Rows: [][]string{header}}
	for _, r := range c.rows {
		authors := "-"
		if r.authors != "" {
			authors = paper.Percent(results[slices.Index(pipelines, r.authors)].Accuracy)
		}
		ours := paper.ScoreCells(results[slices.Index(pipelines, r.ours)])
		table.Rows = append(table.Rows, slices.Concat(r.names, ours, []string{authors}))
	}
	return s.WriteTable(table, fmt.Sprintf("Accuracy over %d draws of %s, on %s.", c.repeats, c.split, set.Title))
}

// learningCurves are a chart of each method's accuracy against the share of the set that it is trained on.
type learningCurves struct {
	name      string
	methods   []method
	pipelines []string  // one for each method
	percents  []float64 // of the whole set, up to 80
	repeats   int
}

// writeLearningCurves tests every size on the same fifth of the samples.
func (s *study) writeLearningCurves(ctx context.Context, set *paper.Set, c learningCurves) error {
	const split, trainingPercent = "holdout:0.2", 80
	opts := eval.Options{Repeats: c.repeats}
	for _, percent := range c.percents {
		opts.TrainFractions = append(opts.TrainFractions, percent/trainingPercent)
	}
	results, err := s.Evaluate(ctx, set, split, opts, c.pipelines)
	if err != nil {
		return err
	}
	caption := "Accuracy against the size of the training set, on " + set.Title + "."
	chart := report.NewChart(c.name, caption, "training samples (% of the set)", paper.Accuracy)
	for i, sizes := range slices.Collect(slices.Chunk(results, len(c.percents))) {
		var points plotter.XYs
		for _, result := range sizes {
			points = append(points, plotter.XY{X: trainingPercent * result.TrainFraction, Y: 100 * result.Accuracy})
		}
		chart.Add(c.methods[i].name, points, true, true)
	}
	return s.WriteChart(chart)
}
