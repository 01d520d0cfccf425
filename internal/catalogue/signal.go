package catalogue

import (
	"fmt"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/stage"
)

// The stages that prepare signals.

// maxSide is the most entries that an option may ask for along one axis.
const maxSide = 1 << 20

const (
	lowestHertz, highestHertz = 1e-9, 1e12
	mostHarmonics             = 32
)

var iq = stage.Def[none]{
	Name:   "iq",
	Help:   "join each pair of channels, I then Q, into one complex channel",
	Traits: stage.Traits{Rank: 2},
	Does:   stage.Plain(dsp.IQ),
	Reach:  stage.Instant[none],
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
		const widthHelp = "of each of several bands; auto makes them meet"
		return []stage.Binding{
			stage.Number(&o.Lo, "lo", lowestHertz, highestHertz, "the lower edge, in hertz"),
			stage.Number(&o.Hi, "hi", lowestHertz, highestHertz, "the upper edge"),
			orderOption(&o.Order),
			stage.Whole(&o.Bands, "bands", 1, 256, "spread this many bands evenly from lo to hi"),
			stage.Number(&o.Width, "width", lowestHertz, highestHertz, widthHelp).Or("auto", 0),
			rateOption(&o.Rate),
		}
	},
	Does:  stage.Each(dsp.Bandpass.Apply),
	Reach: dsp.Bandpass.Reach,
}

func orderOption(order *int) stage.Binding {
	return stage.Whole(order, "order", 1, dsp.MaxFilterOrder, "of each edge, in each of the two passes")
}

func rateOption(rate *float64) stage.Binding {
	return stage.Number(rate, "rate", lowestHertz, highestHertz, "time samples a second").Or("file", 0)
}

var bank = stage.Def[dsp.Bank]{
	Name:     "bank",
	Help:     "a narrow bandpass at each of some frequencies, as for SSVEP; the outputs are stacked as channels",
	Traits:   stage.Traits{Rank: 2},
	Defaults: dsp.Bank{Width: 1, Harmonics: 1, Order: 2},
	Options: func(o *dsp.Bank) (options []stage.Binding) {
		for k := range o.Centres {
			name, help := fmt.Sprint("f", k+1), "the middle of a band, in hertz"
			options = append(options, stage.Number(&o.Centres[k], name, lowestHertz, highestHertz, help).Or("none", 0))
		}
		const harmonicsHelp = "take this many multiples of each frequency, as far as they lie under half the rate"
		return append(options,
			stage.Number(&o.Width, "width", lowestHertz, highestHertz, "of each band"),
			stage.Whole(&o.Harmonics, "harmonics", 1, mostHarmonics, harmonicsHelp),
			orderOption(&o.Order),
			rateOption(&o.Rate),
		)
	},
	Does:  stage.Each(dsp.Bank.Apply),
	Reach: dsp.Bank.Reach,
}

var notch = stage.Def[dsp.Notch]{
	Name:     "notch",
	Help:     "a zero-phase filter that takes out the hum of the mains, or another steady tone",
	Traits:   stage.Traits{Rank: 2},
	Defaults: dsp.Notch{Width: 2, Harmonics: 1},
	Options: func(o *dsp.Notch) []stage.Binding {
		const harmonicsHelp = "take out this many multiples of the frequency, as far as they lie under half the rate"
		return []stage.Binding{
			stage.Number(&o.Frequency, "freq", lowestHertz, highestHertz, "in hertz; mains is both 50 and 60").
				Or("mains", 0),
			stage.Number(&o.Width, "width", lowestHertz, highestHertz, "of the band that one pass lowers by 3 dB"),
			stage.Whole(&o.Harmonics, "harmonics", 1, mostHarmonics, harmonicsHelp),
			rateOption(&o.Rate),
		}
	},
	Does:  stage.Each(dsp.Notch.Apply),
	Reach: dsp.Notch.Reach,
}

var reference = stage.Def[dsp.Reference]{
	Name:   "reference",
	Help:   "at each moment, subtract the average of the channels from them all, or their median, or one of them",
	Traits: stage.Traits{Rank: 2},
	Options: func(o *dsp.Reference) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.To, "to", 1, maxSide, "what to subtract; a number is a channel, counted from 1").
				Or("average", dsp.ToAverage).Or("median", dsp.ToMedian),
		}
	},
	Does:  stage.Each(dsp.Reference.Apply),
	Reach: stage.Instant[dsp.Reference],
}

var baseline = stage.Def[dsp.Baseline]{
	Name:     "baseline",
	Help:     "subtract from each channel its mean over the start of the epoch",
	Traits:   stage.Traits{Rank: 2},
	Defaults: dsp.Baseline{To: 0.1},
	Options: func(o *dsp.Baseline) []stage.Binding {
		const longest = 1e9 // seconds
		return []stage.Binding{
			stage.Number(&o.From, "from", 0, longest, "seconds from the epoch's start, not from its event"),
			stage.Number(&o.To, "to", 0, longest, "likewise; the time sample there is included"),
			rateOption(&o.Rate),
		}
	},
	Does: stage.Each(dsp.Baseline.Apply),
}

var duration = stage.Def[dsp.Duration]{
	Name:     "duration",
	Help:     "stretch a signal that is too short for a later stage, or shrink one that is too long; others pass",
	Traits:   stage.Traits{Rank: 2},
	Defaults: dsp.Duration{Least: 2},
	Options: func(o *dsp.Duration) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.Least, "least", 1, maxSide, "the fewest time samples"),
			stage.Whole(&o.Most, "most", 1, maxSide, "the most").Or("any", 0),
		}
	},
	Does: stage.Each(dsp.Duration.Apply),
}

var dither = stage.Def[none]{
	Name:   "dither",
	Help:   "add a faint pattern to a signal that is wholly flat, which cov would refuse; others pass",
	Traits: stage.Traits{Rank: 2},
	Does:   stage.Plain(dsp.Dither),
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

var envelope = stage.Def[dsp.Envelope]{
	Name:     "envelope",
	Help:     "the logarithm of each channel's root mean square about its mean, in steps of time",
	Traits:   stage.Traits{Rank: 2},
	Defaults: dsp.Envelope{Steps: 5},
	Options: func(o *dsp.Envelope) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.Steps, "steps", 1, maxSide, "overlapping stretches of time"),
			stage.Switch(&o.Relative, "relative", "subtract the mean of the result, which takes the gain out"),
		}
	},
	Does: stage.Each(dsp.Envelope.Apply),
}

var peaks = stage.Def[dsp.Peaks]{
	Name:     "peaks",
	Help:     "each channel's power spectrum over its running median, which shows steady tones of unknown pitch",
	Traits:   stage.Traits{Rank: 2, Gain: stage.RemovesGain},
	Defaults: dsp.Peaks{Lo: 5, Hi: 45, Resolution: 1},
	Options: func(o *dsp.Peaks) []stage.Binding {
		return []stage.Binding{
			stage.Number(&o.Lo, "lo", 0, highestHertz, "the lowest frequency to keep, in hertz"),
			stage.Number(&o.Hi, "hi", lowestHertz, highestHertz, "the highest"),
			stage.Number(&o.Resolution, "resolution", lowestHertz, highestHertz, "hertz between bins"),
			rateOption(&o.Rate),
		}
	},
	Does: stage.Each(dsp.Peaks.Apply),
}

// signalStages work on recordings of channels through time.
var signalStages = []stage.Definition{
	iq, center, bandpass, bank, notch, reference, baseline, clip, duration, dither, whiten, xdawn,
	envelope, peaks, stft,
}
