//go:build (amd64 || arm64) && !purego

package simd

// Each of these routines is written twice: in AVX2 for amd64, and in NEON for arm64.

//go:noescape
func dotAxpyVector(alpha float64, x, y, z []float64) float64

//go:noescape
func rotateVector(c, s float64, x, y []float64)

//go:noescape
func productVector(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

//go:noescape
func squaredDiffVector(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

//go:noescape
func singleProductVector(depth int, a *float32, aRow, aStep int, b, c *float32, bRow, cRow int)

//go:noescape
func singleSquaredDiffVector(depth int, a *float32, aRow, aStep int, b, c *float32, bRow, cRow int)

//go:noescape
func hammingVector(n int, a, b *uint64, stride int, counts *[4]uint64)

//go:noescape
func laneSpreadVector(n int, dst, src *float64)

//go:noescape
func laneDotVector(n int, out, x, y *float64)

//go:noescape
func laneSubtractVector(n int, alpha, x, y *float64)

//go:noescape
func laneTileVector(n int, a, b, c *float64, stride, bCol, bStep int)

//go:noescape
func laneSweepVector(n int, a *float64, stride int, u, p, v, y *float64)

//go:noescape
func laneMinorsVector(n int, d, e *float64, t *[2]float64, state *float64)

//go:noescape
func convTileVector(n int, weights *float32, offsets *int32, image, out *float32, stride int)

//go:noescape
func patchAxpyVector(alpha float32, rows, n int, src *float32, srcStride int, dst *float32, dstStride int)

//go:noescape
func gainsVector(n int, pull, barred, diag, row, out *float64, state *[8]float64)

//go:noescape
func transposeVector(n int, dst, src *float64, dstStride, srcStride int)

//go:noescape
func classifyVector(n int, x *float64) (nonZero, one uint64)

//go:noescape
func reachesVector(n int, dst, x *float64, level float64)

//go:noescape
func widenVector(n int, dst *float64, x *float32)

//go:noescape
func countAnswersVector(n int, x *float32, dilation int, group *FilterGroup, starts *[32]float32, counts *[8]int32)

//go:noescape
func gaussiansVector(n int, dst, dists *float64, factor float64, terms *float64)

//go:noescape
func narrowVector(n int, dst *float32, x *float64)

//go:noescape
func singleTransposeVector(n int, dst, src *float32, dstStride, srcStride int)
