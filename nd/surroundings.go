package nd

import (
	"context"
	"math"
	"slices"
)

// Surroundings read a sample again, with up to so many time samples of its recording before it and after it.
// They give fewer at the recording's ends and gaps. lead is the number that they give before it.
type Surroundings func(ctx context.Context, before, after int) (wide Array, lead int, err error)

// Widened returns a sample with as much of its Surroundings as is finite, up to before and after time samples.
// A sample that has none, or whose values were changed after it was cut, comes back as it is.
func (a Array) Widened(ctx context.Context, before, after int) (wide Array, lead int, err error) {
	if a.Surroundings == nil || before == 0 && after == 0 {
		return a, 0, nil
	}
	wide, lead, err = a.Surroundings(ctx, before, after)
	if err != nil {
		return a, 0, err
	}
	if !wide.holds(a, lead) {
		return a, 0, nil
	}
	lo, hi := wide.finiteAround(lead)
	if hi-lo < wide.Length() {
		wide = wide.Between(lo, hi)
	}
	return wide, lead - lo, nil
}

// holds reports whether a sample's values stand in the array, from time sample lead on.
func (a Array) holds(sample Array, lead int) bool {
	end := lead + sample.Length()
	if a.CheckShape() != nil || a.TimeAxis() < 0 || lead < 0 || end > a.Length() {
		return false
	}
	part := a.Between(lead, end)
	return slices.Equal(part.Shape, sample.Shape) &&
		slices.Equal(part.Re, sample.Re) && slices.Equal(part.Im, sample.Im)
}

// finiteAround returns the longest run of finite time samples, lo to hi−1, that holds a given finite one.
func (a Array) finiteAround(at int) (lo, hi int) {
	length, inner := a.Length(), product(a.Shape[a.TimeAxis()+1:])
	hi = length
	for _, part := range [][]float64{a.Re, a.Im} {
		if FirstNonFinite(part) < 0 {
			continue
		}
		for i, v := range part {
			switch t := i / inner % length; {
			case !math.IsNaN(v) && !math.IsInf(v, 0):
			case t < at:
				lo = max(lo, t+1)
			default:
				hi = min(hi, t)
			}
		}
	}
	return lo, hi
}

// Rearranged returns what f makes of a sample, with Surroundings that pass through f too.
// f may pick and move channels and axes, and must leave time as it is.
func (a Array) Rearranged(f func(Array) (Array, error)) (Array, error) {
	surroundings := a.Surroundings
	a.Surroundings = nil
	out, err := f(a)
	if err != nil || surroundings == nil {
		return out, err
	}
	out.Surroundings = func(ctx context.Context, before, after int) (Array, int, error) {
		wide, lead, err := surroundings(ctx, before, after)
		if err == nil {
			wide, err = f(wide)
		}
		return wide, lead, err
	}
	return out, nil
}
