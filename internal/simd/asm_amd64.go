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
func productAVX2(depth int, a *float64, aRow, aStep int, b, c *float64, cRow int)

//go:noescape
func productAVX512(depth int, a *float64, aRow, aStep int, b, c *float64, cRow int)

//go:noescape
func squaredDiffAVX2(depth int, a *float64, aRow, aStep int, b, c *float64, cRow int)

//go:noescape
func squaredDiffAVX512(depth int, a *float64, aRow, aStep int, b, c *float64, cRow int)

//go:noescape
func hammingAVX2(n int, a, b *uint64, stride int, counts *[4]uint64)

//go:noescape
func hammingAVX512(n int, a, b *uint64, stride int, counts *[4]uint64)
