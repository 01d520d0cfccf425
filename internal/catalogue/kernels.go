package catalogue

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
)

// kernelOptions are a kernel's own options, and its weight in a sum.
type kernelOptions[K stage.Kernel] struct {
	kernel K
	weight float64
}

// kernel defines the stage of a kernel.
func kernel[K stage.Kernel](name, help string, defaults K, options func(*K) []stage.Binding) stage.Definition {
	return stage.Def[kernelOptions[K]]{
		Name:     name,
		Help:     help,
		Defaults: kernelOptions[K]{defaults, 1},
		Options: func(o *kernelOptions[K]) []stage.Binding {
			return append(options(&o.kernel), stage.Number(&o.weight, "weight", 1e-6, 1e6, "in a sum of kernels"))
		},
		Does: stage.ApplyKernel(func(o kernelOptions[K]) stage.KernelOp {
			return stage.KernelOp{Kernel: o.kernel, Weight: o.weight}
		}),
	}
}

// fitted stands for a gamma or a width that is to be found from the training samples.
const fitted = 0

func gammaOption(gamma *float64, help string) stage.Binding {
	return stage.Number(gamma, "gamma", 1e-300, 1e300, help).Or("auto", fitted)
}

var gauss = kernel("gauss", "exp(-gamma d^2)", exponential{power: 2, width: 1}, func(o *exponential) []stage.Binding {
	return o.bind("auto is 1 / (width m)^2, where m is the median distance between training samples")
})

var laplace = kernel("laplace", "exp(-gamma d)", exponential{power: 1, width: 1}, func(o *exponential) []stage.Binding {
	return o.bind("auto is 1 / (width m), where m is the median distance between training samples")
})

// exponential is the kernel exp(−gamma d^power), for a power of 1 or 2.
type exponential struct{ power, gamma, width float64 }

func (e *exponential) bind(gammaHelp string) []stage.Binding {
	return []stage.Binding{
		gammaOption(&e.gamma, gammaHelp+", or among 300 of over 500 vectors"),
		stage.Number(&e.width, "width", 1e-3, 1e3, "in median distances"),
	}
}

func (e exponential) Gamma(ctx context.Context, t *stage.Training, _ stage.Loss) (float64, error) {
	if e.gamma != fitted {
		return e.gamma, nil
	}
	median, err := medianDistance(ctx, t)
	return math.Pow(e.width*median, -e.power), err
}

// medianDistance is that among the training points. Of many vectors it takes a sample, unless those are all alike.
func medianDistance(ctx context.Context, t *stage.Training) (float64, error) {
	const manyVectors, sampled = 500, 300
	if points := t.Batch.Points(); len(points) > manyVectors && t.Metric.Takes == stage.Vectors {
		some := rand.New(rand.NewPCG(t.Seed, 7)).Perm(len(points))[:sampled]
		dists, err := t.Batch.DistancesAmong(ctx, t.Metric, slices.Sorted(slices.Values(some)))
		if err != nil {
			return 0, err
		}
		if median, err := learn.MedianDistance(dists); err == nil {
			return median, nil
		}
	}
	dists, err := t.Distances(ctx, t.Metric)
	if err != nil {
		return 0, err
	}
	return learn.MedianDistance(dists)
}

func (e exponential) WithGamma(gamma float64, _ []any) (learn.Kernel, error) {
	if e.power == 1 {
		return learn.Laplace{Gamma: gamma}, nil
	}
	return learn.Gauss{Gamma: gamma}, nil
}

var hermite = kernel("hermite", "the localized kernel k(gamma d), of degree n^2",
	localized{n: 8, q: 18}, (*localized).bind)

// localized is the radar paper's kernel.
type localized struct {
	n            float64
	q            int
	gamma, width float64
	byLargest    bool
}

func (l *localized) bind() []stage.Binding {
	const (
		qHelp     = "the dimension of the data's manifold; at most that of the vectors is used"
		widthHelp = "k falls to 1/2 at this many median nearest-neighbour distances; " +
			"auto is 1.5 for classes, and found by leave-one-out error for numbers"
		scaleHelp = "how gamma=auto is found: from width, " +
			"or as 0.8 over the largest training distance, like the paper's code"
	)
	return []stage.Binding{
		stage.Number(&l.n, "n", 1, learn.MaxN, "the bandwidth N"),
		stage.Whole(&l.q, "q", 1, learn.MaxQ, qHelp),
		stage.Number(&l.width, "width", 0.01, 1000, widthHelp).Or("auto", fitted),
		stage.Choice(&l.byLargest, "scale", scaleHelp).Or("nearest", false).Or("largest", true),
		gammaOption(&l.gamma, "the factor on distances"),
	}
}

const (
	paperReach      = 0.8 // the paper's code scales the largest distance to this
	widthForClasses = 1.5
)

// A smooth function wants more width than classes do.
var widthsForNumbers = []float64{widthForClasses, 3, 6, 12, 24}

func (l localized) Gamma(ctx context.Context, t *stage.Training, loss stage.Loss) (float64, error) {
	if l.gamma != fitted {
		return l.gamma, nil
	}
	dists, err := t.Distances(ctx, t.Metric)
	if err != nil {
		return 0, err
	}
	spacing, err := learn.SpacingOf(dists)
	if err != nil {
		return 0, err
	}
	if l.byLargest {
		return paperReach / slices.Max(dists.Data), nil
	}
	shape, err := l.shape(t.Batch.Points())
	if err != nil {
		return 0, err
	}
	ofWidth := func(width float64) learn.Localized { return shape.Spanning(width * spacing.Median()) }
	if l.width != fitted {
		return ofWidth(l.width).Scale, nil
	}
	if loss == nil {
		return ofWidth(widthForClasses).Scale, nil
	}
	best, least := widthForClasses, math.Inf(1)
	for _, width := range widthsForNumbers {
		gram, err := learn.Gram(ctx, ofWidth(width), dists)
		if err != nil {
			return 0, err
		}
		if miss, err := loss(gram); err == nil && miss < least { // a width may make the table singular
			best, least = width, miss
		}
	}
	return ofWidth(best).Scale, ctx.Err()
}

func (l localized) WithGamma(gamma float64, points []any) (learn.Kernel, error) {
	shape, err := l.shape(points)
	return learn.Localized{Shape: shape, Scale: gamma}, err
}

// shape takes no more dimensions than the points have, if they are vectors.
func (l localized) shape(points []any) (*learn.Hermite, error) {
	if _, areVectors := points[0].(*geom.Vector); !areVectors {
		return learn.NewHermite(l.n, l.q)
	}
	window, err := geom.WindowOf(stage.Typed[*geom.Vector](points))
	if err != nil {
		return nil, err
	}
	return learn.NewHermite(l.n, min(l.q, window.Size()))
}
