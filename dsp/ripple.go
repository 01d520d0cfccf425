package dsp

import (
	"math"

	"github.com/subtend/subtend/internal/linalg"
)

// A ripple is a complex filter along one axis. One of frequency 0 only smooths, and has no imaginary part.
type ripple struct{ re, im band }

func (r ripple) bytes() int { return r.re.bytes() + r.im.bytes() }

// A wave says which ripple is meant.
type wave struct {
	direction
	inputs           int
	sigma, frequency float64
}

const (
	envelope = 0.9 // the Gaussian's deviation, over the scale
	cycles   = 0.3 // of the ripple, in one scale
)

// outputsOf keeps two outputs to a deviation.
func outputsOf(inputs int, sigma float64) int { return max(1, inputs/max(1, int(sigma/2))) }

var ripples cache[wave, ripple]

func (w wave) ripple() ripple {
	const nearlyZero = 1e-12 // as the cosine of a right angle is
	if math.Abs(w.frequency) < nearlyZero {
		w.frequency = 0
	}
	return ripples.get(w, newRipple)
}

// newRipple repeats the edge values outwards.
func newRipple(w wave) (r ripple) {
	outputs, reach := outputsOf(w.inputs, w.sigma), int(4*w.sigma)
	span := func(k int) (first, last int) {
		centre := int(centreOf(k, w.inputs, outputs))
		return max(0, centre-reach), min(centre+reach+1, w.inputs-1)
	}
	r.re = newBand(w.direction, outputs, span)
	if w.frequency != 0 {
		r.im = newBand(w.direction, outputs, span)
	}
	shape := newRippleShape(w, reach)
	for k := range outputs {
		centre, fraction := math.Modf(centreOf(k, w.inputs, outputs))
		first, last := span(k)
		cutBefore, cutAfter := first-(int(centre)-reach), int(centre)+reach+1-last
		re, im := shape.at(fraction)
		r.re.set(k, first, folded(re, cutBefore, cutAfter))
		if w.frequency != 0 {
			r.im.set(k, first, folded(im, cutBefore, cutAfter))
		}
	}
	return r
}

// folded adds the weights that overhang each end to the last one within it.
func folded(weights []float64, before, after int) []float64 {
	end := len(weights) - after
	weights[before] += linalg.Total(weights[:before])
	weights[end-1] += linalg.Total(weights[end:])
	return weights[before:end]
}

// A rippleShape gives the weights of the inputs j from −reach to reach+1, for a centre a fraction f past input 0.
// With s for the Gaussian's deviation and ω for the angle from one input to the next, those are
//
//	w(j − f) = w(j) · exp(j f / s²) · exp(−f² / 2s² − iωf)
//	w(d) = exp(−d² / 2s² + iωd) / (s √2π)
type rippleShape struct {
	s, omega float64
	reach    int
	whole    []complex128 // w(j)
	re, im   []float64    // scratch
}

func newRippleShape(w wave, reach int) rippleShape {
	r := rippleShape{s: envelope * w.sigma, omega: 2 * math.Pi * w.frequency, reach: reach}
	for j := -reach; j <= reach+1; j++ {
		d := float64(j)
		height := math.Exp(-d*d/(2*r.s*r.s)) / (r.s * math.Sqrt(2*math.Pi))
		sin, cos := math.Sincos(r.omega * d)
		r.whole = append(r.whole, complex(height*cos, height*sin))
	}
	r.re, r.im = make([]float64, len(r.whole)), make([]float64, len(r.whole))
	return r
}

// at returns weights that hold until the next call.
func (r rippleShape) at(f float64) (re, im []float64) {
	if f == 0 {
		for j, w := range r.whole {
			r.re[j], r.im[j] = real(w), imag(w)
		}
		return r.re, r.im
	}
	variance := r.s * r.s
	sin, cos := math.Sincos(-r.omega * f)
	gain, growth := math.Exp(-(f/2+float64(r.reach))*f/variance), math.Exp(f/variance)
	for j, w := range r.whole {
		w *= complex(cos, sin)
		r.re[j], r.im[j] = gain*real(w), gain*imag(w)
		gain *= growth
	}
	return r.re, r.im
}
