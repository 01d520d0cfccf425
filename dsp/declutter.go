package dsp

import (
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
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
	KeepStill bool // subtract only the noise, as is done anyway with under three frames
}

// Apply returns time x channel x range x doppler, with levels from 0 to 1. Complex cells keep their phase.
func (o Declutter) Apply(a nd.Array) (nd.Array, error) {
	maps, err := asMaps(a)
	if err != nil {
		return a, err
	}
	levels := levelsOf(maps)
	background := o.background(levels, maps.Shape[0], maps.Shape[1])
	peak := 1e-300 // so that its reciprocal is finite
	excess := make([]float64, len(background))
	for frame := range slices.Chunk(levels, len(background)) {
		f64.Sub(excess, frame, background)
		peak = max(peak, f64.Max(excess))
	}
	out := maps.Map(maps.Shape, func(x []float64) []float64 { return make([]float64, len(x)) })
	for at := 0; at < len(levels); at += len(background) {
		for cell, least := range background {
			i := at + cell
			if levels[i] <= least {
				continue
			}
			out.Re[i] = (levels[i] - least) / peak
			if maps.IsComplex() {
				gain := out.Re[i] / levels[i]
				out.Re[i], out.Im[i] = gain*maps.Re[i], gain*maps.Im[i]
			}
		}
	}
	return out, nil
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
	const framesForNoise, fewestFramesForStill = 4, 3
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
	if !o.KeepStill && frames >= fewestFramesForStill {
		raiseToMedians(background, levels)
	}
	return background
}

// raiseToMedians raises each cell's background to its median level over time, or the lower of the middle two.
func raiseToMedians(background, levels []float64) {
	framesAbove := make([]int, len(background))
	for frame := range slices.Chunk(levels, len(background)) {
		for cell, level := range frame {
			if level > background[cell] {
				framesAbove[cell]++
			}
		}
	}
	history := make([]float64, len(levels)/len(background))
	for cell, count := range framesAbove {
		if 2*count <= len(history) { // as in most cells, the median is no higher
			continue
		}
		for t := range history {
			history[t] = levels[t*len(background)+cell]
		}
		background[cell] = linalg.Select(history, (len(history)-1)/2)
	}
}

// topOfNoise returns a level that little of the noise passes, from levels that are mostly noise.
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
