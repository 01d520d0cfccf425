package catalogue

import (
	"context"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

// The stages that make SPD matrices smaller.

const mostNeighbours = 1000

var isometry = reducer[reduce.Isometry]{
	name:     "isometry",
	help:     "reduce so that distances between logarithms stay near the geodesic ones; needs no labels",
	defaults: reduce.Isometry{Search: reduce.Search{MaxSteps: 200}, Metric: geom.AIRM{}},
	search:   func(o *reduce.Isometry) *reduce.Search { return &o.Search },
	givesLog: func(o reduce.Isometry) bool { return o.Log },
	options: func(o *reduce.Isometry) []stage.Binding {
		const landmarksHelp = "measure against only this many; auto is all up to 1,000 samples, and then 200"
		return []stage.Binding{
			stage.Choice(&o.Log, "output", "W'XW, or exp(W' log(X) W)").Or("matrix", false).Or("log", true),
			stage.Whole(&o.Landmarks, "landmarks", 2, 2000, landmarksHelp).Or("auto", 0).Or("all", math.MaxInt),
			stage.Choice(&o.Metric, "metric", "the distances to keep").
				Or("airm", geom.AIRM{}).Or("logeuclid", geom.LogEuclid{}),
			stage.Choice(&o.PaperStart, "start", "identity is the paper's").Or("spectral", false).Or("identity", true),
			stage.Choice(&o.PaperStep, "step", "plain is the paper's, and may not converge").
				Or("shifted", false).Or("plain", true),
		}
	},
}

var sspddr = reducer[reduce.SSPDDR]{
	name: "sspddr",
	help: "reduce so that neighbours in a class draw together, and others part",
	defaults: reduce.SSPDDR{
		Search: usualSearch, Within: reduce.UsualWithin, Between: reduce.UsualBetween, Divergence: reduce.SquaredAIRM,
	},
	search:   func(o *reduce.SSPDDR) *reduce.Search { return &o.Search },
	givesLog: never[reduce.SSPDDR],
	options: func(o *reduce.SSPDDR) []stage.Binding {
		return append(neighbourOptions(&o.Within, &o.Between), divergenceOption(&o.Divergence))
	},
}

var maxVar = reducer[reduce.MaxVar]{
	name:     "maxvar",
	help:     "reduce so that the spread about the mean is greatest; needs no labels",
	defaults: reduce.MaxVar{Search: usualSearch, Divergence: reduce.SquaredAIRM},
	search:   func(o *reduce.MaxVar) *reduce.Search { return &o.Search },
	givesLog: never[reduce.MaxVar],
	options:  func(o *reduce.MaxVar) []stage.Binding { return []stage.Binding{divergenceOption(&o.Divergence)} },
}

var pddrspd = reducer[reduce.PDDRSPD]{
	name:     "pddrspd",
	help:     "reduce with pairs weighted by the density of the classes",
	defaults: reduce.PDDRSPD{Search: usualSearch, Farthest: 3, Classes: 3, Members: 3},
	search:   func(o *reduce.PDDRSPD) *reduce.Search { return &o.Search },
	givesLog: never[reduce.PDDRSPD],
	options: func(o *reduce.PDDRSPD) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.Farthest, "farthest", 1, mostNeighbours, "members of its own class that draw each sample"),
			stage.Whole(&o.Classes, "classes", 1, mostNeighbours, "other classes that push it"),
			stage.Whole(&o.Members, "members", 1, mostNeighbours, "of each of those"),
		}
	},
}

var lgspddr = reducer[reduce.LGSPDDR]{
	name:     "lgspddr",
	help:     "sspddr under the log-Euclidean distance, giving exp(W' log(X) W)",
	defaults: reduce.LGSPDDR{Search: reduce.Search{MaxSteps: 200}, Within: 5, Between: 20},
	search:   func(o *reduce.LGSPDDR) *reduce.Search { return &o.Search },
	givesLog: func(reduce.LGSPDDR) bool { return true },
	options:  func(o *reduce.LGSPDDR) []stage.Binding { return neighbourOptions(&o.Within, &o.Between) },
}

var psssd = reducer[reduce.PSSSD]{
	name:     "psssd",
	help:     "reduce while learning a distance made of alpha-beta divergences",
	defaults: reduce.PSSSD{Search: usualSearch, Blocks: 2, Pairs: 1000},
	search:   func(o *reduce.PSSSD) *reduce.Search { return &o.Search },
	givesLog: never[reduce.PSSSD],
	options: func(o *reduce.PSSSD) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.Blocks, "blocks", 1, 64, "groups of W's columns, each with its own divergence"),
			stage.Whole(&o.Pairs, "pairs", 1, 1e7, "the most pairs within classes, and between them"),
		}
	},
}

