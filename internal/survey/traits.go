// Package survey measures what samples look like, without their labels. Package data
// settles a Reading from it, and package auto sizes its views by it.
package survey

import (
	"image"
	"math"
	"slices"
	"sync/atomic"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// Traits describe one sample.
type Traits struct {
	Shape   []int
	Axes    []nd.Axis // as far as the sample states them
	Rate    float64
	Complex bool
	SPD     bool // it is a symmetric positive semi-definite matrix

	// The rest are of the real parts.
	Negative, Positive float64 // the shares of the values with each sign
	Largest            float64 // magnitude
	Peak               float64 // the largest magnitude, over the median of those that are not 0
	PictureLevels      bool    // every value is one of the 256 levels from 0 to 1
	Padded             bool    // it is a matrix whose only zeros fill lines at its ends
	Along              []AxisTraits
}

// AxisTraits describe how the values change along one axis.
type AxisTraits struct {
	Correlation float64 // between neighbours
	// Contrast is the power of the steps between neighbours in the busiest eighth of the axis, over the quietest.
	Contrast float64
	// Offset is how far a typical line along the axis lies from 0, in its own standard deviations.
	Offset float64
	// Skew is that of a typical line's values: near 0 for a signal, and far from it for power, or its decibels.
	Skew float64

	Lines LineTraits // of a sample of three or four axes
}

// Of describes a sample, which must pass its Check.
func Of(a nd.Array) Traits {
	t := Traits{Shape: a.Shape, Axes: a.Axes, Rate: a.Rate, Complex: a.IsComplex(), Largest: linalg.MaxAbs(a.Re)}
	if len(a.Shape) == 2 && a.Shape[0] == a.Shape[1] && a.Shape[0] > 1 {
		_, _, err := geom.AsSPD(a)
		t.SPD = err == nil
	}
	t.Along = make([]AxisTraits, len(a.Shape))
	if t.Largest == 0 {
		return t
	}
	places := Probes(len(a.Re))
	t.measureValues(nd.Pick(a.Re, places))
	if t.Negative == 0 && f64.Min(a.Re) < 0 { // the probes missed it
		t.Negative = 1 / float64(len(a.Re))
	}
	t.Padded = len(a.Shape) == 2 && t.Negative+t.Positive < 1 && isPadded(a, places)
	for axis := range a.Shape {
		t.Along[axis] = measureAxis(a, axis, places, t.Largest)
		if len(a.Shape) == 2 {
			t.Along[axis].Offset, t.Along[axis].Skew = measureLines(a, axis, t.Largest)
		}
		if len(a.Shape) == 3 || len(a.Shape) == 4 {
			t.Along[axis].Lines = lineTraitsOf(a, axis, places, t.Largest)
		}
	}
	return t
}

const mostProbes = 4096

// probing is the places among some number of values.
type probing struct {
	values int
	places []int
}

var (
	everyPlace  = nd.Range(mostProbes)
	lastProbing atomic.Pointer[probing] // as the samples of a set often have one size
)

// Probes returns the places at which to look among n values: all of them, or 4,096 that are spread evenly.
// The result must not be changed.
func Probes(n int) []int {
	if n <= mostProbes {
		return everyPlace[:n:n]
	}
	if last := lastProbing.Load(); last != nil && last.values == n {
		return last.places
	}
	places := make([]int, mostProbes)
	for k := range places { // steps of the golden ratio fall in line with no row or column
		turns := float64(float64(k) * (math.Phi - 1))
		places[k] = int((turns - math.Floor(turns)) * float64(n))
	}
	lastProbing.Store(&probing{n, places})
	return places
}

func (t *Traits) measureValues(values []float64) {
	const levels, levelTolerance = 255, 1e-4
	share := 1 / float64(len(values))
	magnitudes := make([]float64, 0, len(values))
	t.PictureLevels = t.Largest <= 1
	for _, v := range values {
		switch {
		case v < 0:
			t.Negative += share
		case v > 0:
			t.Positive += share
		default:
			continue
		}
		magnitudes = append(magnitudes, math.Abs(v))
		if t.PictureLevels && math.Abs(levels*v-math.Round(levels*v)) >= levelTolerance {
			t.PictureLevels = false
		}
	}
	if len(magnitudes) > 0 {
		t.Peak = t.Largest / linalg.Median(magnitudes)
	}
}

// isPadded reports whether a matrix has zeros at some of the places, and only outside the box that holds the rest.
func isPadded(a nd.Array, places []int) bool {
	cols := a.Shape[1]
	var box image.Rectangle
	var zeros []image.Point
	for _, i := range places {
		if a.Re[i] == 0 && (!a.IsComplex() || a.Im[i] == 0) {
			zeros = append(zeros, image.Pt(i%cols, i/cols))
		} else {
			box = box.Union(image.Rect(i%cols, i/cols, i%cols+1, i/cols+1))
		}
	}
	return zeros != nil && !slices.ContainsFunc(zeros, func(p image.Point) bool { return p.In(box) })
}

// measureAxis compares the value at each place with the next along the axis.
func measureAxis(a nd.Array, axis int, places []int, scale float64) AxisTraits {
	const parts, tiny = 8, 1e-300
	length := a.Shape[axis]
	stride, _ := nd.Count(a.Shape[axis+1:]...)
	gain, mean := 1/max(scale, tiny), 0.0
	for _, i := range places {
		mean += a.Re[i] * gain
	}
	mean /= float64(len(places))
	var together, alone float64
	var power, steps [parts]float64
	for _, i := range places {
		position := uint32(i) / uint32(stride) % uint32(length) // narrow numbers divide faster
		if position == uint32(length-1) {
			continue
		}
		x := a.Re[i]*gain - mean
		next := a.Re[i+stride]*gain - mean
		together += x * next
		alone += x * x
		part := position * parts / uint32(length-1)
		power[part] += (next - x) * (next - x)
		steps[part]++
	}
	var meanPowers []float64
	for part, count := range steps {
		if count > 0 {
			meanPowers = append(meanPowers, power[part]/count)
		}
	}
	if meanPowers == nil {
		return AxisTraits{}
	}
	return AxisTraits{
		Correlation: together / max(alone, tiny),
		Contrast:    slices.Max(meanPowers) / max(slices.Min(meanPowers), tiny),
	}
}

// measureLines returns the median offset and skew of some of a matrix's rows or columns.
func measureLines(a nd.Array, axis int, scale float64) (offset, skew float64) {
	const mostLines, mostValues = 9, 256
	strides := [2]int{a.Shape[1], 1}
	length, lines := a.Shape[axis], a.Shape[1-axis]
	values := make([]float64, min(length, mostValues))
	count := float64(len(values))
	var offsets, skews []float64
	for k := range min(lines, mostLines) {
		start := (2*k + 1) * (lines / min(lines, mostLines)) / 2 * strides[1-axis]
		for i := range values {
			values[i] = a.Re[start+i*(length/len(values))*strides[axis]] / scale
		}
		mean := f64.Sum(values) / count
		var second, third float64
		for _, v := range values {
			second += (v - mean) * (v - mean) / count
			third += (v - mean) * (v - mean) * (v - mean) / count
		}
		deviation := math.Sqrt(second)
		if deviation > flatLine {
			offsets = append(offsets, math.Abs(mean)/deviation)
			skews = append(skews, third/(second*deviation))
		}
	}
	if 2*len(offsets) <= min(lines, mostLines) {
		return 0, 0
	}
	return linalg.Median(offsets), linalg.Median(skews)
}

// flatLine is the deviation, as a share of the largest value, at which only rounding is left.
const flatLine = 1e-12
