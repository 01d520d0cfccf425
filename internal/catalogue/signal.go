package catalogue

import (
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/stage"
)

// The stages that prepare signals.

// maxSide is the most entries that an option may ask for along one axis.
const maxSide = 1 << 20

var iq = stage.Def[none]{
	Name:   "iq",
	Help:   "join each pair of channels, I then Q, into one complex channel",
	Traits: stage.Traits{Rank: 2},
	Does:   stage.Plain(dsp.IQ),
}

var center = stage.Def[none]{
	Name: "center",
	Help: "remove the mean over time: static clutter, or the mean frame",
	Does: stage.Plain(dsp.Center),
}

var bandpass = stage.Def[dsp.Bandpass]{
	Name:     "bandpass",
	Help:     "a zero-phase Butterworth filter, or a bank of them whose outputs are stacked as channels",
	Traits:   stage.Traits{Rank: 2},
	Defaults: dsp.Bandpass{Lo: 8, Hi: 30, Order: 4, Bands: 1},
	Options: func(o *dsp.Bandpass) []stage.Binding {
		const lowest, highest = 1e-9, 1e12 // hertz
		return []stage.Binding{
			stage.Number(&o.Lo, "lo", lowest, highest, "the lower edge, in hertz"),
			stage.Number(&o.Hi, "hi", lowest, highest, "the upper edge"),
			stage.Whole(&o.Order, "order", 1, 16, "of each edge, in each of the two passes"),
			stage.Whole(&o.Bands, "bands", 1, 256, "spread this many bands evenly from lo to hi"),
			stage.Number(&o.Width, "width", lowest, highest, "of each of several bands; auto makes them meet").
				Or("auto", 0),
			stage.Number(&o.Rate, "rate", lowest, highest, "time samples a second").Or("file", 0),
		}
	},
	Does: stage.Each(dsp.Bandpass.Apply),
}

var stft = stage.Def[dsp.STFT]{
	Name:     "stft",
	Help:     "magnitude spectrogram under a Hann window, with power summed over channels; two-sided for complex input",
	Traits:   stage.Traits{Rank: 2},
	Defaults: dsp.STFT{Window: 128, Hop: 16},
	Options: func(o *dsp.STFT) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.Window, "window", 2, 1<<16, "time samples in each column"),
			stage.Whole(&o.Hop, "hop", 1, maxSide, "time samples between columns"),
		}
	},
	Does: stage.Each(dsp.STFT.Magnitude),
}

// signalStages work on recordings of channels through time.
var signalStages = []stage.Definition{iq, center, bandpass, stft}
