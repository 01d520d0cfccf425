package pipe

import (
	"context"

	"github.com/subtend/subtend/cnn"
	"github.com/subtend/subtend/geom"
)

var networkStages = []*stage{
	networkStage("cnn1", cnn.CNN1(), "the radar paper's larger convolutional network; it is slow on large pictures, so resize them"),
	networkStage("cnn2", cnn.CNN2(), "its smaller one"),
}

func networkStage(name string, design cnn.Design, help string) *stage {
	return &stage{
		name: name, in: arrays, out: scores, help: help, implies: []*stage{flatStage, euclidStage},
		options: []Option{
			whole("epochs", 50, 1, 100000, "passes over the training samples"),
			whole("batch", 16, 1, 4096, "samples in each step"),
			number("rate", 1e-3, 1e-9, 1, "Adam's step"),
		},
		fitScorer: func(ctx context.Context, a args, t *training) (mapping, error) {
			trainer := cnn.Trainer{Design: design, Epochs: a.int("epochs"), Batch: a.int("batch"), Rate: a.float("rate"), Seed: t.Seed}
			n, _, err := trainer.Fit(ctx, typed[*geom.Vector](t.points), t.Labels)
			return network{n}, err
		},
		loadScorer: func(_ args, t *training, r *reader) mapping {
			window, gain, weights := r.shape("window"), r.number("gain"), r.floats("weights", anySize)
			if !r.require(len(weights) > 0) {
				return nil
			}
			n, err := cnn.New(design, window, gain, t.Labels.Classes, weights)
			r.fail(err)
			return network{n}
		},
	}
}

type network struct{ *cnn.Network }

func (n network) apply(ctx context.Context, points []any) ([]any, error) {
	return mapEach(ctx, points, n.Scores)
}

func (n network) save(w *writer) {
	w.ints("window", n.Window())
	w.number("gain", n.Gain())
	w.floats("weights", n.Weights())
}
