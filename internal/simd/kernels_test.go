package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// BenchmarkKernels makes one call of each routine, and bench/arm/count.sh counts its instructions.
// Vectors hold 1,024 values, tiles are 64 deep, and the lanes' matrices have order 24.
func BenchmarkKernels(b *testing.B) {
	const n, depth, order = 1024, 64, 24
	rng := rand.New(rand.NewPCG(1, 1))
	x, y, z, out := noise(rng, n), noise(rng, n), noise(rng, n), make([]float64, n)
	matrix, zeros := noise(rng, order*order*MaxLanes), make([]float64, n)
	ones := slices.Repeat([]float64{1}, n)
	singles, image := wholeNumbers(rng, n+3), make([]float32, n)
	offsets, words := make([]int32, depth), make([]uint64, 5*n)
	group, long := new(FilterGroup), make([]float32, 2*n)
	kernels := []struct {
		name string
		call func()
	}{
		{"Product", func() { Tile(Product, depth, x, depth, 1, y, out, 16, 16) }},
		{"SquaredDiff", func() { Tile(SquaredDiff, depth, x, depth, 1, y, out, 16, 16) }},
		{"Axpy", func() { Axpy(0.5, x, out) }},
		{"Dot", func() { Dot(x, y) }},
		{"Gaussians", func() { Gaussians(out, x, 0.5) }},
		{"DotAxpy", func() { DotAxpy(0.5, x, out, z) }},
		{"Rotate", func() { Rotate(0.6, 0.8, y, z) }},
		{"Widen", func() { Convert(out, singles[:n]) }},
		{"Transpose", func() { Transpose(out, x, 32, 32, 32, 32) }},
		{"Narrow", func() { Convert(image, x) }},
		{"SingleProduct", func() { Tile(Product, depth/2, singles, depth, 1, singles, image, 32, 32) }},
		{"CountAnswers", func() { group.CountAnswers(long, 3, n) }},
		{"Hamming4", func() { Hamming4(words[:n], words[n:], n) }},
		{"Classify", func() { Classify(x[:64]) }},
		{"Reaches", func() { Reaches(out, x, 0) }},
		{"Gains", func() { Gains(0.5, 1, x, zeros, ones, y, out) }},
		{"ConvTile", func() { ConvTile(singles, offsets, singles, image, ConvPixels()) }},
		{"PatchAxpy", func() { PatchAxpy(0.5, 32, 32, singles, 32, image, 32) }},
		{"LaneSpread", func() { LaneSpread(out, x[:order]) }},
		{"LaneDot", func() { LaneDot(order, out, x, y) }},
		{"LaneSubtract", func() { LaneSubtract(order, x, y, out) }},
		{"LaneTile", func() { LaneTile(order, x, matrix, out, order, 1, order) }},
		{"LaneSweep", func() { LaneSweep(order, matrix, order, x, y, z, out) }},
		{"LaneMinors", func() { LaneMinors(order, ones, zeros, &[2]float64{}, out) }},
	}
	for _, kernel := range kernels {
		b.Run(kernel.name, func(b *testing.B) {
			onEverySet(b, func(b *testing.B) {
				for b.Loop() {
					kernel.call()
				}
			})
		})
	}
}
