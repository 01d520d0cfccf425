//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func detect() instructionSet {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return pureGo
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VPOPCNTDQ:
		return avx512
	}
	return avx2
}

//go:noescape
func dotAVX2(x, y []float64) float64

//go:noescape
func axpyAVX2(alpha float64, x, y []float64)

//go:noescape
func dotAxpyAVX2(alpha float64, x, y, z []float64) float64

//go:noescape
func rotateAVX2(c, s float64, x, y []float64)

//go:noescape
func productAVX2(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

//go:noescape
func productAVX512(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

//go:noescape
func squaredDiffAVX2(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

//go:noescape
func squaredDiffAVX512(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

//go:noescape
func hammingAVX2(n int, a, b *uint64, stride int, counts *[4]uint64)

//go:noescape
func hammingAVX512(n int, a, b *uint64, stride int, counts *[4]uint64)

//go:noescape
func laneSpreadAVX2(n int, dst, src *float64)

//go:noescape
func laneSpreadAVX512(n int, dst, src *float64)

//go:noescape
func laneDotAVX2(n int, out, x, y *float64)

//go:noescape
func laneDotAVX512(n int, out, x, y *float64)

//go:noescape
func laneSubtractAVX2(n int, alpha, x, y *float64)

//go:noescape
func laneSubtractAVX512(n int, alpha, x, y *float64)

//go:noescape
func laneTileAVX2(n int, a, b, c *float64, stride, bCol, bStep int)

//go:noescape
func laneTileAVX512(n int, a, b, c *float64, stride, bCol, bStep int)

//go:noescape
func laneSweepAVX2(n int, a *float64, stride int, u, p, v, y *float64)

//go:noescape
func laneSweepAVX512(n int, a *float64, stride int, u, p, v, y *float64)

//go:noescape
func laneMinorsAVX2(n int, d, e *float64, t *[2]float64, state *float64)

//go:noescape
func laneMinorsAVX512(n int, d, e *float64, t *[2]float64, state *float64)

//go:noescape
func convTileAVX2(n int, weights *float32, offsets *int32, image, out *float32, stride int)

//go:noescape
func convTileAVX512(n int, weights *float32, offsets *int32, image, out *float32, stride int)

//go:noescape
func patchAxpyAVX2(alpha float32, rows, n int, src *float32, srcStride int, dst *float32, dstStride int)

//go:noescape
func gainsAVX2(n int, pull, barred, diag, row, out *float64, state *[8]float64)

//go:noescape
func transposeAVX2(n int, dst, src *float64, dstStride, srcStride int)

//go:noescape
func classifyAVX2(n int, x *float64) (nonZero, one uint64)

//go:noescape
func reachesAVX2(n int, dst, x *float64, level float64)

//go:noescape
func widenAVX2(n int, dst *float64, x *float32)

//go:noescape
func countSumsAVX2(n int, a, b, c, d *float32, level float32) int

//go:noescape
func gaussiansAVX2(n int, dst, dists *float64, factor float64, terms *float64)
