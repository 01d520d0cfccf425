package dsp

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Background is the level that DB gives to entries at or under 1e-12 of the
// largest, exact zeros among them. Yen leaves it out of its histogram.
const Background = -240

// piece is how many values are taken through several loops together, to stay in the first-level cache.
const piece = 1024

// DB returns 20 log10(|x| / max|x|), so the peak is 0 at any gain.
func DB(a nd.Array) (nd.Array, error) {
	if err := a.CheckShape(); err != nil {
		return a, err
	}
	peak := f64.MaxAbs(a.Re)
	if a.IsComplex() {
		peak = max(peak, f64.MaxAbs(a.Im))
	}
	// Scaling by a power of two is exact, and keeps the squares in range.
	_, exponent := math.Frexp(peak)
	scale := math.Ldexp(1, -max(exponent, -1000))
	level, largest := make([]float64, len(a.Re)), 0.0
	var scaled [piece]float64
	for at := 0; at < len(level); at += piece {
		power := level[at:min(at+piece, len(level))]
		for _, part := range [][]float64{a.Re, a.Im} {
			if x := scaled[:len(power)]; part != nil {
				f64.Scale(x, part[at:], scale)
				f64.FMA(power, x, x, power)
			}
		}
		largest = max(largest, f64.Max(power))
	}
	for x := range slices.Chunk(level, piece) {
		if peak > 0 {
			f64.Scale(x, x, 1/largest)
		}
		f64.Log10Floored(x, x, 1e-25)
		f64.ClampScale(x, x, Background/10, 0, 10) // 10 (level + 24), from 0 up
		f64.AddScalar(x, x, Background)
	}
	return a.WithValues(level), nil
}

// TopDB returns max(DB + span, 0): the top span decibels above a floor of 0,
// which padding with zeros then continues.
func TopDB(a nd.Array, span float64) (nd.Array, error) {
	out, err := DB(a)
	if err != nil {
		return out, err
	}
	for i, v := range out.Re {
		out.Re[i] = max(v+span, 0)
	}
	return out, nil
}

// Log1p returns log(1 + x), of the magnitude if x is complex.
func Log1p(a nd.Array) (nd.Array, error) {
	if err := a.CheckShape(); err != nil {
		return a, err
	}
	out := make([]float64, len(a.Re))
	for i, v := range a.Re {
		if a.IsComplex() {
			v = math.Hypot(v, a.Im[i])
		}
		if v <= -1 {
			return a, fmt.Errorf("it has %g at %s, and log(1 + x) needs x > -1; decibels are logarithms already", v, a.Place(i))
		}
		out[i] = math.Log1p(v)
	}
	return a.WithValues(out), nil
}

// Floor subtracts the level that the given share of the values lie under, and raises what is then negative to 0.
func Floor(a nd.Array, share float64) (nd.Array, error) {
	if err := checkReal(a); err != nil {
		return a, err
	}
	counted := a.Re
	if f64.Min(a.Re) <= Background {
		counted = slices.DeleteFunc(slices.Clone(a.Re), func(v float64) bool { return v == Background })
	}
	floor, out := 0.0, make([]float64, len(a.Re))
	if len(counted) > 0 {
		floor = lowValue(counted, int(max(0, min(share, 1))*float64(len(counted)-1)), out)
	}
	f64.AddScalar(out, a.Re, -floor)
	f64.ReLU(out, out)
	return a.WithValues(out), nil
}

// lowValue returns what x[k] would be if x were sorted. It first looks whether the least value reaches so far,
// as it does in a picture with a black background, since to count is much quicker than to select.
func lowValue(x []float64, k int, scratch []float64) float64 {
	least, ties := f64.Min(x), 0
	for some := range slices.Chunk(x, piece) {
		f64.AddScalar(scratch, some, -least)
		for word := range slices.Chunk(scratch[:len(some)], 64) {
			above, _ := simd.Classify(word)
			ties += len(word) - bits.OnesCount64(above)
		}
		if ties > k {
			return least
		}
	}
	return linalg.Select(x, k)
}
