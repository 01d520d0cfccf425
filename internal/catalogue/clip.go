package catalogue

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

type clipOptions struct{ deviations, level float64 }

var clip = stage.Def[clipOptions]{
	Name:     "clip",
	Help:     "centre each channel, and limit it to its usual range in training, against blinks and pops",
	Traits:   stage.Traits{Rank: 2},
	Defaults: clipOptions{deviations: 3},
	Options: func(o *clipOptions) []stage.Binding {
		return []stage.Binding{
			stage.Number(&o.deviations, "deviations", 0.01, 1e6, "the limit, in each channel's robust deviations"),
			stage.Number(&o.level, "level", 1e-300, 1e300, "a limit in the signal's own units, in place of that").
				Or("auto", 0),
		}
	},
	Does: stage.Fit(fitClipping, loadClipping),
}

type signalMap = stage.Map[nd.Array, nd.Array]

// A clipping subtracts each channel's median, which an artefact hardly moves, and keeps it within ± its limit.
type clipping struct{ limits []float64 }

func fitClipping(ctx context.Context, o clipOptions, points []nd.Array, _ *stage.Training) (signalMap, error) {
	const (
		mostGauged = 256    // samples
		toGaussian = 1.4826 // a Gaussian's deviation, over its median absolute deviation
	)
	first, err := dsp.Channels(points[0])
	if err != nil {
		return nil, stage.PointError{Index: 0, Cause: err}
	}
	if o.level > 0 {
		return clipping{slices.Repeat([]float64{o.level}, first.Rows)}, nil
	}
	asItIs := func(signal *nd.Matrix, _ nd.Array) (*nd.Matrix, error) { return signal, nil }
	signals, err := mapSignals(ctx, points, first.Rows, asItIs)
	if err != nil {
		return nil, err
	}
	limits, err := par.Map(ctx, first.Rows, func(channel int) (float64, error) {
		var sizes []float64
		for _, signal := range survey.Evenly(signals, mostGauged) {
			for _, v := range lessMedian(signal.Row(channel)) {
				if v != 0 { // or a channel that mostly rests would be clipped to nothing
					sizes = append(sizes, math.Abs(v))
				}
			}
		}
		if sizes == nil {
			return 0, nil
		}
		return o.deviations * toGaussian * linalg.Median(sizes), nil
	})
	return clipping{limits}, err
}

func lessMedian(channel []float64) []float64 {
	out, median := make([]float64, len(channel)), linalg.Median(channel)
	for t, v := range channel {
		out[t] = v - median
	}
	return out
}

func (c clipping) Apply(ctx context.Context, points []nd.Array, _ stage.Batch) ([]nd.Array, error) {
	return mapSignals(ctx, points, len(c.limits), func(signal *nd.Matrix, a nd.Array) (nd.Array, error) {
		out := make([]float64, 0, len(signal.Data))
		for channel, limit := range c.limits {
			for _, v := range lessMedian(signal.Row(channel)) {
				out = append(out, max(-limit, min(v, limit)))
			}
		}
		return a.WithValues(out), nil
	})
}

func (c clipping) Save(w *modelfile.Writer) { w.Floats("limits", c.limits) }

func loadClipping(_ clipOptions, r *modelfile.Reader) signalMap {
	return clipping{r.Floats("limits", modelfile.AnySize)}
}

// mapSignals applies a fitted stage to real signals, which must have the channels that it was fitted on.
// f is given each as a matrix of channels x time, and as an array in that order.
func mapSignals[B any](
	ctx context.Context, points []nd.Array, channels int, f func(*nd.Matrix, nd.Array) (B, error),
) ([]B, error) {
	return stage.MapEach(ctx, points, func(a nd.Array) (out B, err error) {
		if a, err = dsp.AsSignal(a); err != nil {
			return out, err
		}
		signal, err := dsp.Channels(a)
		if err != nil {
			return out, err
		}
		if signal.Rows != channels {
			return out, fmt.Errorf("it has %d channels, and the training samples have %d", signal.Rows, channels)
		}
		return f(signal, a)
	})
}
