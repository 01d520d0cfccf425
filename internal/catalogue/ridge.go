package catalogue

import (
	"context"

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
			centresHelp     = "fit by least squares on only this many well-separated training samples"
			temperatureHelp = "make probabilities of the class scores, as the softmax of each over this"
		)
		return []stage.Binding{
			stage.Number(&o.lambda, "lambda", 0, 1e12, lambdaHelp).Or("auto", chosenLambda),
			stage.Whole(&o.centres, "centres", 1, 1e6, centresHelp).Or("all", 0),
			opposite(&o.uncentred, "center", "far from the data, fall to the mean rather than to 0"),
			stage.Number(&o.temperature, "temperature", 1e-9, 1e9, temperatureHelp).Or("none", 0),
			o.balance.bind(),
		}
	},
	Does: stage.LearnRule[ridgeOptions](stage.KernelValues),
}

type ridgeOptions struct {
	lambda, temperature float64
	centres             int
	uncentred           bool
	balance             balance
}

const (
	chosenLambda      = -1 // stands for lambda=auto
	lambdaForClasses  = 0.03
	lambdaWithCentres = 1e-8

	// personalGain is how much more one person's samples say about each other than about anyone else's.
	personalGain = 2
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

func (o ridgeOptions) Fit(ctx context.Context, t stage.Table) (stage.Rule, error) {
	gram, err := t.Among()
	if err != nil {
		return nil, err
	}
	personal := t.Personal
	if o.centres > 0 {
		personal = nil
	}
	gram = favouring(gram, personal)
	solver, err := o.solver(ctx, t, gram)
	if err != nil {
		return nil, err
	}
	var e *learn.Expansion
	if whole := t.Whole; whole != nil {
		e, err = solver.FitLandmarks(ctx, gram, whole.Labels, whole.Block, whole.Rows)
	} else {
		e, err = solver.Fit(ctx, gram, t.Labels)
	}
	if err != nil {
		return nil, err
	}
	for class := range e.Weights.Rows { // what is predicted comes from that person too
		for _, i := range personal {
			e.Weights.Row(class)[i] *= personalGain
		}
	}
	return o.tempered(e, t.Labels), nil
}

// favouring returns the kernel with personalGain on the values among one person's samples.
func favouring(gram *nd.Matrix, personal []int) *nd.Matrix {
	if len(personal) == 0 {
		return gram
	}
	gram = gram.Clone()
	for _, i := range personal {
		for _, j := range personal {
			gram.Row(i)[j] *= personalGain
		}
	}
	return gram
}

// solver picks the centres and the lambda.
func (o ridgeOptions) solver(ctx context.Context, t stage.Table, gram *nd.Matrix) (r learn.Ridge, err error) {
	r = learn.Ridge{Lambda: o.lambda, Uncentred: o.uncentred, Balanced: o.balance.appliesTo(t.Labels)}
	if o.centres > 0 {
		dists, err := t.Distances(ctx, t.Metric)
		if err != nil {
			return r, err
		}
		r.Centres = learn.FarthestPoints(dists, o.centres)
	}
	switch {
	case o.lambda != chosenLambda:
	case o.centres > 0:
		r.Lambda = lambdaWithCentres
	case t.Labels.Values == nil && r.Balanced:
		r.Lambda, _, err = r.BestLambda(ctx, gram, t.Labels, lambdasForBalance...)
	case t.Labels.Values == nil:
		r.Lambda = lambdaForClasses
	default:
		r.Lambda, _, err = r.BestLambda(ctx, gram, t.Labels, lambdasForNumbers...)
	}
	return r, err
}

// tempered gives the temperature to scores of classes. An estimate of a number takes none.
func (o ridgeOptions) tempered(e *learn.Expansion, labels learn.Labels) stage.Rule {
	if labels.Values == nil {
		e.Temperature = o.temperature
	}
	return expansion{e}
}

func (o ridgeOptions) Load(r *modelfile.Reader, labels learn.Labels) stage.Rule {
	return o.tempered(loadExpansion(r, labels), labels)
}

// An expansion is the rule of ridge and of direct.
type expansion struct{ *learn.Expansion }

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
