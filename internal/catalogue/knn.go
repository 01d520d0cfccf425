package catalogue

import (
	"context"

	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
)

var knn = stage.Def[neighbours]{
	Name:     "knn",
	Help:     "the nearest training samples vote; a score is a share of the votes",
	Traits:   stage.Traits{Regresses: true},
	Defaults: neighbours{k: 5},
	Options: func(o *neighbours) []stage.Binding {
		return []stage.Binding{stage.Whole(&o.k, "k", 1, 10000, "how many vote"), o.balance.bind()}
	},
	Does: stage.LearnRule[neighbours](stage.Distances),
}

type neighbours struct {
	k       int
	balance balance
}

func (n neighbours) fit(labels learn.Labels) (*learn.Neighbours, error) {
	return learn.KNN{K: n.k, Balanced: n.balance.appliesTo(labels)}.Fit(labels)
}

func (n neighbours) Fit(_ context.Context, t stage.Table) (stage.Rule, error) {
	rule, err := n.fit(t.Labels)
	return vote{rule}, err
}

func (n neighbours) Load(r *modelfile.Reader, labels learn.Labels) stage.Rule {
	rule, err := n.fit(labels)
	r.Fail(err)
	return vote{rule}
}

// A vote is made of the labels alone, so it has nothing of its own to save.
type vote struct{ *learn.Neighbours }

func (vote) Save(*modelfile.Writer) {}
