package geom_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func mapped(table *nd.Matrix, f func(float64) float64) (out []float64) {
	for _, v := range table.Data {
		out = append(out, f(v))
	}
	return out
}

func square(d float64) float64 { return d * d }

func TestSubspacesAgreeWithMpmath(t *testing.T) {
	var ref struct {
		SVD struct {
			X, U                 []Matrix
			R                    int
			Sigma                [][]float64
			Projection2, DSigma2 Matrix
			Signed               Matrix `json:"du2_signed"`
			SignFree             Matrix `json:"du2_signfree"`
			Grassmann            Matrix `json:"grassmann_kernel"`
			Gaussian             Matrix `json:"gaussian_kernel_signed"`
			Laplace              Matrix `json:"laplace_kernel_signed"`
		}
		Angles []struct {
			A, B                 Matrix
			Angles               []float64
			Geodesic, Projection float64
		}
		ARMA []struct {
			Series, C, A, Projector Matrix
			D, M                    int
		}
		ARMAProjection2 float64 `json:"arma_projection2"`
	}
	Reference(t, "subspace", &ref)
	ctx, s := t.Context(), ref.SVD
	var svds []*geom.SVD
	var spans []*geom.Subspace
	for i, x := range s.X {
		svd := Must(geom.NewSVD(ctx, x.Array(), s.R))
		Close(t, "U", svd.Basis().Data, s.U[i].Data, 1e-10)
		Close(t, "sigma", svd.Values, s.Sigma[i], 1e-10)
		svds, spans = append(svds, svd), append(spans, svd.Subspace)
	}
	projection := Must(geom.Projection{}.Pairs(ctx, spans))
	Close(t, "projection", mapped(projection, square), s.Projection2.Data, 1e-10)
	Close(t, "Grassmann kernel", mapped(projection, func(d float64) float64 { return math.Exp(-0.2 * d * d) }), s.Grassmann.Data, 1e-10)
	for _, c := range []struct {
		metric geom.SVDDist
		f      func(float64) float64
		want   Matrix
	}{
		{geom.SVDDist{Alpha: 1}, square, s.SignFree},
		{geom.SVDDist{Alpha: 1, Signed: true}, square, s.Signed},
		{geom.SVDDist{Beta: 1}, square, s.DSigma2},
		{geom.SVDDist{Alpha: 0.2, Beta: 0.0042, Signed: true}, func(d float64) float64 { return math.Exp(-d * d) }, s.Gaussian},
		{geom.SVDDist{Alpha: 0.2, Beta: 0.12, Signed: true, Linear: true}, func(d float64) float64 { return math.Exp(-d) }, s.Laplace},
	} {
		Close(t, fmt.Sprint(c.metric), mapped(Must(c.metric.Pairs(ctx, svds)), c.f), c.want.Data, 1e-10)
	}
	for _, c := range ref.Angles {
		a, b := Must(geom.NewSubspace(c.A.Matrix)), Must(geom.NewSubspace(c.B.Matrix))
		for k, angle := range Must(geom.Angles(a, b)) {
			Within(t, "angle", angle, c.Angles[k], 1e-13)
		}
		Within(t, "geodesic", Must(geom.Dist(geom.Grassmann{}, a, b)), c.Geodesic, 1e-13)
		Within(t, "projection", Must(geom.Dist(geom.Projection{}, a, b)), c.Projection, 1e-13)
	}
	spans = nil
	for _, c := range ref.ARMA {
		arma := geom.ARMA{Dim: c.D, Blocks: c.M}
		observe, step, err := arma.System(ctx, c.Series.Array())
		Close(t, "C", Must(observe, err).Data, c.C.Data, 1e-10)
		Close(t, "A", step.Data, c.A.Data, 1e-10)
		spans = append(spans, Must(arma.Subspace(ctx, c.Series.Array())))
		basis := spans[len(spans)-1].Basis()
		Close(t, "projector", linalg.Mul(linalg.N(basis), linalg.T(basis)).Data, c.Projector.Data, 1e-10)
	}
	Within(t, "between systems", square(Must(geom.Dist(geom.Projection{}, spans[0], spans[1]))), ref.ARMAProjection2, 1e-10)
}

