package catalogue

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

type rankOptions struct{ rank int }

var usualRank = rankOptions{rank: 5}

func (o *rankOptions) bind() []stage.Binding {
	return []stage.Binding{stage.Whole(&o.rank, "rank", 1, 1024, "singular vectors to keep")}
}

var svd = stage.Def[rankOptions]{
	Name:     "svd",
	Help:     "the leading left singular vectors and values; frames count as columns",
	Defaults: usualRank,
	Options:  (*rankOptions).bind,
	Does: stage.EachInCall(func(call stage.Call, o rankOptions, a nd.Array) (*geom.SVD, error) {
		return geom.NewSVD(call, a, o.rank)
	}),
}

var subspace = stage.Def[rankOptions]{
	Name:     "subspace",
	Help:     "the span of the leading left singular vectors",
	Traits:   stage.Traits{Gain: stage.RemovesGain},
	Defaults: usualRank,
	Options:  (*rankOptions).bind,
	Does: stage.EachInCall(func(call stage.Call, o rankOptions, a nd.Array) (*geom.Subspace, error) {
		decomposition, err := geom.NewSVD(call, a, o.rank)
		if err != nil {
			return nil, err
		}
		return decomposition.Subspace, nil
	}),
}

var arma = stage.Def[geom.ARMA]{
	Name:     "arma",
	Help:     "the observability subspace of a linear system fitted to the series",
	Traits:   stage.Traits{Gain: stage.RemovesGain},
	Defaults: geom.ARMA{Dim: 5, Blocks: 5},
	Options: func(o *geom.ARMA) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.Dim, "dim", 1, 1024, "the order of the system"),
			stage.Whole(&o.Blocks, "blocks", 1, 64, "time steps of the observability matrix"),
		}
	},
	Does: stage.EachInCall(func(call stage.Call, o geom.ARMA, a nd.Array) (*geom.Subspace, error) {
		return o.Subspace(call, a)
	}),
}

var projectionDistance = distance(
	"projection", "the root of the summed squared sines of the principal angles", geom.Projection{})

var geodesic = distance("geodesic", "the root of the summed squared principal angles", geom.Grassmann{})

type svdDistanceOptions struct {
	power       int
	alpha, beta float64
	signed      bool
}

// fittedBeta stands for a beta that is to be fitted. A beta of 0 leaves the singular values out.
const fittedBeta = -1

var svdDistance = stage.Def[svdDistanceOptions]{
	Name:     "svddist",
	Help:     "a weighted distance on singular vectors (du) and values (ds)",
	Defaults: svdDistanceOptions{power: 2, alpha: 0.2, beta: fittedBeta},
	Options: func(o *svdDistanceOptions) []stage.Binding {
		const (
			powerHelp = "2 gives sqrt(alpha du^2 + beta ds^2), for gauss; 1 gives alpha du + beta ds, for laplace"
			betaHelp  = "the weight of the values; auto is 1 over their term's median in training"
			signsHelp = "free ignores each vector's sign; fixed makes its largest entry positive, and uses |U - V|"
		)
		return []stage.Binding{
			stage.Whole(&o.power, "power", 1, 2, powerHelp),
			stage.Number(&o.alpha, "alpha", 0, 1e300, "the weight of the vectors"),
			stage.Number(&o.beta, "beta", 0, 1e300, betaHelp).Or("auto", fittedBeta),
			stage.Choice(&o.signed, "signs", signsHelp).Or("free", false).Or("fixed", true),
		}
	},
	Does: stage.Then(
		stage.Fit(fitValueFactor, loadValueFactor),
		stage.Measure(func(o svdDistanceOptions) geom.Metric[*geom.SVD] {
			return geom.SVDDist{Alpha: o.alpha, Beta: 1, Linear: o.power == 1, Signed: o.signed}
		}),
	),
}

type svdMap = stage.Map[*geom.SVD, *geom.SVD]

// A valueFactor puts beta into the singular values, so that the metric itself has nothing fitted.
type valueFactor float64

func fitValueFactor(ctx context.Context, o svdDistanceOptions, _ []*geom.SVD, t *stage.Training) (svdMap, error) {
	if o.beta != fittedBeta {
		return valueFactor(math.Pow(o.beta, 1/float64(o.power))), nil
	}
	dists, err := t.Distances(ctx, stage.MetricOf(geom.SVDDist{Beta: 1}))
	if err != nil {
		return nil, err
	}
	median, err := learn.MedianDistance(dists)
	if errors.Is(err, learn.ErrNoSpread) {
		return valueFactor(0), nil
	}
	return valueFactor(1 / median), err
}

func (f valueFactor) Apply(ctx context.Context, points []*geom.SVD, _ stage.Batch) ([]*geom.SVD, error) {
	return stage.MapEach(ctx, points, func(s *geom.SVD) (*geom.SVD, error) {
		values := slices.Clone(s.Values)
		simd.Scale(float64(f), values)
		return &geom.SVD{Subspace: s.Subspace, Values: values}, nil
	})
}

func (f valueFactor) Save(w *modelfile.Writer) { w.Number("factor", float64(f)) }

func loadValueFactor(_ svdDistanceOptions, r *modelfile.Reader) svdMap {
	return valueFactor(r.Number("factor"))
}
