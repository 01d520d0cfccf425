package pipe

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

var kernelStages = []*stage{
	{
		name: "gauss", in: distances, out: kernelValues,
		help:    "exp(-gamma d^2)",
		options: []Option{gamma("auto is 1 / (width m)^2, where m is the median distance between training samples"), medianWidth, weight},
		fitKernel: func(_ context.Context, a args, _ *training, dists *nd.Matrix) (float64, error) {
			median, err := learn.MedianDistance(dists)
			return math.Pow(a.float("width")*median, -2), err
		},
		makeKernel: func(_ args, _ *training, gamma float64) (learn.Kernel, error) { return learn.Gauss{Gamma: gamma}, nil },
	},
	{
		name: "laplace", in: distances, out: kernelValues,
		help:    "exp(-gamma d)",
		options: []Option{gamma("auto is 1 / (width m), where m is the median distance between training samples"), medianWidth, weight},
		fitKernel: func(_ context.Context, a args, _ *training, dists *nd.Matrix) (float64, error) {
			median, err := learn.MedianDistance(dists)
			return 1 / (a.float("width") * median), err
		},
		makeKernel: func(_ args, _ *training, gamma float64) (learn.Kernel, error) {
			return learn.Laplace{Gamma: gamma}, nil
		},
	},
	{
		name: "hermite", in: distances, out: kernelValues,
		help: "the localized kernel k(gamma d), of degree n^2",
		options: []Option{
			number("n", 8, 1, learn.MaxN, "the bandwidth N"),
			whole("q", 18, 1, learn.MaxQ, "the dimension of the data's manifold; at most that of the vectors is used"),
			number("width", 0, 0.01, 1000, "k falls to 1/2 at this many median nearest-neighbour distances; auto is 1.5 for classes, and found by leave-one-out error for numbers").or("auto"),
			choice("scale", "how gamma=auto is found: from width, or as 0.8 over the largest training distance, like the paper's code", "nearest", "largest"),
			gamma("the factor on distances"),
			weight,
		},
		fitKernel: fitHermite,
		makeKernel: func(a args, t *training, gamma float64) (learn.Kernel, error) {
			shape, err := hermiteShape(a, t)
			return learn.Localized{Shape: shape, Scale: gamma}, err
		},
	},
}

var (
	medianWidth = number("width", 1, 1e-3, 1e3, "in median distances")
	weight      = number("weight", 1, 1e-6, 1e6, "in a sum of kernels")
)

func gamma(help string) Option { return number("gamma", 0, 1e-300, 1e300, help).or("auto") }

func hermiteShape(a args, t *training) (*learn.Hermite, error) {
	q := a.int("q")
	if _, ok := t.points[0].(*geom.Vector); ok {
		w, err := geom.WindowOf(typed[*geom.Vector](t.points))
		if err != nil {
			return nil, err
		}
		q = min(q, w.Size())
	}
	return learn.NewHermite(a.float("n"), q)
}

func fitHermite(ctx context.Context, a args, t *training, dists *nd.Matrix) (float64, error) {
	spacing, err := learn.SpacingOf(dists)
	if err != nil {
		return 0, err
	}
	if a["scale"] == "largest" {
		return 0.8 / slices.Max(dists.Data), nil
	}
	shape, err := hermiteShape(a, t)
	if err != nil {
		return 0, err
	}
	at := func(width float64) learn.Localized { return shape.Spanning(width * spacing.Median()) }
	best := cmp.Or(a.float("width"), 1.5)
	if a["width"] != "auto" || t.judge == nil {
		return at(best).Scale, nil
	}
	least := math.Inf(1)
	for _, width := range []float64{1.5, 3, 6, 12, 24} { // a smooth function wants more width than classes do
		gram, err := learn.Gram(ctx, at(width), dists)
		if err != nil {
			return 0, err
		}
		if loss, err := t.judge(gram); err == nil && loss < least {
			best, least = width, loss
		}
	}
	return at(best).Scale, ctx.Err()
}
