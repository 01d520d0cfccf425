package dsp

import (
	"fmt"
	"math"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// mapRoles are the axes of range-Doppler frames, as this package gives them.
var mapRoles = []nd.Role{nd.Time, nd.Channel, nd.RangeBin, nd.Doppler}

// asMaps returns time x channel x range x doppler.
func asMaps(a nd.Array) (nd.Array, error) {
	if err := a.CheckShape(); err != nil {
		return a, err
	}
	maps, ok := withAxes(a, mapRoles)
	if !ok {
		const format = "it is %s, whose axes are %s, and range and doppler are needed among them; " +
			"name them with --axes, or put rangedoppler first"
		return a, fmt.Errorf(format, a, nd.RolesText(a.Roles(), ", "))
	}
	return maps, nil
}

// Declutter keeps what stands out of range-Doppler frames. The level of a cell is its value, linear or in
// decibels, or its magnitude if it is complex. Each level loses its cell's median over time, which is
// the echo of whatever stands still, or else the top of its channel's noise if that is more.
type Declutter struct {
	KeepStill bool // subtract only the noise
}

// Apply returns time x channel x range x doppler, with levels from 0 to 1. Complex cells keep their phase.
func (o Declutter) Apply(a nd.Array) (nd.Array, error) {
	maps, err := asMaps(a)
	if err != nil {
		return a, err
	}
	levels := levelsOf(maps)
	background := o.background(levels, maps.Shape[0], maps.Shape[1])
	excess := make([]float64, len(levels))
	for at := 0; at < len(levels); at += len(background) {
		f64.Sub(excess[at:][:len(background)], levels[at:], background)
	}
	f64.Clamp(excess, excess, 0, math.MaxFloat64)
	if peak := f64.Max(excess); peak > 0 {
		simd.Scale(1/max(peak, 1e-300), excess)
	}
	if !maps.IsComplex() {
		return maps.WithValues(excess), nil
	}
	for i, level := range levels {
		if level > 0 {
			excess[i] /= level
		}
	}
	return maps.Map(maps.Shape, func(x []float64) []float64 {
		out := make([]float64, len(x))
		f64.Mul(out, x, excess)
		return out
	}), nil
}

// levelsOf returns the values of a real array, and the magnitudes of a complex one.
func levelsOf(a nd.Array) []float64 {
	if !a.IsComplex() {
		return a.Re
	}
	peak := max(f64.MaxAbs(a.Re), f64.MaxAbs(a.Im), 1e-300) // keeps the squares in range
	scale := 1 / peak
	levels := make([]float64, len(a.Re))
	for i := range levels {
		re, im := scale*a.Re[i], scale*a.Im[i]
		levels[i] = peak * math.Sqrt(re*re+im*im)
	}
	return levels
}

// background returns the level to subtract from each cell of a frame.
func (o Declutter) background(levels []float64, frames, channels int) []float64 {
	const framesForNoise = 4
	background := make([]float64, len(levels)/frames)
	cells := len(background) / channels
	for channel := range channels {
		var some []float64
		peak := math.Inf(-1)
		for t := range frames {
			own := levels[t*len(background)+channel*cells:][:cells]
			peak = max(peak, f64.Max(own))
			if t%max(1, frames/framesForNoise) == 0 {
				some = append(some, own...)
			}
		}
		own := background[channel*cells:][:cells]
		f64.AddScalar(own, own, topOfNoise(some, peak))
	}
	if o.KeepStill {
		return background
	}
	histories := (&nd.Matrix{Rows: frames, Cols: len(background), Data: levels}).T()
	for cell, noise := range background {
		background[cell] = max(noise, linalg.Select(histories.Row(cell), (frames-1)/2))
	}
	return background
}

// topOfNoise returns a level that little of the noise passes, from levels that are mostly noise. It reorders them.
// Of Rayleigh noise it leaves 3% in magnitudes, and 0.4% in decibels. The peak bounds it where echoes fill the map:
//
//	median + min(3 (upper quartile − median), (peak − median) / 2)
func topOfNoise(levels []float64, peak float64) float64 {
	const spreads = 3
	last := len(levels) - 1
	quartile := linalg.Select(levels, 3*last/4)
	median := linalg.Select(levels, last/2)
	return median + min(spreads*(quartile-median), (peak-median)/2)
}
