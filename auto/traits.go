// Package auto turns the stage auto into an ordinary pipeline. It works out what
// the samples are, proposes views of them, and weighs the views by how well they
// predict groups that are left out of the training samples.
package auto

import (
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// Traits are what a plan knows of one sample. They say nothing of its label.
type Traits struct {
	shape   []int
	complex bool
	spd     bool
	// Of the real parts:
	negative, positive float64 // the shares of the values
	peak               float64 // the largest magnitude, over the median of those that are not 0
	largest            float64 // magnitude
	levels             bool    // they all lie on the 256 levels of a picture
	smooth             float64 // the correlation of neighbours along the last axis
	acrossRows         float64 // and of those a row apart
}

// TraitsOf describes a sample, which must pass its Check.
func TraitsOf(a nd.Array) Traits {
	t := Traits{shape: a.Shape, complex: a.IsComplex()}
	if len(a.Shape) == 2 && a.Shape[0] == a.Shape[1] && a.Shape[0] > 1 {
		_, _, err := geom.AsSPD(a)
		t.spd = err == nil
	}
	var magnitudes []float64
	mean, n := 0.0, float64(len(a.Re))
	for _, v := range a.Re {
		if mean += v / n; v < 0 {
			t.negative += 1 / n
		} else if v > 0 {
			t.positive += 1 / n
		}
		if v != 0 {
			magnitudes = append(magnitudes, math.Abs(v))
		}
	}
	if magnitudes == nil {
		return t
	}
	largest := slices.Max(magnitudes)
	t.largest, t.levels = largest, largest <= 1
	for _, v := range magnitudes {
		t.levels = t.levels && math.Abs(255*v-math.Round(255*v)) < 1e-4
	}
	t.peak = largest / linalg.Median(magnitudes)
	correlation := func(gap int) float64 {
		var together, alone float64
		for i, v := range a.Re[gap:] {
			x, before := (v-mean)/largest, (a.Re[i]-mean)/largest
			together, alone = together+x*before, alone+x*x
		}
		return together / max(alone, 1e-300)
	}
	t.smooth, t.acrossRows = correlation(1), correlation(a.Shape[len(a.Shape)-1])
	return t
}

// A survey sums up the traits of samples with the same number of axes.
type survey struct {
	Traits           // typical ones
	least  []int     // the shortest along each axis
	varies []float64 // how much each axis differs between samples, as a share of its length
}

func surveyOf(all []Traits) survey {
	median := func(f func(Traits) float64) float64 { return quantile(all, 0.5, f) }
	mostly := func(f func(Traits) bool) bool {
		return 2*len(slices.DeleteFunc(slices.Clone(all), f)) < len(all)
	}
	axes := int(median(func(t Traits) float64 { return float64(len(t.shape)) }))
	all = slices.DeleteFunc(slices.Clone(all), func(t Traits) bool { return len(t.shape) != axes })
	s := survey{Traits: Traits{
		complex:    mostly(func(t Traits) bool { return t.complex }),
		spd:        mostly(func(t Traits) bool { return t.spd }),
		negative:   quantile(all, 0.9, func(t Traits) float64 { return t.negative }),
		positive:   median(func(t Traits) float64 { return t.positive }),
		peak:       median(func(t Traits) float64 { return t.peak }),
		largest:    median(func(t Traits) float64 { return t.largest }),
		levels:     mostly(func(t Traits) bool { return t.levels }),
		acrossRows: median(func(t Traits) float64 { return t.acrossRows }),
		smooth:     median(func(t Traits) float64 { return t.smooth }),
	}}
	for axis := range axes {
		size := func(t Traits) float64 { return float64(t.shape[axis]) }
		s.shape, s.least = append(s.shape, int(median(size))), append(s.least, int(quantile(all, 0, size)))
		s.varies = append(s.varies, (quantile(all, 0.9, size)-quantile(all, 0.1, size))/median(size))
	}
	return s
}

func quantile(all []Traits, share float64, f func(Traits) float64) float64 {
	values := make([]float64, len(all))
	for i, t := range all {
		values[i] = f(t)
	}
	return linalg.Select(values, int(share*float64(len(values)-1)+0.5))
}

// transposed is the survey after the stage transpose.
func (s survey) transposed() survey {
	s.shape, s.least, s.varies = rotated(s.shape), rotated(s.least), rotated(s.varies)
	return s
}

func rotated[T any](x []T) []T { return slices.Concat(x[len(x)-1:], x[:len(x)-1]) }
