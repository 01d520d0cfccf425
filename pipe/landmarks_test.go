package pipe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

func TestLandmarksComeNearTheExactFit(t *testing.T) {
	const n, trained = 900, 600
	rng, labels := Rand(1), learn.Labels{Classes: 2}
	var arrays []nd.Array
	for i := range n {
		x := Noise(rng, 1, 700).Data
		for k := range 60 {
			x[k] += float64(i%2) - 0.5
		}
		arrays, labels.Of = append(arrays, nd.Real(x)), append(labels.Of, i%2)
	}
	set := Must(data.FromArrays(arrays, strings.Fields(strings.Repeat("a b ", n/2))))
	train := Training{nd.Range(trained), labels.Pick(nd.Range(trained)), 1}
	defer func(a, b int) { mostExact, landmarkCount = a, b }(mostExact, landmarkCount)
	mostExact, landmarkCount = 300, 150
	for _, text := range []string{"flat | euclid | gauss | ridge", "flat | pca(dim=5) | euclid | gauss | ridge", "flat | pca(dim=5) | euclid | knn"} {
		specs := Must(Parse(text))
		cache := Must(Prepare(t.Context(), set.Samples, specs, false))
		fold := Must(cache.Fold(train, nd.Range(n)[trained:]))
		outcome := Must(fold.Trial(t.Context(), specs[0]))
		model, notes, err := cache.Fit(t.Context(), specs[0], train, []string{"a", "b"})
		if Must(0, err); !strings.Contains(fmt.Sprint(notes), "150 landmarks") || !strings.Contains(fmt.Sprint(fold.Notes()), "150 landmarks") {
			t.Errorf("%s: the notes are %q and %q", text, notes, fold.Notes())
		}
		right := 0.0
		for k, scores := range outcome.Scores {
			if learn.Best(scores) == labels.Of[trained+k] {
				right++
			}
			Close(t, text, Must(model.Predict(t.Context(), arrays[trained+k])).Scores, scores, 1e-6)
		}
		Within(t, text, right/(n-trained), 1, 0.02)
	}
}
