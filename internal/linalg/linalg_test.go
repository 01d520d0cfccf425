package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestProductAgreesWithGonum(t *testing.T) {
	testkit.Property(t, 30, func(t *testing.T, rng *rand.Rand) {
		m, k, n := 1+rng.IntN(220), 1+rng.IntN(420), 1+rng.IntN(40)
		a, b := testkit.Noise(rng, m, k), testkit.Noise(rng, k, n)
		var want mat.Dense
		want.Mul(mat.NewDense(m, k, a.Data), mat.NewDense(k, n, b.Data))
		got := Mul(N(a), N(b))
		testkit.Close(t, "a b", got.Data, want.RawMatrix().Data, 1e-13)

		// Layout, threads and the other rows leave the bits alone.
		testkit.Close(t, "transposed", testkit.Must(Product(t.Context(), T(a.T()), T(b.T()))).Data, got.Data, 0)
		testkit.Close(t, "one row", Mul(N(a.RowRange(m-1, m)), N(b)).Data, got.Row(m-1), 0)
		testkit.Close(t, "symmetric", MulSymmetric(N(a), T(a)).Data, Mul(N(a), T(a)).Data, 0)
	})
}

// withSpectrum returns a random symmetric matrix with the given eigenvalues.
func withSpectrum(rng *rand.Rand, values []float64) *nd.Matrix {
	n := len(values)
	q := testkit.Noise(rng, n, n)
	for i := range n {
		Orthogonalise(q.Row(i), q.RowRange(0, i))
	}
	scaled := q.Clone()
	for i, v := range values {
		simd.Scale(v, scaled.Row(i))
	}
	return MulSymmetric(T(scaled), N(q))
}

func TestEigenpairs(t *testing.T) {
	spectra := map[string]func(i int) float64{
		"decaying":    func(i int) float64 { return 1 / float64(1+i) },
		"flat":        func(i int) float64 { return 1 - float64(i)*1e-3 },
		"repeated":    func(i int) float64 { return 1 / float64(1+i/4) },
		"steep pairs": func(i int) float64 { return math.Pow(0.3, float64(i/2)) },
		"low rank":    func(i int) float64 { return max(0, float64(3-i)) },
		"identity":    func(int) float64 { return 2 },
		"zero":        func(int) float64 { return 0 },
		"indefinite":  func(i int) float64 { return 5 - float64(i) },
		"tiny":        func(i int) float64 { return 1e-200 / float64(1+i) },
	}
	for name, spectrum := range spectra {
		for _, size := range [][2]int{{1, 1}, {2, 2}, {3, 3}, {37, 37}, {200, 10}} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				n, k := size[0], size[1]
				values := make([]float64, n)
				for i := range values {
					values[i] = spectrum(i)
				}
				a := withSpectrum(testkit.Rand(n), values)
				e := testkit.Must(LeadingEigen(t.Context(), a, k))
				testkit.Close(t, "values", e.Values, values[:k], 1e-11)
				testkit.Close(t, "V V'", Mul(N(e.Vectors), T(e.Vectors)).Data, nd.Identity(k).Data, 1e-12)
				scaled := e.Vectors.Clone()
				for i, v := range e.Values {
					simd.Scale(v, scaled.Row(i))
				}
				testkit.Close(t, "V A", Mul(N(e.Vectors), N(a)).Data, scaled.Data, 1e-10)
			})
		}
	}
}

func TestEigenEndsOnNaNAndOnCancel(t *testing.T) {
	a := &nd.Matrix{Rows: 3, Cols: 3, Data: slices.Repeat([]float64{math.NaN()}, 9)}
	if _, err := SymmetricEigen(a); !errors.Is(err, ErrNoConvergence) {
		t.Errorf("NaN gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := LeadingEigen(ctx, nd.Identity(200), 3); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

func BenchmarkMul(b *testing.B) {
	for _, n := range []int{24, 93, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			a := testkit.Noise(testkit.Rand(1), n, n)
			for b.Loop() {
				Mul(T(a), N(a))
			}
			b.ReportMetric(2*math.Pow(float64(n), 3)*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
		})
	}
}

func BenchmarkEigen(b *testing.B) {
	for _, size := range [][2]int{{16, 16}, {48, 48}, {93, 93}, {300, 300}, {2000, 30}} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			x := testkit.Noise(testkit.Rand(1), size[0], size[0])
			for i := range x.Rows {
				simd.Scale(1/math.Sqrt(float64(1+i)), x.Row(i))
			}
			a := MulSymmetric(T(x), N(x))
			for b.Loop() {
				testkit.Must(LeadingEigen(b.Context(), a, size[1]))
			}
		})
	}
}

func TestMedian(t *testing.T) {
	testkit.Property(t, 40, func(t *testing.T, rng *rand.Rand) {
		x := make([]float64, 1+rng.IntN(60))
		for i := range x {
			x[i] = float64(rng.IntN(20))
		}
		s := slices.Sorted(slices.Values(x))
		testkit.Within(t, "median", Median(x), (s[len(s)/2]+s[(len(s)-1)/2])/2, 0)
	})
}

func TestSolveAndInvert(t *testing.T) {
	testkit.Property(t, 12, func(t *testing.T, rng *rand.Rand) {
		n := 1 + rng.IntN(260)
		values := testkit.Noise(rng, 1, n).Data
		shift := []float64{0.01, 6}[rng.IntN(2)] // indefinite, or definite
		a, b := withSpectrum(rng, values), testkit.Noise(rng, 3, n)
		shifted := a.Clone()
		simd.Axpy(shift, nd.Identity(n).Data, shifted.Data)
		testkit.Close(t, "A X", Mul(N(testkit.Must(Solve(t.Context(), a, shift, b))), N(shifted)).Data, b.Data, 1e-11)
		testkit.Close(t, "A A⁻¹", Mul(N(shifted), N(testkit.Must(Invert(t.Context(), a, shift)))).Data, nd.Identity(n).Data, 1e-9)
	})
	_, err := Invert(t.Context(), nd.NewMatrix(3, 3), 0)
	testkit.Refuses(t, err, "singular")
}
