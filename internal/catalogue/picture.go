package catalogue

import (
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// The stages that prepare spectrograms, pictures and frames.

type decibelOptions struct{ top float64 }

var decibels = stage.Def[decibelOptions]{
	Name:   "db",
	Help:   "decibels below the peak, 20 log10(|x| / max|x|)",
	Traits: stage.Traits{Gain: stage.RemovesGain},
	Options: func(o *decibelOptions) []stage.Binding {
		return []stage.Binding{
			stage.Number(&o.top, "top", 1, 240, "keep only this many decibels, counted up from 0").Or("all", 0),
		}
	},
	Does: stage.Each(func(o decibelOptions, a nd.Array) (nd.Array, error) {
		if o.top > 0 {
			return dsp.TopDB(a, o.top)
		}
		return dsp.DB(a)
	}),
}

var log1p = stage.Def[none]{
	Name:   "log1p",
	Help:   "log(1 + x), for linear intensities",
	Traits: stage.Traits{Gain: stage.BendsGain},
	Does:   stage.Plain(dsp.Log1p),
}

type yenOptions struct{ graded bool }

var yen = stage.Def[yenOptions]{
	Name:   "yen",
	Help:   "keep what stands above the noise, by Yen's threshold",
	Traits: stage.Traits{Gain: stage.RemovesGain},
	Options: func(o *yenOptions) []stage.Binding {
		return []stage.Binding{
			stage.Choice(&o.graded, "to", "what is kept becomes 1, or runs from 0 to 1").
				Or("binary", false).Or("unit", true),
		}
	},
	Does: stage.Each(func(o yenOptions, a nd.Array) (nd.Array, error) {
		if o.graded {
			return dsp.YenUnit(a)
		}
		return dsp.YenBinary(a)
	}),
}

var crop = stage.Def[dsp.Box]{
	Name:     "crop",
	Help:     "keep a box of each matrix or frame",
	Defaults: dsp.Box{Top: dsp.Centred, Left: dsp.Centred},
	Options: func(o *dsp.Box) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.Rows, "rows", 1, maxSide, "its height").Or("all", 0),
			stage.Whole(&o.Cols, "cols", 1, maxSide, "its width").Or("all", 0),
			stage.Whole(&o.Top, "top", 0, maxSide, "rows left out above it").Or("center", dsp.Centred),
			stage.Whole(&o.Left, "left", 0, maxSide, "columns left out before it").Or("center", dsp.Centred),
		}
	},
	Does: stage.Each(func(box dsp.Box, a nd.Array) (nd.Array, error) { return dsp.Crop(a, box) }),
}

type newSize struct{ frames, rows, cols int }

var resize = stage.Def[newSize]{
	Name: "resize",
	Help: "stretch or shrink to a fixed size",
	Options: func(o *newSize) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.rows, "rows", 1, maxSide, "the new height").Or("same", 0),
			stage.Whole(&o.cols, "cols", 1, maxSide, "the new width").Or("same", 0),
			stage.Whole(&o.frames, "frames", 1, maxSide, "the new number of frames").Or("same", 0),
		}
	},
	Does: stage.Each(func(o newSize, a nd.Array) (nd.Array, error) { return dsp.Resize(a, o.frames, o.rows, o.cols) }),
}

var equalize = stage.Def[none]{
	Name:   "equalize",
	Help:   "equalise the histogram of each picture",
	Traits: stage.Traits{Gain: stage.RemovesGain},
	Does:   stage.Plain(dsp.Equalize),
}

var hog = stage.Def[dsp.HOG]{
	Name:     "hog",
	Help:     "histograms of gradient directions, as a unit vector; frames give a column each",
	Traits:   stage.Traits{Gain: stage.RemovesGain},
	Defaults: dsp.HOG{Rows: 4, Cols: 4, Bins: 9},
	Options: func(o *dsp.HOG) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.Rows, "rows", 1, 256, "cells down the picture"),
			stage.Whole(&o.Cols, "cols", 1, 256, "cells across it"),
			stage.Whole(&o.Bins, "bins", 2, 180, "directions"),
		}
	},
	Does: stage.Each(dsp.HOG.Apply),
}

type floorOptions struct{ share float64 }

var floor = stage.Def[floorOptions]{
	Name:     "floor",
	Help:     "subtract the noise floor, and raise what is under it to 0; it turns decibels into a picture",
	Defaults: floorOptions{share: 0.3},
	Options: func(o *floorOptions) []stage.Binding {
		return []stage.Binding{stage.Number(&o.share, "share", 0, 1, "of the values that lie under the floor")}
	},
	Does: stage.Each(func(o floorOptions, a nd.Array) (nd.Array, error) { return dsp.Floor(a, o.share) }),
}

var focus = stage.Def[dsp.Focus]{
	Name:     "focus",
	Help:     "stretch a spectrogram so that its activity fills a fixed size, whatever its timing and speed",
	Traits:   stage.Traits{Rank: 2},
	Defaults: dsp.Focus{Time: dsp.Warp, Band: dsp.Warp, Rows: 64, Cols: 48},
	Options: func(o *dsp.Focus) []stage.Binding {
		const timeHelp = "warp samples densely where the activity is; span crops about it; whole does neither"
		return []stage.Binding{
			zoom(&o.Time, "time", timeHelp),
			zoom(&o.Band, "band", "the same for the rows"),
			stage.Whole(&o.Rows, "rows", 1, 4096, "the new height"),
			stage.Whole(&o.Cols, "cols", 1, 4096, "the new width"),
		}
	},
	Does: stage.EachInCall(func(call stage.Call, f dsp.Focus, a nd.Array) (nd.Array, error) {
		activity, err := stage.Once(call, "activity", dsp.ActivityOf, a)
		if err != nil {
			return a, err
		}
		return f.On(activity)
	}),
}

func zoom(field *dsp.Zoom, name, help string) stage.Binding {
	return stage.Choice(field, name, help).Or("warp", dsp.Warp).Or("span", dsp.Span).Or("whole", dsp.Whole)
}

var gabor = stage.Def[dsp.Gabor]{
	Name:     "gabor",
	Help:     "the answer of each cell of a grid to ripples of several sizes and directions, as a vector",
	Traits:   stage.Traits{Rank: 2, Gain: stage.RemovesGain},
	Defaults: dsp.Gabor{Rows: 6, Cols: 4, Scales: 3, Angles: 6},
	Options: func(o *dsp.Gabor) []stage.Binding {
		const rowsHelp = "cells down the picture; each filters every row by itself, as a channel"
		return []stage.Binding{
			stage.Whole(&o.Rows, "rows", 1, 64, rowsHelp).Or("each", 0),
			stage.Whole(&o.Cols, "steps", 1, 64, "cells along time"),
			stage.Whole(&o.Scales, "scales", 1, 10, "sizes of ripple, each twice the last"),
			stage.Whole(&o.Angles, "angles", 1, 32, "directions"),
		}
	},
	Does: stage.Each(dsp.Gabor.Apply),
}
