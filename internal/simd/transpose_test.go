package simd

import (
	"math/rand/v2"
	"testing"
)

func TestTransposeAtEverySize(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for rows := range 19 {
			for cols := range 14 {
				src, got, want := noise(rng, rows*cols), make([]float64, rows*cols+1), make([]float64, rows*cols+1)
				for i, v := range src {
					want[i%cols*rows+i/cols] = v
				}
				Transpose(got, src, rows, cols)
				near(t, "Transpose", got, want)
			}
		}
	})
}
