package eval

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/format/npy"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestWindowsStayWithTheirRecording(t *testing.T) {
	dir := t.TempDir()
	for i := range 80 {
		var file bytes.Buffer
		Must(0, npy.Write(&file, Noise(Rand(i), 4, 130).Array(), npy.Double))
		Must(0, os.MkdirAll(filepath.Join(dir, fmt.Sprint(i%2)), 0o777))
		Must(0, os.WriteFile(filepath.Join(dir, fmt.Sprint(i%2), fmt.Sprint(i, ".npy")), file.Bytes(), 0o666))
	}
	set := Must(data.Open(t.Context(), dir, data.Options{Window: data.Span{Length: 100}, Hop: data.Span{Length: 10}}))
	for _, result := range Must(Run(t.Context(), set, []string{"cov(ridge=1e-5) | airm | knn(k=1)", "auto"}, Options{})).Results {
		Within(t, result.Label, result.Accuracy, 0.5, 0.17)
	}
}

func TestChannelsAreMatchedByName(t *testing.T) {
	named := func(i int, a nd.Array) nd.Array {
		a.Axes, a.Rate = []nd.Axis{{Names: []string{"C3", "C4", "Cz"}}, {}}, 250
		if i%3 == 1 {
			return a.Along(0, []int{1, 2, 0})
		}
		return a
	}
	set := eachTrial(trials(3, 100, func(*nd.Matrix) {}), named)
	model := Must(Train(t.Context(), set, "bandpass | cov | airm | mdm", Options{})).Model
	Within(t, "errors", errorsOn(t, model, set.Samples), 0, 0)

	a := Must(set.Samples[0].Read(t.Context()))
	want := Must(model.Predict(t.Context(), a))
	Close(t, "reordered", Must(model.Predict(t.Context(), a.Along(0, []int{2, 1, 0}))).Scores, want.Scores, 0)
	Close(t, "bare", Must(model.Predict(t.Context(), nd.Real(a.Re, a.Shape...))).Scores, want.Scores, 0)
	_, err := model.Predict(t.Context(), a.Along(0, []int{0, 1}))
	Refuses(t, err, `it has no channel "Cz"`)
	a.Rate = 500
	_, err = model.Predict(t.Context(), a)
	Refuses(t, err, "sampled at 500 Hz")
}

func TestUnitsChangeNoLabel(t *testing.T) {
	labels := func(pipeline string, gain float64) (all []string) {
		set := trials(8, 12, asFloat32(gain))
		model := Must(Train(t.Context(), &data.Set{Samples: set.Samples[:20]}, pipeline, Options{})).Model
		for p, err := range model.PredictAll(t.Context(), set.Samples[20:]) {
			all = append(all, Must(p, err).Label)
		}
		return all
	}
	for _, pipeline := range []string{"cov | tangent-lr", "cov | airm | mdm", "pca-locsvm64", "auto"} {
		for _, gain := range []float64{1e-12, 1e12} {
			if !slices.Equal(labels(pipeline, gain), labels(pipeline, 1)) {
				t.Errorf("%s changes at a gain of %g", pipeline, gain)
			}
		}
	}
}

func TestAJobTooLargeIsRefusedBeforeItIsRead(t *testing.T) {
	set := makeSet(600_000, func(i int) ([]float64, any, any) { return nil, i % 2, "" })
	_, err := Run(t.Context(), set, []string{nearest}, Options{})
	Refuses(t, err, "the distances among 600000 samples need")
}
