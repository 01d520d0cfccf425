package stage

import (
	"context"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
)

// An Action is what a stage does, given its options. The functions in this file make them.
type Action[O any] struct {
	in, out *Kind
	ops     func(O) []Op
}

// An Op is one operation of a step, with its types erased:
// an EachOp, a FitOp, a Metric, a KernelOp, a RuleOp, a ScorerOp or an AutoOp.
type Op interface{ isOp() }

func (EachOp) isOp()   {}
func (FitOp) isOp()    {}
func (Metric) isOp()   {}
func (KernelOp) isOp() {}
func (RuleOp) isOp()   {}
func (ScorerOp) isOp() {}
func (AutoOp) isOp()   {}

func single[O any](in, out *Kind, op func(O) Op) Action[O] {
	return Action[O]{in, out, func(options O) []Op { return []Op{op(options)} }}
}

// Then does one action after another. At most one of them may be a Fit, as they share a folder in a model file.
func Then[O any](first Action[O], rest ...Action[O]) Action[O] {
	return Action[O]{first.in, rest[len(rest)-1].out, func(options O) []Op {
		ops := first.ops(options)
		for _, action := range rest {
			ops = append(ops, action.ops(options)...)
		}
		return ops
	}}
}

// An EachOp works on one sample, and learns nothing. Before the first fit, it runs once for all folds.
type EachOp struct {
	Gives *Kind
	Apply func(Call, any) (any, error)
}

// A Call is the context of one use of an EachOp.
type Call struct {
	context.Context
	// Note says something of the sample, in words that can follow "12 of 40 samples".
	Note func(text string)
	// Shared, unless it is nil, keeps work that the stages of one sample have in common.
	// Input tells their points apart.
	Shared map[SharedWork]any
	Input  any
}

// SharedWork names what was done, and to which input.
type SharedWork struct {
	name  string
	input any
}

// Once does some work on a call's point, unless another stage has done it under that name.
func Once[A, B any](call Call, name string, work func(A) (B, error), point A) (B, error) {
	key := SharedWork{name, call.Input}
	if known, isKnown := call.Shared[key].(B); isKnown {
		return known, nil
	}
	result, err := work(point)
	if err == nil && call.Shared != nil {
		call.Shared[key] = result
	}
	return result, err
}

// Each applies a function to every sample by itself.
func Each[O, A, B any](f func(O, A) (B, error)) Action[O] {
	return EachInCall(func(_ Call, options O, point A) (B, error) { return f(options, point) })
}

// Plain is Each for a function that takes no options.
func Plain[A, B any](f func(A) (B, error)) Action[NoOptions] {
	return Each(func(_ NoOptions, point A) (B, error) { return f(point) })
}

// EachInCall is Each for a function that takes long, or has something to note.
func EachInCall[O, A, B any](f func(Call, O, A) (B, error)) Action[O] {
	return single(KindOf[A](), KindOf[B](), func(options O) Op {
		return EachOp{KindOf[B](), func(call Call, point any) (any, error) { return f(call, options, point.(A)) }}
	})
}

// A FitOp learns a map from the training samples.
type FitOp struct {
	Gives *Kind
	Fit   func(context.Context, *Training) (Mapping, error)
	Load  func(*modelfile.Reader) Mapping
}

// Fit learns a Map from the training points. load undoes that Map's Save.
func Fit[O, A, B any](
	fit func(context.Context, O, []A, *Training) (Map[A, B], error),
	load func(O, *modelfile.Reader) Map[A, B],
) Action[O] {
	return single(KindOf[A](), KindOf[B](), func(options O) Op {
		return FitOp{
			Gives: KindOf[B](),
			Fit:   erasedFit(options, fit),
			Load:  func(r *modelfile.Reader) Mapping { return erasedMap[A, B]{load(options, r)} },
		}
	})
}

func erasedFit[O, A, B any](
	options O,
	fit func(context.Context, O, []A, *Training) (Map[A, B], error),
) func(context.Context, *Training) (Mapping, error) {
	return func(ctx context.Context, t *Training) (Mapping, error) {
		m, err := fit(ctx, options, Typed[A](t.Batch.Points()), t)
		return erasedMap[A, B]{m}, err
	}
}

// Measure turns points into distances, by a metric that depends on the options.
func Measure[O, P any](metric func(O) geom.Metric[P]) Action[O] {
	return single(KindOf[P](), Distances, func(options O) Op { return MetricOf(metric(options)) })
}

// MeasureBy is Measure for a metric that is always the same.
func MeasureBy[O, P any](metric geom.Metric[P]) Action[O] {
	return Measure(func(O) geom.Metric[P] { return metric })
}

// A KernelOp turns distances into kernel values.
type KernelOp struct {
	Kernel Kernel
	Weight float64 // in a sum of kernels
}

// ApplyKernel turns distances into the values of the kernel that the options give.
func ApplyKernel[O any](kernel func(O) KernelOp) Action[O] {
	return single(Distances, KernelValues, func(options O) Op { return kernel(options) })
}

// A RuleOp is a learner that reads tables of distances or kernel values.
type RuleOp struct{ Learner RuleLearner }

// LearnRule makes a learner of the options themselves. in is Distances or KernelValues.
func LearnRule[O RuleLearner](in *Kind) Action[O] {
	return single(in, Scores, func(options O) Op { return RuleOp{options} })
}

// A ScorerOp is a learner that reads points: what it learns is a map from a point to its scores.
type ScorerOp struct {
	Fit  func(context.Context, *Training) (Mapping, error)
	Load func(*modelfile.Reader, *Training) Mapping
}

// LearnScorer makes a learner of points. It follows a metric, by which the guard tells what is unlike the training
// samples. load undoes the Map's Save; its Training has only the labels and that metric.
func LearnScorer[O, P any](
	fit func(context.Context, O, []P, *Training) (Map[P, []float64], error),
	load func(O, *modelfile.Reader, *Training) Map[P, []float64],
) Action[O] {
	return single(Distances, Scores, func(options O) Op {
		return ScorerOp{
			Fit: erasedFit(options, fit),
			Load: func(r *modelfile.Reader, t *Training) Mapping {
				return erasedMap[P, []float64]{load(options, r, t)}
			},
		}
	})
}

// An AutoOp is only a place in a pipeline. Package auto puts ordinary stages there before anything is fitted.
type AutoOp struct {
	Recenter string // the column to recentre by, if any
	Small    bool   // the model is to hold weights, and no training samples
}

// Choose makes the action of auto on one kind of point.
func Choose(in *Kind) Action[AutoOp] {
	return single(in, Scores, func(options AutoOp) Op { return options })
}
