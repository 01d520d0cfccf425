package dsp

import (
	"cmp"
	"fmt"
	"slices"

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
