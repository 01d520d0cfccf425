//go:build !(amd64 || arm64) || purego

package simd

func detect() instructionSet { return pureGo }

// Without assembly these stay nil, and detect keeps every caller away from them.
var (
	dotVector     func(x, y []float64) float64
	axpyVector    func(alpha float64, x, y []float64)
	dotAxpyVector func(alpha float64, x, y, z []float64) float64
	widenVector   func(n int, dst *float64, x *float32)
	rotateVector  func(c, s float64, x, y []float64)

	productVector     func(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)
	squaredDiffVector func(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

	singleProductVector     func(depth int, a *float32, aRow, aStep int, b, c *float32, bRow, cRow int)
	singleSquaredDiffVector func(depth int, a *float32, aRow, aStep int, b, c *float32, bRow, cRow int)

	gainsVector func(n int, pull, barred, diag, row, out *float64, state *[8]float64)

	transposeVector func(n int, dst, src *float64, dstStride, srcStride int)
	reachesVector   func(n int, dst, x *float64, level float64)
	classifyVector  func(n int, x *float64) (nonZero, one uint64)

	narrowVector          func(n int, dst *float32, x *float64)
	singleTransposeVector func(n int, dst, src *float32, dstStride, srcStride int)
	gaussiansVector       func(n int, dst, dists *float64, factor float64, terms *float64)

	countAnswersVector func(n int, x *float32, dilation int, group *FilterGroup, starts *[32]float32, counts *[8]int32)

	hammingVector func(n int, a, b *uint64, stride int, counts *[4]uint64)

	laneSpreadVector   func(n int, dst, src *float64)
	laneDotVector      func(n int, out, x, y *float64)
	laneSubtractVector func(n int, alpha, x, y *float64)
	laneTileVector     func(n int, a, b, c *float64, stride, bCol, bStep int)
	laneSweepVector    func(n int, a *float64, stride int, u, p, v, y *float64)
	laneMinorsVector   func(n int, d, e *float64, t *[2]float64, state *float64)

	convTileVector  func(n int, weights *float32, offsets *int32, image, out *float32, stride int)
	patchAxpyVector func(alpha float32, rows, n int, src *float32, srcStride int, dst *float32, dstStride int)
)
