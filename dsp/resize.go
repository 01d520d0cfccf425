package dsp

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Centred, as a Box's Top or Left, puts the box in the middle.
const Centred = -1

// A Box is a part of a matrix, or of every frame. A size of 0 reaches to the edge.
type Box struct{ Top, Left, Rows, Cols int }

// Crop returns the part of a that lies in the box.
func Crop(a nd.Array, box Box) (nd.Array, error) {
	a, err := framesFirst(a)
	if err != nil {
		return a, err
	}
	frames, rows, cols := a.Dims()
	top, height := span(box.Top, box.Rows, rows)
	left, width := span(box.Left, box.Cols, cols)
	if height <= 0 || width <= 0 {
		return a, fmt.Errorf("it is %s, and the box lies outside it", a)
	}
	shape := slices.Clone(a.Shape)
	last := len(shape) - 1
	shape[last] = width
	if last > 0 {
		shape[last-1] = height
	}
	return a.Map(shape, func(x []float64) []float64 {
		out := make([]float64, 0, frames*height*width)
		for f := range frames {
			for r := range height {
				out = append(out, x[(f*rows+top+r)*cols+left:][:width]...)
			}
		}
		return out
	}), nil
}

// span fits a run of size entries from start into length entries.
func span(start, size, length int) (int, int) {
	size = min(cmp.Or(size, length), length)
	if start < 0 {
		start = length/2 - size/2 // keeps zero Doppler at row size/2
	}
	return start, min(size, length-start)
}

// Resize stretches a to the given size; 0 leaves an axis as it is. It interpolates
// linearly, with a wider triangle when it shrinks, so that detail is averaged and not skipped.
func Resize(a nd.Array, frames, rows, cols int) (nd.Array, error) {
	a, err := framesFirst(a)
	if err != nil {
		return a, err
	}
	switch axes := len(a.Shape); {
	case frames != 0 && axes < 3:
		return a, fmt.Errorf("it is %s, which has no frames", a)
	case rows != 0 && axes < 2:
		return a, fmt.Errorf("it is %s, which has no rows", a)
	}
	last := len(a.Shape) - 1
	for _, to := range []struct{ axis, size int }{{0, frames}, {last - 1, rows}, {last, cols}} {
		if to.size == 0 {
			continue
		}
		if a, err = resizeAxis(a, to.axis, to.size); err != nil {
			return a, err
		}
	}
	return a, nil
}

func resizeAxis(a nd.Array, axis, size int) (nd.Array, error) {
	from, shape := a.Shape[axis], slices.Clone(a.Shape)
	shape[axis] = size
	if _, err := nd.Count(shape...); err != nil {
		return a, err
	}
	inner, _ := nd.Count(shape[axis+1:]...)
	taps := triangleTaps(from, size)
	out := a.Map(shape, func(x []float64) []float64 { return filterAxis(x, from, inner, taps) })
	if axis == a.TimeAxis() {
		out.Rate *= float64(size) / float64(from)
	}
	return out, nil
}

// A tap makes one output from the inputs that begin at start.
type tap struct {
	start   int
	weights []float64
}

// centreOf is where output i of to lies among from inputs.
func centreOf(i, from, to int) float64 { return (float64(i)+0.5)*float64(from)/float64(to) - 0.5 }

func triangleTaps(from, to int) (taps []tap) {
	for i := range to {
		taps = append(taps, triangleTap(from, centreOf(i, from, to), float64(from)/float64(to)))
	}
	return taps
}

func triangleTap(n int, centre, radius float64) tap {
	radius = max(radius, 1)
	return newTap(n, centre, radius, func(d float64) float64 { return max(0, 1-math.Abs(d)/radius) })
}

func gaussianTaps(from, to int, sigma float64) []tap {
	sigma = max(sigma, 0.1)
	radius := 1 + 4*sigma
	bell := func(d float64) float64 { return math.Exp(-d * d / (2 * sigma * sigma)) }
	if from == to { // every offset is then a whole number, so each height is worked out once
		heights := make([]float64, min(from, int(radius)+1))
		for d := range heights {
			heights[d] = bell(float64(d))
		}
		bell = func(d float64) float64 { return heights[int(math.Abs(d)+0.5)] }
	}
	taps := make([]tap, to)
	for i := range taps {
		taps[i] = newTap(from, centreOf(i, from, to), radius, bell)
	}
	return taps
}

// newTap samples a filter about a centre among n inputs, and makes its weights sum to 1.
func newTap(n int, centre, radius float64, filter func(offset float64) float64) tap {
	centre = max(0, min(centre, float64(n-1)))
	lo, hi := max(0, int(math.Ceil(centre-radius))), min(n-1, int(centre+radius))
	weights := make([]float64, hi-lo+1)
	for j := range weights {
		weights[j] = filter(float64(lo+j) - centre)
	}
	simd.Scale(1/linalg.Total(weights), weights)
	return tap{lo, weights}
}

// filterAxis applies taps along an axis of length from, whose entries lie inner apart.
func filterAxis(x []float64, from, inner int, taps []tap) []float64 {
	out := make([]float64, len(x)/from*len(taps))
	dst := out
	for src := range slices.Chunk(x, from*inner) {
		for _, t := range taps {
			if inner == 1 {
				dst[0] = simd.Dot(t.weights, src[t.start:])
			} else {
				for j, w := range t.weights {
					simd.Axpy(w, src[(t.start+j)*inner:][:inner], dst)
				}
			}
			dst = dst[inner:]
		}
	}
	return out
}