func TestSubspaceLaws(t *testing.T) {
	Property(t, 15, func(t *testing.T, rng *rand.Rand) {
		ctx, rank := t.Context(), 1+rng.IntN(4)
		var svds []*geom.SVD
		var spans []*geom.Subspace
		for range 3 + rng.IntN(8) { // of ragged heights, and some of low rank
			svds = append(svds, Must(geom.NewSVD(ctx, Noise(rng, 20+rng.IntN(3), 2+rng.IntN(30)).Array(), rank)))
			spans = append(spans, svds[len(svds)-1].Subspace)
		}
		checkMetricLaws(t, geom.SVDDist{Alpha: 1, Beta: 0.1}, svds)
		checkMetricLaws(t, geom.SVDDist{Alpha: 1, Beta: 0.1, Linear: true, Signed: true}, svds)

		x := Noise(rng, 20, rank)
		same := []*geom.Subspace{Must(geom.NewSubspace(x)), Must(geom.NewSubspace(linalg.Mul(linalg.N(x), linalg.N(Noise(rng, rank, rank)))))}
		for _, m := range []geom.Averager[*geom.Subspace]{geom.Projection{}, geom.Grassmann{}} {
			checkMetricLaws(t, m, spans)
			Within(t, "U → UQ", Must(geom.Dist(m, same[0], same[1])), 0, 1e-12)
			var near []*geom.Subspace
			for range 5 {
				y := x.Clone()
				simd.Axpy(0.4, Noise(rng, 20, rank).Data, y.Data)
				near = append(near, Must(geom.NewSubspace(y)))
			}
			cost := func(basis *nd.Matrix) float64 {
				d := Must(m.Between(ctx, []*geom.Subspace{Must(geom.NewSubspace(basis))}, near)).Data
				return simd.Dot(d, d)
			}
			mean := Must(m.Mean(ctx, near)).Basis()
			least := cost(mean)
			simd.Axpy(1e-4, Noise(rng, 20, rank).Data, mean.Data)
			Within(t, "the mean is a minimum", min(cost(mean), least), least, 0)
		}
		flipped := x.Clone()
		simd.Scale(-1, flipped.Data)
		Within(t, "U and −U", Must(geom.Dist(geom.SVDDist{Alpha: 1, Beta: 1}, Must(geom.NewSVD(ctx, x.Array(), rank)), Must(geom.NewSVD(ctx, flipped.Array(), rank)))), 0, 1e-12)
	})
}

func TestARMARecoversANoiseFreeSystem(t *testing.T) {
	a := &nd.Matrix{Rows: 2, Cols: 2, Data: []float64{0.8, -0.5, 0.5, 0.8}}
	c, states := Noise(Rand(1), 6, 2), nd.NewMatrix(12, 2)
	states.Data[0] = 1
	for t := 1; t < states.Rows; t++ {
		copy(states.Row(t), linalg.Mul(linalg.N(states.RowRange(t-1, t)), linalg.T(a)).Data)
	}
	series, arma := linalg.Mul(linalg.N(c), linalg.T(states)).Array(), geom.ARMA{Dim: 2, Blocks: 2}
	_, found, err := arma.System(t.Context(), series)
	f := Must(found, err).Data
	Close(t, "trace and determinant", []float64{f[0] + f[3], f[0]*f[3] - f[1]*f[2]}, []float64{1.6, 0.89}, 1e-12)
	want := Must(geom.NewSubspace(&nd.Matrix{Rows: 12, Cols: 2, Data: slices.Concat(c.Data, linalg.Mul(linalg.N(c), linalg.N(a)).Data)}))
	got := Must(geom.NewSubspace(Must(arma.Subspace(t.Context(), series)).Basis()))
	Within(t, "observability", Must(geom.Dist(geom.Grassmann{}, got, want)), 0, 1e-12)
}

func TestCloudsAgreeWithScipy(t *testing.T) {
	var ref struct {
		Cases []struct {
			A, B           Matrix
			EMD, Hausdorff float64
		}
	}
	Reference(t, "pointsets", &ref)
	for _, c := range ref.Cases {
		a, b := Must(geom.NewCloud(c.A.T().Array())), Must(geom.NewCloud(c.B.T().Array()))
		Within(t, "EMD", Must(geom.Dist(geom.EMD{}, a, b)), c.EMD, 1e-9)
		Within(t, "Hausdorff", Must(geom.Dist(geom.Hausdorff{}, a, b)), c.Hausdorff, 1e-9)
	}
}

func TestCloudLaws(t *testing.T) {
	Property(t, 20, func(t *testing.T, rng *rand.Rand) {
		var clouds []*geom.Cloud
		for range 5 {
			clouds = append(clouds, Must(geom.NewCloud(Noise(rng, 3, 1+rng.IntN(25)).Array())))
		}
		checkMetricLaws(t, geom.EMD{}, clouds)
		checkMetricLaws(t, geom.Hausdorff{}, clouds)

		// On a line, the EMD is the area between the two distribution functions.
		a, b := Noise(rng, 1, 1+rng.IntN(40)).Data, Noise(rng, 1, 1+rng.IntN(40)).Data
		all, area, gap := slices.Sorted(slices.Values(slices.Concat(a, b))), 0.0, 0.0
		for k, x := range all[:len(all)-1] {
			if slices.Contains(a, x) {
				gap += 1 / float64(len(a))
			} else {
				gap -= 1 / float64(len(b))
			}
			area += math.Abs(gap) * (all[k+1] - x)
		}
		Within(t, "EMD on a line", Must(geom.Dist(geom.EMD{}, Must(geom.NewCloud(nd.Real(a))), Must(geom.NewCloud(nd.Real(b))))), area, 1e-12)
	})
}

func ExampleGrassmann() {
	ctx := context.Background()
	across, _ := geom.NewSVD(ctx, nd.Real([]float64{1, 2, 0, 0}, 2, 2), 1)
	down, _ := geom.NewSVD(ctx, nd.Real([]float64{0, 0, 3, 1}, 2, 2), 1)
	dist, _ := geom.Dist(geom.Grassmann{}, across.Subspace, down.Subspace)
	fmt.Println(dist == math.Pi/2)
	// Output: true
}
