package learn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

func TestHermiteAgreesWithMpmath(t *testing.T) {
	var ref struct {
		Cutoff struct{ T, H []float64 }
		Cases  []struct {
			N, Phi0, Integral float64
			Q                 int
			HalfWidth         float64 `json:"half_width"`
			X, K              []float64
		}
	}
	Reference(t, "kernel", &ref)
	for i, at := range ref.Cutoff.T {
		Within(t, "cutoff", learn.Cutoff(at), ref.Cutoff.H[i], 1e-14)
	}
	for _, c := range ref.Cases {
		h, name := Must(learn.NewHermite(c.N, c.Q)), fmt.Sprint(c.N, ",", c.Q)
		Within(t, name+" peak", math.Exp(h.LogPeak())/c.Phi0, 1, 1e-11)
		Within(t, name+" half width", h.HalfWidth()/c.HalfWidth, 1, 1e-11)
		for i, x := range c.X {
			Within(t, name+" recurrence", h.Exact(x), c.K[i], 1e-13)
			Within(t, name+" table", h.At(x), c.K[i], 2e-12)
		}
		if c.Q%2 == 1 && c.Q <= 5 && c.N <= 8 { // the integrand is even, so the trapezoid rule converges fast
			const step = 0.01
			q, sum := float64(c.Q), 0.0
			for i := -2000; i <= 2000; i++ {
				sum += step / 2 * h.Exact(step*float64(i)) * math.Pow(step*float64(i), q-1)
			}
			Within(t, name+" integral", sum*c.Phi0*2*math.Pow(math.Pi, q/2)/math.Gamma(q/2)/c.Integral, 1, 1e-9)
		}
	}
}

func TestHermiteLaws(t *testing.T) {
	Property(t, 30, func(t *testing.T, rng *rand.Rand) {
		n, q := math.Pow(learn.MaxN, rng.Float64()), 1+rng.IntN(learn.MaxQ)
		h, gauss := Must(learn.NewHermite(n, q)), Must(learn.NewHermite(1, q))
		Within(t, "k(0)", h.At(0), 1, 0)
		Within(t, "Spanning", h.Spanning(3).At(3), 0.5, 1e-11)
		for range 30 {
			x := 1.5 * n * math.Pow(rng.Float64(), 4)
			Within(t, "table", h.At(x), h.Exact(x), 2e-12)
			Within(t, "bound", h.At(x), 0, 1+2e-12)
			Within(t, "N = 1", gauss.At(x), math.Exp(-x*x/2), 2e-12)
		}
	})
	_, err := learn.NewHermite(1e6, 2)
	Refuses(t, err, "from 1 to 128")
}

func TestScalesIgnoreCopies(t *testing.T) {
	dists := lineDistances([]float64{0, 0, 1, 4}, []float64{0, 0, 1, 4})
	spacing := Must(learn.SpacingOf(dists))
	Close(t, "spacing", spacing, []float64{1, 1, 1, 3}, 0)
	Within(t, "median", Must(learn.MedianDistance(dists)), 3, 0)
	if spacing.Unusual(2, 0.01) || !spacing.Unusual(2, 0.4) || !spacing.Unusual(3.1, 0) {
		t.Error("Unusual does not follow the rate")
	}
	_, err := learn.SpacingOf(nd.NewMatrix(3, 3))
	Refuses(t, err, "all the same")
}

func TestNearestAndItsTies(t *testing.T) {
	if got := learn.Nearest([]float64{3, 1, 2, 1, 0, 2}, 4); !slices.Equal(got, []int{4, 1, 3, 2}) {
		t.Errorf("got %v", got)
	}
	rule := Must(learn.KNN{K: 9}.Fit(learn.Labels{Of: []int{2, 0, 2, 0}, Classes: 3}))
	scores := Must(rule.Scores([]float64{1, 2, 3, 4}))
	Close(t, "votes", scores, []float64{0.5, 0, 0.5}, 0)
	Within(t, "tie", float64(learn.Best(scores)), 0, 0)
}

func lineDistances(rows, cols []float64) *nd.Matrix {
	dists := nd.NewMatrix(len(rows), len(cols))
	for i, a := range rows {
		for j, b := range cols {
			dists.Set(i, j, math.Abs(a-b))
		}
	}
	return dists
}

func BenchmarkHermiteAt(b *testing.B) {
	for _, n := range []float64{4, 64} {
		b.Run(fmt.Sprint("N=", n), func(b *testing.B) {
			k := Must(learn.NewHermite(n, 18)).Spanning(300)
			for i := 0; b.Loop(); i++ {
				k.At(float64(i % 1024))
			}
		})
	}
}
