package dsp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"

	"github.com/subtend/subtend/nd"
)

// Bandpass is a Butterworth filter run forwards and then backwards, so that it shifts
// no phase. It matches scipy's butter and sosfiltfilt. Frequencies are in hertz.
type Bandpass struct {
	Lo, Hi float64
	Order  int     // of each edge in one pass; 0 means 4
	Rate   float64 // 0 means the signal's own
	// Bands, above 1, spreads as many bands from Lo to Hi, and stacks their outputs as channels.
	Bands int
	Width float64 // of each of those; 0 makes them meet
}

// Apply filters each channel.
func (b Bandpass) Apply(a nd.Array) (nd.Array, error) {
	return applyFilters(a, b.Rate, b.design)
}

// Reach returns how many time samples on each side of a moment bear on the result.
func (b Bandpass) Reach(rate float64) (before, after int) {
	return reachOf(cmp.Or(b.Rate, rate), b.design)
}

func (b Bandpass) design(rate float64) (filters []cascade, err error) {
	order, bands := cmp.Or(b.Order, usualOrder), max(1, b.Bands)
	width := cmp.Or(b.Width, (b.Hi-b.Lo)/float64(bands))
	if rate == 0 {
		return nil, noRate(fmt.Sprintf("bandpass(lo=%g, hi=%g, rate=250)", b.Lo, b.Hi))
	}
	edgesFit := 0 < b.Lo && b.Lo < b.Hi && b.Hi < rate/2
	if !(edgesFit && width > 0 && width <= b.Hi-b.Lo) || order < 1 || order > MaxFilterOrder {
		const format = "the bands must lie between 0 and %g Hz, half the sample rate, and within lo < hi"
		return nil, fmt.Errorf(format, rate/2)
	}
	if bands == 1 {
		width = b.Hi - b.Lo
	}
	for band := range bands {
		lo := b.Lo + (b.Hi-b.Lo-width)*float64(band)/float64(max(1, bands-1))
		filters = append(filters, butterworth(order, lo/rate, (lo+width)/rate))
	}
	return filters, nil
}

// MaxFilterOrder is the highest order of a Butterworth filter.
const MaxFilterOrder = 16

const usualOrder = 4

// Bank is a narrow Bandpass about each of some frequencies, with the outputs stacked as channels.
type Bank struct {
	Centres   [8]float64 // in hertz; those that are 0 are not used
	Width     float64    // of each band
	Harmonics int        // multiples of each centre, with itself as the first, as far as they fit under half the rate
	Order     int        // of each edge in one pass
	Rate      float64    // 0 means the signal's own
}

// Apply gives all the channels in the first band, then all in the next. A centre's harmonics follow it.
func (b Bank) Apply(a nd.Array) (nd.Array, error) {
	return applyFilters(a, b.Rate, b.design)
}

// Reach returns how many time samples on each side of a moment bear on the result.
func (b Bank) Reach(rate float64) (before, after int) {
	return reachOf(cmp.Or(b.Rate, rate), b.design)
}

func (b Bank) design(rate float64) (filters []cascade, err error) {
	if rate == 0 {
		return nil, noRate("bank(f1=20, f2=30, rate=250)")
	}
	for _, centre := range b.Centres {
		for harmonic := 1; centre != 0 && harmonic <= max(1, b.Harmonics); harmonic++ {
			middle := centre * float64(harmonic)
			band := Bandpass{Lo: middle - b.Width/2, Hi: middle + b.Width/2, Order: b.Order}
			if harmonic > 1 && band.Hi >= rate/2 {
				break
			}
			filter, err := band.design(rate)
			if err != nil {
				const format = "the band from %g to %g Hz must lie between 0 and %g Hz, half the sample rate"
				return nil, fmt.Errorf(format, band.Lo, band.Hi, rate/2)
			}
			filters = append(filters, filter...)
		}
	}
	if filters == nil {
		return nil, errors.New("it needs frequencies, as in bank(f1=20, f2=30)")
	}
	return filters, nil
}

// butterworth moves the analogue low-pass poles to the band, s → (s² + ω₀²)/(B s),
// and then into the unit circle, z = (1 + s)/(1 − s). Edges are in cycles a sample.
func butterworth(order int, lo, hi float64) (c cascade) {
	lo, hi = math.Tan(math.Pi*lo), math.Tan(math.Pi*hi)
	add := func(p, q complex128) {
		zp, zq := (1+p)/(1-p), (1+q)/(1-q)
		gain := (hi - lo) / real((1-p)*(1-q))
		c = append(c, section{b0: gain, b2: -gain, a1: -real(zp + zq), a2: real(zp * zq)})
	}
	for k := range (order + 1) / 2 {
		half := cmplx.Rect((hi-lo)/2, math.Pi*(0.5+(float64(k)+0.5)/float64(order)))
		root := cmplx.Sqrt(half*half - complex(lo*hi, 0))
		if 2*k+1 == order { // the real pole gives one pair
			add(half+root, half-root)
		} else {
			add(half+root, cmplx.Conj(half+root))
			add(half-root, cmplx.Conj(half-root))
		}
	}
	return c
}
