package eval

import (
	"path/filepath"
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
		{"asl-radar", "by:subject", "yen(to=binary) | subspace(rank=5) | projection | gauss(gamma=0.2) | svm(c=10)", []float64{48.7}, 3},
		{"avletters", "by:subject", "center | arma(dim=5, blocks=5) | projection | gauss(gamma=0.2) | svm(c=10)", []float64{27.8}, 3},
		{"hdm05", "given:split", "transpose | cov(ridge=1e-5) | {{none, isometry(dim=33)} | airm | knn(k=1), airm | mdm, tangent-lr}", []float64{97.0, 98.0, 89.9, 99.0}, 2.1},
		{"ssvep", "by:subject", "spd | {airm | mdm, tangent | logistic(c={1, 0.01})}", []float64{61.3, 60.0, 65.4}, 2.1},
		{"eth80", "given:split", "cov2d | {{none, isometry(dim={38,33,28,23})} | airm | knn(k=1), airm | mdm, tangent-lr}", []float64{87.5, 85, 82.5, 77.5, 80, 90, 97.5}, 5},
	} {
		t.Run(c.set, func(t *testing.T) {
			set := openPublic(t, c.set)
			report := Must(Run(t.Context(), set, []string{c.pipeline}, Options{Split: Must(ParseSplit(c.split))}))
			for i, want := range c.want {
				Within(t, report.Results[i].Label, 100*report.Results[i].Accuracy, want, c.within)
			}
		})
	}
}

func openPublic(t *testing.T, name string) *data.Set {
	path, opts := PublicData(t, name), data.Options{}
	if name == "ssvep" {
		path, opts.Labels = filepath.Join(path, "covs.npy"), filepath.Join(path, "index.csv")
	}
	set := Must(data.Open(t.Context(), path, opts))
	t.Cleanup(func() { set.Close() })
	return set
}
