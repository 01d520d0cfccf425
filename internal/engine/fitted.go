package engine

import (
	"context"
	"slices"

	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

// A Fitted is a pipeline that has been fitted. Evaluation scores held-out rows with it, and a model saves it.
// It never changes. Once Detached from its fold, any number of goroutines may use it.
type Fitted struct {
	plan
	views  []view
	labels learn.Labels // of the examples
	head   head         // nil without a learner
}

// A view is one fitted way to see a sample.
type view struct {
	viewPlan
	usual        []int // the sizes that its front gave in training
	fittedMaps   []*fittedMap
	fittedKernel fittedKernel
	// examples are the training samples as the metric reads them. They are the columns
	// of a table of distances, and what calibration fits the learner on again.
	examples *batch
}

type fittedKernel struct {
	learn.Kernel
	gamma float64
}

func (v *view) measure() stage.Metric    { return v.metric.op.(stage.Metric) }
func (v *view) kernelOp() stage.KernelOp { return v.kernel.op.(stage.KernelOp) }

// Spec returns the pipeline.
func (f *Fitted) Spec() notation.Spec { return f.spec }

// Labels returns those of the examples, which must not be changed.
func (f *Fitted) Labels() learn.Labels { return f.labels }

// Views returns the number of views.
func (f *Fitted) Views() int { return len(f.views) }

// Examples returns the training samples as a view's metric reads them, which must not be changed.
func (f *Fitted) Examples(view int) []any { return f.views[view].examples.points }

// Metric returns a view's metric, which it must have.
func (f *Fitted) Metric(view int) stage.Metric { return f.views[view].measure() }

func (f *Fitted) examples() []*batch {
	all := make([]*batch, len(f.views))
	for k, v := range f.views {
		all[k] = v.examples
	}
	return all
}

// Detached returns the same Fitted, holding on to nothing of its fold and its Store.
func (f *Fitted) Detached() *Fitted {
	out := *f
	out.views = slices.Clone(f.views)
	for k, v := range out.views {
		if v.examples != nil {
			out.views[k].examples = &batch{points: v.examples.points}
		}
	}
	if h, readsTables := f.head.(ruleHead); readsTables {
		out.head = newRuleHead(h.rule, out.examples())
	}
	return &out
}

// Prepare runs the fronts on a new recording, which must pass its Check.
func (f *Fitted) Prepare(ctx context.Context, a nd.Array) (Recording, error) {
	points, err := runFronts(ctx, a, f.fronts(), unobserved)
	if err != nil {
		return nil, err
	}
	recording := Recording{}
	for k, v := range f.views {
		if err := checkSizes(v.front.gives(), points[k], v.usual); err != nil {
			return nil, err
		}
		recording[v.front.key()] = points[k].point
	}
	return recording, nil
}

// points returns the samples of a pass as a view's metric would read them.
func (f *Fitted) points(ctx context.Context, p *Pass, view int) (*batch, error) {
	return p.through(ctx, f.views[view].front, f.views[view].fittedMaps)
}

// Distances measures, in one view, from each sample of a pass to some points. The result must not be changed.
func (f *Fitted) Distances(ctx context.Context, p *Pass, view int, to []any) (*nd.Matrix, error) {
	target := f.views[view].examples
	if !slices.Equal(to, target.points) {
		target = &batch{points: to}
	}
	return f.distances(ctx, p, view, target)
}

func (f *Fitted) distances(ctx context.Context, p *Pass, view int, to *batch) (*nd.Matrix, error) {
	from, err := f.points(ctx, p, view)
	if err != nil {
		return nil, err
	}
	dists, err := from.DistancesTo(ctx, f.views[view].measure(), to)
	return dists, p.blame(*f.views[view].metric, err)
}

// table returns what a learner reads, from each sample of a pass to the given points of each view.
func (f *Fitted) table(ctx context.Context, p *Pass, to []*batch) (*nd.Matrix, error) {
	dists := func(view int) (*nd.Matrix, error) { return f.distances(ctx, p, view, to[view]) }
	return f.combine(ctx, dists, learn.Apply)
}

// tableAmongExamples is table for the examples themselves, at half the cost.
func (f *Fitted) tableAmongExamples(ctx context.Context) (*nd.Matrix, error) {
	dists := func(view int) (*nd.Matrix, error) {
		v := f.views[view]
		table, err := v.examples.DistancesTo(ctx, v.measure(), v.examples)
		return table, v.examples.pass.blame(*v.metric, err)
	}
	return f.combine(ctx, dists, learn.Gram)
}

// combine returns the one view's distances if it has no kernel, and else the weighted mean of the views' kernels.
func (f *Fitted) combine(
	ctx context.Context,
	distancesOf func(view int) (*nd.Matrix, error),
	apply func(context.Context, learn.Kernel, *nd.Matrix) (*nd.Matrix, error),
) (*nd.Matrix, error) {
	if f.views[0].kernel == nil {
		return distancesOf(0)
	}
	totalWeight := 0.0
	for _, v := range f.views {
		totalWeight += v.kernelOp().Weight
	}
	var mean *nd.Matrix
	for k, v := range f.views {
		dists, err := distancesOf(k)
		if err != nil {
			return nil, err
		}
		values, err := apply(ctx, v.fittedKernel, dists)
		if err != nil {
			return nil, err
		}
		share := v.kernelOp().Weight / totalWeight
		switch {
		case len(f.views) == 1:
			return values, nil
		case k == 0:
			mean = values
			simd.Scale(share, mean.Data)
		default:
			simd.Axpy(share, values.Data, mean.Data)
		}
	}
	return mean, nil
}

// A Reducer is a fitted stage that reduces SPD matrices.
type Reducer struct {
	Stage        string     `json:"stage"`
	W            *nd.Matrix `json:"-"`
	reduce.Trace            // how its fit went
}

// Reducers lists the SPD reducers, in order.
func (f *Fitted) Reducers() (all []Reducer) {
	for k, v := range f.views {
		for _, m := range v.fittedMaps {
			reducer, ok := m.typed().(stage.Reducer)
			if !ok {
				continue
			}
			b := reducer.Reduction()
			if !slices.ContainsFunc(all, func(other Reducer) bool { return other.W == b.W }) {
				all = append(all, Reducer{f.spec.Views()[k][m.place].Short(), b.W, b.Trace})
			}
		}
	}
	return all
}
