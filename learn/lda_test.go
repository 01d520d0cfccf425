package learn_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// The last case has more features than samples.
func TestLDAAgreesWithScikitLearn(t *testing.T) {
	var ref struct {
		LDA []struct {
			X, New, Probabilities Matrix
			Labels                []int
			Shrinks, Balanced     bool
		}
	}
	Reference(t, "eeg", &ref)
	for _, c := range ref.LDA {
		lda := learn.LDA{Balanced: c.Balanced}
		if c.Shrinks {
			lda.Shrinkage = learn.AutoShrinkage
		}
		labels := learn.Labels{Of: c.Labels, Classes: slices.Max(c.Labels) + 2} // the last has no samples
		model := Must(lda.Fit(t.Context(), c.X.Matrix, labels))
		for i := range c.New.Rows {
			want := append(slices.Clone(c.Probabilities.Row(i)), 0)
			Close(t, "probabilities", Must(model.Scores(c.New.Row(i))), want, 1e-6)
		}
	}
}

func TestLDAIgnoresUnitsCopiesAndConstants(t *testing.T) {
	Property(t, 10, func(t *testing.T, rng *rand.Rand) {
		x, labels := Noise(rng, 30, 2), learn.Labels{Classes: 3}
		padded := nd.NewMatrix(x.Rows, 4)
		for i := range x.Rows {
			labels.Of = append(labels.Of, i%3)
			a, b := x.At(i, 0), x.At(i, 1)
			copy(padded.Row(i), []float64{1e-9 * a, 1e9*b + 5, a - b, 0.1})
		}
		plain := Must(learn.LDA{}.Fit(t.Context(), x, labels))
		redundant := Must(learn.LDA{}.Fit(t.Context(), padded, labels))
		Close(t, "probabilities", Must(redundant.Scores(padded.Row(0))), Must(plain.Scores(x.Row(0))), 1e-5)
	})
}
