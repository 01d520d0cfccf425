package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTransposeAtEverySize(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for rows := range 19 {
			for cols := range 14 {
				dstRow, srcRow := rows+1, cols+2
				src, got, want := noise(rng, rows*srcRow), make([]float64, cols*dstRow), make([]float64, cols*dstRow)
				for k := range rows * cols {
					want[k%cols*dstRow+k/cols] = src[k/cols*srcRow+k%cols]
				}
				Transpose(got, src, rows, cols, dstRow, srcRow)
				near(t, "Transpose", got, want)
				singles := make([]float32, len(src))
				turned, rounded := make([]float32, len(got)), make([]float32, len(got))
				Convert(singles, src)
				Transpose(turned, singles, rows, cols, dstRow, srcRow)
				for i, v := range want {
					rounded[i] = float32(v)
				}
				if !slices.Equal(turned, rounded) {
					t.Fatalf("in single precision, got %v, want %v", turned, rounded)
				}
			}
		}
	})
}
