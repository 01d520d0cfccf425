package pipe_test

import (
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// onALine trains on four points, of which the first two are of one class.
func onALine(t *testing.T, learner string, places [4]float64) (*pipe.Model, *data.Set) {
	var points []nd.Array
	for _, x := range places {
		points = append(points, nd.Real([]float64{x, 1}))
	}
	set := Must(data.FromArrays(points, []string{"a", "a", "b", "b"}))
	return Must(eval.Train(t.Context(), set, "flat | euclid | "+learner, eval.Options{})).Model, set
}

func TestSeparationIsAmongThePointsThatAModelKeeps(t *testing.T) {
	for _, c := range []struct {
		learner string
		places  [4]float64
		want    float64
	}{
		{"knn(k=1)", [4]float64{0, 2, 7, 11}, 2},
		{"mdm", [4]float64{0, 2, 7, 11}, 8},
		{"mdm", [4]float64{-1, 1, -4, 4}, 2}, // the means are the same
	} {
		if model, _ := onALine(t, c.learner, c.places); model.Separation() != c.want {
			t.Errorf("%v has the separation %g", c, model.Separation())
		}
	}
}

func TestScoresAloneAreThoseOfPredictions(t *testing.T) {
	model, set := onALine(t, "gauss | ridge", [4]float64{0, 2, 7, 11})
	next := 0
	for scores, err := range model.ScoreAll(t.Context(), set.Samples) {
		whole := Must(model.Predict(t.Context(), Must(set.Samples[next].Read(t.Context()))))
		if err != nil || !slices.Equal(scores, whole.Scores) {
			t.Errorf("sample %d has %v, %v, and %v", next, scores, err, whole.Scores)
		}
		next++
	}
	if next != len(set.Samples) {
		t.Errorf("%d samples have scores", next)
	}
}
