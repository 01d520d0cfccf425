package catalogue

import (
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/stage"
)

// radarStages work on what an FMCW radar gives.
var radarStages = []stage.Definition{fmcw}

var fmcw = stage.Def[dsp.FMCW]{
	Name:     "fmcw",
	Help:     "from an FMCW radar's chirps to the slow-time signal of a few range bins, for stft",
	Defaults: dsp.FMCW{Bins: 8, First: dsp.Centred},
	Options: func(o *dsp.FMCW) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.Bins, "bins", 1, 1<<16, "neighbouring range bins to keep"),
			stage.Whole(&o.First, "first", 0, 1<<16, "the nearest of them; auto follows what moves most").
				Or("auto", dsp.Centred),
			stage.Choice(&o.KeepClutter, "clutter", "what stands still").Or("remove", false).Or("keep", true),
		}
	},
	Does: stage.Each(dsp.FMCW.Apply),
}
