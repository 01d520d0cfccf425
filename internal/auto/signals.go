package auto

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/survey"
)

// The views of signals. They are many, since nothing but the labels can tell a gesture from
// an evoked response or a rhythm. Those that prove to be of no use are dropped: see sift.go.

const (
	mostLags             = 7
	shortestForEvoked    = 64      // time samples, under which the plain waveform is as good
	shortestForFilter    = 32      // time samples, which is more than a band-pass filter pads with
	mostValuesKept       = 1 << 15 // of each sample, for the stages that are fitted on signals in every fold
	mostChannelsForPeaks = 64
)

// A signal is what sizes the views of one.
type signal struct {
	channels         int
	length, shortest int     // time samples in the median one, and in the shortest that was seen
	rate             float64 // 0 if unknown
	isRagged         bool    // the lengths differ, so a sample that was not seen may be of any length
}

func signalViews(s survey.Summary, channels int) []view {
	length, shortest := lengths(s)
	x := signal{channels: channels, length: length, shortest: shortest, rate: s.Rate}
	x.isRagged = shortest < length || slices.Max(s.Varies) > 0
	views := slices.Concat(x.shapeViews(), x.amplitudeViews(), x.filterViews(), x.lagViews(), x.evokedViews())
	views = slices.Concat(views, x.whitenedViews(), x.bandViews(), x.sensorimotorViews(), x.peakViews())
	if shortest >= shortestForRhythm && channels <= mostChannelsInRhythm {
		views = append(views, x.needing(shortest/2, viewsThroughSpectrogram(s)[:2]...)...)
	}
	return views
}

// needing readies some views, which take no fewer than so many time samples, for a sample that is shorter.
func (x signal) needing(length int, views ...view) []view {
	if !x.isRagged {
		return views
	}
	return after(fmt.Sprintf("duration(least=%d) | ", length), views...)
}

// atMost shortens the signals for a view, if they are longer than that.
func (x signal) atMost(length int, v view) []view {
	if x.length <= length {
		return []view{v}
	}
	return after(fmt.Sprintf("resize(cols=%d) | ", length), v)
}

// steps returns a length to stretch the signals to, for a view of their course.
func (x signal) steps() int { return powerOfTwo(float64(x.length), 8, 128) }

// waveformSteps is steps for a view that keeps every value.
func (x signal) waveformSteps() int {
	return min(x.steps(), powerOfTwo(waveformValues/float64(x.channels), 8, 128))
}

func (x signal) seconds() float64 { return float64(x.length) / x.rate }

// logCovariance spells one out. A signal may well be flat throughout, as that of a sensor at rest is.
func logCovariance(options string) string { return "dither | cov(" + options + ") | logm" }

func withLags(lags, delay int) string {
	return logCovariance(fmt.Sprintf("lags=%d, delay=%d", lags, delay))
}

// shapeViews suit gestures, and series of any kind.
func (x signal) shapeViews() []view {
	longest := powerOfTwo(mostValuesKept/float64(x.channels), 256, 8192)
	views := x.atMost(longest, euclidean("%s | standardize", leadingStage))
	return append(views, euclidean("resize(cols=%d) | flat", x.waveformSteps()))
}

// amplitudeViews keep how strong each channel is, and how they vary together, as EMG needs.
func (x signal) amplitudeViews() []view {
	views := []view{euclidean("envelope(steps=4) | flat")}
	if x.channels > mostChannels || x.length < 2 {
		return views
	}
	moments := []view{euclidean("%s", logCovariance("ridge=1e-4, center=false"))}
	if x.channels > 1 {
		moments = append(moments, euclidean("dither | cov | logm"))
	}
	return append(views, x.needing(2, moments...)...)
}

// filterViews keep the signal's own rate if they can, as stretching would average its ripples away.
func (x signal) filterViews() []view {
	scales := max(2, min(6, bits.Len(uint(x.length))-3))
	views := []view{euclidean("gabor(rows=each, steps=1, scales=%d) | flat | standardize", scales)}
	if x.channels <= mostChannelsInSteps {
		views = append(views, euclidean("gabor(rows=each, steps=5, scales=%d) | flat", scales))
	}
	if x.length > longestUnstretched || x.shortest < x.length/2 {
		return after(fmt.Sprintf("resize(cols=%d) | ", powerOfTwo(float64(x.length), 16, longestUnstretched)), views...)
	}
	if x.isRagged {
		return after(fmt.Sprintf("duration(most=%d) | ", dsp.MaxGaborSide), views...)
	}
	return views
}

// lags returns as many delayed copies of the channels as a covariance has room for. It may be 0 or less.
func (x signal) lags() int { return min(mostLags, mostOrder/2/x.channels-1) }

// lagViews keep what follows what: from one time sample to the next, and over sixteenths of the whole.
func (x signal) lagViews() []view {
	const lengthInLags = 4 // a signal must be so many times as long as its lags
	short := x.length
	if x.isRagged {
		short /= 2
	}
	lags := min(x.lags(), short/lengthInLags)
	if lags <= 0 {
		return nil
	}
	views := x.needing(lengthInLags*lags, euclidean("%s", withLags(lags, 1)))
	if x.length >= shortestForLongLags {
		views = append(views, euclidean("resize(cols=%d) | %s", x.steps(), withLags(lags, x.steps()/16)))
	}
	return views
}

