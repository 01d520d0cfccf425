package data

import (
	"math"
	"slices"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/lowpass"
	"github.com/subtend/subtend/nd"
)

// atItsRate brings a signal down to the Reading's rate, if that is safe, and otherwise leaves it for Conform to refuse.
// A slower recording lacks frequencies that the model may need. A faster one must then last about as long as the
// training samples did, unless it is yet to be cut: if it does not, its stated rate is as likely to be wrong.
func (r Reading) atItsRate(a nd.Array, cuts bool) nd.Array {
	const lengthTolerance = 0.1
	if r.CheckRate(a.Rate) == nil || a.Rate < r.Rate || r.Kind != Signal && r.Kind != IQ || a.TimeAxis() < 0 {
		return a
	}
	length := math.Round(float64(a.Length()) * r.Rate / a.Rate)
	usual := float64(r.Shape[r.TimeAxis()])
	isCut := cuts || r.Window.Length > 0
	switch {
	case length < 1:
		return a
	case isCut || r.Ragged:
	case math.Abs(length-usual) <= 1: // an epoch's length is rounded
		length = usual
	case math.Abs(length/usual-1) > lengthTolerance:
		return a
	}
	return downsample(a, r.Rate, int(length))
}

// downsample returns the first length time samples of a signal at a lower rate.
func downsample(a nd.Array, rate float64, length int) nd.Array {
	time, from, step := a.TimeAxis(), a.Length(), a.Rate/rate
	shape := slices.Clone(a.Shape)
	shape[time] = length
	inner, _ := nd.Count(shape[time+1:]...)
	out := a.Map(shape, func(x []float64) []float64 {
		y := make([]float64, len(x)/from*length)
		for t := range length {
			centre := min(float64(t)*step, float64(from-1))
			lo, weights := lowpass.Weights(centre, step, from)
			for line := range len(x) / from {
				outer, within := line/inner, line%inner
				sum := 0.0
				for k, w := range weights {
					sum += w * x[(outer*from+lo+k)*inner+within]
				}
				y[(outer*length+t)*inner+within] = sum
			}
		}
		return y
	})
	out.Axes, out.Rate = a.Axes, rate
	return out
}

// paired makes complex channels of real ones that hold I and Q in turn, if the Reading takes half as many.
func (r Reading) paired(a nd.Array) nd.Array {
	if !r.Complex || r.Kind != IQ || a.IsComplex() || len(a.Shape) != 2 {
		return a
	}
	timed := withTime(a, slices.Index(a.Shape, slices.Max(a.Shape)))
	axis := channelAxis(timed)
	if a.Shape[axis]%2 == 1 || !r.takesChannels(a.Shape[axis]/2) {
		return a
	}
	names := channelNames(a, axis)
	var inPhase, quadrature []int
	for i := 0; i < len(names); i += 2 {
		first, second := i, i+1
		if columns.QComesFirst(names[first], names[second]) {
			first, second = second, first
		}
		inPhase, quadrature = append(inPhase, first), append(quadrature, second)
	}
	z := timed.Along(axis, inPhase)
	z.Im = timed.Along(axis, quadrature).Re
	z.Axes[axis].Names = nil
	return z
}
