package pipe

import (
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/nd"
)

// A kind is what flows from one stage to the next. Go's types are erased here and
// nowhere else: a point is an any, and its kind says what it holds.
type kind struct {
	name string

	// The rest is for kinds of point.
	array func(point any) nd.Array // its numbers, as transform writes them
	bytes func(point any) int
	// sizes lists what must agree between samples, with 0 for time, which need not.
	sizes func(point any) []int
	slack float64 // the share by which those sizes may still differ
	// save and load keep training points in a model file.
	save func(w *writer, points []any)
	load func(r *reader) []any
}

var (
	arrays = &kind{
		name:  "arrays",
		array: func(p any) nd.Array { return p.(nd.Array) },
		bytes: func(p any) int { return 8 * (len(p.(nd.Array).Re) + len(p.(nd.Array).Im)) },
		sizes: func(p any) []int { return withoutTime(p.(nd.Array).Shape) },
		slack: 0.1,
	}
	vectors = &kind{
		name:  "vectors",
		array: func(p any) nd.Array { return p.(*geom.Vector).Array() },
		bytes: func(p any) int { return p.(*geom.Vector).Bytes() },
		sizes: func(p any) []int { return withoutTime(p.(*geom.Vector).Shape()) },
		slack: 0.1,
		save:  saveVectors,
		load:  loadVectors,
	}
	distances    = &kind{name: "distances"}
	kernelValues = &kind{name: "kernel values"}
	scores       = &kind{name: "scores"}
)

func withoutTime(shape []int) []int {
	sizes := slices.Clone(shape)
	sizes[(len(shape)+1)%2] = 0
	return sizes
}

// usualSizes returns the commonest sizes among the points that are not nil.
// Where the kind has slack, an axis on which the points disagree widely is left free.
func (k *kind) usualSizes(points []any) (usual []int) {
	var all [][]int
	counts := map[string]int{}
	for _, p := range points {
		if p != nil {
			sizes := k.sizes(p)
			all = append(all, sizes)
			if counts[fmt.Sprint(sizes)]++; counts[fmt.Sprint(sizes)] > counts[fmt.Sprint(usual)] {
				usual = sizes
			}
		}
	}
	usual = slices.Clone(usual)
	for axis, n := range usual {
		odd := 0
		for _, sizes := range all {
			if len(sizes) == len(usual) && !k.near(sizes[axis], n) {
				odd++
			}
		}
		if k.slack > 0 && odd > max(1, len(all)/10) {
			usual[axis] = 0
		}
	}
	return usual
}

func (k *kind) near(size, usual int) bool {
	return usual == 0 || math.Abs(float64(size-usual)) <= k.slack*float64(usual)
}

// checkSizes refuses a point that is shaped unlike the others, as a transposed or a stray file is.
func (k *kind) checkSizes(point any, usual []int) error {
	if slices.EqualFunc(k.sizes(point), usual, k.near) {
		return nil
	}
	want := ""
	for _, n := range usual {
		if n == 0 {
			want += " x any"
		} else {
			want += fmt.Sprint(" x ", n)
		}
	}
	return fmt.Errorf("its size is %s, and the usual size is %s", nd.ShapeText(k.array(point).Shape), want[min(3, len(want)):])
}

func typed[P any](points []any) []P {
	out := make([]P, len(points))
	for i, p := range points {
		out[i] = p.(P)
	}
	return out
}

func erased[P any](points []P) []any {
	out := make([]any, len(points))
	for i, p := range points {
		out[i] = p
	}
	return out
}

func pick[T any](all []T, index []int) []T {
	out := make([]T, len(index))
	for i, at := range index {
		out[i] = all[at]
	}
	return out
}
