package dsp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Envelope describes a signal by the logarithm of each channel's root mean square about its mean, in steps of time.
type Envelope struct {
	Steps    int  // which overlap, so that a small delay changes little
	Relative bool // subtract the mean of all those logarithms, which takes the gain out
}

// Apply returns channels x steps.
func (e Envelope) Apply(a nd.Array) (nd.Array, error) {
	signal, err := centredChannels(a)
	if err != nil {
		return a, err
	}
	if _, err := nd.Count(signal.Rows, e.Steps); err != nil || e.Steps < 1 {
		return a, cmp.Or(err, errors.New("it needs a step"))
	}
	peaks := channelPeaks(signal)
	for i, v := range signal.Data {
		share := v / peaks[i/signal.Cols]
		signal.Data[i] = share * share
	}
	taps := triangleTaps(signal.Cols, e.Steps)
	if e.Steps == 1 {
		taps = []tap{{weights: slices.Repeat([]float64{1 / float64(signal.Cols)}, signal.Cols)}}
	}
	logs := filterAxis(signal.Data, signal.Cols, 1, taps)
	for i, power := range logs {
		logs[i] = math.Log(peaks[i/e.Steps]) + math.Log(max(power, quietest*quietest))/2
	}
	if e.Relative {
		RemoveMean(logs)
	}
	return nd.Real(logs, signal.Rows, e.Steps).WithRoles(nd.Channel, nd.Time), nil
}

// quietest is an amplitude's floor, as a share of its own channel's peak, since channels may differ in their units.
const quietest = 1e-6

// channelPeaks returns the largest size in each centred channel. A flat one takes that of the faintest other.
func channelPeaks(signal *nd.Matrix) []float64 {
	const silence = 1e-30 // where all are flat
	peaks, faintest := make([]float64, signal.Rows), 0.0
	for channel := range peaks {
		peaks[channel] = linalg.MaxAbs(signal.Row(channel))
		if peak := peaks[channel]; peak > 0 {
			faintest = min(cmp.Or(faintest, peak), peak)
		}
	}
	for channel, peak := range peaks {
		peaks[channel] = cmp.Or(peak, faintest, silence)
	}
	return peaks
}

// centredChannels returns a copy of a real signal, with each channel's mean removed.
func centredChannels(a nd.Array) (*nd.Matrix, error) {
	signal, err := Channels(a)
	if err != nil {
		return nil, err
	}
	signal = signal.Clone()
	for channel := range slices.Chunk(signal.Data, signal.Cols) {
		RemoveMean(channel)
	}
	return signal, nil
}

// Peaks describes a signal by how far each frequency stands above its neighbours, which
// shows steady tones of unknown pitch, and hides the gain and the slope of the spectrum.
//
// The spectrum is Welch's: the mean power under Hann windows that overlap by three quarters.
// Each bin is divided by the median of the nine about it, which are mirrored at the ends.
type Peaks struct {
	Lo, Hi     float64 // the frequencies to keep, in hertz
	Resolution float64 // hertz between bins; a window lasts 1 over this
	Rate       float64 // 0 means the signal's own
}

// Apply returns channels x frequencies.
func (p Peaks) Apply(a nd.Array) (nd.Array, error) {
	const overlaps, shortestWindow = 4, 16
	signal, err := centredChannels(a)
	if err != nil {
		return a, err
	}
	rate := cmp.Or(p.Rate, a.Rate)
	if rate == 0 {
		return a, noRate("peaks(rate=250)")
	}
	window := math.Round(rate / p.Resolution)
	if !(window >= shortestWindow && window <= float64(signal.Cols)) {
		const format = "a resolution of %g Hz takes windows of %g time samples, and from %d to its %d will do"
		return a, fmt.Errorf(format, p.Resolution, window, shortestWindow, signal.Cols)
	}
	// Bins are counted by the resolution that was asked for, so that a rate which wavers does not change their number.
	first, last := math.Round(p.Lo/p.Resolution), math.Round(p.Hi/p.Resolution)
	if !(first >= 0 && first <= last && last <= window/2) {
		const format = "the frequencies must lie between 0 and %g Hz, half the sample rate, and within lo < hi"
		return a, fmt.Errorf(format, rate/2)
	}
	out := nd.NewMatrix(signal.Rows, int(last-first)+1)
	for channel := range signal.Rows {
		power, err := STFT{Window: int(window), Hop: int(window) / overlaps}.totalPower(signal.Row(channel))
		if err != nil {
			return a, err
		}
		for k := range out.Cols {
			out.Set(channel, k, prominence(power, int(first)+k))
		}
	}
	return out.Array().WithRoles(nd.Channel, nd.Column), nil
}

// totalPower returns each bin's power summed over time, for x scaled in place to a peak of 1.
func (s STFT) totalPower(x []float64) ([]float64, error) {
	simd.Scale(1/max(linalg.MaxAbs(x), 1e-300), x)
	channel := nd.Real(x)
	bins, steps, err := s.shape(channel)
	if err != nil {
		return nil, err
	}
	power := make([]float64, bins)
	return power, s.each(channel, bins, steps, func(_ int, re, im []float64) {
		for f := range power {
			power[f] += re[f]*re[f] + im[f]*im[f]
		}
	})
}

// prominence returns a bin's power over the median about it. It is 1 in silence, and bounded for a pure tone.
func prominence(power []float64, bin int) float64 {
	const reach, highest, silence = 4, 100, 1e-18
	var near [2*reach + 1]float64
	for k := range near {
		at := bin + k - reach
		at = max(at, -at)
		near[k] = power[min(at, 2*(len(power)-1)-at)]
	}
	return min((power[bin]+silence)/(linalg.Median(near[:])+silence), highest)
}
