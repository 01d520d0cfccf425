package linalg

import (
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// LedoitWolf returns the share of the identity to mix into a correlation R = x x' (Ledoit and Wolf, 2004).
// p rows of x have unit length, and the others are 0. squares is |R|², and x_t is one of the n columns.
//
//	(Σ_t |x_t|⁴ − |R|²/n) / (|R|² − p)
func LedoitWolf(x *nd.Matrix, squares, p float64) float64 {
	if squares <= p {
		return 1
	}
	energy := make([]float64, x.Cols)
	for i := range x.Rows {
		for t, v := range x.Row(i) {
			energy[t] += v * v
		}
	}
	share := (simd.Dot(energy, energy) - squares/float64(x.Cols)) / (squares - p)
	return max(0, min(share, 1))
}
