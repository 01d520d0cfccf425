package catalogue

import (
	"context"

	"github.com/subtend/subtend/cnn"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
)

var (
	cnn1 = networkOf(cnn.CNN1(), "cnn1",
		"the radar paper's larger convolutional network; it is slow on large pictures, so resize them")
	cnn2 = networkOf(cnn.CNN2(), "cnn2", "its smaller one")
)

func networkOf(design cnn.Design, name, help string) stage.Def[networkOptions] {
	return stage.Def[networkOptions]{
		Name:     name,
		Help:     help,
		Defaults: networkOptions{Trainer: cnn.Trainer{Design: design, Epochs: 50, Batch: 16, Rate: 1e-3}},
		Options: func(o *networkOptions) []stage.Binding {
			return []stage.Binding{
				stage.Whole(&o.Epochs, "epochs", 1, 100000, "passes over the training samples"),
				stage.Whole(&o.Batch, "batch", 1, 4096, "samples in each step"),
				stage.Number(&o.Rate, "rate", 1e-9, 1, "Adam's step"),
				o.balance.bind(),
			}
		},
		Does: stage.Then(
			flatten[networkOptions](),
			stage.MeasureBy[networkOptions](geom.Euclid{}),
			stage.LearnScorer(fitNetwork, loadNetwork),
		),
	}
}

type networkOptions struct {
	cnn.Trainer
	balance balance
}

type network struct{ fitted *cnn.Network }

func fitNetwork(ctx context.Context, o networkOptions, points []*geom.Vector, t *stage.Training) (vectorScorer, error) {
	o.Seed = t.Seed
	o.Balanced = o.balance.appliesTo(t.Labels)
	n, _, err := o.Fit(ctx, points, t.Labels)
	return network{n}, err
}

func (n network) Apply(ctx context.Context, pictures []*geom.Vector, _ stage.Batch) ([][]float64, error) {
	return stage.MapEach(ctx, pictures, n.fitted.Scores)
}

func (n network) Save(w *modelfile.Writer) {
	w.Ints("window", n.fitted.Window())
	w.Number("gain", n.fitted.Gain())
	w.Floats("weights", n.fitted.Weights())
}

func loadNetwork(o networkOptions, r *modelfile.Reader, t *stage.Training) vectorScorer {
	window := r.Shape("window")
	gain := r.Number("gain")
	weights := r.Floats("weights", modelfile.AnySize)
	if !r.Require(len(weights) > 0) {
		return nil
	}
	n, err := cnn.New(o.Design, window, gain, t.Labels.Classes, weights)
	r.Fail(err)
	return network{n}
}
