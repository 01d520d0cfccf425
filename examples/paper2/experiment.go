package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/examples/internal/paper"
	"github.com/subtend/subtend/internal/report"
	"github.com/subtend/subtend/pipe"
)

// A method is a reducer, with any options that differ from its defaults.
type method struct{ name, stage, options string }

// asPrinted is the paper's Algorithm 1, with its start, its step and its 50 iterations.
var asPrinted = method{"isometry as printed", "isometry", "start=identity, step=plain, landmarks=all, steps=50"}

var methods = []method{
	{"isometry", "isometry", ""},
	asPrinted,
	{"sspddr", "sspddr", ""},
	{"pddrspd", "pddrspd", ""},
	{"lgspddr", "lgspddr", ""},
	{"psssd", "psssd", ""},
	{"darg", "darg", ""},
	{"darg as printed", "darg", "sigma=1"},
}

// text writes the method's stage, with more options.
func (m method) text(more ...string) string {
	if m.options != "" {
		more = append(more, m.options)
	}
	return m.stage + "(" + strings.Join(more, ", ") + ")"
}

// settings makes Table 2. Table 1 and Figure 1 hold only notation.
func settings(s *paper.Script) error {
	table := report.Table{Name: "table-2", Align: "l", Rows: [][]string{{"method", "settings"}}}
	for _, m := range methods {
		specs, err := pipe.Parse("spd | " + m.text("dim=half"))
		if err != nil {
			return err
		}
		_, spelledOut, _ := strings.Cut(specs[0].String(), "dim=half, ")
		table.Rows = append(table.Rows, []string{m.name, strings.TrimSuffix(spelledOut, ")")})
	}
	return s.WriteTable(table, "The settings of each method.")
}

// A trial is an experiment on the data that there are for it.
type trial struct {
	*experiment
	script *paper.Script
	set    *paper.Set
	opts   eval.Options
}

func (e *experiment) run(ctx context.Context, s *paper.Script) error {
	set, err := s.Open(ctx, e.source)
	if err != nil {
		return err
	}
	defer set.Close()
	t := trial{e, s, set, eval.Options{Repeats: e.repeats}}
	if e.inTenths && set.Origin == paper.Own {
		set.Set = set.Subset(dealtIntoTenths(set.Set))
		t.opts.Within = tenthColumn
	}
	if err := s.WriteSamples(ctx, figure(e.figures.samples), set, e.pictures); err != nil {
		return err
	}
	if err := t.losses(ctx); err != nil {
		return err
	}
	return t.accuracies(ctx)
}

func figure(number int) string { return fmt.Sprint("figure-", number) }

const tenthColumn = "tenth"

// dealtIntoTenths gives each sample a column that shares its class out evenly among ten smaller sets.
func dealtIntoTenths(set *data.Set) (dealt []data.Sample) {
	_, members := paper.Classes(set)
	for i, sample := range slices.Concat(members...) {
		sample.Columns = map[string]string{tenthColumn: strconv.Itoa(1 + i%10)}
		dealt = append(dealt, sample)
	}
	return dealt
}

// pipeline classifies by the nearest training sample, after a reducer or "none".
func (t trial) pipeline(reducer string) string {
	return strings.Join([]string{t.pictures, t.matrix, reducer, "airm", "knn(k=1, balance=false)"}, " | ")
}

// reducer writes a method's stage for an order. Simulated data are not worth more than a few steps.
func (t trial) reducer(m method, order int) string {
	const fewSteps = "steps=2"
	dim := fmt.Sprint("dim=", order)
	if t.set.Origin == paper.Simulated && m != asPrinted {
		return m.text(dim, fewSteps)
	}
	return m.text(dim)
}

// losses draws the convergence of Algorithm 1 on the first split.
func (t trial) losses(ctx context.Context) error {
	var pipelines []string
	for _, order := range t.lossOrders {
		pipelines = append(pipelines, t.pipeline(t.reducer(asPrinted, order)))
	}
	once := eval.Options{Within: t.opts.Within}
	results, err := t.script.Evaluate(ctx, t.set, t.split, once, pipelines)
	if err != nil {
		return err
	}
	caption := "The loss of Algorithm 1 on " + t.set.Title + "."
	chart := report.NewChart(figure(t.figures.loss), caption, "iteration", "loss")
	for i, order := range t.lossOrders {
		var points plotter.XYs
		for step, loss := range results[i].Folds[0].Reducers[0].Loss {
			points = append(points, plotter.XY{X: float64(step), Y: loss})
		}
		chart.Add(fmt.Sprint("order ", order), points, true, false)
	}
	return t.script.WriteChart(chart)
}

// accuracies compares the methods at each order, in a chart and in a table.
func (t trial) accuracies(ctx context.Context) error {
	orders := t.orders
	switch {
	case t.set.Origin == paper.Simulated:
		orders = []int{6, 3}
	case t.script.Full:
		orders = t.fullOrders
	}
	pipelines := []string{t.pipeline("none")}
	for _, m := range methods {
		for _, order := range orders {
			pipelines = append(pipelines, t.pipeline(t.reducer(m, order)))
		}
	}
	results, err := t.script.Evaluate(ctx, t.set, t.split, t.opts, pipelines)
	if err != nil {
		return err
	}
	unreduced, reduced := results[0], results[1:]

	name := figure(t.figures.accuracy)
	caption := fmt.Sprintf("Accuracy against the reduced order, on %s. Unreduced, it is %s%%.",
		t.set.Title, paper.Percent(unreduced.Accuracy))
	chart := report.NewChart(name, caption, "reduced order", paper.Accuracy)
	table := report.Table{Name: name + "-table", Align: "lr", Rows: [][]string{{"method"}}}
	for _, order := range orders {
		table.Rows[0] = append(table.Rows[0], strconv.Itoa(order))
	}
	for i, m := range methods {
		var points plotter.XYs
		cells := []string{m.name}
		for k, order := range orders {
			accuracy := reduced[i*len(orders)+k].Accuracy
			points = append(points, plotter.XY{X: float64(order), Y: 100 * accuracy})
			cells = append(cells, paper.Percent(accuracy))
		}
		chart.Add(m.name, points, true, true)
		table.Rows = append(table.Rows, cells)
	}
	return cmp.Or(t.script.WriteChart(chart), t.script.WriteTable(table, "The same, as a table."))
}
