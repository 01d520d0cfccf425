package catalogue

import (
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/stage"
)

// radarStages work on what a radar gives: chirps, range-Doppler frames, or detected points.
var radarStages = []stage.Definition{
	fmcw, rangeDoppler, declutter, profile, bearing,
	placePoints, histogram, moments, extent,
}

var fmcw = stage.Def[dsp.FMCW]{
	Name:     "fmcw",
	Help:     "from an FMCW radar's chirps to the slow-time signal of a few range bins, for stft",
	Defaults: dsp.FMCW{Bins: 8, First: dsp.Centred},
	Options: func(o *dsp.FMCW) []stage.Binding {
		return []stage.Binding{
			stage.Whole(&o.Bins, "bins", 1, 1<<16, "neighbouring range bins to keep"),
			stage.Whole(&o.First, "first", 0, 1<<16, "the nearest of them; auto follows what moves most").
				Or("auto", dsp.Centred),
			clutter(&o.KeepClutter),
		}
	},
	Does: stage.Each(dsp.FMCW.Apply),
}

func clutter(keep *bool) stage.Binding {
	return stage.Choice(keep, "clutter", "what stands still").Or("remove", false).Or("keep", true)
}

var rangeDoppler = stage.Def[dsp.RangeDoppler]{
	Name: "rangedoppler",
	Help: "from an FMCW radar's chirps to a complex map of range against Doppler, for each frame and antenna",
	Options: func(o *dsp.RangeDoppler) []stage.Binding {
		const chirpsHelp = "in each map; a capture that has no frames needs a number"
		return []stage.Binding{
			stage.Whole(&o.Chirps, "chirps", 2, 1<<16, chirpsHelp).Or("frame", 0),
			stage.Choice(&o.Rectangular, "window", "over each chirp, and over the chirps of a map").
				Or("hann", false).Or("none", true),
			clutter(&o.KeepClutter),
		}
	},
	Does: stage.Each(dsp.RangeDoppler.Apply),
}

var declutter = stage.Def[dsp.Declutter]{
	Name:    "declutter",
	Help:    "keep what stands out of range-Doppler frames, above the noise and above each cell's median over time",
	Traits:  stage.Traits{Gain: stage.RemovesGain},
	Options: func(o *dsp.Declutter) []stage.Binding { return []stage.Binding{clutter(&o.KeepStill)} },
	Does:    stage.Each(dsp.Declutter.Apply),
}

var profile = stage.Def[dsp.Profile]{
	Name:   "profile",
	Help:   "from range-Doppler frames to Doppler against time, range against time, or both",
	Traits: stage.Traits{Gain: stage.RemovesGain},
	Options: func(o *dsp.Profile) []stage.Binding {
		return []stage.Binding{
			stage.Choice(&o.Of, "of", "what the rows are; both puts range under Doppler").
				Or("doppler", dsp.DopplerSide).Or("range", dsp.RangeSide).Or("both", dsp.BothSides),
			stage.Whole(&o.Bins, "bins", 1, 4096, "rows of each profile").Or("same", 0),
			stage.Choice(&o.FromRadar, "from", "where range is measured from").Or("gesture", false).Or("radar", true),
			stage.Choice(&o.EachChannel, "channels", "add their powers, or stack the profiles of each").
				Or("sum", false).Or("each", true),
		}
	},
	Does: stage.Each(dsp.Profile.Apply),
}

var bearing = stage.Def[dsp.Bearing]{
	Name:     "bearing",
	Help:     "how the phase between neighbouring antennas changes in a gesture, or their balance if the maps are real",
	Traits:   stage.Traits{Gain: stage.RemovesGain},
	Defaults: dsp.Bearing{Steps: 6},
	Options:  func(o *dsp.Bearing) []stage.Binding { return []stage.Binding{stepsOfGesture(&o.Steps)} },
	Does:     stage.Each(dsp.Bearing.Apply),
}

func stepsOfGesture(steps *int) stage.Binding {
	return stage.Whole(steps, "steps", 1, 256, "of time, each with the same share of the gesture")
}

var placePoints = stage.Def[dsp.Points]{
	Name:   "points",
	Help:   "weigh a radar's points, and measure them from the gesture's own centre, in its own size, speed and time",
	Traits: stage.Traits{Rank: 2, Gain: stage.RemovesGain},
	Options: func(o *dsp.Points) []stage.Binding {
		const depthHelp = "a point's range, which errors of angle do not blur, or its coordinate as given"
		return []stage.Binding{stage.Choice(&o.Cartesian, "depth", depthHelp).Or("range", false).Or("given", true)}
	},
	Does: stage.Each(dsp.Points.Apply),
}

var histogram = stage.Def[dsp.Histogram]{
	Name:     "histogram",
	Help:     "after points: the roots of smooth histograms over Doppler and position, with a column for each step",
	Traits:   stage.Traits{Rank: 2},
	Defaults: dsp.Histogram{Steps: 6, Speeds: 4, Bins: 6, Axes: 1},
	Options: func(o *dsp.Histogram) []stage.Binding {
		return []stage.Binding{
			stepsOfGesture(&o.Steps),
			bandsOfDoppler(&o.Speeds),
			stage.Whole(&o.Bins, "bins", 1, 32, "along each of x, y and z"),
			stage.Whole(&o.Axes, "axes", 0, 3, "of those in each histogram: 1 gives x, y and z, and 2 xy, xz and yz"),
		}
	},
	Does: stage.Each(dsp.Histogram.Apply),
}

func bandsOfDoppler(speeds *int) stage.Binding {
	return stage.Whole(speeds, "speeds", 1, 64, "bands of Doppler, if the points have it")
}

var moments = stage.Def[geom.Moments]{
	Name:     "moments",
	Help:     "after points: the logarithm of the second moments of position and strength, in each step and speed",
	Traits:   stage.Traits{Rank: 2},
	Defaults: geom.Moments{Steps: 5, Speeds: 3},
	Options: func(o *geom.Moments) []stage.Binding {
		return []stage.Binding{stepsOfGesture(&o.Steps), bandsOfDoppler(&o.Speeds)}
	},
	Does: stage.Each(geom.Moments.Of),
}

var extent = stage.Def[none]{
	Name:   "extent",
	Help:   "what the stage points takes out of a radar's points: the logarithms of their size, speed and duration",
	Traits: stage.Traits{Rank: 2},
	Does:   stage.Plain(dsp.Extent),
}
