//go:build !amd64 || purego

package simd

// Without AVX-512 these stay nil, and detect keeps every caller away from them.
var (
	productAVX512     func(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)
	squaredDiffAVX512 func(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

	singleProductAVX512     func(depth int, a *float32, aRow, aStep int, b, c *float32, bRow, cRow int)
	singleSquaredDiffAVX512 func(depth int, a *float32, aRow, aStep int, b, c *float32, bRow, cRow int)

	countAnswersAVX512 func(n int, x *float32, dilation int, group *FilterGroup, starts *[32]float32, counts *[8]int32)

	hammingAVX512      func(n int, a, b *uint64, stride int, counts *[4]uint64)
	laneSpreadAVX512   func(n int, dst, src *float64)
	laneDotAVX512      func(n int, out, x, y *float64)
	laneSubtractAVX512 func(n int, alpha, x, y *float64)
	laneTileAVX512     func(n int, a, b, c *float64, stride, bCol, bStep int)
	laneSweepAVX512    func(n int, a *float64, stride int, u, p, v, y *float64)
	laneMinorsAVX512   func(n int, d, e *float64, t *[2]float64, state *float64)
	convTileAVX512     func(n int, weights *float32, offsets *int32, image, out *float32, stride int)
)
