package catalogue

import (
	"context"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/rocket"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

type rocketOptions struct{ features int }

var rocketOfSignals = stage.Def[rocketOptions]{
	Name:     "rocket",
	Help:     "how often each of many short dilated filters answers above a level, after MiniRocket",
	Traits:   stage.Traits{Rank: 2},
	Defaults: rocketOptions{features: 2520},
	Options: func(o *rocketOptions) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.features, "features", 1, 100000, "the number of filters, rounded up to a multiple of 6"),
		}
	},
	Does: stage.Fit(fitRocket, loadRocket),
}

type rocketMap = stage.Map[nd.Array, *geom.Vector]

type filterBank struct{ bank *rocket.Bank }

func fitRocket(ctx context.Context, o rocketOptions, points []nd.Array, t *stage.Training) (rocketMap, error) {
	signals, err := stage.MapEach(ctx, points, dsp.Channels)
	if err != nil {
		return nil, err
	}
	bank, err := rocket.Fit(ctx, signals, o.features, t.Seed)
	return filterBank{bank}, err
}

func (f filterBank) Apply(ctx context.Context, points []nd.Array, _ stage.Batch) ([]*geom.Vector, error) {
	return mapSignals(ctx, points, len(f.bank.Gains), func(signal *nd.Matrix, _ nd.Array) (*geom.Vector, error) {
		features, err := f.bank.Features(signal)
		if err != nil {
			return nil, err
		}
		return geom.NewVector(nd.Real(features))
	})
}

func (f filterBank) Save(w *modelfile.Writer) {
	w.Floats("gains", f.bank.Gains)
	w.Ints("dilations", f.bank.Dilations)
	w.Matrix("mixtures", f.bank.Mixtures)
	w.Floats("levels", f.bank.Levels)
}

func loadRocket(_ rocketOptions, r *modelfile.Reader) rocketMap {
	bank := &rocket.Bank{
		Gains:     r.Floats("gains", modelfile.AnySize),
		Dilations: r.Ints("dilations", modelfile.AnySize),
		Mixtures:  r.Matrix("mixtures", modelfile.AnySize, modelfile.AnySize),
		Levels:    r.Floats("levels", modelfile.AnySize),
	}
	if r.OK() {
		r.Fail(bank.Check())
	}
	return filterBank{bank}
}
