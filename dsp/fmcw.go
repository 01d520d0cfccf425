package dsp

import (
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/nd"
)

// FMCW turns the chirps of a frequency-modulated radar into the slow-time signal of some range bins.
// With a chirp of bandwidth B, bin k lies at the range k c / 2B.
type FMCW struct {
	Bins int // how many neighbouring bins to keep
	// First is the nearest of them. Centred puts them where the most moves, in each recording.
	First       int
	KeepClutter bool // do not remove each bin's mean over time
}

// Apply takes chirps x channels x samples, samples x chirps, or a cube of frames, and returns a complex
// matrix with a row for each bin of each channel in turn, and a column for each chirp.
// The range transform has a Hann window. Real samples give half as many bins.
func (f FMCW) Apply(a nd.Array) (nd.Array, error) {
	a, err := asChirps(a)
	if err != nil {
		return a, err
	}
	chirps, channels, samples := a.Dims()
	bins := rangeBins(a)
	if chirps < 2 || f.Bins < 1 || f.First >= bins || samples > longestChirp {
		return a, fmt.Errorf("it has %d chirps of %d range bins, which do not hold the bins asked for", chirps, bins)
	}
	fast, err := newSpectrum(samples, false)
	if err != nil {
		return a, err
	}
	profiles := nd.Array{Shape: a.Shape, Re: make([]float64, len(a.Re)), Im: make([]float64, len(a.Re)), Rate: a.Rate}
	for at := 0; at < len(a.Re); at += samples {
		fast.load(a, at)
		fast.transform()
		copy(profiles.Re[at:], fast.re)
		copy(profiles.Im[at:], fast.im)
	}
	moving, _ := Center(profiles) // its shape is sound
	if !f.KeepClutter {
		profiles = moving
	}
	first, count := f.First, min(f.Bins, bins-max(0, f.First))
	if first < 0 {
		first = busiest(moving, bins, count)
	}
	kept := profiles.Map([]int{channels * count, chirps}, func(x []float64) (out []float64) {
		for row := range channels * count {
			for t := range chirps {
				out = append(out, x[(t*channels+row/count)*samples+first+row%count])
			}
		}
		return out
	})
	return kept.WithRoles(nd.Channel, nd.Time), nil
}

// longestChirp is the most samples that a chirp may have, and the most chirps that a frame may.
const longestChirp = 1 << 16

// rangeBins returns how many ranges the last axis of some chirps resolves.
func rangeBins(chirps nd.Array) int {
	_, _, samples := chirps.Dims()
	if chirps.IsComplex() {
		return samples
	}
	return samples/2 + 1
}

// asChirps returns chirps x channels x samples. The chirps of a cube's frames follow one another.
func asChirps(a nd.Array) (nd.Array, error) {
	if roles := a.Roles(); slices.Contains(roles, nd.Time) && slices.Contains(roles, nd.Chirp) {
		cube, err := asCube(a)
		if err != nil {
			return a, err
		}
		a = cube.Permute([]int{0, 2, 1, 3})
		a.Rate *= float64(a.Shape[1])
		a.Shape = []int{a.Shape[0] * a.Shape[1], a.Shape[2], a.Shape[3]}
		return a.WithRoles(nd.Chirp, nd.Channel, nd.Sample), nil
	}
	a, err := AlongTime(a)
	if err != nil {
		return a, err
	}
	switch len(a.Shape) {
	case 2:
		a = a.Permute([]int{1, 0})
		a.Shape = []int{a.Shape[0], 1, a.Shape[1]}
	case 3:
	default:
		return a, fmt.Errorf("it is %s, and chirps x channels x samples are needed", a)
	}
	a.Axes = nd.AxesOf(nd.Chirp, nd.Channel, nd.Sample)
	return a, nil
}

// busiest returns the first of count bins about the one with the most power.
func busiest(profiles nd.Array, bins, count int) int {
	power := make([]float64, profiles.Shape[2])
	for i, re := range profiles.Re {
		power[i%len(power)] += re*re + profiles.Im[i]*profiles.Im[i]
	}
	return max(0, min(f64.MaxIdx(power[:bins])-count/2, bins-count))
}

// hann returns the periodic Hann window.
func hann(n int) []float64 {
	w := make([]float64, n)
	for i := range w {
		w[i] = 0.5 - 0.5*math.Cos(2*math.Pi*float64(i)/float64(n))
	}
	return w
}
