package pipe

import (
	"context"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

var (
	subspaces = &kind{
		name:  "subspaces",
		array: func(p any) nd.Array { return p.(*geom.Subspace).Basis().Array() },
		bytes: func(p any) int { return 8 * len(p.(*geom.Subspace).Basis().Data) },
		sizes: func(p any) []int { return p.(*geom.Subspace).Basis().Array().Shape },
		slack: 0.1,
		save: func(w *writer, points []any) {
			w.ints("blocks", []int{points[0].(*geom.Subspace).Blocks()})
			saveMatrices(w, points, (*geom.Subspace).Basis)
		},
		load: func(r *reader) []any {
			blocks := append(r.ints("blocks", 1), 0)[0]
			return loadMatrices(r, func(m *nd.Matrix) (*geom.Subspace, error) { return geom.RestoreSubspace(m, blocks) })
		},
	}
	svds = &kind{
		name:  "SVDs",
		array: func(p any) nd.Array { return svdMatrix(p.(*geom.SVD)).Array() },
		bytes: func(p any) int { return 8 * len(svdMatrix(p.(*geom.SVD)).Data) },
		sizes: func(p any) []int { return svdMatrix(p.(*geom.SVD)).Array().Shape },
		slack: 0.1,
		save:  func(w *writer, points []any) { saveMatrices(w, points, svdMatrix) },
		load: func(r *reader) []any {
			return loadMatrices(r, func(m *nd.Matrix) (*geom.SVD, error) {
				span, err := geom.RestoreSubspace(m.RowRange(0, m.Rows-1), 1)
				return &geom.SVD{Subspace: span, Values: m.Row(m.Rows - 1)}, err
			})
		},
	}
)

// svdMatrix has a singular vector in each column, with its value under it.
func svdMatrix(s *geom.SVD) *nd.Matrix {
	m := s.Basis()
	m.Rows, m.Data = m.Rows+1, append(m.Data, s.Values...)
	return m
}

var rankOptions = []Option{whole("rank", 5, 1, 1024, "singular vectors to keep")}

var svdDistOptions = []Option{
	whole("power", 2, 1, 2, "2 gives sqrt(alpha du^2 + beta ds^2), for gauss; 1 gives alpha du + beta ds, for laplace"),
	number("alpha", 0.2, 0, 1e300, "the weight of the vectors"),
	number("beta", 0, 0, 1e300, "the weight of the values; auto is 1 over their term's median in training").or("auto"),
	choice("signs", "free ignores each vector's sign; fixed makes its largest entry positive, and uses |U - V|", "free", "fixed"),
}

var subspaceStages = []*stage{
	{
		name: "svd", in: arrays, out: svds, options: rankOptions,
		help: "the leading left singular vectors and values; frames count as columns",
		each: with(func(a args, x nd.Array) (*geom.SVD, error) {
			return geom.NewSVD(context.Background(), x, a.int("rank"))
		}),
	},
	{
		name: "subspace", in: arrays, out: subspaces, gain: removesGain, options: rankOptions,
		help: "the span of the leading left singular vectors",
		each: with(func(a args, x nd.Array) (*geom.Subspace, error) {
			svd, err := geom.NewSVD(context.Background(), x, a.int("rank"))
			if err != nil {
				return nil, err
			}
			return svd.Subspace, nil
		}),
	},
	{
		name: "arma", in: arrays, out: subspaces, gain: removesGain,
		help: "the observability subspace of a linear system fitted to the series",
		options: []Option{
			whole("dim", 5, 1, 1024, "the order of the system"),
			whole("blocks", 5, 1, 64, "time steps of the observability matrix"),
		},
		each: with(func(a args, x nd.Array) (*geom.Subspace, error) {
			return geom.ARMA{Dim: a.int("dim"), Blocks: a.int("blocks")}.Subspace(context.Background(), x)
		}),
	},
	{
		name: "projection", in: subspaces, out: distances, metric: fixed(geom.Projection{}),
		help: "the root of the summed squared sines of the principal angles",
	},
	{
		name: "geodesic", in: subspaces, out: distances, metric: fixed(geom.Grassmann{}),
		help: "the root of the summed squared principal angles",
	},
	{
		name: "svddist", in: svds, out: distances, options: svdDistOptions, implies: []*stage{weighValues},
		help: "a weighted distance on singular vectors (du) and values (ds)",
		metric: func(a args) metric {
			return metricOf(geom.SVDDist{Alpha: a.float("alpha"), Beta: 1, Linear: a.int("power") == 1, Signed: a["signs"] == "fixed"})
		},
	},
}

// weighValues is the fitted part of svddist. It puts beta into the singular values.
var weighValues = &stage{
	name: "weigh", in: svds, out: svds, options: svdDistOptions,
	fit: func(ctx context.Context, a args, t *training) (mapping, error) {
		if a["beta"] != "auto" {
			return valueFactor(math.Pow(a.float("beta"), 1/a.float("power"))), nil
		}
		dists, err := t.dists(metricOf(geom.SVDDist{Beta: 1}))
		if err != nil {
			return nil, err
		}
		median, err := learn.MedianDistance(dists)
		if err != nil { // the values are all the same
			return valueFactor(0), nil
		}
		return valueFactor(1 / median), nil
	},
	load: func(_ args, r *reader) mapping { return valueFactor(r.number("factor")) },
}

type valueFactor float64

func (f valueFactor) save(w *writer) { w.number("factor", float64(f)) }

func (f valueFactor) apply(ctx context.Context, points []any) ([]any, error) {
	return mapEach(ctx, points, func(s *geom.SVD) (*geom.SVD, error) {
		values := slices.Clone(s.Values)
		simd.Scale(float64(f), values)
		return &geom.SVD{Subspace: s.Subspace, Values: values}, nil
	})
}
