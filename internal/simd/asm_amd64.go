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
	return vector
}

//go:noescape
func dotVector(x, y []float64) float64

//go:noescape
func axpyVector(alpha float64, x, y []float64)

//go:noescape
func productAVX512(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

//go:noescape
func squaredDiffAVX512(depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int)

//go:noescape
func singleProductAVX512(depth int, a *float32, aRow, aStep int, b, c *float32, bRow, cRow int)

//go:noescape
func singleSquaredDiffAVX512(depth int, a *float32, aRow, aStep int, b, c *float32, bRow, cRow int)

//go:noescape
func hammingAVX512(n int, a, b *uint64, stride int, counts *[4]uint64)

//go:noescape
func laneSpreadAVX512(n int, dst, src *float64)

//go:noescape
func laneDotAVX512(n int, out, x, y *float64)

//go:noescape
func laneSubtractAVX512(n int, alpha, x, y *float64)

//go:noescape
func laneTileAVX512(n int, a, b, c *float64, stride, bCol, bStep int)

//go:noescape
func laneSweepAVX512(n int, a *float64, stride int, u, p, v, y *float64)

//go:noescape
func laneMinorsAVX512(n int, d, e *float64, t *[2]float64, state *float64)

//go:noescape
func convTileAVX512(n int, weights *float32, offsets *int32, image, out *float32, stride int)

//go:noescape
func countAnswersAVX512(n int, x *float32, dilation int, group *FilterGroup, starts *[32]float32, counts *[8]int32)
