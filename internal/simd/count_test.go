package simd

import (
	"math/rand/v2"
	"testing"
)

// Small whole numbers often sum to the level exactly, which must not count.
func TestCountSumsAtEveryLength(t *testing.T) {
	defer func(was instructionSet) { active = was }(active)
	rng := rand.New(rand.NewPCG(1, 1))
	for n := range 70 {
		x, want := make([]float32, n+3), 0
		for i := range x {
			x[i] = float32(rng.IntN(3) - 1)
		}
		for i := range n {
			if x[i]+x[i+1]+x[i+2]+x[i+3] > 1 {
				want++
			}
		}
		for _, active = range []instructionSet{pureGo, detect()} {
			if got := CountSums(x[:n], x[1:], x[2:], x[3:], 1); got != want {
				t.Errorf("%s counts %d of %d, and not %d", Name(), got, n, want)
			}
		}
	}
}

func BenchmarkCountSums(b *testing.B) {
	x := make([]float32, 1003)
	for b.Loop() {
		CountSums(x[:1000], x[1:], x[2:], x[3:], 1)
	}
}
