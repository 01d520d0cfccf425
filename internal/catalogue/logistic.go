package catalogue

import (
	"context"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
)

var logistic = stage.Def[logisticOptions]{
	Name:     "logistic",
	Help:     "multinomial logistic regression, with no standardising; the scores are its probabilities",
	Defaults: logisticOptions{c: 1},
	Options: func(o *logisticOptions) []stage.Binding {
		c := stage.Number(&o.c, "c", 1e-12, 1e12, "the inverse of the penalty on weights")
		return []stage.Binding{c, o.balance.bind()}
	},
	Does: stage.Then(stage.MeasureBy[logisticOptions](geom.Euclid{}), stage.LearnScorer(fitLinear, loadLinear)),
}

type logisticOptions struct {
	c       float64
	balance balance
}

type vectorScorer = stage.Map[*geom.Vector, []float64]

// linear scores a vector x by softmax(Weights x + Bias).
type linear struct {
	window geom.Window
	model  *learn.Linear
}

func fitLinear(ctx context.Context, o logisticOptions, points []*geom.Vector, t *stage.Training) (vectorScorer, error) {
	window, table, err := featureTable(points, "put pca before it")
	if err != nil {
		return nil, err
	}
	m, err := learn.Logistic{C: o.c, Balanced: o.balance.appliesTo(t.Labels)}.Fit(ctx, table, t.Labels)
	return linear{window, m}, err
}

func (l linear) Apply(ctx context.Context, points []*geom.Vector, _ stage.Batch) ([][]float64, error) {
	return stage.MapEach(ctx, points, func(v *geom.Vector) ([]float64, error) {
		return l.model.Scores(l.window.Fill(v).Re)
	})
}

func (l linear) Save(w *modelfile.Writer) {
	w.Ints("window", l.window)
	w.Matrix("weights", l.model.Weights)
	w.Floats("bias", l.model.Bias)
}

func loadLinear(_ logisticOptions, r *modelfile.Reader, t *stage.Training) vectorScorer {
	window, classes := geom.Window(r.Shape("window")), t.Labels.Classes
	weights := r.Matrix("weights", classes, window.Size())
	return linear{window, &learn.Linear{Weights: weights, Bias: r.Floats("bias", classes)}}
}
