package learn_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

func supportRow(m *learn.Machine, table *nd.Matrix, i int) []float64 {
	return table.Pick([]int{i}, m.Refs()).Data
}

// checkOptimal confirms feasibility and the KKT gap of a two-class machine, and returns its objective.
func checkOptimal(t *testing.T, m *learn.Machine, gram *nd.Matrix, labels []int, c, gap float64) float64 {
	t.Helper()
	contest, beta := m.Contests[0], make([]float64, len(labels))
	for s, slot := range contest.Slots {
		beta[m.Support[slot]] = contest.Weights[s]
	}
	sum, objective, top, bottom := 0.0, 0.0, math.Inf(-1), math.Inf(1)
	for i, b := range beta {
		y, kb := float64(1-2*labels[i]), simd.Dot(gram.Row(i), beta)
		Within(t, "alpha", y*b, c/2, c/2)
		sum, objective = sum+b, objective+b*kb/2-y*b
		if b < max(0, y*c) {
			top = max(top, y-kb)
		}
		if b > min(0, y*c) {
			bottom = min(bottom, y-kb)
		}
	}
	Within(t, "Σ alpha y", sum, 0, 1e-9)
	Within(t, "KKT gap", max(0, top-bottom), 0, gap+1e-10)
	return objective
}

func TestSVMAgreesWithLibsvm(t *testing.T) {
	var ref struct {
		Cases []struct {
			Name              string
			C, Objective      float64
			Gram              Matrix
			Test              Matrix `json:"test_gram"`
			Labels, Predicted []int
			Decision          []any
		}
	}
	Reference(t, "svm", &ref)
	for _, c := range ref.Cases {
		labels := learn.Labels{Of: c.Labels}
		for _, class := range c.Labels {
			labels.Classes = max(labels.Classes, class+1)
		}
		m := Must(learn.SVM{C: c.C, Tolerance: 1e-8}.Fit(t.Context(), c.Gram.Matrix, labels))
		if labels.Classes == 2 {
			objective := checkOptimal(t, m, c.Gram.Matrix, c.Labels, c.C, 1e-8)
			if c.Name == "indefinite" {
				continue
			}
			Within(t, c.Name+" objective", objective/c.Objective, 1, 1e-5)
		}
		for i, decision := range c.Decision {
			row := supportRow(m, c.Test.Matrix, i)
			Within(t, c.Name+" class", float64(learn.Best(Must(m.Scores(row)))), float64(c.Predicted[i]), 0)
			if labels.Classes == 2 { // there scikit-learn's sign favours the second class
				decision = []any{-decision.(float64)}
			}
			for k, want := range decision.([]any) {
				Within(t, c.Name+" decision", m.Contests[k].Margin(row), want.(float64), 1e-3)
			}
		}
	}
}

func TestSMOLawsOnIndefiniteMatrices(t *testing.T) {
	Property(t, 30, func(t *testing.T, rng *rand.Rand) {
		n := 4 + rng.IntN(40)
		gram, labels := Noise(rng, n, n), learn.Labels{Of: make([]int, n), Classes: 2}
		for i := range n {
			labels.Of[i] = i % 2
			for j := range i {
				gram.Set(j, i, gram.At(i, j))
			}
		}
		m := Must(learn.SVM{C: 3}.Fit(t.Context(), gram, labels))
		checkOptimal(t, m, gram, labels.Of, 3, 1e-3)

		scaled := gram.Clone() // (K, C) decides as (cK, C/c)
		simd.Scale(4, scaled.Data)
		twin := Must(learn.SVM{C: 3.0 / 4}.Fit(t.Context(), scaled, labels))
		for i := range n {
			Close(t, "scores", Must(twin.Scores(supportRow(twin, scaled, i))), Must(m.Scores(supportRow(m, gram, i))), 0)
		}
	})
}

func TestSVMNeedsOnlyItsSupportAndOwnsUpToFailure(t *testing.T) {
	x, labels := Noise(Rand(1), 1, 1000).Data, learn.Labels{Of: make([]int, 1000), Classes: 3}
	for i := range x {
		labels.Of[i] = 2 * (i % 2) // class 1 is absent
		x[i] += 6 * float64(i%2)
	}
	gram := Must(learn.Gram(t.Context(), learn.Gauss{Gamma: 0.1}, lineDistances(x, x)))
	m := Must(learn.SVM{C: 10}.Fit(t.Context(), gram, labels))
	Within(t, "support vectors", float64(len(m.Refs())), 25, 25)
	Close(t, "scores", Must(m.Scores(supportRow(m, gram, 1))), []float64{0, 0, 1}, 0)

	_, err := learn.SVM{C: 10, MaxSteps: 1}.Fit(t.Context(), gram, labels)
	Refuses(t, err, "no solution after 1 steps")
}

// Any distance will do. Here points lie on a line, and the middle ones are class 1.
func ExampleSVM() {
	ctx := context.Background()
	x := []float64{0, 1, 4, 5, 8, 9}
	dists := lineDistances(x, x)

	spacing, _ := learn.SpacingOf(dists)
	shape, _ := learn.NewHermite(8, 1)
	kernel := shape.Spanning(1.5 * spacing.Median())
	gram, _ := learn.Gram(ctx, kernel, dists)
	machine, _ := learn.SVM{C: 10}.Fit(ctx, gram, learn.Labels{Of: []int{0, 0, 1, 1, 0, 0}, Classes: 2})

	for _, query := range []float64{0.4, 4.6} {
		var row []float64
		for _, i := range machine.Refs() {
			row = append(row, kernel.At(math.Abs(query-x[i])))
		}
		scores, _ := machine.Scores(row)
		fmt.Println(query, "is of class", learn.Best(scores))
	}
	// Output:
	// 0.4 is of class 0
	// 4.6 is of class 1
}

func BenchmarkSVMOn5000(b *testing.B) {
	x, labels := Noise(Rand(1), 5000, 30), learn.Labels{Classes: 4}
	for i := range x.Rows {
		labels.Of = append(labels.Of, i%4)
		x.Row(i)[i%4] += 2.7
	}
	gram := linalg.Mul(linalg.N(x), linalg.T(x))
	inner := gram.Clone()
	for k, v := range inner.Data {
		i, j := k/x.Rows, k%x.Rows
		gram.Data[k] = math.Exp((2*v - inner.At(i, i) - inner.At(j, j)) / 60)
	}
	for b.Loop() {
		Must(learn.SVM{C: 10}.Fit(b.Context(), gram, labels))
	}
}
