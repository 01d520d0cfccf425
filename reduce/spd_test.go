package reduce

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
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

func pointsOf(matrices []Matrix) (points []*geom.SPD) {
	for _, m := range matrices {
		points = append(points, Must(geom.NewSPD(m.Matrix)))
	}
	return points
}

// randomTrain has three classes, each louder in one channel.
func randomTrain(rng *rand.Rand, count, order int) Train {
	t := Train{Labels: learn.Labels{Classes: 3}}
	for i := range count {
		f := Noise(rng, order, 2*order)
		simd.Scale(3, f.Row(i%3))
		t.Points, t.Labels.Of = append(t.Points, Must(geom.NewSPD(linalg.MulSymmetric(linalg.N(f), linalg.T(f))))), append(t.Labels.Of, i%3)
	}
	return t
}

func projector(basis *nd.Matrix) []float64 { return linalg.Mul(linalg.T(basis), linalg.N(basis)).Data }

func TestIsometryAgreesWithTheLiteralSums(t *testing.T) {
	var ref struct {
		Cases []struct {
			X            []Matrix
			D, Landmarks int
			B            Matrix
			Start        float64 `json:"start_objective"`
			Steps        []struct {
				L, Projector Matrix
				Objective    float64
			}
			Spectral  Matrix  `json:"spectral_projector"`
			Converged Matrix  `json:"converged_projector"`
			Objective float64 `json:"converged_objective"`
			LandmarkB Matrix  `json:"landmark_B"`
		}
		Cycle struct {
			X     []Matrix
			Start Matrix
			Plain float64 `json:"plain_objective"`
			Best  float64 `json:"best_objective"`
		}
	}
	Reference(t, "isometric", &ref)
	ctx := t.Context()
	problem := func(points []*geom.SPD) (quartic, *nd.Matrix, *nd.Matrix) {
		dists := Must(geom.AIRM{}.Pairs(ctx, points))
		b, _ := doubleCentre(dists)
		return Must(newQuartic(ctx, Must(centredLogs(ctx, points)), b)), b, dists
	}
	for _, c := range ref.Cases {
		train := Train{Points: pointsOf(c.X)}
		q, b, dists := problem(train.Points)
		Close(t, "B", b.Data, c.B.Data, 1e-9)
		Close(t, "spectral start", projector(Must(q.spectralStart(ctx, c.D))), c.Spectral.Data, 1e-9)
		basis := nd.Identity(q.order()).RowRange(0, c.D)
		for n, step := range c.Steps {
			Close(t, "L", Must(q.at(ctx, basis)).Data, step.L.Data, 1e-9)
			fit := Must(Isometry{Search: Search{Dim: c.D, MaxSteps: n + 1}, PaperStart: true, PaperStep: true}.Fit(ctx, train))
			basis = fit.W.T()
			Close(t, "a plain step", projector(basis), step.Projector.Data, 1e-9)
			Close(t, "f", []float64{-fit.Trace.Loss[0], -fit.Trace.last()}, []float64{c.Start, step.Objective}, 1e-9)
		}
		fit := Must(Isometry{Search: Search{Dim: c.D}}.Fit(ctx, train))
		Close(t, "converged f", []float64{-fit.Trace.last()}, []float64{c.Objective}, 1e-5)
		Close(t, "converged W", projector(fit.W.T()), c.Converged.Data, 1e-2)

		landmarks := nd.Range(c.Landmarks)
		z := Must(landmarkScores(ctx, dists.Pick(nd.Range(dists.Rows), landmarks), landmarks))
		Close(t, "landmark B", projector(z.T()), c.LandmarkB.Data, 1e-9)
	}
	q, _, _ := problem(pointsOf(ref.Cycle.X))
	_, plain, _ := q.maximise(ctx, ref.Cycle.Start.T(), 50, true)
	_, shifted, _ := q.maximise(ctx, ref.Cycle.Start.T(), 50, false)
	Within(t, "the two-cycle", -plain.last(), ref.Cycle.Plain, 1e-9)
	Within(t, "its cure", -shifted.last(), ref.Cycle.Best, 1e-5*ref.Cycle.Best)
	if plain.Stop != OutOfSteps || shifted.Stop != Converged {
		t.Errorf("the plain step %s, and the shifted one %s", plain.Stop, shifted.Stop)
	}
}

