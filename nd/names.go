package nd

import (
	"fmt"
	"slices"
	"strings"
)

// FindNames returns the place in all of each wanted channel. Case, and the spaces and dots that pad a name, do not count.
func FindNames(all, wanted []string) (places []int, err error) {
	for _, name := range wanted {
		at := slices.Index(all, name)
		if at < 0 {
			at = slices.IndexFunc(all, func(other string) bool { return strings.EqualFold(strings.Trim(other, " ."), strings.Trim(name, " .")) })
		}
		if at < 0 {
			return nil, fmt.Errorf("it has no channel %q; it has %.300s", name, strings.Join(all, ", "))
		}
		places = append(places, at)
	}
	return places, nil
}

// PickChannels returns the given channels of a well-shaped matrix, in that order: its rows, or its columns if those have the Names.
func (a Array) PickChannels(places []int) Array {
	_, height, width := a.Dims()
	rows, cols := places, Range(width)
	if a.NamesColumns {
		rows, cols = Range(height), places
	}
	out := a.Map([]int{len(rows), len(cols)}, func(x []float64) []float64 { return (&Matrix{height, width, x}).Pick(rows, cols).Data })
	out.NamesColumns = a.NamesColumns
	for _, at := range places {
		if a.Names != nil {
			out.Names = append(out.Names, a.Names[at])
		}
	}
	return out
}

// Length returns the number of time samples of a well-shaped array.
func (a Array) Length() int { return a.Shape[(len(a.Shape)+1)%2] }

// Between returns a copy of time samples lo to hi−1, which must exist.
func (a Array) Between(lo, hi int) Array {
	shape, inner := slices.Clone(a.Shape), 1
	if shape[(len(shape)+1)%2] = hi - lo; len(shape) == 3 {
		inner = shape[1] * shape[2]
	}
	out := a.Map(shape, func(x []float64) (part []float64) {
		for line := range slices.Chunk(x, a.Length()*inner) {
			part = append(part, line[lo*inner:hi*inner]...)
		}
		return part
	})
	if !a.NamesColumns {
		out.Names = a.Names
	}
	return out
}
