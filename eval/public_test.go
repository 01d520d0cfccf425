package eval

import (
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
)

// The figures are what scikit-learn and pyRiemann give for the same methods.
func TestAccuracyOnPublicData(t *testing.T) {
	const tail = " | db | yen(to=binary) | flat | pca(dim=30) | euclid | knn(k=5)"
	for _, c := range []struct {
		set, split, pipeline string
		want                 []float64
		within               float64
	}{
		{"mhomeges", "by:subject", "log1p | flat | pca(dim=30) | euclid | {knn(k=5), hermite(n=8, q=18) | svm(c=10)}", []float64{68.7, 72.3}, 1.5},
		{"acconeer", "by:session", "transpose | center | stft(window=64, hop=16)" + tail, []float64{96.0}, 3},
		{"sonar", "by:fold", "iq | stft(window=128, hop=16)" + tail, []float64{79.7}, 3},
		{"asl-radar", "by:subject", "yen(to=binary) | flat | pca(dim=30) | euclid | hermite(n=8, q=18) | svm(c=10)", []float64{58.9}, 3},
	} {
		t.Run(c.set, func(t *testing.T) {
			set := Must(data.Open(t.Context(), PublicData(t, c.set), data.Options{}))
			defer set.Close()
			report := Must(Run(t.Context(), set, []string{c.pipeline}, Options{Split: Must(ParseSplit(c.split))}))
			for i, want := range c.want {
				Within(t, report.Results[i].Label, 100*report.Results[i].Accuracy, want, c.within)
			}
		})
	}
}
