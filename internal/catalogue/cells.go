package catalogue

import (
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/stage"
)

var cells = stage.Def[geom.Cells]{
	Name:     "cells",
	Help:     "a grid of local covariances of a spectrogram or a video: a point of a product of SPD manifolds",
	Traits:   stage.Traits{Gain: stage.RemovesGain},
	Defaults: geom.Cells{Steps: 4, Cols: 2},
	Options: func(o *geom.Cells) []stage.Binding {
		const stretchHelp = "first resize to 96 x 64 (34 x 32 if under 48 rows), or frames to 16 x 24 x 24"
		const relativeHelp = "subtract each place's mean over time, which leaves change and removes looks"
		return []stage.Binding{
			stage.Whole(&o.Steps, "steps", 1, 64, "cells along time"),
			stage.Whole(&o.Rows, "rows", 1, 64, "cells down the picture; auto is 6, or 3 for frames").Or("auto", 0),
			stage.Whole(&o.Cols, "cols", 1, 64, "cells across a frame"),
			opposite(&o.Unstretched, "stretch", stretchHelp),
			stage.Switch(&o.Relative, "relative", relativeHelp),
		}
	},
	Does: stage.Each(geom.Cells.Of),
}

// opposite binds an option that is true when its field is false.
func opposite(field *bool, name, help string) stage.Binding {
	return stage.Choice(field, name, help).Or("true", false).Or("false", true)
}

// These share their names, and so their help, with the stages on single matrices.
var (
	logEuclidOfCells = distance("logeuclid", "", geom.ProductOf{Part: geom.LogEuclid{}})
	airmOfCells      = distance("airm", "", geom.ProductOf{Part: geom.AIRM{}})
	steinOfCells     = distance("stein", "", geom.ProductOf{Part: geom.Stein{}})
	logmOfCells      = stage.Def[none]{
		Name: "logm",
		Does: stage.Plain(func(p *geom.Product) (*geom.Vector, error) { return p.Vector(), nil }),
	}
)
