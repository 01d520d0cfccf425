package simd

import "math"

// Classify takes up to 64 values. Bit i of its results says whether x[i] is not 0, and whether it is 1.
// It has no branch on the data, which would be mispredicted on a speckled picture.
func Classify(x []float64) (nonZero, one uint64) {
	done := 0
	if active >= vector && len(x) >= 4 {
		done = len(x) &^ 3
		nonZero, one = classifyVector(done, &x[0])
	}
	for i := done; i < len(x); i++ {
		bits := math.Float64bits(x[i])
		size, offset := bits<<1, bits^0x3ff<<52
		nonZero |= (size | -size) >> 63 << (i & 63)
		one |= ^(offset | -offset) >> 63 << (i & 63)
	}
	return nonZero, one
}

// Reaches sets dst[i] to 1 where x[i] ≥ level, and else to 0.
func Reaches(dst, x []float64, level float64) {
	dst, done := dst[:len(x)], 0
	if active >= vector && len(x) >= 4 {
		done = len(x) &^ 3
		reachesVector(done, &dst[0], &x[0], level)
	}
	for i := done; i < len(x); i++ {
		if dst[i] = 0; x[i] >= level {
			dst[i] = 1
		}
	}
}
