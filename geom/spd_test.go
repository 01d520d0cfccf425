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

func randomSPDs(rng *rand.Rand, count, order int) (points []*geom.SPD) {
	for range count {
		f := Noise(rng, order, order+3)
		points = append(points, Must(geom.NewSPD(linalg.MulSymmetric(linalg.N(f), linalg.T(f)))))
	}
	return points
}

func diagonal(values ...float64) *nd.Matrix {
	m := nd.NewMatrix(len(values), len(values))
	for i, v := range values {
		m.Set(i, i, v)
	}
	return m
}

func times(x *geom.SPD, c float64) *geom.SPD {
	m := x.Matrix()
	simd.Scale(c, m.Data)
	return Must(geom.NewSPD(m))
}

func airm(a, b *geom.SPD) float64 { return Must(geom.Dist(geom.AIRM{}, a, b)) }

func TestSPDAgreesWithPyRiemannAndMpmath(t *testing.T) {
	var ref struct {
		X, Log               []Matrix
		AIRM, Stein, Tangent Matrix
		LogEuclid            Matrix `json:"log_euclidean"`
		AlphaBeta            Matrix `json:"alpha_beta"`
		MeanAIRM             Matrix `json:"mean_airm"`
		MeanLogEuclid        Matrix `json:"mean_log_euclidean"`
		MeanStein            Matrix `json:"mean_stein"`
		Alpha, Beta          float64
		Hard                 []struct {
			Kind            string
			A, B            Matrix
			Condition, AIRM float64
			Tolerance       float64 `json:"rel_tol"`
		}
	}
	Reference(t, "spd", &ref)
	ctx := t.Context()
	var x []*geom.SPD
	for i, m := range ref.X {
		x = append(x, Must(geom.NewSPD(m.Matrix)))
		Close(t, "log", Must(x[i].Log()).Data, ref.Log[i].Data, 1e-11)
	}
	stein := Must(geom.Stein{}.Pairs(ctx, x))
	for i, d := range stein.Data {
		stein.Data[i] = d * d
		Within(t, "alpha-beta", Must(geom.AlphaBeta{Alpha: ref.Alpha, Beta: ref.Beta}.Divergence(x[i/len(x)], x[i%len(x)])), ref.AlphaBeta.Data[i], 1e-11)
	}
	Close(t, "Stein", stein.Data, ref.Stein.Data, 1e-11)
	Close(t, "AIRM", Must(geom.AIRM{}.Pairs(ctx, x)).Data, ref.AIRM.Data, 1e-11)
	Close(t, "log-Euclidean", Must(geom.LogEuclid{}.Pairs(ctx, x)).Data, ref.LogEuclid.Data, 1e-11)
	mean := Must(geom.AIRM{}.Mean(ctx, x))
	Close(t, "AIRM mean", mean.Matrix().Data, ref.MeanAIRM.Data, 1e-8)
	Close(t, "log-Euclidean mean", Must(geom.LogEuclid{}.Mean(ctx, x)).Matrix().Data, ref.MeanLogEuclid.Data, 1e-8)
	Close(t, "Stein mean", Must(geom.Stein{}.Mean(ctx, x)).Matrix().Data, ref.MeanStein.Data, 1e-8)
	for i, p := range x {
		Close(t, "tangent", Must(Must(geom.NewTangentSpace(mean)).Vector(p)).Array().Re, ref.Tangent.Row(i), 1e-8)
	}
	for _, c := range ref.Hard {
		a, _, errA := geom.AsSPD(c.A.Array())
		b, _, errB := geom.AsSPD(c.B.Array())
		Within(t, fmt.Sprint(c.Kind, c.Condition), airm(Must(a, errA), Must(b, errB))/c.AIRM, 1, c.Tolerance)
	}
}

