// Package simd holds the hot loops. Each has a plain Go twin that is its
// specification, and assembly: for AVX2+FMA or AVX-512, chosen at run time, and
// for NEON. The build tag purego leaves the assembly out.
//
// No result depends on where its operands lie in memory.
package simd

import (
	"runtime"

	"github.com/tphakala/simd/f64"
)

// An instructionSet is one of the ways to run the loops.
type instructionSet int

const (
	pureGo instructionSet = iota
	vector                // AVX2 on amd64, and NEON on arm64
	avx512
)

// active is fixed at start-up; only this package's tests change it.
var active = detect()

// Name says which instructions are in use.
func Name() string {
	if runtime.GOARCH == "arm64" && active == vector {
		return "NEON"
	}
	return [...]string{"pure Go", "AVX2", "AVX-512"}[active]
}

// Dot returns Σ x[i] y[i]. Here and below, the other slices must be as long as x.
func Dot(x, y []float64) float64 {
	y = y[:len(x)]
	if active >= vector {
		return dotVector(x, y)
	}
	var s0, s1, s2, s3 float64
	for len(x) >= 4 && len(y) >= 4 {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
		x, y = x[4:], y[4:]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// Axpy does y += alpha x.
func Axpy(alpha float64, x, y []float64) {
	y = y[:len(x)]
	if active >= vector {
		axpyVector(alpha, x, y)
		return
	}
	for i, v := range x {
		y[i] += alpha * v
	}
}

// DotAxpy does y += alpha x and returns x·z, reading x once: one row of a
// symmetric matrix-vector product.
func DotAxpy(alpha float64, x, y, z []float64) float64 {
	y, z = y[:len(x)], z[:len(x)]
	if active >= vector {
		return dotAxpyVector(alpha, x, y, z)
	}
	var sum float64
	for i, v := range x {
		y[i] += alpha * v
		sum += v * z[i]
	}
	return sum
}

// Rotate does (x, y) = (c x − s y, s x + c y).
func Rotate(c, s float64, x, y []float64) {
	y = y[:len(x)]
	if active >= vector {
		rotateVector(c, s, x, y)
		return
	}
	for i, v := range x {
		x[i], y[i] = c*v-s*y[i], s*v+c*y[i]
	}
}

// Scale does x *= alpha.
func Scale(alpha float64, x []float64) {
	const shortest = 16 // that repays a call
	if len(x) >= shortest {
		f64.Scale(x, x, alpha)
		return
	}
	for i := range x {
		x[i] *= alpha
	}
}
