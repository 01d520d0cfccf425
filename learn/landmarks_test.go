package learn

import (
	"testing"

	"github.com/subtend/subtend/internal/linalg"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestEveryPointAsALandmarkGivesTheExactRidge(t *testing.T) {
	x, labels := Noise(Rand(1), 30, 60), Labels{Classes: 3}
	for i := range x.Rows {
		labels.Of = append(labels.Of, i%3)
	}
	gram, ridge := linalg.Mul(linalg.N(x), linalg.T(x)), Ridge{Lambda: 0.5}
	got := Must(ridge.FitLandmarks(t.Context(), gram, labels, 7, func(lo, hi int) (*nd.Matrix, error) { return gram.RowRange(lo, hi), nil }))
	Close(t, "weights", got.Weights.Data, Must(ridge.Fit(t.Context(), gram, labels)).Weights.Data, 1e-8)
}
