package eval

import (
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestThePapersPresetsWeighEverySampleTheSame(t *testing.T) {
	for preset, spelledOut := range map[string]string{
		"pca-knn":      "flat | pca | euclid | knn(balance={false, true})",
		"pca-locsvm64": "flat | pca | euclid | hermite(n=64) | svm(balance={false, true})",
		"euclid-svm":   "flat | euclid | gauss | svm(balance={false, true})",
	} {
		results := Must(Run(t.Context(), rareClass(), []string{preset, spelledOut}, Options{})).Results
		got, plain, weighted := results[0].Accuracy, results[1].Accuracy, results[2].Accuracy
		if got != plain || got == weighted {
			t.Errorf("%s gets %.3f right, against %.3f unweighted and %.3f weighted", preset, got, plain, weighted)
		}
	}
}

// Five neighbours on each side, in place of its author's three and one, give 83%.
func TestSSPDDRIsAFairRival(t *testing.T) {
	const pipeline = "cov2d | sspddr(dim=13) | airm | knn(k=1)"
	opts := Options{Split: Must(ParseSplit("holdout:0.5")), Repeats: 5, Seed: 1}
	got := Must(Run(t.Context(), openPublic(t, "eth80"), []string{pipeline}, opts)).Results[0].Accuracy
	if got < 0.86 {
		t.Errorf("it gets %.3f of eth80 right", got)
	}
}
