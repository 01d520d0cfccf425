package simd

import (
	"math/rand/v2"
	"testing"
)

// Each level is one of the filter's own answers, which must not count. Whole numbers make many more such ties.
func TestCountAnswersAtEveryLength(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for _, n := range append(rng.Perm(70), 600) {
			n++
			dilation := 1 + rng.IntN(5)
			x := make([]float32, (Taps-1)*dilation+n+CountSlack)
			for i := range x {
				x[i] = []float32{float32(rng.IntN(3)), rng.Float32()}[n%2]
			}
			rests, answers := make([]float32, n), make([]float32, n)
			Rests(rests, x, dilation)
			var g FilterGroup
			var want [8]int32
			for k := range GroupSize {
				g.Patterns[k] = [3]int64{rng.Int64N(Taps), rng.Int64N(Taps), rng.Int64N(Taps)}
				Answers(answers, rests, x, dilation, g.Patterns[k])
				g.Levels[k] = answers[rng.IntN(n)]
				for _, answer := range answers {
					if answer > g.Levels[k] {
						want[k]++
					}
				}
			}
			if got := g.CountAnswers(x, dilation, n); got != want {
				t.Errorf("of %d moments, it counts %v, and not %v", n, got, want)
			}
		}
	})
}
