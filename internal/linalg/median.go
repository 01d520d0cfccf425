package linalg

import (
	"math"
	"slices"
)

// Median returns the median of x, which must not be empty.
func Median(x []float64) float64 {
	k := len(x) / 2
	if len(x)%2 == 1 {
		return Select(x, k)
	}
	return (Select(x, k-1) + Select(x, k)) / 2
}

var selectScratch Scratch[float64]

// Select returns what x[k] would be if x were sorted. It takes linear time, and leaves x as it is.
//
// Each round guesses two values that hold the answer between them, counts those outside, and keeps the part that
// has the answer. Neither loop branches on the values, which on noise would be mispredicted half of the time.
func Select(x []float64, k int) float64 {
	const few = 8
	scratch := selectScratch.Borrow(1, len(x))
	defer scratch.Return()
	for len(x) > few {
		lo, hi := bracket(x, k)
		under, over := countOutside(x, lo, hi)
		if under+over == 0 && lo < hi { // nothing would be dropped
			hi = lo
			under, over = countOutside(x, lo, hi)
		}
		switch {
		case k < under:
			lo, hi = math.Inf(-1), math.Nextafter(lo, math.Inf(-1))
		case k >= len(x)-over:
			lo, hi, k = math.Nextafter(hi, math.Inf(1)), math.Inf(1), k-(len(x)-over)
		case lo < hi:
			k -= under
		default:
			return lo
		}
		x = keepBetween(scratch.Data, x, lo, hi)
		k = min(k, len(x)-1) // as it is, unless some values were NaN
	}
	x = scratch.Data[:copy(scratch.Data, x)]
	slices.Sort(x)
	return x[k]
}

// bracket guesses from a sample of the values. Of a few, it takes the one pivot that usual quickselect would.
func bracket(x []float64, k int) (lo, hi float64) {
	const manyValues, sampled, margin = 4096, 256, 16 // the margin is two deviations of the median's rank
	n := len(x)
	if n < manyValues {
		a, b, c := x[n/6], x[n/2], x[n-1-n/6]
		if b < a {
			a, b = b, a
		}
		pivot := c
		if c < a {
			pivot = a
		} else if b < c {
			pivot = b
		}
		return pivot, pivot
	}
	var sample [sampled]float64
	for i := range sample {
		_, share := math.Modf(float64(i) * math.Phi) // which falls in step with no picture's width
		sample[i] = x[int(share*float64(n))]
	}
	rank := int(float64(k) / float64(n) * sampled)
	return Select(sample[:], max(0, rank-margin)), Select(sample[:], min(rank+margin, sampled-1))
}

func countOutside(x []float64, lo, hi float64) (under, over int) {
	for _, v := range x {
		under += oneIf(v < lo)
		over += oneIf(v > hi)
	}
	return under, over
}

// keepBetween copies the values from lo to hi to the start of dst, which may be where x starts.
func keepBetween(dst, x []float64, lo, hi float64) []float64 {
	kept := 0
	for _, v := range x {
		dst[kept] = v
		kept += oneIf(v >= lo) & oneIf(v <= hi)
	}
	return dst[:kept]
}

// oneIf compiles to no branch.
func oneIf(holds bool) (count int) {
	if holds {
		count = 1
	}
	return count
}
