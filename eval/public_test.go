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

func TestRecordingsAndArchives(t *testing.T) {
	epochs := Must(data.Open(t.Context(), PublicData(t, "physionet"), data.Options{Epoch: [2]float64{0.5, 3.5}, Events: map[string]string{"T1": "fists", "T2": "feet"}}))
	defer epochs.Close()
	report := Must(Run(t.Context(), epochs, []string{"bandpass(lo=8, hi=30) | cov | tangent | logistic"}, Options{Split: Must(ParseSplit("by:recording"))}))
	Within(t, "physionet", 100*report.Results[0].Accuracy, 100, 7)

	vowels := func(side string) *data.Set { return openPublic(t, "uea/JapaneseVowels/JapaneseVowels_"+side+".ts") }
	report = Must(Run(t.Context(), vowels("TRAIN"), []string{"cov(ridge=1e-3) | tangent | logistic"}, Options{Test: vowels("TEST")}))
	Within(t, "JapaneseVowels", 100*report.Results[0].Accuracy, 91.4, 2)
}

func openPublic(t testing.TB, name string) *data.Set {
	path, opts := PublicData(t, name), data.Options{}
	if name == "ssvep" {
		path, opts.Labels = filepath.Join(path, "covs.npy"), filepath.Join(path, "index.csv")
	}
	set := Must(data.Open(t.Context(), path, opts))
	t.Cleanup(func() { set.Close() })
	return set
}

func TestAutoOnPublicData(t *testing.T) {
	for _, c := range []struct {
		set, split, pipeline string
		floor                float64
	}{
		{"asl-radar", "", "auto", 79},
		{"mhomeges", "", "auto", 82.5},
		{"avletters", "", "auto", 46},
		{"acconeer", "by:session", "auto", 98},
		{"hdm05", "given:split", "auto", 97.9},
		{"eth80", "given:split", "auto", 95},
		{"ssvep", "", "auto", 63},
		{"sonar", "by:fold", "iq | auto", 92},
	} {
		t.Run(c.set, func(t *testing.T) {
			report := Must(Run(t.Context(), openPublic(t, c.set), []string{c.pipeline}, Options{Split: Must(ParseSplit(c.split)), Seed: 1}))
			if got := 100 * report.Results[0].Accuracy; got < c.floor {
				t.Errorf("%.1f%% right, under %g", got, c.floor)
			}
		})
	}
}

// Each person is held out in turn, with one class that the model has never seen. It reports the accuracy
// on the old classes after the person's first 5 examples of the new one: by calibrating, and by training again.
func BenchmarkANewClassOnMhomeges(b *testing.B) {
	all := openPublic(b, "mhomeges").Samples
	people, _ := data.Index(Must(data.Column(all, data.Subject)))
	classes, _ := data.Index(Must(data.Column(all, "label")))
	for b.Loop() {
		var before, calibrated, again, tested float64
		for k, person := range people {
			var others, examples, test []data.Sample
			for _, s := range all {
				isNew, isTheirs := s.Label == classes[k], s.Columns[data.Subject] == person
				switch {
				case !isNew && isTheirs:
					test = append(test, s)
				case !isNew:
					others = append(others, s)
				case isTheirs && len(examples) < 5:
					examples = append(examples, s)
				}
			}
			model := trainOn(b, "auto", others)
			before += errorsOn(b, model, test)
			calibrated += errorsOn(b, Must(model.Calibrate(b.Context(), examples)), test)
			again += errorsOn(b, trainOn(b, "auto", others, examples), test)
			tested += float64(len(test))
		}
		b.ReportMetric(100*(1-before/tested), "%right-before")
		b.ReportMetric(100*(1-calibrated/tested), "%right-calibrated")
		b.ReportMetric(100*(1-again/tested), "%right-trained-again")
	}
}
