package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// A frontPoint is what a front makes of one sample.
type frontPoint struct {
	point any
	sizes []int // that must agree between samples, with 0 for time
}

// An observer hears how long each task took on a sample, and what it noted, if anything.
type observer func(t task, took time.Duration, note string)

func unobserved(task, time.Duration, string) {}

// runFronts runs each front on a recording, and does the steps that they share once.
func runFronts(ctx context.Context, a nd.Array, fronts []front, observe observer) ([]frontPoint, error) {
	const tasksInFront = 3 // as is usual
	run := frontRun{ctx: ctx, sample: a, observe: observe, widened: map[margins]widened{}}
	run.done = make(map[doneKey]any, tasksInFront*len(fronts))
	run.shared = map[stage.SharedWork]any{}
	points := make([]frontPoint, len(fronts))
	for k, f := range fronts {
		filters := f.filters()
		filtered, err := run.filter(filters)
		if err != nil {
			return nil, err
		}
		var before, point any = filtered, filtered
		for _, t := range f[len(filters):] {
			before = point
			if point, err = run.apply(t, margins{}, before); err != nil {
				return nil, err
			}
		}
		points[k] = frontPoint{point, sizesOf(f.gives(), point, before)}
	}
	return points, nil
}

// A frontRun remembers what the fronts have made of one sample so far.
type frontRun struct {
	ctx     context.Context
	sample  nd.Array
	observe observer
	done    map[doneKey]any
	widened map[margins]widened
	shared  map[stage.SharedWork]any
}

// A doneKey names the result of a task on the sample with some margins.
type doneKey struct {
	task string
	margins
}

// apply runs a task on a point that has some margins, unless another front has done so.
func (r frontRun) apply(t task, m margins, point any) (any, error) {
	key := doneKey{t.key, m}
	if r.done[key] != nil {
		return r.done[key], nil
	}
	start, note := time.Now(), ""
	call := stage.Call{Context: r.ctx, Note: func(text string) { note = text }}
	call.Shared, call.Input = r.shared, doneKey{t.inputKey, m}
	out, err := t.op.(stage.EachOp).Apply(call, point)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.stage, err)
	}
	r.done[key] = out
	r.observe(t, time.Since(start), note)
	return out, nil
}

// sizesOf leaves time out of a point's sizes. A vector has the shape, and so the time axis, of the array before it.
func sizesOf(kind *stage.Kind, point, before any) []int {
	sizes := kind.Sizes(point)
	if kind == stage.Vectors {
		point = before
	}
	if a, isArray := point.(nd.Array); isArray && a.TimeAxis() >= 0 {
		sizes[a.TimeAxis()] = 0
	}
	return sizes
}

// Prepared returns a recording as the first view's stages leave it, for as long as they give arrays.
func Prepared(ctx context.Context, spec notation.Spec, a nd.Array) (nd.Array, error) {
	if len(spec.Views()) == 0 {
		return a, nil
	}
	f := planOf(spec).views[0].front
	for f.gives() != stage.Arrays {
		f = f[:len(f)-1]
	}
	points, err := runFronts(ctx, a, []front{f}, unobserved)
	if err != nil {
		return a, err
	}
	return points[0].point.(nd.Array), nil
}

// paddingSlack is the share by which padded points may differ in size, as pictures that were cropped by eye do.
const paddingSlack = 0.1

// usualSizes returns the commonest sizes among some points.
// Where points are padded, an axis on which more than a tenth of them disagree is left free.
func usualSizes(kind *stage.Kind, all [][]int) (usual []int) {
	counts, most := map[string]int{}, 0
	for _, sizes := range all {
		key := nd.ShapeText(sizes)
		counts[key]++
		if counts[key] > most {
			usual, most = sizes, counts[key]
		}
	}
	usual = slices.Clone(usual)
	for axis, size := range usual {
		odd := 0
		for _, sizes := range all {
			if len(sizes) == len(usual) && !sizeFits(kind, sizes[axis], size) {
				odd++
			}
		}
		if kind.Padded() && odd > max(1, len(all)/10) {
			usual[axis] = 0
		}
	}
	return usual
}

func sizeFits(kind *stage.Kind, size, usual int) bool {
	if usual == 0 || size == usual {
		return true
	}
	return kind.Padded() && math.Abs(float64(size-usual)) <= paddingSlack*float64(usual)
}

// checkSizes refuses a point that is shaped unlike the others, as that of a transposed or a stray file is.
func checkSizes(kind *stage.Kind, p frontPoint, usual []int) error {
	if slices.EqualFunc(p.sizes, usual, func(size, usual int) bool { return sizeFits(kind, size, usual) }) {
		return nil
	}
	words := make([]string, len(usual))
	for axis, size := range usual {
		words[axis] = "any"
		if size > 0 {
			words[axis] = strconv.Itoa(size)
		}
	}
	own := nd.ShapeText(kind.Array(p.point).Shape)
	return fmt.Errorf("its size is %s, and the usual size is %s", own, strings.Join(words, " x "))
}
