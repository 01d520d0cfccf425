package dsp

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/nd"
)

// A section is the filter (b0 + b1 z⁻¹ + b2 z⁻²) / (1 + a1 z⁻¹ + a2 z⁻²).
type section struct{ b0, b1, b2, a1, a2 float64 }

// A cascade is sections that run one after another.
type cascade []section

// A design returns the filters for a sample rate, which is 0 if unknown.
type design func(rate float64) ([]cascade, error)

func noRate(example string) error {
	return fmt.Errorf("its file gives no sample rate; state it with --rate, or as in %s", example)
}

// applyFilters runs each filter both ways over each channel, and stacks the results. A rate of 0 is the signal's own.
func applyFilters(a nd.Array, rate float64, filtersAt design) (nd.Array, error) {
	a, err := AsSignal(a)
	if err != nil {
		return a, err
	}
	a.Rate = cmp.Or(rate, a.Rate)
	filters, err := filtersAt(a.Rate)
	if err != nil {
		return a, err
	}
	_, channels, length := a.Dims()
	if pad := filters[0].padding(); length <= pad {
		const format = "it has %d time samples, and the filter needs more than %d%s"
		return a, fmt.Errorf(format, length, pad, transposeHint(a))
	}
	shape := a.Shape
	if len(filters) > 1 {
		shape = []int{len(filters) * channels, length}
	}
	count, err := nd.Count(shape...)
	if err != nil {
		return a, err
	}
	return a.Map(shape, func(x []float64) []float64 {
		out := make([]float64, 0, count)
		for _, filter := range filters {
			for channel := range slices.Chunk(x, length) {
				out = append(out, filter.bothWays(channel)...)
			}
		}
		return out
	}), nil
}

// reachOf returns the time samples in which the slowest pole of the filters falls to a thousandth, for each direction.
func reachOf(rate float64, filtersAt design) (before, after int) {
	const faded, longest = 1e-3, 1 << 30
	filters, _ := filtersAt(rate) // settings that will be refused have no filters, and so no reach
	radius := 0.0
	for _, s := range slices.Concat(filters...) {
		radius = max(radius, s.poleRadius())
	}
	if radius >= 1 { // by rounding
		return longest, longest
	}
	n := int(min(math.Ceil(math.Log(faded)/math.Log(radius)), longest))
	return n, n
}

// poleRadius returns the larger magnitude of the roots of z² + a1 z + a2.
func (s section) poleRadius() float64 {
	discriminant := s.a1*s.a1 - 4*s.a2
	if discriminant < 0 {
		return math.Sqrt(s.a2)
	}
	return (math.Abs(s.a1) + math.Sqrt(discriminant)) / 2
}

// padding is the number of time samples that scipy's sosfiltfilt adds at each end.
func (c cascade) padding() int { return 3 * (2*len(c) + 1) }

// steadyGain is what the filter multiplies a constant by.
func (c cascade) steadyGain() float64 {
	gain := 1.0
	for _, s := range c {
		numerator := s.b0 + s.b1 + s.b2
		if numerator == 0 {
			return 0
		}
		gain *= numerator / (1 + s.a1 + s.a2)
	}
	return gain
}

// bothWays extends x by its point reflection at each end, filters forwards and backwards, and cuts the ends off.
func (c cascade) bothWays(x []float64) []float64 {
	n, pad := len(x), c.padding()
	y := make([]float64, n+2*pad)
	copy(y[pad:], x)
	for k := 1; k <= pad; k++ {
		y[pad-k] = 2*x[0] - x[k]
		y[pad+n-1+k] = 2*x[n-1] - x[n-1-k]
	}
	for range 2 {
		c.forwards(y)
		slices.Reverse(y)
	}
	return y[pad : pad+n]
}

// forwards filters in place, as if the first value had always been there:
// it starts at rest on y − y[0], and adds what the filter makes of the constant y[0].
func (c cascade) forwards(y []float64) {
	first := y[0]
	for i := range y {
		y[i] -= first
	}
	for pair := range slices.Chunk(c, 2) {
		second := section{b0: 1}
		if len(pair) == 2 {
			second = pair[1]
		}
		runPair(pair[0], second, y)
	}
	steady := first * c.steadyGain()
	for i := range y {
		y[i] += steady
	}
}

// runPair runs two sections in one loop. That is as quick as one, since each step of a section waits for its last.
func runPair(s, t section, y []float64) {
	var s1, s2, t1, t2 float64
	for i, in := range y {
		between := s.b0*in + s1
		s1 = s.b1*in + s2 - s.a1*between
		s2 = s.b2*in - s.a2*between
		out := t.b0*between + t1
		t1 = t.b1*between + t2 - t.a1*out
		t2 = t.b2*between - t.a2*out
		y[i] = out
	}
}
