package catalogue

import (
	"context"
	"fmt"
	"slices"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

// The stages that learn how to mix the channels of EEG.

var csp = stage.Def[reduce.CSP]{
	Name:     "csp",
	Help:     "common spatial patterns: the log power of the mixtures of channels in which the classes differ most",
	Traits:   stage.Traits{Memorises: true},
	Defaults: reduce.CSP{Dim: 4},
	Options: func(o *reduce.CSP) []stage.Binding {
		return []stage.Binding{stage.Whole(&o.Dim, "dim", 1, geom.MaxOrder, "the most mixtures to keep")}
	},
	Does: stage.Fit(fitPatterns, loadPatterns),
}

type patternMap = stage.Map[*geom.SPD, *geom.Vector]

// patterns map X to log(w'Xw), for each row w of the filters.
type patterns struct{ filters *nd.Matrix }

func fitPatterns(ctx context.Context, o reduce.CSP, points []*geom.SPD, t *stage.Training) (patternMap, error) {
	filters, err := o.Fit(ctx, points, t.Labels)
	return patterns{filters}, err
}

func (p patterns) Apply(ctx context.Context, points []*geom.SPD, _ stage.Batch) ([]*geom.Vector, error) {
	return stage.MapEach(ctx, points, func(x *geom.SPD) (*geom.Vector, error) {
		if x.Order() != p.filters.Cols {
			return nil, fmt.Errorf("its order is %d, and that of the training samples is %d", x.Order(), p.filters.Cols)
		}
		return geom.NewVector(nd.Real(reduce.LogPowers(p.filters, x)))
	})
}

func (p patterns) Save(w *modelfile.Writer) { w.Matrix("filters", p.filters) }

func loadPatterns(_ reduce.CSP, r *modelfile.Reader) patternMap {
	return patterns{r.Matrix("filters", modelfile.AnySize, modelfile.AnySize)}
}

var xdawn = stage.Def[reduce.Xdawn]{
	Name:     "xdawn",
	Help:     "for each class, the mixtures of channels in which its mean response stands out most, as new channels",
	Traits:   stage.Traits{Rank: 2, Memorises: true},
	Defaults: reduce.Xdawn{Dim: 2},
	Options: func(o *reduce.Xdawn) []stage.Binding {
		return []stage.Binding{stage.Whole(&o.Dim, "dim", 1, geom.MaxOrder, "the most mixtures for each class")}
	},
	Does: stage.Fit(fitMixing, loadMixing[reduce.Xdawn]),
}

var whiten = stage.Def[reduce.Whiten]{
	Name:   "whiten",
	Help:   "mixtures of channels that had a variance of 1 and no correlation in training, as new channels",
	Traits: stage.Traits{Rank: 2},
	Options: func(o *reduce.Whiten) []stage.Binding {
		const help = "the most mixtures, which are the largest components of the standardised channels"
		return []stage.Binding{stage.Whole(&o.Dim, "dim", 1, geom.MaxOrder, help).Or("all", 0)}
	},
	Does: stage.Fit(fitWhitening, loadMixing[reduce.Whiten]),
}

func fitWhitening(ctx context.Context, o reduce.Whiten, points []nd.Array, _ *stage.Training) (signalMap, error) {
	epochs, err := stage.MapEach(ctx, points, dsp.Channels)
	if err != nil {
		return nil, err
	}
	if channels := epochs[0].Rows; channels > geom.MaxOrder {
		return nil, fmt.Errorf("it has %d channels, and the limit is %d", channels, geom.MaxOrder)
	}
	filters, err := o.Fit(ctx, epochs)
	return mixing{filters}, err
}

// A mixing makes a new channel with each row of its filters.
type mixing struct{ filters *nd.Matrix }

func fitMixing(ctx context.Context, o reduce.Xdawn, points []nd.Array, t *stage.Training) (signalMap, error) {
	epochs, err := stage.MapEach(ctx, points, dsp.Channels)
	if err != nil {
		return nil, err
	}
	filters, err := o.Fit(ctx, epochs, t.Labels)
	return mixing{filters}, err
}

func (m mixing) Apply(ctx context.Context, points []nd.Array, _ stage.Batch) ([]nd.Array, error) {
	return mapSignals(ctx, points, m.filters.Cols, func(epoch *nd.Matrix, a nd.Array) (nd.Array, error) {
		mixed := linalg.Mul(linalg.N(m.filters), linalg.N(epoch)).Array().WithRoles(nd.Channel, nd.Time)
		mixed.Rate = a.Rate
		return mixed, nil
	})
}

func (m mixing) Save(w *modelfile.Writer) { w.Matrix("filters", m.filters) }

func loadMixing[O any](_ O, r *modelfile.Reader) signalMap {
	return mixing{r.Matrix("filters", modelfile.AnySize, modelfile.AnySize)}
}

type erpcovOptions struct {
	prototypes reduce.Prototypes
	covariance geom.Covariance
}

var erpcov = stage.Def[erpcovOptions]{
	Name:     "erpcov",
	Help:     "the covariance of an epoch stacked under each class's mean response, for evoked potentials",
	Traits:   stage.Traits{Rank: 2, Memorises: true},
	Defaults: erpcovOptions{covariance: usualCovariance},
	Options: func(o *erpcovOptions) []stage.Binding {
		const help = "the most components to keep of each mean response; all keeps its channels"
		dim := stage.Whole(&o.prototypes.Dim, "dim", 1, geom.MaxOrder, help).Or("all", 0)
		return append([]stage.Binding{dim}, shrinkageOptions(&o.covariance)...)
	},
	Does: stage.Fit(fitResponses, loadResponses),
}

type responseMap = stage.Map[nd.Array, *geom.SPD]

// responses map an epoch X to the covariance of [P; X], for the prototypes P.
type responses struct {
	covariance geom.Covariance
	prototypes *nd.Matrix
	channels   int
}

func fitResponses(ctx context.Context, o erpcovOptions, points []nd.Array, t *stage.Training) (responseMap, error) {
	epochs, err := stage.MapEach(ctx, points, dsp.Channels)
	if err != nil {
		return nil, err
	}
	prototypes, err := o.prototypes.Fit(epochs, t.Labels)
	if err != nil {
		return nil, err
	}
	channels := epochs[0].Rows
	if order := prototypes.Rows + channels; order > geom.MaxOrder {
		const format = "its matrices would have order %d, and the limit is %d; lower dim, or put xdawn first"
		return nil, fmt.Errorf(format, order, geom.MaxOrder)
	}
	return responses{o.covariance, prototypes, channels}, nil
}

func (r responses) Apply(ctx context.Context, points []nd.Array, _ stage.Batch) ([]*geom.SPD, error) {
	return mapSignals(ctx, points, r.channels, func(epoch *nd.Matrix, _ nd.Array) (*geom.SPD, error) {
		if epoch.Cols != r.prototypes.Cols {
			const format = "it has %d time samples, and the training epochs have %d"
			return nil, fmt.Errorf(format, epoch.Cols, r.prototypes.Cols)
		}
		stacked := nd.Real(slices.Concat(r.prototypes.Data, epoch.Data), r.prototypes.Rows+epoch.Rows, epoch.Cols)
		point, _, err := r.covariance.Of(stacked.WithRoles(nd.Channel, nd.Time))
		return point, err
	})
}

func (r responses) Save(w *modelfile.Writer) {
	w.Matrix("prototypes", r.prototypes)
	w.Ints("channels", []int{r.channels})
}

func loadResponses(o erpcovOptions, r *modelfile.Reader) responseMap {
	loaded := responses{covariance: o.covariance}
	loaded.prototypes = r.Matrix("prototypes", modelfile.AnySize, modelfile.AnySize)
	channels := r.Ints("channels", 1)
	if r.OK() {
		loaded.channels = channels[0]
	}
	return loaded
}
