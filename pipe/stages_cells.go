package pipe

import (
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/nd"
)

var products = &kind{
	name: "cells",
	array: func(p any) nd.Array {
		a := nd.Array{}
		for k := range p.(*geom.Product).Len() {
			part, err := p.(*geom.Product).Part(k)
			if err != nil { // only logarithms from a damaged file overflow
				return p.(*geom.Product).Logs().Array()
			}
			a.Shape, a.Re = []int{k + 1, part.Order(), part.Order()}, append(a.Re, part.Matrix().Data...)
		}
		return a
	},
	bytes: func(p any) int { return p.(*geom.Product).Vector().Bytes() },
	sizes: func(p any) []int { return p.(*geom.Product).Vector().Shape() },
	save:  func(w *writer, points []any) { saveMatrices(w, points, (*geom.Product).Logs) },
	load:  func(r *reader) []any { return loadMatrices(r, geom.NewProduct) },
}

var zooms = map[string]dsp.Zoom{"whole": dsp.Whole, "span": dsp.Span, "warp": dsp.Warp}

var cellStages = []*stage{
	{
		name: "floor", in: arrays, out: arrays,
		help:    "subtract the noise floor, and raise what is under it to 0; it turns decibels into a picture",
		options: []Option{number("share", 0.3, 0, 1, "of the values that lie under the floor")},
		each:    with(func(a args, x nd.Array) (nd.Array, error) { return dsp.Floor(x, a.float("share")) }),
	},
	{
		name: "focus", in: arrays, out: arrays, axes: 2,
		help: "stretch a spectrogram so that its activity fills a fixed size, whatever its timing and speed",
		options: []Option{
			choice("time", "warp samples densely where the activity is; span crops about it; whole does neither", "warp", "span", "whole"),
			choice("band", "the same for the rows", "warp", "span", "whole"),
			whole("rows", 64, 1, 4096, "the new height"),
			whole("cols", 48, 1, 4096, "the new width"),
		},
		each: with(func(a args, x nd.Array) (nd.Array, error) {
			return dsp.Focus{Rows: a.int("rows"), Cols: a.int("cols"), Band: zooms[a["band"]], Time: zooms[a["time"]]}.Apply(x)
		}),
	},
	{
		name: "gabor", in: arrays, out: arrays, axes: 2, gain: removesGain,
		help: "the answer of each cell of a grid to ripples of several sizes and directions, as a vector",
		options: []Option{
			whole("rows", 6, 1, 64, "cells down the picture; each filters every row by itself, as a channel").also("each"),
			whole("steps", 4, 1, 64, "cells along time"),
			whole("scales", 3, 1, 10, "sizes of ripple, each twice the last"),
			whole("angles", 6, 1, 32, "directions"),
		},
		each: with(func(a args, x nd.Array) (nd.Array, error) {
			return dsp.Gabor{Rows: a.int("rows"), Cols: a.int("steps"), Scales: a.int("scales"), Angles: a.int("angles")}.Apply(x)
		}),
	},
	{
		name: "cells", in: arrays, out: products, gain: removesGain,
		help: "a grid of local covariances of a spectrogram or a video: a point of a product of SPD manifolds",
		options: []Option{
			whole("steps", 4, 1, 64, "cells along time"),
			whole("rows", 0, 1, 64, "cells down the picture; auto is 6, or 3 for frames").or("auto"),
			whole("cols", 2, 1, 64, "cells across a frame"),
			choice("stretch", "first resize to 96 x 64 (34 x 32 if under 48 rows), or frames to 16 x 24 x 24", "true", "false"),
			choice("relative", "subtract each place's mean over time, which leaves change and removes looks", "false", "true"),
		},
		each: with(func(a args, x nd.Array) (*geom.Product, error) {
			return geom.Cells{Steps: a.int("steps"), Rows: a.int("rows"), Cols: a.int("cols"), Unstretched: a["stretch"] == "false", Relative: a["relative"] == "true"}.Of(x)
		}),
	},
	{name: "logeuclid", in: products, out: distances, metric: fixed(geom.ProductOf{Part: geom.LogEuclid{}})},
	{name: "airm", in: products, out: distances, metric: fixed(geom.ProductOf{Part: geom.AIRM{}})},
	{name: "stein", in: products, out: distances, metric: fixed(geom.ProductOf{Part: geom.Stein{}})},
	{
		name: "logm", in: spds, out: vectors, each: plain((*geom.SPD).LogVector),
		help: "matrix logarithms as a vector, so that euclid after it is logeuclid",
	},
	{name: "logm", in: products, out: vectors, each: plain(func(p *geom.Product) (*geom.Vector, error) { return p.Vector(), nil })},
}
