package catalogue

import (
	"context"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
)

type ldaOptions struct {
	shrinkage float64
	balance   balance
}

var lda = stage.Def[ldaOptions]{
	Name:     "lda",
	Help:     "linear discriminant analysis with shrinkage; the scores are its probabilities",
	Defaults: ldaOptions{shrinkage: learn.AutoShrinkage, balance: balanceAlways},
	Options: func(o *ldaOptions) []stage.Binding {
		const help = "how far to pull the covariance towards its diagonal; auto is Ledoit and Wolf's rule"
		return []stage.Binding{
			stage.Number(&o.shrinkage, "shrink", 0, 1, help).Or("auto", learn.AutoShrinkage),
			o.balance.bind(),
		}
	},
	Does: stage.Then(stage.MeasureBy[ldaOptions](geom.Euclid{}), stage.LearnScorer(fitLDA, loadLDA)),
}

func fitLDA(ctx context.Context, o ldaOptions, points []*geom.Vector, t *stage.Training) (vectorScorer, error) {
	window, table, err := featureTable(points, "put pca before it")
	if err != nil {
		return nil, err
	}
	m, err := learn.LDA{Shrinkage: o.shrinkage, Balanced: o.balance.appliesTo(t.Labels)}.Fit(ctx, table, t.Labels)
	return linear{window, m}, err
}

func loadLDA(_ ldaOptions, r *modelfile.Reader, t *stage.Training) vectorScorer {
	return loadLinear(logisticOptions{}, r, t)
}
