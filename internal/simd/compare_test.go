package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestClassifyAtEveryLength(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng, values := rand.New(rand.NewPCG(1, 1)), []float64{0, math.Copysign(0, -1), 1, -1, 2, 5e-324, math.NaN()}
		for n := range 65 {
			x, nonZero, one := make([]float64, n), uint64(0), uint64(0)
			for i := range x {
				if x[i] = values[rng.IntN(len(values))]; x[i] != 0 {
					nonZero |= 1 << i
				}
				if x[i] == 1 {
					one |= 1 << i
				}
			}
			if a, b := Classify(x); a != nonZero || b != one {
				t.Fatalf("%v gives %b and %b", x, a, b)
			}
		}
	})
}

func TestReachesAtEveryLength(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		x, want := []float64{1, 2, 3, -2, math.NaN(), 2, 9, 0, 4, 1, 2}, []float64{0, 1, 1, 0, 0, 1, 1, 0, 1, 0, 1}
		for n := range x {
			got := slices.Repeat([]float64{7}, n+1)
			Reaches(got, x[:n], 2)
			near(t, "Reaches", got, append(want[:n:n], 7))
		}
	})
}