var darg = reducer[reduce.DARG]{
	name:     "darg",
	help:     "reduce on a graph of near pairs under the Bhattacharyya distance",
	defaults: reduce.DARG{Search: usualSearch},
	search:   func(o *reduce.DARG) *reduce.Search { return &o.Search },
	givesLog: never[reduce.DARG],
	options: func(o *reduce.DARG) []stage.Binding {
		const help = "an edge weighs exp(-distance/sigma^2); auto makes sigma^2 the mean distance"
		return []stage.Binding{stage.Number(&o.Sigma, "sigma", 1e-6, 1e6, help).Or("auto", 0)}
	},
}

var usualSearch = reduce.Search{MaxSteps: 100}

func never[O any](O) bool { return false }

func neighbourOptions(within, between *int) []stage.Binding {
	return []stage.Binding{
		stage.Whole(within, "within", 1, mostNeighbours, "neighbours in the same class"),
		stage.Whole(between, "between", 1, mostNeighbours, "neighbours in other classes"),
	}
}

func divergenceOption(field *reduce.Divergence) stage.Binding {
	return stage.Choice(field, "delta", "the divergence: squared AIRM, or Stein's").
		Or("airm", reduce.SquaredAIRM).Or("stein", reduce.Stein)
}

// A reduction is the settings of one of package reduce's methods.
type reduction interface {
	Fit(context.Context, reduce.Train) (*reduce.Bilinear, error)
}

// A reducer defines the stage of such a method.
type reducer[O reduction] struct {
	name, help string
	defaults   O
	search     func(*O) *reduce.Search
	options    func(*O) []stage.Binding // beside those of the search
	givesLog   func(O) bool             // see reduce.Bilinear
}

func (r reducer[O]) Stage() *stage.Stage {
	return stage.Def[O]{
		Name:     r.name,
		Help:     r.help,
		Traits:   stage.Traits{Memorises: true},
		Defaults: r.defaults,
		Options:  r.allOptions,
		Does:     stage.Fit(r.fit, r.load),
	}.Stage()
}

func (r reducer[O]) allOptions(o *O) []stage.Binding {
	search := r.search(o)
	dim := stage.Whole(&search.Dim, "dim", 1, geom.MaxOrder, "the order to reduce to").Or("half", 0)
	steps := stage.Whole(&search.MaxSteps, "steps", 1, 100000, "the most steps to take")
	restarts := stage.Whole(&search.Restarts, "restarts", 0, 100, "more starts, at random; the best is kept")
	return slices.Concat([]stage.Binding{dim}, r.options(o), []stage.Binding{steps, restarts})
}

type spdMap = stage.Map[*geom.SPD, *geom.SPD]

func (r reducer[O]) fit(ctx context.Context, method O, points []*geom.SPD, t *stage.Training) (spdMap, error) {
	search := r.search(&method)
	search.Seed = t.Seed
	dists := func(m geom.Metric[*geom.SPD]) (*nd.Matrix, error) { return t.Distances(ctx, stage.MetricOf(m)) }
	b, err := method.Fit(ctx, reduce.Train{Points: points, Labels: t.Labels, Dists: dists})
	if err == nil && b.Trace.Stop == reduce.OutOfSteps {
		t.Note("%s stopped at %d steps, with its loss still changing", r.name, search.MaxSteps)
	}
	return bilinear{b}, err
}

func (r reducer[O]) load(method O, in *modelfile.Reader) spdMap {
	b := &reduce.Bilinear{W: in.Matrix("w", modelfile.AnySize, modelfile.AnySize), Log: r.givesLog(method)}
	b.Trace = reduce.Trace{Loss: in.Floats("loss", modelfile.AnySize), Stop: reduce.OutOfSteps}
	b.Trace.Stress = in.Number("stress")
	in.Require(len(b.Trace.Loss) > 0)
	if in.Number("converged") == 1 {
		b.Trace.Stop = reduce.Converged
	}
	return bilinear{b}
}

// A bilinear maps X to W'XW.
type bilinear struct{ fitted *reduce.Bilinear }

func (b bilinear) Reduction() *reduce.Bilinear { return b.fitted }

func (b bilinear) Apply(ctx context.Context, points []*geom.SPD, _ stage.Batch) ([]*geom.SPD, error) {
	return stage.MapEach(ctx, points, b.fitted.Apply)
}

func (b bilinear) Save(w *modelfile.Writer) {
	trace, converged := b.fitted.Trace, 0.0
	if trace.Stop == reduce.Converged {
		converged = 1
	}
	w.Matrix("w", b.fitted.W)
	w.Floats("loss", trace.Loss)
	w.Number("stress", trace.Stress)
	w.Number("converged", converged)
}
