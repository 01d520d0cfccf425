package stage

import (
	"context"

	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

// A Kernel is a kernel's options, which leave only its factor on distances to be fitted.
// It must be comparable, as equal ones are fitted once.
type Kernel interface {
	// Gamma returns that factor. loss is nil, unless the learner has a say in it.
	Gamma(ctx context.Context, t *Training, loss Loss) (float64, error)
	// WithGamma returns the kernel for the given training points.
	WithGamma(gamma float64, points []any) (learn.Kernel, error)
}

// A Loss is a learner's leave-one-out error, given the kernel values among the training points.
type Loss func(gram *nd.Matrix) (float64, error)

// A RuleLearner is the options of a learner that reads tables. It must be comparable.
type RuleLearner interface {
	Fit(context.Context, Table) (Rule, error)
	// Load undoes the Rule's Save.
	Load(*modelfile.Reader, learn.Labels) Rule
}

// A Judge is a RuleLearner that has a say in its kernels' widths when it estimates numbers.
type Judge interface {
	// LeaveOneOut returns the mean squared error of estimating each number from the others.
	LeaveOneOut(ctx context.Context, gram *nd.Matrix, labels learn.Labels) (float64, error)
}

// A LandmarkLearner is a RuleLearner that may be able to do without a table among all the samples.
type LandmarkLearner interface{ TakesLandmarks() bool }

// A Process is a RuleLearner that is a Gaussian process, as ridge is. So it can say how it would score
// samples that were left out, and how its errors on a new person go together.
type Process interface {
	// Solver returns its settings for the kernel values among some training points.
	Solver(ctx context.Context, gram *nd.Matrix, labels learn.Labels) (learn.Ridge, error)
	// Expand is Fit, with the rule laid open.
	Expand(context.Context, Table) (*learn.Expansion, error)
	Balances(learn.Labels) bool
	// GivenLambda is 0 if the lambda is to be chosen.
	GivenLambda() float64
	// Temperature, if positive, makes probabilities of the scores of classes.
	Temperature() float64
	// IsLinear asks for each kernel's first-order term in its place, so that only weights need be kept.
	IsLinear() bool
}

// A Table is what a RuleLearner is fitted on.
type Table struct {
	*Training
	// Among returns the distances or kernel values among the training points. The result must not be changed.
	Among func() (*nd.Matrix, error)
	// Whole is set when the training points are only the landmarks of a larger set.
	Whole *WholeSet
}

// A WholeSet gives the kernel values from all the training samples to the landmarks, a block at a time.
type WholeSet struct {
	Labels learn.Labels
	Block  int
	Rows   func(lo, hi int) (*nd.Matrix, error)
}

// A Rule is a fitted RuleLearner.
type Rule interface {
	learn.Rule
	Save(*modelfile.Writer)
}

// A SparseRule is a Rule that may read only some of the training points.
type SparseRule interface {
	// Alone returns the same rule for a training set of only its Refs.
	Alone() Rule
}

// A MeanKeeper is a learner's Map that holds the mean of each class that has samples, in the order of the classes.
type MeanKeeper interface{ ClassMeans() []any }

// A Reducer is a Map that makes SPD matrices smaller, and can say how its fit went.
type Reducer interface{ Reduction() *reduce.Bilinear }
