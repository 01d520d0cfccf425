//go:build !purego

package simd

import "github.com/tphakala/simd/f64"

// NEON is part of every arm64 processor.
func detect() instructionSet { return vector }

func dotVector(x, y []float64) float64 { return f64.DotProduct(x, y) }

func axpyVector(alpha float64, x, y []float64) { f64.AddScaled(y, alpha, x) }
