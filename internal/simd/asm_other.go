//go:build !amd64 || purego

package simd

func detect() instructionSet { return pureGo }

// Without assembly these stay nil, and detect keeps every caller away from them.
var (
	dotAVX2     func(x, y []float64) float64
	axpyAVX2    func(alpha float64, x, y []float64)
	dotAxpyAVX2 func(alpha float64, x, y, z []float64) float64
	widenAVX2   func(n int, dst *float64, x *float32)
	rotateAVX2  func(c, s float64, x, y []float64)

	productAVX2, productAVX512         func(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)
	squaredDiffAVX2, squaredDiffAVX512 func(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

	gainsAVX2 func(n int, pull, barred, diag, row, out *float64, state *[8]float64)

	transposeAVX2 func(n int, dst, src *float64, dstStride, srcStride int)
	reachesAVX2   func(n int, dst, x *float64, level float64)
	classifyAVX2  func(n int, x *float64) (nonZero, one uint64)

	gaussiansAVX2 func(n int, dst, dists *float64, factor float64, terms *float64)

	countSumsAVX2 func(n int, a, b, c, d *float32, level float32) int

	hammingAVX2, hammingAVX512 func(n int, a, b *uint64, stride int, counts *[4]uint64)

	laneSpreadAVX2, laneSpreadAVX512     func(n int, dst, src *float64)
	laneDotAVX2, laneDotAVX512           func(n int, out, x, y *float64)
	laneSubtractAVX2, laneSubtractAVX512 func(n int, alpha, x, y *float64)
	laneTileAVX2, laneTileAVX512         func(n int, a, b, c *float64, stride, bCol, bStep int)
	laneSweepAVX2, laneSweepAVX512       func(n int, a *float64, stride int, u, p, v, y *float64)
	laneMinorsAVX2, laneMinorsAVX512     func(n int, d, e *float64, t *[2]float64, state *float64)

	convTileAVX2, convTileAVX512 func(n int, weights *float32, offsets *int32, image, out *float32, stride int)
	patchAxpyAVX2                func(alpha float32, rows, n int, src *float32, srcStride int, dst *float32, dstStride int)
)
