package data

import (
	"math"
	"slices"

	"github.com/subtend/subtend/nd"
)

// withoutPadding cuts off the NaN with which a short recording was padded, at either end, to fit a stack.
// Padding fills every channel, and lies along time: a dead channel, or a missing feature, is still a fault.
func withoutPadding(a nd.Array) nd.Array {
	const shortestPadded = 8 // a shorter axis is one of channels
	if len(a.Re) == 0 || !math.IsNaN(a.Re[0]) && !math.IsNaN(a.Re[len(a.Re)-1]) || a.CheckShape() != nil {
		return a
	}
	if len(a.Shape) == 1 && (len(a.Re) < shortestSignal || a.Axis(0).Names != nil) {
		return a
	}
	for axis, size := range a.Shape {
		mayBeTime := size == slices.Max(a.Shape) || size > severalChannels || len(a.Shape) > 2 && axis == 0
		if a.StatesTime() {
			mayBeTime = axis == a.TimeAxis()
		}
		if !mayBeTime || size < shortestPadded {
			continue
		}
		if lo, hi := filledPart(a, axis); lo < hi && hi-lo < size {
			return a.Along(axis, nd.Range(hi)[lo:])
		}
	}
	return a
}

// filledPart returns the first entry along an axis that has a number in it, and the one after the last.
func filledPart(a nd.Array, axis int) (lo, hi int) {
	stride, _ := nd.Count(a.Shape[axis+1:]...)
	lo = a.Shape[axis]
	for i, v := range a.Re {
		if !math.IsNaN(v) {
			entry := i / stride % a.Shape[axis]
			lo, hi = min(lo, entry), max(hi, entry+1)
		}
	}
	return lo, hi
}

// withoutHoles returns a copy with 0 in place of each value that is not finite.
func withoutHoles(a nd.Array) nd.Array {
	a = a.Clone()
	for _, part := range [][]float64{a.Re, a.Im} {
		for i, v := range part {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				part[i] = 0
			}
		}
	}
	return a
}
