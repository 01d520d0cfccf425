package catalogue

import (
	"cmp"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/stage"
)

// A phrase is what one stage adds to the description of a view. Most stages fill only one field.
type phrase struct {
	measures string // what it measures, as in "local shapes", which may go on "of the spectrogram"
	alone    string // in place of that, if no other stage of the view measures anything
	leaves   string // what the view holds, if no stage at all measures anything
	how      string // a qualifier, as in "from 8 to 13 Hz"
}

// Words says what a view keeps of a sample, as in "local shapes of the spectrogram, timing evened out".
func Words(view []stage.Step) string {
	var measures, hows []string
	alone, leaves := "", "the values as they are"
	for _, step := range view {
		p := phraseOf(step)
		if p.measures != "" {
			measures, alone = append(measures, p.measures), p.alone
		}
		if p.how != "" {
			hows = append(hows, p.how)
		}
		leaves = cmp.Or(p.leaves, leaves)
	}
	if len(measures) == 1 && alone != "" {
		measures[0] = alone
	}
	slices.Reverse(measures)
	return strings.Join(append([]string{cmp.Or(strings.Join(measures, " of "), leaves)}, hows...), ", ")
}

// silent lists the stages that only tidy a sample or change its form, and so say nothing of what a view keeps.
var silent = strings.Fields(`transpose arrange tile iq center duration dither db log1p floor
	fmcw rangedoppler declutter points flat spd compress`)

// fixedPhrases is for the stages whose options do not change what they keep.
var fixedPhrases = map[string]phrase{
	"clip":        {how: "without offsets and spikes"},
	"whiten":      {how: "without the noise that channels share"},
	"xdawn":       {how: "where the classes' responses are strongest"},
	"recenter":    {how: "from each person's own mean"},
	"rocket":      {measures: "short patterns at many time scales"},
	"peaks":       {measures: "steady tones"},
	"stft":        {measures: "the spectrogram"},
	"hog":         {measures: "edge directions"},
	"subspace":    {measures: "the main directions", alone: "the main directions among the frames"},
	"bearing":     {measures: "how the bearing changes between antennas"},
	"moments":     {measures: "the spread of the points at each time and speed"},
	"extent":      {measures: "the gesture's size, speed and duration"},
	"standardize": {leaves: "the values, each on the same scale"},
	"logm":        {leaves: "the logarithms of the matrices"},
	"tangent":     {leaves: "how each matrix differs from their mean"},
}

// phrasesByOptions is for the others. Each is given a function that spells out an option.
var phrasesByOptions = map[string]func(option func(string) string) phrase{
	"resize": func(option func(string) string) phrase {
		if option("rows") == "same" {
			return phrase{leaves: "the waveform"}
		}
		return phrase{leaves: "the coarse outline"}
	},
	"bandpass": func(option func(string) string) phrase {
		unit := " Hz"
		if option("rate") == "1" { // which stands for an unknown rate
			unit = " cycles a time sample"
		}
		return phrase{how: "from " + option("lo") + " to " + option("hi") + unit}
	},
	"envelope": func(option func(string) string) phrase {
		how := when(option("relative"), "true", "at any gain")
		return phrase{measures: "each channel's strength over time", how: how}
	},
	"cov": func(option func(string) string) phrase {
		if option("lags") == "0" {
			how := when(option("center"), "false", "means included")
			return phrase{measures: "covariances", alone: "how the channels vary together", how: how}
		}
		return phrase{measures: "lagged covariances", alone: "what follows what", how: "at a lag of " + option("delay")}
	},
	"gabor": func(option func(string) string) phrase {
		how := "in " + option("steps") + " stretches of time"
		if option("rows") != "each" {
			return phrase{measures: "slopes and ripples"}
		}
		return phrase{measures: "ripples in each channel", how: cmp.Or(when(option("steps"), "1", "overall"), how)}
	},
	"cells": func(option func(string) string) phrase {
		if option("relative") == "true" {
			return phrase{measures: "local changes", how: "in " + option("steps") + " stretches of time"}
		}
		return phrase{measures: "local shapes"}
	},
	"focus": func(option func(string) string) phrase {
		time := map[string]string{"warp": "timing evened out", "span": "pauses cut off"}[option("time")]
		band := map[string]string{"warp": "speeds evened out", "span": "speeds scaled to fit"}[option("band")]
		return phrase{how: strings.Trim(time+", "+band, ", ")}
	},
	"profile": func(option func(string) string) phrase {
		rows := map[string]string{"doppler": "Doppler", "range": "range", "both": "Doppler and range"}[option("of")]
		return phrase{measures: rows + " over time", how: when(option("from"), "radar", "at the trained distance")}
	},
	"histogram": func(option func(string) string) phrase {
		over := cmp.Or(when(option("steps"), "1", "in the whole gesture"), "over time")
		return phrase{measures: "the points' speeds and places " + over}
	},
}

// when returns some words if an option has a certain value, and otherwise none.
func when(value, certain, words string) string {
	if value == certain {
		return words
	}
	return ""
}

// phraseOf takes the start of a stage's help, if the lists above do not have it.
func phraseOf(step stage.Step) phrase {
	if p, found := fixedPhrases[step.Name]; found {
		return p
	}
	if byOptions, found := phrasesByOptions[step.Name]; found {
		return byOptions(step.Value)
	}
	if slices.Contains(silent, step.Name) || step.Out.Point == nil { // the latter are distances and kernels
		return phrase{}
	}
	if step.In == step.Out {
		return phrase{how: "after " + step.Name}
	}
	clause := step.Help
	if end := strings.IndexAny(clause, ",;:"); end >= 0 {
		clause = clause[:end]
	}
	return phrase{measures: clause}
}