// evokedViews suit a small response that is locked to an event: the waveform under 20 Hz, less offsets and blinks.
func (x signal) evokedViews() []view {
	const stepsInSecond, longestUnshrunk = 40, 256
	if x.isRagged || x.length < shortestForEvoked {
		return nil
	}
	return x.atMost(longestUnshrunk, euclidean("clip | resize(cols=%d) | flat", x.stepsAt(stepsInSecond)))
}

// stepsAt returns the length of the waveform at about so many steps a second.
func (x signal) stepsAt(stepsInSecond float64) int {
	const assumedRate = 250 // for epochs that come without one
	return powerOfTwo(stepsInSecond*float64(x.length)/cmp.Or(x.rate, assumedRate), 8, x.waveformSteps())
}

// whitenedViews suit such a response under noise that the channels share: the waveform under 10 Hz, whitened.
// Of many channels, the smallest components hold little but each sensor's own noise. See also evoked.go.
func (x signal) whitenedViews() []view {
	const stepsInSecond, mostComponents, shortestWithRate = 20, 24, 16
	isLong := x.length >= shortestForEvoked || x.rate > 0 && x.length >= shortestWithRate
	if x.isRagged || !isLong || x.channels == 1 || x.channels > mostChannels {
		return nil
	}
	const format = "resize(cols=%d) | center | %s(dim=%d) | flat"
	return []view{euclidean(format, x.stepsAt(stepsInSecond), whiteningStage, min(x.channels, mostComponents))}
}

// A band is a range of frequencies.
type band struct{ lo, hi float64 }

var (
	// brainBands are delta, theta, alpha and beta, in hertz, and then the two that movement damps.
	brainBands   = []band{{1, 4}, {4, 8}, {8, 13}, {13, 30}, sensorimotor}
	sensorimotor = band{8, 30}
	// octaves hold other rhythms, an octave or so at a time, in cycles a time sample.
	octaves = []band{{0.015, 0.04}, {0.04, 0.09}, {0.09, 0.2}, {0.2, highestShare}}
)

const highestShare = 0.45 // of the rate, for the edge of a band

// holds reports whether a band in hertz lies under half the rate, and the signals last two of its periods.
func (x signal) holds(b band) bool {
	const fewestPeriods = 2
	return b.hi <= highestShare*x.rate && b.lo*x.seconds() >= fewestPeriods && x.length >= shortestForFilter
}

// bands returns the brain's bands that the signals hold, and the octaves that those leave uncovered.
// With no rate, they are in cycles a time sample.
func (x signal) bands() (bands []band) {
	covered := band{lo: math.Inf(1)}
	for _, b := range brainBands {
		if x.holds(b) {
			bands = append(bands, b)
			covered = band{min(covered.lo, b.lo), max(covered.hi, b.hi)}
		}
	}
	if x.length < shortestForBands {
		return bands
	}
	rate := cmp.Or(x.rate, 1)
	for _, octave := range octaves {
		b := band{rounded(octave.lo*rate, 3), rounded(octave.hi*rate, 3)}
		if middle := math.Sqrt(b.lo * b.hi); middle < covered.lo || middle > covered.hi {
			bands = append(bands, b)
		}
	}
	return bands
}

// filter spells out a band-pass filter. Its order is low, which keeps the delay of a live feed short.
func (x signal) filter(b band, options string) string {
	return fmt.Sprintf("bandpass(lo=%g, hi=%g, order=2%s, rate=%g)", b.lo, b.hi, options, cmp.Or(x.rate, 1))
}

// bandViews keep where among the channels each rhythm is strong.
func (x signal) bandViews() (views []view) {
	if x.channels == 1 || x.channels > mostOrder {
		return nil
	}
	for _, b := range x.bands() {
		views = append(views, euclidean("%s | dither | cov | tangent(mean=logeuclid)", x.filter(b, "")))
	}
	return x.needing(shortestForFilter, views...)
}

// sensorimotorViews suit imagined movement: the fine spectrum of that band, and how its power runs, whatever the gain.
func (x signal) sensorimotorViews() []view {
	if !x.holds(sensorimotor) {
		return nil
	}
	views := []view{euclidean("%s | envelope(relative=true) | flat", x.filter(sensorimotor, ", bands=2"))}
	delay := max(1, int(math.Round(x.rate/(2*sensorimotor.hi)))) // half a period of the top of the band
	lags := x.lags()
	if lags > 0 {
		views = append(views, euclidean("%s | %s", x.filter(sensorimotor, ""), withLags(lags, delay)))
	}
	return x.needing(max(shortestForFilter, 2*lags*delay), views...)
}

// peakViews suit steady tones of unknown pitch, as a flicker evokes.
func (x signal) peakViews() []view {
	const lowest, highest, leastRate = 5, 45, 50 // hertz
	if x.rate < leastRate || x.seconds() < 1 || x.channels > mostChannelsForPeaks {
		return nil
	}
	top := min(highest, math.Floor(highestShare*x.rate))
	return x.needing(int(math.Ceil(x.rate)), euclidean("peaks(lo=%d, hi=%g, rate=%g) | flat", lowest, top, x.rate))
}