func TestSPDLaws(t *testing.T) {
	Property(t, 25, func(t *testing.T, rng *rand.Rand) {
		n, ctx := 1+rng.IntN(30), t.Context()
		points := randomSPDs(rng, 3+rng.IntN(17), n)
		points = append(points, times(points[1], 1), times(points[1], 1.01))
		g := checkMetricLaws(t, geom.AIRM{}, points)
		checkMetricLaws(t, geom.Stein{}, points)
		for i, d := range checkMetricLaws(t, geom.LogEuclid{}, points).Data {
			Within(t, "log-Euclidean ≤ AIRM", max(d, g.Data[i]), g.Data[i], 1e-9)
		}
		x, y, d := points[0], points[1], g.At(0, 1)
		p, w := Noise(rng, n, n), Noise(rng, n, 1+n/2)
		Within(t, "congruence", airm(Must(x.Project(p)), Must(y.Project(p))), d, 1e-6)
		Within(t, "inversion", airm(Must(x.Pow(-1)), Must(geom.NewSPD(y.Inverse()))), d, 1e-9)
		Within(t, "scaling", airm(x, times(x, 1e-30)), math.Sqrt(float64(n))*30*math.Ln10, 1e-9)
		Within(t, "from I", airm(x, Must(geom.NewSPD(nd.Identity(n)))), linalg.Norm(Must(x.Log()).Data), 1e-9)
		Within(t, "commuting", airm(x, Must(x.Pow(0.3))), Must(geom.Dist(geom.LogEuclid{}, x, Must(x.Pow(0.3)))), 1e-9)
		Within(t, "projection shrinks", max(d, airm(Must(x.Project(w)), Must(y.Project(w)))), d, 1e-9)
		Within(t, "geodesic", airm(Must(geom.Geodesic(x, y, 0.25)), y), 0.75*d, 1e-9)
		Close(t, "exp of log", Must(geom.Exp(Must(x.Log()))).Matrix().Data, x.Matrix().Data, 1e-11)

		ab := func(a, b float64, x, y *geom.SPD) float64 {
			return Must(geom.AlphaBeta{Alpha: a, Beta: b}.Divergence(x, y))
		}
		Within(t, "4 Stein", ab(0.5, 0.5, x, y), 4*Must(geom.Stein{}.Divergence(x, y)), 1e-9)
		Within(t, "the limit", ab(1e-5, 1e-5, x, y), d*d/2, 1e-5)
		Within(t, "swapping", ab(0.3, 2, x, y), ab(2, 0.3, y, x), 1e-9)

		space, sum := Must(geom.NewTangentSpace(Must(geom.AIRM{}.Mean(ctx, points)))), make([]float64, n*(n+1)/2)
		for _, p := range points {
			simd.Axpy(1, Must(space.Vector(p)).Array().Re, sum)
		}
		Within(t, "tangent vectors sum to 0", linalg.Norm(sum), 0, 1e-8)
		Close(t, "there and back", Must(space.Point(Must(space.Vector(x)))).Matrix().Data, x.Matrix().Data, 1e-10)
	})
}

func TestAwkwardMatrices(t *testing.T) {
	_, err := geom.NewSPD(&nd.Matrix{Rows: 2, Cols: 2, Data: []float64{2, 100, 0, 2}})
	Refuses(t, err, "not symmetric")
	_, _, err = geom.AsSPD(diagonal(1, -1).Array())
	Refuses(t, err, "not positive definite")
	if _, lifted, err := geom.AsSPD(nd.Real([]float64{1, 1, 0, 1, 1, 0, 0, 0, 0}, 3, 3)); err != nil || !lifted {
		t.Errorf("a matrix of rank 1: %v, %v", lifted, err)
	}
	pair := []*geom.SPD{Must(geom.NewSPD(diagonal(math.E*math.E, 1))), Must(geom.NewSPD(nd.Identity(2)))}
	points := randomSPDs(Rand(1), 100, 6)
	var tiny, graded []*geom.SPD
	units := diagonal(1e-12, 1e-5, 1, 1e-12, 1e3, 1)
	for _, p := range points {
		tiny, graded = append(tiny, times(p, 1e-24)), append(graded, Must(p.Project(units)))
	}
	for _, m := range []geom.Averager[*geom.SPD]{geom.AIRM{}, geom.LogEuclid{}, geom.Stein{}} {
		Close(t, "the mean of two", Must(m.Mean(t.Context(), pair)).Matrix().Data, diagonal(math.E, 1).Data, 1e-9)
		mean := Must(m.Mean(t.Context(), tiny)).Matrix()
		Close(t, "a tiny mean", mean.Data, times(Must(m.Mean(t.Context(), points)), 1e-24).Matrix().Data, 1e-8)
		Close(t, "symmetry", mean.T().Data, mean.Data, 0)
	}
	space := Must(geom.NewTangentSpace(Must(geom.AIRM{}.Mean(t.Context(), graded))))
	want := airm(Must(geom.AIRM{}.Mean(t.Context(), points)), points[0])
	Within(t, "channels in different units", linalg.Norm(Must(space.Vector(graded[0])).Array().Re), want, 1e-7)
}

