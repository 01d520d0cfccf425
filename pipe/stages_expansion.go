package pipe

import (
	"context"

	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// The lambdas that a regression chooses among.
var regressionLambdas = []float64{1e-8, 1e-6, 1e-4, 1e-3, 1e-2, 1e-1, 1, 10}

var expansionStages = []*stage{
	{
		name: "ridge", in: kernelValues, out: scores, regresses: true, saveRule: saveExpansion, loadRule: loadExpansion(false),
		help: "solve (K + lambda I) c = f for one-hot classes or numbers; lambda=1e-8 interpolates",
		options: []Option{
			number("lambda", 0, 0, 1e12, "auto is 0.03 for classes, the best by leave-one-out error for numbers, and 1e-8 with centres").or("auto"),
			whole("centres", 0, 1, 1e6, "fit by least squares on only this many well-separated training samples").or("all"),
			choice("center", "far from the data, fall to the mean rather than to 0", "true", "false"),
			number("temperature", 0, 1e-9, 1e9, "make probabilities of the class scores, as the softmax of each over this").or("none"),
		},
		fitRule: fitRidge,
		leaveOneOut: func(ctx context.Context, a args, t *training, gram *nd.Matrix) (float64, error) {
			lambdas := []float64{a.float("lambda")}
			if a["lambda"] == "auto" {
				lambdas = []float64{1e-6, 1e-3, 1e-1, 10}
			}
			_, least, err := learn.Ridge{Uncentred: a["center"] == "false"}.BestLambda(ctx, gram, t.Labels, lambdas...)
			return least, err
		},
	},
	{
		name: "direct", in: kernelValues, out: scores, regresses: true, saveRule: saveExpansion, loadRule: loadExpansion(true),
		help:    "no training: a class scores the kernel's sum over its samples, and a number is their weighted mean",
		options: []Option{choice("balance", "divide each sum by the size of its class", "false", "true")},
		fitRule: func(_ context.Context, a args, t *training, _ func() (*nd.Matrix, error)) (learn.Rule, error) {
			return learn.Direct{Balanced: a["balance"] == "true"}.Fit(t.Labels)
		},
		leaveOneOut: func(_ context.Context, _ args, t *training, gram *nd.Matrix) (float64, error) {
			return learn.Direct{}.LeaveOneOut(gram, t.Labels)
		},
	},
}

func fitRidge(ctx context.Context, a args, t *training, table func() (*nd.Matrix, error)) (learn.Rule, error) {
	gram, err := table()
	if err != nil {
		return nil, err
	}
	ridge := learn.Ridge{Lambda: a.float("lambda"), Uncentred: a["center"] == "false"}
	if m := a.int("centres"); m > 0 {
		dists, err := t.dists(t.metric)
		if err != nil {
			return nil, err
		}
		ridge.Centres = learn.FarthestPoints(dists, m)
	}
	switch {
	case a["lambda"] != "auto":
	case ridge.Centres != nil:
		ridge.Lambda = 1e-8
	case t.Labels.Values == nil:
		ridge.Lambda = 0.03
	default:
		if ridge.Lambda, _, err = ridge.BestLambda(ctx, gram, t.Labels, regressionLambdas...); err != nil {
			return nil, err
		}
	}
	var e *learn.Expansion
	if t.fitOnWhole != nil {
		e, err = t.fitOnWhole(ridge, gram)
	} else {
		e, err = ridge.Fit(ctx, gram, t.Labels)
	}
	if err == nil {
		e.Temperature = temperature(a, t)
	}
	return e, err
}

func temperature(a args, t *training) float64 {
	if t.Labels.Values != nil {
		return 0
	}
	return a.float("temperature")
}

func saveExpansion(w *writer, rule learn.Rule) {
	e := rule.(*learn.Expansion)
	w.ints("centres", e.Centres)
	w.matrix("weights", e.Weights)
	w.floats("offsets", e.Offsets)
}

func loadExpansion(ratio bool) func(args, *training, *reader) learn.Rule {
	return func(a args, t *training, r *reader) learn.Rule {
		centres, classes := r.ints("centres", anySize), t.Labels.Classes
		return &learn.Expansion{
			Centres: centres, Weights: r.matrix("weights", classes, len(centres)),
			Offsets: r.floats("offsets", classes), Ratio: ratio && t.Labels.Values != nil, Temperature: temperature(a, t),
		}
	}
}
