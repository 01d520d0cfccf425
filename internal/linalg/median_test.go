package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/subtend/subtend/internal/testkit"
)

func TestSelectAgreesWithSorting(t *testing.T) {
	testkit.Property(t, 60, func(t *testing.T, rng *rand.Rand) {
		x := testkit.Noise(rng, 1, 1+rng.IntN([]int{12, 300, 20000}[rng.IntN(3)])).Data
		shape := rng.IntN(4)
		for i, v := range x {
			x[i] = []float64{v, math.Round(v), max(0, v), float64(i % 7)}[shape]
		}
		if rng.IntN(3) == 0 {
			x[0], x[len(x)-1] = math.Inf(1), math.Inf(-1)
		}
		before, sorted, n := slices.Clone(x), slices.Sorted(slices.Values(x)), len(x)
		for _, k := range []int{0, n / 4, n / 2, rng.IntN(n), n - 1} {
			if got := Select(x, k); got != sorted[k] {
				t.Errorf("value %d of %d is %g, and not %g", k, n, got, sorted[k])
			}
		}
		if got, want := Median(x), (sorted[(n-1)/2]+sorted[n/2])/2; got != want && !math.IsNaN(want) {
			t.Errorf("the median is %g, and not %g", got, want)
		}
		if !slices.Equal(x, before) {
			t.Error("the values have moved")
		}
	})
}

func TestSelectEndsOnNaN(t *testing.T) {
	testkit.Property(t, 40, func(t *testing.T, rng *rand.Rand) {
		x := testkit.Noise(rng, 1, 1+rng.IntN(6000)).Data
		for range rng.IntN(2 * len(x)) {
			x[rng.IntN(len(x))] = math.NaN()
		}
		if got := Select(x, rng.IntN(len(x))); !math.IsNaN(got) && !slices.Contains(x, got) {
			t.Errorf("%g is not among the values", got)
		}
	})
}
