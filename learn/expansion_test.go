package learn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/subtend/subtend/internal/linalg"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

func kernelTable(t *testing.T, k learn.Kernel, rows, cols *nd.Matrix) *nd.Matrix {
	dists := nd.NewMatrix(rows.Rows, cols.Rows)
	for at := range dists.Data {
		for d, x := range rows.Row(at / cols.Rows) {
			dists.Data[at] = math.Hypot(dists.Data[at], x-cols.At(at%cols.Rows, d))
		}
	}
	return Must(learn.Apply(t.Context(), k, dists))
}

func estimates(rule learn.Rule, table *nd.Matrix) (all []float64) {
	for i := range table.Rows {
		all = append(all, Must(rule.Scores(table.Pick([]int{i}, rule.Refs()).Data))...)
	}
	return all
}

func TestEstimatorsAgreeWithMpmath(t *testing.T) {
	var ref struct {
		Cases []struct {
			N, Scale      float64
			Q, Centres    int
			X, Test, Gram Matrix
			F             []float64
			Sum           []float64 `json:"weighted_sum"`
			Total         []float64 `json:"weight_total"`
			InterpCoef    []float64 `json:"interp_coef"`
			InterpTest    []float64 `json:"interp_test"`
			LsqCoef       []float64 `json:"lsq_coef"`
			LsqTest       []float64 `json:"lsq_test"`
		}
	}
	Reference(t, "kernel_fit", &ref)
	for _, c := range ref.Cases {
		k, labels := learn.Localized{Shape: Must(learn.NewHermite(c.N, c.Q)), Scale: c.Scale}, learn.Numbers(c.F)
		gram, test := kernelTable(t, k, c.X.Matrix, c.X.Matrix), kernelTable(t, k, c.Test.Matrix, c.X.Matrix)
		Close(t, "gram", gram.Data, c.Gram.Data, 2e-12)

		direct := Must(learn.Direct{}.Fit(labels))
		for i, got := range estimates(direct, test) {
			if c.Total[i] <= 0 && !math.IsNaN(got) {
				t.Errorf("a total weight of %g gave %g", c.Total[i], got)
			} else if !math.IsNaN(got) {
				Within(t, "ratio", got, c.Sum[i]/c.Total[i], 1e-9)
			}
		}
		direct.Ratio = false
		Close(t, "weighted sum", estimates(direct, test), c.Sum, 1e-9)

		interpolant := Must(learn.Ridge{Uncentred: true}.Fit(t.Context(), gram, labels))
		Close(t, "interpolation", interpolant.Weights.Data, c.InterpCoef, 1e-9)
		Close(t, "its values", estimates(interpolant, test), c.InterpTest, 1e-9)
		fit := Must(learn.Ridge{Uncentred: true, Centres: nd.Range(c.Centres)}.Fit(t.Context(), gram, labels))
		Close(t, "least squares", fit.Weights.Data, c.LsqCoef, 1e-9)
		Close(t, "its values", estimates(fit, test), c.LsqTest, 1e-9)
	}
}

func TestEstimatorLaws(t *testing.T) {
	Property(t, 10, func(t *testing.T, rng *rand.Rand) {
		ctx, x, f := t.Context(), Noise(rng, 30, 3), Noise(rng, 1, 30).Data
		k := Must(learn.NewHermite(8, 2)).Spanning(0.5)
		gram, ridge := kernelTable(t, k, x, x), learn.Ridge{Uncentred: true}
		interpolant := Must(ridge.Fit(ctx, gram, learn.Numbers(f)))
		Close(t, "targets", estimates(interpolant, gram), f, 1e-8)
		Close(t, "far away", estimates(interpolant, kernelTable(t, k, &nd.Matrix{Rows: 1, Cols: 3, Data: []float64{99, 0, 0}}, x)), []float64{0}, 0)
		constant := slices.Repeat([]float64{7}, 30)
		Close(t, "constants", estimates(Must(learn.Direct{}.Fit(learn.Numbers(constant))), kernelTable(t, learn.Gauss{Gamma: 1}, x, x)), constant, 1e-14)

		ridge.Lambda = 0.1
		held, rest := nd.Range(7), nd.Range(30)[7:]
		refit := Must(ridge.Fit(ctx, gram.Pick(rest, rest), learn.Numbers(f[7:])))
		Close(t, "held out", Must(ridge.HeldOut(ctx, gram, learn.Numbers(f), [][]int{held, rest})).Data[:7], estimates(refit, gram.Pick(held, rest)), 1e-9)
	})
	x := []float64{0, 1, 10, 4, 10}
	if got := learn.FarthestPoints(lineDistances(x, x), 9); !slices.Equal(got, []int{0, 2, 3, 1}) {
		t.Errorf("the farthest points are %v", got)
	}
}

// In many dimensions a fit passes through its points, and their weights change nothing.
// With the smaller lambda, single precision would be lost in the condition, so Rough must not take it.
func TestRoughHeldOutScoresAreNearTheExactOnes(t *testing.T) {
	x, labels := Noise(Rand(1), 150, 3), learn.Labels{Classes: 2}
	for i := range x.Rows {
		labels.Of = append(labels.Of, i%2)
	}
	gram, groups := linalg.MulSymmetric(linalg.N(x), linalg.T(x)), slices.Collect(slices.Chunk(nd.Range(x.Rows), 40))
	for _, lambda := range []float64{0.01, 1e-4} {
		want, _, err := learn.Ridge{Lambda: lambda}.LeaveOut(t.Context(), gram, labels, groups)
		got := Must(learn.Ridge{Lambda: lambda, Rough: true}.HeldOut(t.Context(), gram, labels, groups))
		Close(t, "scores", got.Data, Must(want, err).Data, 2e-3)
	}
}

func TestABalancedRidgeLeansToNoClassOnNewPoints(t *testing.T) {
	rng := Rand(5)
	draw := func(count, oneIn int) (*nd.Matrix, learn.Labels) {
		points, labels := Noise(rng, count, 100), learn.Labels{Of: make([]int, count), Classes: 2}
		for i := 0; i < count; i += oneIn {
			points.Row(i)[0] += 3
			labels.Of[i] = 1
		}
		return points, labels
	}
	train, labels := draw(240, 8)
	test, _ := draw(400, 2)
	kernel := learn.Gauss{Gamma: 0.0025}
	ridge := learn.Ridge{Lambda: 0.01, Balanced: true}
	rule := Must(ridge.Fit(t.Context(), kernelTable(t, kernel, train, train), labels))
	table, calledRare := kernelTable(t, kernel, test, train), 0
	for i := range table.Rows {
		calledRare += learn.Best(Must(rule.Scores(table.Row(i))))
	}
	Within(t, "the share that is called rare", float64(calledRare)/400, 0.5, 0.1)
}