func TestIsometryLaws(t *testing.T) {
	Property(t, 15, func(t *testing.T, rng *rand.Rand) {
		ctx, order := t.Context(), 4+rng.IntN(5)
		train, iso := randomTrain(rng, 6+rng.IntN(20), order), Isometry{Search: Search{Dim: 1 + rng.IntN(3)}}
		mapped := func(w *nd.Matrix) (out Train) {
			for _, p := range train.Points {
				out.Points = append(out.Points, Must(p.Project(w)))
			}
			return out
		}
		fit := Must(iso.Fit(ctx, train))
		for i, loss := range fit.Trace.Loss[1:] {
			Within(t, "f never falls", max(loss, fit.Trace.Loss[i]), fit.Trace.Loss[i], -1e-12*loss)
		}
		b, _ := doubleCentre(Must(geom.AIRM{}.Pairs(ctx, train.Points)))
		Within(t, "B 1", linalg.Total(b.Row(0)), 0, 1e-10)
		turned := linalg.Mul(linalg.N(linalg.Orthonormalise(Noise(rng, iso.Dim, iso.Dim))), linalg.T(fit.W))
		q := Must(newQuartic(ctx, Must(centredLogs(ctx, train.Points)), b))
		Within(t, "f(WQ)", traceOn(turned, Must(q.at(ctx, turned)))/fit.Trace.last(), -1, 1e-10)

		rotation := linalg.Orthonormalise(Noise(rng, order, order))
		want := projector(linalg.Mul(linalg.T(fit.W), linalg.N(rotation)))
		simd.Scale(1e-6, rotation.Data)
		Close(t, "X → c Q X Q'", projector(Must(iso.Fit(ctx, mapped(rotation))).W.T()), want, 1e-6)
	})
}

func TestIsometryKeepsABlockThatHoldsAllTheVariation(t *testing.T) {
	var train Train
	for _, small := range randomTrain(Rand(1), 40, 3).Points {
		m := nd.Identity(7)
		for k, v := range small.Matrix().Data {
			m.Set(2+k/3, 2+k%3, v)
		}
		train.Points = append(train.Points, Must(geom.NewSPD(m)))
	}
	for _, iso := range []Isometry{{}, {Log: true}, {Landmarks: 10}, {Metric: geom.LogEuclid{}}} {
		iso.Dim = 3
		fit := Must(iso.Fit(t.Context(), train))
		x, y := train.Points[0], train.Points[1]
		Within(t, "distance", Must(geom.Dist(geom.AIRM{}, Must(fit.Apply(x)), Must(fit.Apply(y)))), Must(geom.Dist(geom.AIRM{}, x, y)), 1e-9)
		Within(t, "stress", fit.Trace.Stress, 0, 0.1)
	}
}

