package catalogue

import (
	"context"

	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

var direct = stage.Def[directOptions]{
	Name:     "direct",
	Help:     "no training: a class scores the kernel's sum over its samples, and a number is their weighted mean",
	Traits:   stage.Traits{Regresses: true},
	Defaults: directOptions{balanceAlways}, // a sum of wide kernels would go to whichever class has a few more
	Options: func(o *directOptions) []stage.Binding {
		return []stage.Binding{o.balance.bind()}
	},
	Does: stage.LearnRule[directOptions](stage.KernelValues),
}

type directOptions struct{ balance balance }

func (o directOptions) Fit(_ context.Context, t stage.Table) (stage.Rule, error) {
	e, err := learn.Direct{Balanced: o.balance.appliesTo(t.Labels)}.Fit(t.Labels)
	return expansion{e}, err
}

func (directOptions) LeaveOneOut(_ context.Context, gram *nd.Matrix, labels learn.Labels) (float64, error) {
	return learn.Direct{}.LeaveOneOut(gram, labels)
}

func (directOptions) Load(r *modelfile.Reader, labels learn.Labels) stage.Rule {
	e := loadExpansion(r, labels)
	e.Ratio = labels.Values != nil
	return expansion{e}
}
