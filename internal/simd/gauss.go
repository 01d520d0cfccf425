package simd

import "math"

// Gaussians sets dst[i] = exp(−gamma · dists[i]²), for a gamma of 0 or more.
// A result is within a few units of its last place, and its bits do not depend on where it lies in the slice.
func Gaussians(dst, dists []float64, gamma float64) {
	const lanes = 4
	dst = dst[:len(dists)]
	if active < vector {
		for i, d := range dists {
			dst[i] = math.Exp(-gamma * d * d)
		}
		return
	}
	whole := len(dists) &^ (lanes - 1)
	if whole > 0 {
		gaussiansVector(whole, &dst[0], &dists[0], -gamma, &expTerms[0])
	}
	if whole < len(dists) {
		var rest [lanes]float64
		copy(rest[:], dists[whole:])
		gaussiansVector(lanes, &rest[0], &rest[0], -gamma, &expTerms[0])
		copy(dst[whole:], rest[:])
	}
}

// expTerms are what the assembly needs for exp(x) = 2^k exp(r), where k = round(x / ln 2) and r = x − k ln 2.
var expTerms = [...]float64{
	-708, // under which the result counts as 0
	math.Log2E,
	6.93147180369123816490e-01, 1.90821492927058770002e-10, // ln 2 in two parts; k times the first is exact
	0x1.8p52, // adding this rounds a number, and leaves it in the lowest bits
	// Taylor's series of exp(r), from r¹² down
	1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
	1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1,
}
