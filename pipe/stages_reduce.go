package pipe

import (
	"context"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

type spdFitter interface {
	Fit(context.Context, reduce.Train) (*reduce.Bilinear, error)
}

var divergenceOption = choice("delta", "the divergence: squared AIRM, or Stein's", "airm", "stein")

var reducerStages = []*stage{
	reducer("isometry", "reduce so that distances between logarithms stay near the geodesic ones; needs no labels", 200,
		func(a args, s reduce.Search) spdFitter {
			iso := reduce.Isometry{
				Search: s, Landmarks: a.int("landmarks"), Metric: spdMetrics[a["metric"]],
				Log: a["output"] == "log", PaperStart: a["start"] == "identity", PaperStep: a["step"] == "plain",
			}
			if a["landmarks"] == "all" {
				iso.Landmarks = math.MaxInt
			}
			return iso
		},
		choice("output", "W'XW, or exp(W' log(X) W)", "matrix", "log"),
		whole("landmarks", 0, 2, 2000, "measure against only this many; auto is all up to 1,000 samples, and then 200").or("auto", "all"),
		choice("metric", "the distances to keep", "airm", "logeuclid"),
		choice("start", "identity is the paper's", "spectral", "identity"),
		choice("step", "plain is the paper's, and may not converge", "shifted", "plain"),
	),
	reducer("sspddr", "reduce so that neighbours in a class draw together, and others part", 100,
		func(a args, s reduce.Search) spdFitter {
			return reduce.SSPDDR{Search: s, Within: a.int("within"), Between: a.int("between"), Divergence: divergence(a)}
		},
		withinOption, betweenOption(5), divergenceOption,
	),
	reducer("maxvar", "reduce so that the spread about the mean is greatest; needs no labels", 100,
		func(a args, s reduce.Search) spdFitter { return reduce.MaxVar{Search: s, Divergence: divergence(a)} },
		divergenceOption,
	),
	reducer("pddrspd", "reduce with pairs weighted by the density of the classes", 100,
		func(a args, s reduce.Search) spdFitter {
			return reduce.PDDRSPD{Search: s, Farthest: a.int("farthest"), Classes: a.int("classes"), Members: a.int("members")}
		},
		whole("farthest", 3, 1, 1000, "members of its own class that draw each sample"),
		whole("classes", 3, 1, 1000, "other classes that push it"),
		whole("members", 3, 1, 1000, "of each of those"),
	),
	reducer("lgspddr", "sspddr under the log-Euclidean distance, giving exp(W' log(X) W)", 200,
		func(a args, s reduce.Search) spdFitter {
			return reduce.LGSPDDR{Search: s, Within: a.int("within"), Between: a.int("between")}
		},
		withinOption, betweenOption(20),
	),
	reducer("psssd", "reduce while learning a distance made of alpha-beta divergences", 100,
		func(a args, s reduce.Search) spdFitter {
			return reduce.PSSSD{Search: s, Blocks: a.int("blocks"), Pairs: a.int("pairs")}
		},
		whole("blocks", 2, 1, 64, "groups of W's columns, each with its own divergence"),
		whole("pairs", 1000, 1, 1e7, "the most pairs within classes, and between them"),
	),
	reducer("darg", "reduce on a graph of near pairs under the Bhattacharyya distance", 100,
		func(a args, s reduce.Search) spdFitter { return reduce.DARG{Search: s, Sigma: a.float("sigma")} },
		number("sigma", 0, 1e-6, 1e6, "an edge weighs exp(-distance/sigma^2); auto makes sigma^2 the mean distance").or("auto"),
	),
}

var withinOption = whole("within", 5, 1, 1000, "neighbours in the same class")

func betweenOption(k int) Option { return whole("between", k, 1, 1000, "neighbours in other classes") }

func divergence(a args) reduce.Divergence {
	if a["delta"] == "stein" {
		return reduce.Stein
	}
	return reduce.SquaredAIRM
}

// reducer returns the row of a method that reduces SPD matrices.
func reducer(name, help string, steps int, method func(args, reduce.Search) spdFitter, options ...Option) *stage {
	return &stage{
		name: name, in: spds, out: spds, help: help, memorises: true,
		options: slices.Concat([]Option{whole("dim", 0, 1, geom.MaxOrder, "the order to reduce to").or("half")}, options, []Option{
			whole("steps", steps, 1, 100000, "the most steps to take"),
			whole("restarts", 0, 0, 100, "more starts, at random; the best is kept"),
		}),
		fit: func(ctx context.Context, a args, t *training) (mapping, error) {
			search := reduce.Search{Dim: a.int("dim"), MaxSteps: a.int("steps"), Restarts: a.int("restarts"), Seed: t.Seed}
			b, err := method(a, search).Fit(ctx, reduce.Train{
				Points: typed[*geom.SPD](t.points), Labels: t.Labels,
				Dists: func(m geom.Metric[*geom.SPD]) (*nd.Matrix, error) { return t.dists(metricOf(m)) },
			})
			if err == nil && b.Trace.Stop == reduce.OutOfSteps {
				t.note("%s stopped at %s steps, with its loss still changing", name, a["steps"])
			}
			return bilinear{b}, err
		},
		load: func(a args, r *reader) mapping {
			b := &reduce.Bilinear{W: r.matrix("w", anySize, anySize), Log: name == "lgspddr" || a["output"] == "log"}
			b.Trace = reduce.Trace{Loss: r.floats("loss", anySize), Stop: reduce.OutOfSteps, Stress: r.number("stress")}
			if r.require(len(b.Trace.Loss) > 0); r.number("converged") == 1 {
				b.Trace.Stop = reduce.Converged
			}
			return bilinear{b}
		},
	}
}

type bilinear struct{ *reduce.Bilinear }

func (b bilinear) apply(ctx context.Context, points []any) ([]any, error) {
	return mapEach(ctx, points, b.Apply)
}

func (b bilinear) save(w *writer) {
	w.matrix("w", b.W)
	w.floats("loss", b.Trace.Loss)
	w.number("stress", b.Trace.Stress)
	w.number("converged", map[reduce.Stop]float64{reduce.Converged: 1}[b.Trace.Stop])
}

// A Reducer is a fitted stage that reduces SPD matrices.
type Reducer struct {
	Stage        string     `json:"stage"`
	W            *nd.Matrix `json:"-"`
	reduce.Trace            // how its fit went
}

// reducers lists those among a pipeline's mappings, which find gives for each chain.
func (s Spec) reducers(find func(view) mapping) (all []Reducer) {
	for _, v := range s.views {
		for i, st := range v {
			if b, ok := find(v[:i+1]).(bilinear); ok && !slices.ContainsFunc(all, func(r Reducer) bool { return r.W == b.W }) {
				all = append(all, Reducer{st.short(), b.W, b.Trace})
			}
		}
	}
	return all
}

// Reducers lists the model's SPD reducers, in order.
func (m *Model) Reducers() []Reducer {
	return m.spec.reducers(func(v view) mapping { return m.mappings[v.key()] })
}

func (f *Fold) reducers(spec Spec) []Reducer {
	return spec.reducers(func(v view) (m mapping) {
		if e := f.memo.entries[fitKey(v)]; e != nil {
			m, _ = e.value.(mapping)
		}
		return m
	})
}