func TestCovariancesAgreeWithScikitLearn(t *testing.T) {
	var ref struct {
		X, OAS, Sample Matrix
		LedoitWolf     Matrix `json:"ledoit_wolf"`
	}
	Reference(t, "signal", &ref)
	of := func(c geom.Covariance, a nd.Array) []float64 {
		spd, _, err := c.Of(a)
		return Must(spd, err).Matrix().Data
	}
	Close(t, "OAS", of(geom.Covariance{}, ref.X.Array()), ref.OAS.Data, 1e-12)
	Close(t, "Ledoit-Wolf", of(geom.Covariance{Shrinkage: geom.LedoitWolf}, ref.X.Array()), ref.LedoitWolf.Data, 1e-12)
	trace := ref.Sample.At(0, 0) + ref.Sample.At(1, 1) + ref.Sample.At(2, 2) + ref.Sample.At(3, 3)
	simd.Axpy(0.01*trace, nd.Identity(4).Data, ref.Sample.Data)
	Close(t, "ridge", of(geom.Covariance{Ridge: 0.01}, ref.X.Array()), ref.Sample.Data, 1e-12)
	columns := nd.Real(ref.X.T().Data, 60, 4, 1) // frames of one column are time samples
	Close(t, "frames", of(geom.Covariance{Ridge: 0.01}, columns), ref.Sample.Data, 1e-12)
	Close(t, "an image set", Must(geom.ImageSetCovariance(columns, 0.01)).Matrix().Data, ref.Sample.Data, 1e-12)

	exact := geom.Covariance{Ridge: 1e-14, Uncentred: true}
	Close(t, "Hermitian", of(exact, nd.Complex([]complex128{1, 1, 1i, 1i}, 2, 2)), []float64{1, 0, 0, 1, 0, 1, -1, 0, 0, -1, 1, 0, 1, 0, 0, 1}, 1e-12)
	exact.Lags = 1
	Close(t, "lags", of(exact, nd.Real([]float64{1, 2, 3})), []float64{2.5, 4, 4, 6.5}, 1e-12)
	_, _, err := geom.Covariance{}.Of(nd.Real(slices.Repeat([]float64{0.1}, 20), 2, 10))
	Refuses(t, err, "every channel is flat")
}

func BenchmarkAIRMPairs(b *testing.B) {
	for _, order := range []int{8, 24, 93} {
		b.Run(fmt.Sprint(order), func(b *testing.B) {
			points := randomSPDs(Rand(1), 128, order)
			for b.Loop() {
				Must(geom.AIRM{}.Pairs(b.Context(), points))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*128*127/2), "ns/pair")
		})
	}
}

func ExampleAIRM() {
	a, _ := geom.NewSPD(&nd.Matrix{Rows: 2, Cols: 2, Data: []float64{4, 0, 0, 1}})
	b, _ := geom.NewSPD(&nd.Matrix{Rows: 2, Cols: 2, Data: []float64{1, 0, 0, 9}})
	dist, _ := geom.Dist(geom.AIRM{}, a, b)
	mean, _ := geom.AIRM{}.Mean(context.Background(), []*geom.SPD{a, b})
	fmt.Printf("distance %.3f, mean %.1f\n", dist, mean.Matrix().Data)
	// Output: distance 2.598, mean [2.0 0.0 0.0 3.0]
}
