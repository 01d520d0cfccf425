package catalogue

import (
	"context"
	"math/rand/v2"

	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

var ridge = stage.Def[ridgeOptions]{
	Name:     "ridge",
	Help:     "solve (K + lambda I) c = f for one-hot classes or numbers; lambda=1e-8 interpolates",
	Traits:   stage.Traits{Regresses: true},
	Defaults: ridgeOptions{lambda: chosenLambda},
	Options: func(o *ridgeOptions) []stage.Binding {
		const (
			lambdaHelp = "auto is 0.03 for even classes, the best by leave-one-out error for balanced ones " +
				"and for numbers, and 1e-8 with centres"
			centresHelp = "fit by least squares on only this many well-separated training samples"
		)
		return []stage.Binding{
			stage.Number(&o.lambda, "lambda", 0, 1e12, lambdaHelp).Or("auto", chosenLambda),
			stage.Whole(&o.centres, "centres", 1, 1e6, centresHelp).Or("all", 0),
			opposite(&o.uncentred, "center", "far from the data, fall to the mean rather than to 0"),
			o.bindTemperature(),
			o.balance.bind(),
		}
	},
	Does: stage.LearnRule[ridgeOptions](stage.KernelValues),
}

var linearRidge = stage.Def[ridgeOptions]{
	Name:     "linear",
	Help:     "ridge on the vectors themselves, each view scaled by its gauss; the model keeps weights, and no samples",
	Traits:   stage.Traits{Regresses: true},
	Defaults: ridgeOptions{lambda: LambdaForLinear, linear: true},
	Options: func(o *ridgeOptions) []stage.Binding {
		lambda := stage.Number(&o.lambda, "lambda", 1e-12, 1e12, "the penalty on the weights")
		return []stage.Binding{lambda, o.bindTemperature(), o.balance.bind()}
	},
	Does: stage.LearnRule[ridgeOptions](stage.KernelValues),
}

func (o *ridgeOptions) bindTemperature() stage.Binding {
	const help = "make probabilities of the class scores, as the softmax of each over this"
	return stage.Number(&o.temperature, "temperature", 1e-9, 1e9, help).Or("none", 0)
}

type ridgeOptions struct {
	lambda, temperature float64
	centres             int
	uncentred, linear   bool
	balance             balance
}

const (
	chosenLambda      = -1 // stands for lambda=auto
	lambdaForClasses  = 0.03
	lambdaWithCentres = 1e-8

	// LambdaForLinear is larger than that for classes, as a linear fit has fewer ways to explain a sample away.
	LambdaForLinear = 0.1
)

// A regression chooses among the first, and judges a kernel's width by the second.
// Balanced classes choose among the third, as a fit that passes through every sample is not moved by their weights.
var (
	lambdasForNumbers = []float64{1e-8, 1e-6, 1e-4, 1e-3, 1e-2, 1e-1, 1, 10}
	lambdasForWidths  = []float64{1e-6, 1e-3, 1e-1, 10}
	lambdasForBalance = []float64{lambdaForClasses, 0.3, 3, 30}
)

func (o ridgeOptions) TakesLandmarks() bool { return o.centres == 0 }

func (o ridgeOptions) LeaveOneOut(ctx context.Context, gram *nd.Matrix, labels learn.Labels) (float64, error) {
	lambdas := []float64{o.lambda}
	if o.lambda == chosenLambda {
		lambdas = lambdasForWidths
	}
	_, least, err := learn.Ridge{Uncentred: o.uncentred}.BestLambda(ctx, gram, labels, lambdas...)
	return least, err
}

func (o ridgeOptions) Balances(labels learn.Labels) bool { return o.balance.appliesTo(labels) }
func (o ridgeOptions) GivenLambda() float64              { return max(0, o.lambda) }
func (o ridgeOptions) Temperature() float64              { return o.temperature }
func (o ridgeOptions) IsLinear() bool                    { return o.linear }

func (o ridgeOptions) Fit(ctx context.Context, t stage.Table) (stage.Rule, error) {
	e, err := o.Expand(ctx, t)
	return expansion{e}, err
}

func (o ridgeOptions) Expand(ctx context.Context, t stage.Table) (*learn.Expansion, error) {
	gram, err := t.Among()
	if err != nil {
		return nil, err
	}
	solver, err := o.Solver(ctx, gram, t.Labels)
	if err != nil {
		return nil, err
	}
	if whole := t.Whole; whole != nil {
		return solver.FitLandmarks(ctx, gram, whole.Labels, whole.Block, whole.Rows)
	}
	if o.centres > 0 {
		dists, err := t.Distances(ctx, t.Metric)
		if err != nil {
			return nil, err
		}
		solver.Centres = learn.FarthestPoints(dists, o.centres)
	}
	return solver.Fit(ctx, gram, t.Labels)
}

// Solver picks the lambda. Among very many points, it judges on a sample of them.
func (o ridgeOptions) Solver(ctx context.Context, gram *nd.Matrix, labels learn.Labels) (r learn.Ridge, err error) {
	const mostJudged = 6000
	r = learn.Ridge{Lambda: o.lambda, Uncentred: o.uncentred, Balanced: o.Balances(labels)}
	lambdas := lambdasForNumbers
	switch {
	case o.lambda != chosenLambda:
		return r, nil
	case o.centres > 0:
		r.Lambda = lambdaWithCentres
		return r, nil
	case labels.Values == nil && !r.Balanced:
		r.Lambda = lambdaForClasses
		return r, nil
	case labels.Values == nil:
		lambdas = lambdasForBalance
	}
	if gram.Rows > mostJudged {
		some := labels.Landmarks(mostJudged/2, rand.New(rand.NewPCG(1, 8)))
		gram, labels = gram.Pick(some, some), labels.Pick(some)
	}
	r.Lambda, _, err = r.BestLambda(ctx, gram, labels, lambdas...)
	return r, err
}

func (ridgeOptions) Load(r *modelfile.Reader, labels learn.Labels) stage.Rule {
	return expansion{loadExpansion(r, labels)}
}

// An expansion is the rule of ridge and of direct.
type expansion struct{ *learn.Expansion }

func (e expansion) Alone() stage.Rule {
	alone := *e.Expansion
	alone.Centres = nd.Range(len(e.Centres))
	return expansion{&alone}
}

func (e expansion) Save(w *modelfile.Writer) {
	w.Ints("centres", e.Centres)
	w.Matrix("weights", e.Weights)
	w.Floats("offsets", e.Offsets)
}

func loadExpansion(r *modelfile.Reader, labels learn.Labels) *learn.Expansion {
	centres := r.Ints("centres", modelfile.AnySize)
	return &learn.Expansion{
		Centres: centres,
		Weights: r.Matrix("weights", labels.Classes, len(centres)),
		Offsets: r.Floats("offsets", labels.Classes),
	}
}