func TestBaselinesAgreeWithMpmath(t *testing.T) {
	type method struct {
		Within                      int `json:"k_w"`
		Between                     int `json:"k_b"`
		Affinity, Gradient, Density Matrix
		Objective                   float64
		W, Phi                      Matrix
		Alpha, Beta                 []float64
		InW                         Matrix    `json:"gradient_W"`
		InPhi                       Matrix    `json:"gradient_Phi"`
		InAlpha                     []float64 `json:"gradient_alpha"`
		InBeta                      []float64 `json:"gradient_beta"`
	}
	var ref struct {
		X                        []Matrix
		Labels                   []int
		W                        Matrix
		AIRM                     method `json:"sspddr_airm"`
		Stein                    method `json:"sspddr_stein"`
		VarianceAIRM             method `json:"variance_airm"`
		VarianceStein            method `json:"variance_stein"`
		LG, PDDRSPD, DARG, PSSSD method
	}
	Reference(t, "baselines", &ref)
	ctx, basis := t.Context(), ref.W.T()
	train := Train{Points: pointsOf(ref.X), Labels: learn.Labels{Of: ref.Labels, Classes: 3}}
	checkGraph := func(name string, g graph, want method) {
		grad := nd.NewMatrix(basis.Rows, basis.Cols)
		Close(t, name+" cost", []float64{Must(g.cost(ctx, basis, grad)), Must(g.cost(ctx, basis, nil))}, []float64{want.Objective, want.Objective}, 1e-9)
		Close(t, name+" gradient", grad.T().Data, want.Gradient.Data, 1e-9)
	}
	checkAffinity := func(name string, a *nd.Matrix, delta Divergence, scale float64, want method) {
		Close(t, name+" affinity", a.Data, want.Affinity.Data, 1e-9)
		simd.Scale(scale, a.Data)
		checkGraph(name, graph{train.Points, edgesOf(a), delta}, want)
	}
	airm, stein := Must(train.squaredDists(ctx, geom.AIRM{})), Must(train.squaredDists(ctx, geom.Stein{}))
	checkAffinity("sspddr", neighbourAffinity(airm, ref.Labels, ref.AIRM.Within, ref.AIRM.Between), SquaredAIRM, 1, ref.AIRM)
	checkAffinity("sspddr by Stein", neighbourAffinity(stein, ref.Labels, ref.Stein.Within, ref.Stein.Between), Stein, 1, ref.Stein)
	checkGraph("maxvar", Must(varianceGraph(ctx, train.Points, SquaredAIRM)), ref.VarianceAIRM)
	checkGraph("maxvar by Stein", Must(varianceGraph(ctx, train.Points, Stein)), ref.VarianceStein)
	checkAffinity("darg", DARG{}.affinity(stein, ref.Labels), Stein, 0.5, ref.DARG)

	logDensity := Must(classDensities(airm, train.Labels))
	for i, want := range ref.PDDRSPD.Density.Data {
		Within(t, "density", math.Exp(logDensity.Data[i]), want, 1e-9)
	}
	checkAffinity("pddrspd", PDDRSPD{Farthest: 2, Classes: 1, Members: 2}.affinity(airm, logDensity, train.Labels), SquaredAIRM, 1, ref.PDDRSPD)

	a := neighbourAffinity(Must(train.squaredDists(ctx, geom.LogEuclid{})), ref.Labels, ref.LG.Within, ref.LG.Between)
	Close(t, "lgspddr affinity", a.Data, ref.LG.Affinity.Data, 0)
	l := Must(Must(laplacianQuartic(ctx, train.Points, a)).at(ctx, basis))
	Close(t, "lgspddr cost", []float64{-traceOn(basis, l)}, []float64{ref.LG.Objective}, 1e-9)
	simd.Scale(-4, l.Data)
	Close(t, "lgspddr gradient", linalg.Mul(linalg.N(l), linalg.T(basis)).Data, ref.LG.Gradient.Data, 1e-9)

	p, slope := ref.PSSSD, newGauge(nd.NewMatrix(4, 5), 2)
	cost, _, err := margins{train.Points, ref.Labels, marginPairs(ref.Labels, 1000, 0)}.cost(ctx, &gauge{p.W.T(), p.Alpha, p.Beta, p.Phi.Matrix}, slope)
	Close(t, "psssd cost", []float64{Must(cost, err)}, []float64{p.Objective}, 1e-9)
	Close(t, "psssd gradients", slices.Concat(slope.basis.T().Data, slope.alpha, slope.beta, slope.p.Data), slices.Concat(p.InW.Data, p.InAlpha, p.InBeta, p.InPhi.Data), 1e-9)
}

