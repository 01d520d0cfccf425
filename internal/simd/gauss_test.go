package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestGaussiansMatchExpWhereverTheyLie(t *testing.T) {
	defer func(was instructionSet) { active = was }(active)
	const gamma = 0.37
	rng := rand.New(rand.NewPCG(1, 1))
	dists := []float64{0, 1e-200, 43, 50, 1e200}
	for range 2002 {
		dists = append(dists, 40*math.Pow(rng.Float64(), 3))
	}
	for _, active = range []instructionSet{pureGo, detect()} {
		all, alone := make([]float64, len(dists)), make([]float64, 1)
		Gaussians(all, dists, gamma)
		for i, d := range dists {
			Gaussians(alone, dists[i:i+1], gamma)
			if want := math.Exp(-gamma * d * d); !(math.Abs(all[i]-want) <= 1e-15*want) || alone[0] != all[i] {
				t.Errorf("%s gives %g, or %g alone, and not %g", Name(), all[i], alone[0], want)
			}
		}
	}
}
