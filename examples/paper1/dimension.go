package main

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/examples/internal/paper"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/report"
)

// These bound what is in memory at once: whole spectrograms, and the singular vectors of every sample.
const samplesAtOnce, dimensionsAtOnce = 32, 8

// spectra makes Figure 4.
func (r radar) spectra(ctx context.Context) error {
	labels, members := paper.Classes(r.set.Set)
	for _, preparation := range preparations {
		caption := "The mean singular values of each class of " + r.set.Title + "."
		chart := report.NewChart("figure-4-"+preparation, caption, "rank", "singular value")
		for class, label := range labels {
			points, err := r.meanSingularValues(ctx, members[class], preparation)
			if err != nil {
				return err
			}
			chart.Add(label, points, true, false)
		}
		if err := r.WriteChart(chart); err != nil {
			return err
		}
	}
	return nil
}

// meanSingularValues counts those that a short picture lacks as 0.
func (r radar) meanSingularValues(ctx context.Context, samples []data.Sample, preparation string) (plotter.XYs, error) {
	const shown = 100
	mean := make(plotter.XYs, shown)
	for k := range mean {
		mean[k].X = float64(k + 1)
	}
	for some := range slices.Chunk(samples, samplesAtOnce) {
		pictures, err := paper.Prepared(ctx, r.set, some, r.prepare(preparation))
		if err != nil {
			return nil, err
		}
		for _, picture := range pictures {
			svd, err := geom.NewSVD(ctx, picture, min(shown, slices.Min(picture.Shape)))
			if err != nil {
				return nil, err
			}
			for k, value := range svd.Values {
				mean[k].Y += value / float64(len(samples))
			}
		}
	}
	return mean, nil
}

// dimension makes Figure 5.
func (r radar) dimension(ctx context.Context) error {
	ranks, components := []int{1, 2, 3, 4, 7, 11, 20}, []int{1, 2, 3, 5, 10, 20, 30}
	switch {
	case r.set.Origin == paper.Simulated:
		ranks, components = []int{1, 4}, []int{1, 4}
	case r.Full:
		ranks, components = oneTo(20), oneTo(30)
	}
	if err := r.sweep(ctx, "figure-5-svd", svdMethods, "rank", ranks); err != nil {
		return err
	}
	return r.sweep(ctx, "figure-5-pca", pcaMethods, "dim", components)
}

func oneTo(last int) (numbers []int) {
	for n := 1; n <= last; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

// sweep draws each method's accuracy against the values of an option.
func (r radar) sweep(ctx context.Context, name string, methods []method, option string, values []int) error {
	caption := "Accuracy against the dimension of the features, on " + r.set.Title + "."
	chart := report.NewChart(name, caption, "dimension", paper.Accuracy)
	for _, preparation := range preparations {
		curves := make([]plotter.XYs, len(methods))
		for some := range slices.Chunk(values, dimensionsAtOnce) {
			var pipelines []string
			for _, value := range some {
				for _, m := range methods {
					pipelines = append(pipelines, r.prepare(preparation)+" | "+m.with(fmt.Sprint(option, "=", value)))
				}
			}
			results, err := r.Evaluate(ctx, r.set, radarSplit, eval.Options{Repeats: radarRepeats}, pipelines)
			if err != nil {
				return err
			}
			for k, result := range results {
				value, i := some[k/len(methods)], k%len(methods)
				curves[i] = append(curves[i], plotter.XY{X: float64(value), Y: 100 * result.Accuracy})
			}
		}
		for i, m := range methods {
			chart.Add(m.name+", "+preparation, curves[i], true, true)
		}
	}
	return r.WriteChart(chart)
}
