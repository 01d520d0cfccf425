package main

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/examples/internal/paper"
	"github.com/subtend/subtend/internal/render"
	"github.com/subtend/subtend/internal/report"
	"github.com/subtend/subtend/sim"
)

// The paper tests on a random fifth of the samples, five times.
const radarSplit, radarRepeats = "holdout:0.2", 5

// networkRepeats is how many of those splits the networks get without -full, as they take most of the time.
const networkRepeats = 2

// A radar is the experiments of section 5.1, on one set of spectrograms.
type radar struct {
	*study
	set *paper.Set
}

func (s *study) onRadar(experiment func(radar, context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		set, err := s.Open(ctx, paper.Source{
			Name: "Dop-NET", Path: s.dopNet, StandIn: "asl-radar",
			Simulate: sim.Study{People: 2, Repeats: 4, Seed: 1}.Set,
		})
		if err != nil {
			return err
		}
		defer set.Close()
		return experiment(radar{s, set}, ctx)
	}
}

// decibels is the first step of (5.1). The stand-in's pictures have had it already.
func (r radar) decibels() string {
	if r.set.Origin == paper.StandIn {
		return "arrange"
	}
	return "db"
}

func (r radar) prepare(preparation string) string {
	return r.decibels() + " | yen(to=" + preparation + ")"
}

// pipeline is a method as the paper's tables have it, and with any more options.
func (r radar) pipeline(m method, preparation, options string) string {
	stages := r.prepare(preparation)
	if !m.isNetwork {
		return stages + " | " + m.with(m.rank(preparation), options)
	}
	if !r.unshrunk {
		stages += " | resize(rows=96, cols=64)"
	}
	epochs := ""
	if r.set.Origin == paper.Simulated {
		epochs = "epochs=1"
	}
	return stages + " | " + m.with("balance=false", epochs, options)
}

func (r radar) pipelines(methods []method, preparation string) (pipelines []string) {
	for _, m := range methods {
		pipelines = append(pipelines, r.pipeline(m, preparation, ""))
	}
	return pipelines
}

// samples makes Figures 1 and 2.
func (r radar) samples(ctx context.Context) error {
	var figures []image.Image
	for _, stages := range []string{r.decibels(), r.prepare("unit"), r.prepare("binary")} {
		first, err := paper.Prepared(ctx, r.set, r.set.Samples[:1], stages)
		if err != nil {
			return err
		}
		figures = append(figures, render.Figure(first[0], stages, 1))
	}
	return cmp.Or(
		r.WriteSamples(ctx, "figure-1", r.set, r.decibels()),
		r.WritePictures("figure-2", "The two preparations of a sample of "+r.set.Title+".", figures),
	)
}

// accuracy makes Table 3, which the text also calls Figure 3, and Table 4 but for the networks.
func (r radar) accuracy(ctx context.Context) error {
	if err := r.compare(ctx, "table-3", svdMethods, radarRepeats); err != nil {
		return err
	}
	return r.compare(ctx, "table-4", pcaMethods, radarRepeats)
}

// networks makes the rest of Table 4.
func (r radar) networks(ctx context.Context) error {
	if r.Full {
		return r.compare(ctx, "table-4-networks", networkMethods, radarRepeats)
	}
	return r.compare(ctx, "table-4-networks", networkMethods, networkRepeats)
}

// compare writes a table with a row for each preparation and method.
func (r radar) compare(ctx context.Context, name string, methods []method, repeats int) error {
	var rows []row
	for _, preparation := range preparations {
		for _, m := range methods {
			next := row{names: []string{preparation, m.with(m.rank(preparation))}}
			next.ours = r.pipeline(m, preparation, "")
			if m.authors != "" {
				next.authors = r.pipeline(m, preparation, m.authors)
			}
			rows = append(rows, next)
		}
	}
	c := comparison{name: name, header: []string{"pictures", "method"}, rows: rows, split: radarSplit, repeats: repeats}
	return r.writeComparison(ctx, r.set, c)
}

// A family is the methods that share a panel in Figures 6 to 8.
type family struct {
	name    string
	methods []method
}

// families puts the networks beside the methods on singular vectors, as the paper does, but only with -full.
func (r radar) families() []family {
	if r.Full {
		return []family{{"pca", pcaMethods}, {"svd", slices.Concat(svdMethods, networkMethods)}}
	}
	return []family{{"pca", pcaMethods}, {"svd", svdMethods}}
}

// trainingSize makes Figures 6 and 7.
func (r radar) trainingSize(ctx context.Context) error {
	numbers := map[string]int{"pca": 6, "svd": 7}
	for _, f := range r.families() {
		for _, preparation := range preparations {
			c := learningCurves{
				name:    fmt.Sprintf("figure-%d-%s", numbers[f.name], preparation),
				methods: f.methods, pipelines: r.pipelines(f.methods, preparation),
				percents: []float64{20, 40, 60, 80}, repeats: radarRepeats,
			}
			if err := r.writeLearningCurves(ctx, r.set, c); err != nil {
				return err
			}
		}
	}
	return nil
}

// people makes Figure 8, and a table of its means.
func (r radar) people(ctx context.Context) error {
	table := report.Table{Name: "figure-8", Align: "llr", Rows: [][]string{{"pictures", "method"}}}
	table.Rows[0] = append(table.Rows[0], paper.ScoreHeader...)
	for _, preparation := range preparations {
		for _, f := range r.families() {
			results, err := r.Evaluate(ctx, r.set, "by:subject", eval.Options{}, r.pipelines(f.methods, preparation))
			if err != nil {
				return err
			}
			for i, m := range f.methods {
				table.Rows = append(table.Rows, append([]string{preparation, m.name}, paper.ScoreCells(results[i])...))
			}
			if err := r.WriteChart(r.peopleChart(f, preparation, results)); err != nil {
				return err
			}
		}
	}
	return r.WriteTable(table, "Accuracy with each person held out in turn, on "+r.set.Title+".")
}

func (r radar) peopleChart(f family, preparation string, results []eval.Result) *report.Chart {
	var people []string
	for _, fold := range results[0].Folds {
		people = append(people, fold.Name)
	}
	caption := "Accuracy on each held-out person of " + r.set.Title + ". In order, they are " +
		strings.Join(people, ", ") + "."
	chart := report.NewChart("figure-8-"+f.name+"-"+preparation, caption, "held-out person", paper.Accuracy)
	for i, m := range f.methods {
		var points plotter.XYs
		for person, fold := range results[i].Folds {
			points = append(points, plotter.XY{X: float64(person + 1), Y: 100 * *fold.Accuracy})
		}
		chart.Add(m.name, points, false, true)
	}
	return chart
}
