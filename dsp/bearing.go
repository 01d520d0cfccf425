package dsp

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Bearing follows the direction of a gesture through time, by comparing each channel with the next. For
// channels a and b, and a step of time, it sums A = Σ|a|², B = Σ|b|² and C = Σ b conj(a) over the cells:
//
//	balance = (B − A) / (B + A), less that of the whole gesture
//	phase   = 2 Im(C conj(C₀) / |C₀|) / (B + A), where C₀ is that of the whole gesture
//
// The phase is about the sine of the turn between the antennas. Neither depends on the angle at
// which the person stands, or on the antennas' own phases. Real maps have only a balance.
type Bearing struct {
	Steps int // of time, each with about the same share of the gesture's amplitude
}

// Apply returns a column for each step, with the balance of each pair in its rows, or the phase if it is complex.
func (o Bearing) Apply(a nd.Array) (nd.Array, error) {
	maps, err := asMaps(a)
	if err != nil {
		return a, err
	}
	frames, channels := maps.Shape[0], maps.Shape[1]
	if channels < 2 || o.Steps < 1 {
		return a, fmt.Errorf("it is %s, and a bearing needs two or more antennas, and a step of time", a)
	}
	if _, err := nd.Count(o.Steps, max(frames, channels)); err != nil {
		return a, err
	}
	power, total := nd.NewMatrix(channels, frames), make([]float64, frames)
	for t := range frames {
		for channel := range channels {
			own := maps.Slice(t).Slice(channel)
			power.Set(channel, t, real(crossPower(own, own)))
			total[t] += power.At(channel, t)
		}
	}
	steps := stepsOfActivity(total, o.Steps)
	out := nd.NewMatrix(channels-1, o.Steps)
	both := make([]float64, frames)
	for pair := range out.Rows {
		f64.Add(both, power.Row(pair), power.Row(pair+1))
		lean := leanInPower(power.Row(pair), power.Row(pair+1))
		if maps.IsComplex() {
			lean = leanInPhase(maps, pair)
		}
		for step := range o.Steps {
			if sum := simd.Dot(steps.Row(step), both); sum > 0 {
				out.Set(pair, step, withoutRounding(simd.Dot(steps.Row(step), lean)/sum))
			}
		}
	}
	return out.Array().WithRoles(nd.Channel, nd.Time), nil
}

// withoutRounding makes 0 of what two equal channels give, which a kernel would otherwise magnify.
func withoutRounding(v float64) float64 {
	const rounding = 1e-12
	if math.Abs(v) < rounding {
		return 0
	}
	return v
}

// stepsOfActivity returns each frame's share in each step, where time runs with the root of the power.
func stepsOfActivity(power []float64, steps int) *nd.Matrix {
	amplitude, frames := make([]float64, len(power)), make([]float64, len(power))
	for t := range frames {
		amplitude[t], frames[t] = math.Sqrt(power[t]), float64(t)
	}
	return softBins(shareBelow(frames, dividedBy(amplitude, linalg.Total(amplitude))), 0, 1, steps)
}

// crossPower returns Σ b conj(a).
func crossPower(a, b nd.Array) complex128 {
	if !a.IsComplex() {
		return complex(simd.Dot(a.Re, b.Re), 0)
	}
	return complex(simd.Dot(a.Re, b.Re)+simd.Dot(a.Im, b.Im), simd.Dot(a.Re, b.Im)-simd.Dot(a.Im, b.Re))
}

// leanInPower returns each frame's part in the numerator of a balance.
func leanInPower(a, b []float64) []float64 {
	sumA, sumB := linalg.Total(a), linalg.Total(b)
	lean := slices.Clone(b)
	simd.Scale(2*sumA, lean)
	simd.Axpy(-2*sumB, a, lean)
	return dividedBy(lean, sumA+sumB)
}

// leanInPhase returns each frame's part in the numerator of a phase.
func leanInPhase(maps nd.Array, pair int) []float64 {
	cross := make([]complex128, maps.Shape[0])
	var whole complex128
	for t := range cross {
		frame := maps.Slice(t)
		cross[t] = crossPower(frame.Slice(pair), frame.Slice(pair+1))
		whole += cross[t]
	}
	lean := make([]float64, len(cross))
	for t, c := range cross {
		lean[t] = 2 * imag(c*cmplx.Conj(whole))
	}
	return dividedBy(lean, cmplx.Abs(whole))
}
