package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestGainsMatchTheirTwin(t *testing.T) {
	defer func(was instructionSet) { active = was }(active)
	rng := rand.New(rand.NewPCG(1, 1))
	for n := 1; n < 40; n++ {
		var in [4][]float64
		for range n {
			in = [4][]float64{append(in[0], rng.NormFloat64()), append(in[1], []float64{0, math.Inf(1)}[rng.IntN(2)]), append(in[2], 1), append(in[3], rng.NormFloat64())}
		}
		run := func(set instructionSet) []float64 {
			active = set
			out := make([]float64, n)
			best, gap := Gains(0.5, 1, in[0], in[1], in[2], in[3], out)
			if best != slices.Max(out) {
				t.Errorf("the best of %v is not %v", out, best)
			}
			return append(out, gap)
		}
		if got, want := run(detect()), run(pureGo); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
