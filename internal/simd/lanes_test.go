package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// lane returns one problem's values.
func lane(x []float64, l int) (out []float64) {
	for i := l; i < len(x); i += Lanes() {
		out = append(out, x[i])
	}
	return out
}

func TestLaneRoutinesAgainstScalarLoops(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng, lanes := rand.New(rand.NewPCG(4, 4)), Lanes()
		entries := func(n int) []float64 { return noise(rng, n*lanes) }
		for n := 1; n < 12; n++ {
			const stride = 13
			a, b, x, y, alpha := entries(stride*stride), entries(stride*stride), entries(stride), entries(stride), entries(1)
			state, shifts := entries(8), [2]float64{0.5, 0.25}

			spread, dot, diff, tile, minors := entries(n), entries(1), slices.Clone(y), entries(3*stride), slices.Clone(state)
			LaneSpread(spread, x[:n])
			LaneDot(n, dot, x, y)
			LaneSubtract(n, alpha, x, diff)
			LaneTile(n, a, b, tile, stride, 1, stride)
			LaneMinors(n, x, y, &shifts, minors)
			even, swept, product := n+n%2, slices.Clone(a), entries(stride)
			LaneSweep(even, swept, stride, x, y, b, product)

			for l := range lanes {
				a, b, x, y, s := lane(a, l), lane(b, l), lane(x, l), lane(y, l), lane(state, l)
				near(t, "LaneSpread", lane(spread, l), lane(spread, 0))
				near(t, "LaneDot", lane(dot, l), []float64{Dot(x[:n], y)})
				for i := range 12 {
					want := 0.0
					for k := range n {
						want += a[i/4*stride+k] * b[k*stride+i%4]
					}
					near(t, "LaneTile", lane(tile, l)[i/4*stride+i%4:][:1], []float64{want})
				}
				for i := range 2 * n {
					i, k, shift := i/2, i%2*2, shifts[i%2]
					s[k], s[k+4] = (x[i]+shift)*s[k]-y[i]*s[k+4], s[k]
					s[k+1], s[k+5] = (1+shift*x[i])*s[k+1]-shift*shift*y[i]*s[k+5], s[k+1]
				}
				near(t, "LaneMinors", lane(minors, l), s)
				want := make([]float64, even)
				for r := range even {
					for c := range r + 1 {
						a[r*stride+c] -= x[r]*y[c] + y[r]*x[c]
						if want[r] += a[r*stride+c] * b[c]; c < r {
							want[c] += a[r*stride+c] * b[r]
						}
					}
				}
				near(t, "LaneSweep's matrix", lane(swept, l), a)
				near(t, "LaneSweep's product", lane(product, l)[:even], want)
				Axpy(-alpha[l], x[:n], y)
				near(t, "LaneSubtract", lane(diff, l), y)
			}
			near(t, "LaneSpread", lane(spread, 0), x[:n])
		}
	})
}
