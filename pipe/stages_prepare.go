package pipe

import (
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/nd"
)

const maxSide = 1 << 20

var prepareStages = []*stage{
	{
		name: "transpose", in: arrays, out: arrays, each: plain(dsp.Transpose),
		help: "move the last axis to the front: for a matrix saved with time in its rows, or frames saved last",
	},
	{
		name: "iq", in: arrays, out: arrays, axes: 2, each: plain(dsp.IQ),
		help: "join each pair of channels, I then Q, into one complex channel",
	},
	{
		name: "center", in: arrays, out: arrays, each: plain(dsp.Center),
		help: "remove the mean over time: static clutter, or the mean frame",
	},
	{
		name: "bandpass", in: arrays, out: arrays, axes: 2,
		help: "a zero-phase Butterworth filter, or a bank of them whose outputs are stacked as channels",
		options: []Option{
			number("lo", 8, 1e-9, 1e12, "the lower edge, in hertz"),
			number("hi", 30, 1e-9, 1e12, "the upper edge"),
			whole("order", 4, 1, 16, "of each edge, in each of the two passes"),
			whole("bands", 1, 1, 256, "spread this many bands evenly from lo to hi"),
			number("width", 0, 1e-9, 1e12, "of each of several bands; auto makes them meet").or("auto"),
			number("rate", 0, 1e-9, 1e12, "time samples a second").or("file"),
		},
		each: with(func(a args, x nd.Array) (nd.Array, error) {
			return dsp.Bandpass{Lo: a.float("lo"), Hi: a.float("hi"), Order: a.int("order"), Bands: a.int("bands"), Width: a.float("width"), Rate: a.float("rate")}.Apply(x)
		}),
	},
	{
		name: "fmcw", in: arrays, out: arrays,
		help: "from an FMCW radar's chirps to the slow-time signal of a few range bins, for stft",
		options: []Option{
			whole("bins", 8, 1, 1<<16, "neighbouring range bins to keep"),
			whole("first", dsp.Centred, 0, 1<<16, "the nearest of them; auto follows what moves most").or("auto"),
			choice("clutter", "what stands still", "remove", "keep"),
		},
		each: with(func(a args, x nd.Array) (nd.Array, error) {
			return dsp.FMCW{Bins: a.int("bins"), First: a.int("first"), KeepClutter: a["clutter"] == "keep"}.Apply(x)
		}),
	},
	{
		name: "stft", in: arrays, out: arrays, axes: 2,
		help: "magnitude spectrogram under a Hann window, with power summed over channels; two-sided for complex input",
		options: []Option{
			whole("window", 128, 2, 1<<16, "time samples in each column"),
			whole("hop", 16, 1, maxSide, "time samples between columns"),
		},
		each: with(func(a args, x nd.Array) (nd.Array, error) {
			return dsp.STFT{Window: a.int("window"), Hop: a.int("hop")}.Magnitude(x)
		}),
	},
	{
		name: "db", in: arrays, out: arrays, gain: removesGain,
		help:    "decibels below the peak, 20 log10(|x| / max|x|)",
		options: []Option{number("top", 0, 1, 240, "keep only this many decibels, counted up from 0").or("all")},
		each: with(func(a args, x nd.Array) (nd.Array, error) {
			if top := a.float("top"); top > 0 {
				return dsp.TopDB(x, top)
			}
			return dsp.DB(x)
		}),
	},
	{
		name: "log1p", in: arrays, out: arrays, gain: bendsGain, each: plain(dsp.Log1p),
		help: "log(1 + x), for linear intensities",
	},
	{
		name: "yen", in: arrays, out: arrays, gain: removesGain,
		help:    "keep what stands above the noise, by Yen's threshold",
		options: []Option{choice("to", "what is kept becomes 1, or runs from 0 to 1", "binary", "unit")},
		each: with(func(a args, x nd.Array) (nd.Array, error) {
			if a["to"] == "unit" {
				return dsp.YenUnit(x)
			}
			return dsp.YenBinary(x)
		}),
	},
	{
		name: "crop", in: arrays, out: arrays,
		help: "keep a box of each matrix or frame",
		options: []Option{
			whole("rows", 0, 1, maxSide, "its height").or("all"),
			whole("cols", 0, 1, maxSide, "its width").or("all"),
			whole("top", 0, 0, maxSide, "rows left out above it").or("center"),
			whole("left", 0, 0, maxSide, "columns left out before it").or("center"),
		},
		each: with(func(a args, x nd.Array) (nd.Array, error) {
			start := func(name string) int {
				if a[name] == "center" {
					return dsp.Centred
				}
				return a.int(name)
			}
			return dsp.Crop(x, dsp.Box{Top: start("top"), Left: start("left"), Rows: a.int("rows"), Cols: a.int("cols")})
		}),
	},
	{
		name: "resize", in: arrays, out: arrays,
		help: "stretch or shrink to a fixed size",
		options: []Option{
			whole("rows", 0, 1, maxSide, "the new height").or("same"),
			whole("cols", 0, 1, maxSide, "the new width").or("same"),
			whole("frames", 0, 1, maxSide, "the new number of frames").or("same"),
		},
		each: with(func(a args, x nd.Array) (nd.Array, error) {
			return dsp.Resize(x, a.int("frames"), a.int("rows"), a.int("cols"))
		}),
	},
	{
		name: "equalize", in: arrays, out: arrays, gain: removesGain, each: plain(dsp.Equalize),
		help: "equalise the histogram of each picture",
	},
	{
		name: "hog", in: arrays, out: arrays, gain: removesGain,
		help: "histograms of gradient directions, as a unit vector; frames give a column each",
		options: []Option{
			whole("rows", 4, 1, 256, "cells down the picture"),
			whole("cols", 4, 1, 256, "cells across it"),
			whole("bins", 9, 2, 180, "directions"),
		},
		each: with(func(a args, x nd.Array) (nd.Array, error) {
			return dsp.HOG{Rows: a.int("rows"), Cols: a.int("cols"), Bins: a.int("bins")}.Apply(x)
		}),
	},
}