func TestGradientsMatchCentralDifferences(t *testing.T) {
	Property(t, 6, func(t *testing.T, rng *rand.Rand) {
		ctx, train := t.Context(), randomTrain(rng, 9, 6)
		edges, problem := edgesOf(Noise(rng, 9, 9)), margins{train.Points, train.Labels.Of, marginPairs(train.Labels.Of, 12, 1)}
		for name, cost := range map[string]func(basis, grad *nd.Matrix) float64{
			"AIRM": func(basis, grad *nd.Matrix) float64 {
				return Must(graph{train.Points, edges, SquaredAIRM}.cost(ctx, basis, grad))
			},
			"Stein": func(basis, grad *nd.Matrix) float64 {
				return Must(graph{train.Points, edges, Stein}.cost(ctx, basis, grad))
			},
			"margins": func(basis, grad *nd.Matrix) float64 {
				cost, _, err := problem.cost(ctx, &gauge{basis, []float64{0.3, 2}, []float64{1, 0.7}, nd.Identity(2)}, newGauge(grad, 2))
				return Must(cost, err)
			},
		} {
			basis, direction, grad := linalg.Orthonormalise(Noise(Rand(1), 3, 6)), Noise(Rand(2), 3, 6), nd.NewMatrix(3, 6)
			cost(basis, grad)
			at := func(step float64) float64 {
				moved := basis.Clone()
				simd.Axpy(step, direction.Data, moved.Data)
				return cost(moved, nd.NewMatrix(3, 6))
			}
			Within(t, name, (at(1e-6)-at(-1e-6))/2e-6/simd.Dot(grad.Data, direction.Data), 1, 1e-5)
		}
	})
}

func TestEveryReducerLowersItsLoss(t *testing.T) {
	train, search := randomTrain(Rand(5), 24, 8), Search{Dim: 3, Restarts: 1, MaxSteps: 30}
	for _, method := range []interface {
		Fit(context.Context, Train) (*Bilinear, error)
	}{Isometry{Search: search}, SSPDDR{Search: search}, MaxVar{Search: search}, PDDRSPD{Search: search}, LGSPDDR{Search: search}, PSSSD{Search: search}, DARG{Search: search}} {
		fit := Must(method.Fit(t.Context(), train))
		loss := slices.Clone(fit.Trace.Loss)
		if slices.Reverse(loss); !slices.IsSorted(loss) || !(loss[0] < loss[len(loss)-1]) {
			t.Errorf("%T: the loss went %v", method, fit.Trace.Loss)
		}
		Close(t, "W'W", projector(fit.W), nd.Identity(3).Data, 1e-12)
		_, err := method.Fit(t.Context(), Train{Points: train.Points[:1]})
		Refuses(t, err, "two or more")
	}
}

// The cost should be close to linear in N.
func BenchmarkIsometryOfOrder32(b *testing.B) {
	for _, n := range []int{2500, 5000, 10000, 20000} {
		b.Run(fmt.Sprint("N=", n), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				train := randomTrain(Rand(1), n, 32)
				b.StartTimer()
				Must(Isometry{Search: Search{Dim: 8}}.Fit(b.Context(), train))
			}
		})
	}
}

// Only the second channel varies, so that is the one to keep.
func ExampleIsometry() {
	var train Train
	for _, power := range []float64{1, 2, 4, 8} {
		x, _ := geom.NewSPD(&nd.Matrix{Rows: 2, Cols: 2, Data: []float64{100, 0, 0, power}})
		train.Points = append(train.Points, x)
	}
	reducer, _ := Isometry{Search: Search{Dim: 1}}.Fit(context.Background(), train)
	small, _ := reducer.Apply(train.Points[2])
	fmt.Printf("%.0f, %s, stress %.2f\n", small.Matrix().Data, reducer.Trace.Stop, reducer.Trace.Stress)
	// Output: [4], converged, stress 0.00
}
