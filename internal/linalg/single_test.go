package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// Small whole numbers make both precisions exact.
func TestSumsInSinglePrecision(t *testing.T) {
	testkit.Property(t, 30, func(t *testing.T, rng *rand.Rand) {
		m, k, n := 1+rng.IntN(120), 1+rng.IntN(300), 1+rng.IntN(300)
		a, b := testkit.Noise(rng, m, k), testkit.Noise(rng, k, n)
		for _, values := range [][]float64{a.Data, b.Data} {
			for i, v := range values {
				values[i] = math.Round(9 * v)
			}
		}
		for _, term := range []simd.Term{simd.Product, simd.SquaredDiff} {
			want, plain, turned := nd.NewMatrix(m, n), NewTable[float32](m, n), NewTable[float32](m, n)
			Sum{Term: term, A: N(a), B: N(b)}.Add(want)
			SumOf[float32]{Term: term, A: TableOf[float32](a).N(), B: TableOf[float32](b).N()}.Add(plain)
			SumOf[float32]{Term: term, A: TableOf[float32](a.T()).T(), B: TableOf[float32](b.T()).T()}.Add(turned)
			testkit.Close(t, "as they stand", plain.Matrix().Data, want.Data, 0)
			testkit.Close(t, "transposed", turned.Matrix().Data, want.Data, 0)
		}
	})
}

func TestAnInverseGivesThePartsOfTheWholeOne(t *testing.T) {
	testkit.Property(t, 12, func(t *testing.T, rng *rand.Rand) {
		n := 1 + rng.IntN(260)
		x, b := testkit.Noise(rng, n, 20), testkit.Noise(rng, 3, n)
		a, shift := MulSymmetric(N(x), T(x)), []float64{1, 1, -0.5}[rng.IntN(3)] // the last is indefinite
		want := WholeInverse{testkit.Must(invertByPivoting(t.Context(), a, shift))}
		for tolerance, got := range map[float64]Inverse{
			1e-9: testkit.Must(NewInverse[float64](t.Context(), a, shift)),
			1e-3: testkit.Must(NewInverse[float32](t.Context(), a, shift)),
		} {
			products := testkit.Must(got.Times(t.Context(), b))
			testkit.Close(t, "products", products.Data, Mul(N(b), N(want.Matrix)).Data, tolerance)
			for _, rows := range [][]int{{n - 1}, rng.Perm(n)[:1+n/3]} {
				testkit.Close(t, "a block", got.Block(rows).Data, want.Block(rows).Data, tolerance)
			}
		}
	})
}

func TestIndependentRowsPassOverTheOthers(t *testing.T) {
	m := testkit.Noise(testkit.Rand(1), 6, 20)
	clear(m.Row(0))
	copy(m.Row(3), m.Row(1))
	want := Orthonormalise(m.Pick([]int{1, 2, 4, 5}, nd.Range(m.Cols)))
	testkit.Close(t, "rows", IndependentRows(m, 1e-12).Data, want.Data, 1e-12)
}

func TestLogsAgreeWithEigenvectors(t *testing.T) {
	testkit.Property(t, 10, func(t *testing.T, rng *rand.Rand) {
		order, count := 1+rng.IntN(11), 1+rng.IntN(30)
		got := Stack{order, nd.NewMatrix(order*(order+1)/2, count)}
		want := Stack{order, got.Clone()}
		for k := range count {
			values := make([]float64, order)
			for i := range values {
				values[i] = math.Pow(LargestForLogs, max(0, min(1.2*rng.Float64()-0.1, 1)))
			}
			a := withSpectrum(rng, values)
			log := testkit.Must(SymmetricEigen(a)).Func(math.Log)
			for at, v := range a.Data {
				got.Entry(at/order, at%order)[k], want.Entry(at/order, at%order)[k] = v, log.Data[at]
			}
		}
		got.Logs()
		for i, v := range want.Data {
			testkit.Within(t, "an entry", got.Data[i], v, 2e-8)
		}
	})
}
