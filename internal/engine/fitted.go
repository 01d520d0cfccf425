package engine

import (
	"context"
	"slices"

	"github.com/subtend/subtend/internal/notation"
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
	rows   []int        // of the examples in the Store, if they are still its samples
	counts []int        // of the samples of each class that it was fitted on
	head   head         // nil without a learner
	own    *personal    // nil unless it has learned its user

	trustsGuesses bool // about unlabelled samples, as they helped people who were left out of training
}

// A view is one fitted way to see a sample.
type view struct {
	viewPlan
	usual        []int // the sizes that its front gave in training
	fittedMaps   []*fittedMap
	fittedKernel fittedKernel
	// examples are the training samples as the metric reads them, or what Pruned has left in their place.
	// They are the columns of a table of distances.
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

// Rows returns the examples' rows in the Store, or nil if they are not its samples.
func (f *Fitted) Rows() []int { return f.rows }

// Classes returns the number of scores for each sample.
func (f *Fitted) Classes() int {
	if f.own != nil {
		return f.own.labels.Classes
	}
	return f.labels.Classes
}

// Counts returns how many labelled samples of each class it has learned from.
func (f *Fitted) Counts() []int {
	counts := make([]int, f.Classes())
	copy(counts, f.counts)
	if f.own != nil {
		for _, class := range f.own.labels.Of {
			counts[class]++
		}
	}
	return counts
}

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
	out.views, out.rows = slices.Clone(f.views), nil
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

// allPoints is points for every view.
func (f *Fitted) allPoints(ctx context.Context, p *Pass) ([]*batch, error) {
	all := make([]*batch, len(f.views))
	for k := range all {
		var err error
		if all[k], err = f.points(ctx, p, k); err != nil {
			return nil, err
		}
	}
	return all, nil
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
