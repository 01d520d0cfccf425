package auto

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/survey"
)

// The thresholds that choose and size the views, each with the case that needs it.
const (
	// Values are linear intensities, and not decibels or a picture's levels, if they pass either of these.
	linearPeak    = 25  // times their median: a radar's clutter line
	largestInByte = 255 // mhomeges's counts, which have no such peak

	shortestForSpectrogram = 32  // time samples of I/Q: two windows of the shortest length
	shortestForBands       = 128 // time samples: two periods of the lowest band
	shortestForRhythm      = 256 // time samples of a real signal, for a spectrogram to add anything
	shortestForLongLags    = 32  // time samples, for delays of a sixteenth
	longestUnstretched     = 512 // time samples that the filters take at the signal's own rate
	longestAtOwnPace       = 256 // columns of a spectrogram, likewise

	mostChannels         = 256 // for a covariance: hdm05 has 93, and a row of pixels far more
	mostOrder            = 96  // of a covariance with lags or in bands, as the cost grows with its cube
	mostOrderForAIRMMean = 48  // past which that mean would be most of the work
	mostChannelsInSteps  = 32  // for filter energies in steps of time, which make a long vector
	mostChannelsInRhythm = 8   // for a spectrogram, which sums them
	waveformValues       = 2048

	smallSpectrogram     = 48 // rows, under which it is not stretched to the full size: mhomeges has 17
	fewestFramesToSpan   = 5  // the rank of the subspace
	windowsInSignal      = 12 // a spectrogram's window is this part of the median signal,
	windowsInShortest    = 3  // and at most this part of the shortest
	columnsInSpectrogram = 100
)

// A view is a chain to a point, and the distance between such points.
type view struct{ point, metric string }

// kernel follows each view. It is wide, as strangers lie far from the training samples.
const kernel = "gauss(width=1.4)"

// text spells the view out up to its kernel. recenter is the column to recentre by, if any.
func (v view) text(recenter string) string {
	if recenter != "" && v.metric != subspaceMetric {
		v.point += "recenter(by=" + recenter + ") | "
	}
	return v.point + v.metric + " | " + kernel
}

// after returns the views with a chain before each.
func after(chain string, views ...view) []view {
	views = slices.Clone(views)
	for i := range views {
		views[i].point = chain + views[i].point
	}
	return views
}

// A proposal is a name for the samples, and rival families of views.
type proposal struct {
	name     string
	families [][]view
}

func as(name string, families ...[]view) proposal { return proposal{name, families} }

func (p proposal) after(chain string) proposal {
	out := proposal{name: p.name}
	for _, views := range p.families {
		out.families = append(out.families, after(chain, views...))
	}
	return out
}

// proposalFor takes the summary of samples in the standard order. Each rival kind adds a family.
func proposalFor(kind data.Kind, rivals []data.Kind, s survey.Summary) (proposal, error) {
	p, err := proposalOfKind(kind, s)
	for _, rival := range rivals {
		switch rival {
		case data.IQ:
			p.name = "signals of two channels, perhaps I and Q"
		case data.Spectrogram:
			p.name += ", or spectrograms in decibels"
		case data.Signal:
			p.name += ", or signals"
		}
		other, otherErr := proposalOfKind(rival, s)
		p.families = append(p.families, other.families...)
		err = cmp.Or(err, otherErr)
	}
	return p, err
}

func proposalOfKind(kind data.Kind, s survey.Summary) (proposal, error) {
	switch kind {
	case data.SPD:
		return as("SPD matrices", spdViews("spd | ", s.Shape[0])), nil
	case data.Vector:
		return as("vectors", vectorViews("flat | ")), nil
	case data.Spectrogram:
		return ofSpectrograms(s), nil
	case data.Frames:
		return ofFrames(s), nil
	case data.RangeDoppler, data.Chirps, data.Points:
		return ofRadar(kind, s)
	}
	_, channels, _ := s.Typical().Dims()
	switch {
	case s.Complex || kind == data.IQ:
		return ofIQ(s), nil
	case channels == 1:
		return as("signals of one channel", signalViews(s, channels)), nil
	}
	return as(fmt.Sprintf("signals of %d channels", channels), signalViews(s, channels)), nil
}

// isLinear reports whether the values span too much for decibels or for a picture.
func isLinear(s survey.Summary) bool {
	return s.Complex || s.Negative == 0 && !s.PictureLevels && (s.Peak > linearPeak || s.Largest > largestInByte)
}

func ofSpectrograms(s survey.Summary) proposal {
	_, rows, cols := s.Typical().Dims()
	ofDecibels := after("floor | ", spectrogramViews(rows, cols)...)
	ofLinear := after(toDecibels, ofDecibels...)
	if s.Padded { // a plain db marks the zeros, so that floor finds the noise and not them
		ofLinear = after("db | ", ofDecibels...)
	}
	switch {
	case s.Complex:
		return as("complex spectrograms", ofLinear)
	case s.Negative > 0:
		return as("spectrograms in decibels", ofDecibels)
	case isLinear(s):
		return as("spectrograms of linear intensity", ofLinear)
	case s.PictureLevels:
		return as("pictures", ofDecibels)
	}
	return as("spectrograms, linear or logarithmic", ofDecibels, ofLinear)
}

func ofFrames(s survey.Summary) proposal {
	p := as("frames", motionViews(), imageSetViews(s))
	if isLinear(s) {
		p = p.after(toDecibels)
		p.name += " of linear intensity"
	}
	if len(s.Shape) > 3 {
		p = p.after("tile | ")
	}
	return p
}

func ofIQ(s survey.Summary) proposal {
	p := as("raw I/Q signals", viewsThroughSpectrogram(s))
	if _, shortest := lengths(s); shortest < shortestForSpectrogram {
		p = as("short complex signals", shortComplexViews())
	}
	if !s.Complex {
		p = p.after("iq | ")
	}
	return p
}
