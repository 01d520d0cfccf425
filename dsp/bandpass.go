package dsp

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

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
	a, err := AlongTime(a)
	if err != nil {
		return a, err
	}
	rate, order, bands := cmp.Or(b.Rate, a.Rate), cmp.Or(b.Order, 4), max(1, b.Bands)
	width := cmp.Or(b.Width, (b.Hi-b.Lo)/float64(bands))
	_, channels, length := a.Dims()
	pad := 3 * (2*order + 1)
	switch {
	case rate == 0:
		return a, fmt.Errorf("its file gives no sample rate; state it, as in bandpass(lo=%g, hi=%g, rate=250)", b.Lo, b.Hi)
	case !(0 < b.Lo && b.Lo < b.Hi && b.Hi < rate/2 && width > 0 && width <= b.Hi-b.Lo) || order < 1 || order > 16:
		return a, fmt.Errorf("the bands must lie between 0 and %g Hz, half the sample rate, and within lo < hi", rate/2)
	case len(a.Shape) > 2:
		return a, fmt.Errorf("it is %s, and a signal is a vector or a matrix", a)
	case length <= pad:
		return a, fmt.Errorf("it has %d time samples, and the filter needs more than %d%s", length, pad, transposeHint(a))
	}
	shape := a.Shape
	if bands == 1 {
		width = b.Hi - b.Lo
	} else {
		shape = []int{bands * channels, length}
	}
	if _, err := nd.Count(shape...); err != nil {
		return a, err
	}
	a.Rate = rate
	return a.Map(shape, func(x []float64) (out []float64) {
		for band := range bands {
			lo := b.Lo + (b.Hi-b.Lo-width)*float64(band)/float64(max(1, bands-1))
			filter := butterworth(order, lo/rate, (lo+width)/rate)
			for channel := range slices.Chunk(x, length) {
				out = append(out, filter.bothWays(channel, pad)...)
			}
		}
		return out
	}), nil
}

// A section is gain (1 − z⁻²) / (1 + a1 z⁻¹ + a2 z⁻²).
type section struct{ gain, a1, a2 float64 }

type cascade []section

// butterworth moves the analogue low-pass poles to the band, s → (s² + ω₀²)/(B s),
// and then into the unit circle, z = (1 + s)/(1 − s). Edges are in cycles a sample.
func butterworth(order int, lo, hi float64) (c cascade) {
	lo, hi = math.Tan(math.Pi*lo), math.Tan(math.Pi*hi)
	add := func(p, q complex128) {
		zp, zq := (1+p)/(1-p), (1+q)/(1-q)
		c = append(c, section{(hi - lo) / real((1-p)*(1-q)), -real(zp + zq), real(zp * zq)})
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

// bothWays extends x by its point reflection at each end, filters, and cuts the ends off.
func (c cascade) bothWays(x []float64, pad int) []float64 {
	n := len(x)
	y := slices.Concat(make([]float64, pad), x, make([]float64, pad))
	for k := 1; k <= pad; k++ {
		y[pad-k], y[pad+n-1+k] = 2*x[0]-x[k], 2*x[n-1]-x[n-1-k]
	}
	for range 2 {
		// No constant passes, so starting at rest from y − y[0] is starting in the steady state.
		first := y[0]
		for i := range y {
			y[i] -= first
		}
		for _, s := range c {
			var z1, z2 float64
			for i, v := range y {
				v *= s.gain
				y[i] = v + z1
				z1, z2 = z2-s.a1*y[i], -v-s.a2*y[i]
			}
		}
		slices.Reverse(y)
	}
	return y[pad : pad+n]
}
