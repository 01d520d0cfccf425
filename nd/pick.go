package nd

import (
	"fmt"
	"slices"
	"strings"
)

// FindNames returns the place in all of each wanted channel.
// Case, and the spaces and dots that pad a name, do not count.
func FindNames(all, wanted []string) (places []int, err error) {
	for _, name := range wanted {
		at := slices.Index(all, name)
		if at < 0 {
			at = slices.IndexFunc(all, func(other string) bool {
				return strings.EqualFold(strings.Trim(other, " ."), strings.Trim(name, " ."))
			})
		}
		if at < 0 {
			return nil, fmt.Errorf("it has no channel %q; it has %.300s", name, strings.Join(all, ", "))
		}
		places = append(places, at)
	}
	return places, nil
}

// Along returns a copy of the given entries along one axis of a well-shaped array, in that order.
func (a Array) Along(axis int, places []int) Array {
	shape := slices.Clone(a.Shape)
	shape[axis] = len(places)
	inner := product(shape[axis+1:])
	out := a.Map(shape, func(x []float64) []float64 {
		part := make([]float64, 0, product(shape))
		for block := range slices.Chunk(x, a.Shape[axis]*inner) {
			for _, at := range places {
				part = append(part, block[at*inner:][:inner]...)
			}
		}
		return part
	})
	out.Axes = slices.Clone(a.Axes)
	if names := a.Axis(axis).Names; names != nil {
		out.Axes[axis].Names = Pick(names, places)
	}
	return out
}

// Length returns the number of time samples of a well-shaped array, which is 0 if it has no time.
func (a Array) Length() int {
	axis := a.TimeAxis()
	if axis < 0 {
		return 0
	}
	return a.Shape[axis]
}

// Between returns a copy of time samples lo to hi−1, which must exist.
func (a Array) Between(lo, hi int) Array {
	places := make([]int, hi-lo)
	for i := range places {
		places[i] = lo + i
	}
	return a.Along(a.TimeAxis(), places)
}
