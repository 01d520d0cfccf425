package eval

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

var covariancePipelines = []string{"cov | {airm | mdm, stein | knn, logeuclid | gauss | svm, tangent-lr}"}

// trials returns noise whose class is which of the first two channels is louder, after change.
func trials(channels, length int, change func(m *nd.Matrix)) *data.Set {
	var arrays []nd.Array
	var labels []string
	for i := range 40 {
		m := Noise(Rand(i), channels, length)
		simd.Scale(4, m.Row(i%2))
		change(m)
		arrays, labels = append(arrays, m.Array()), append(labels, fmt.Sprint(i%2))
	}
	return Must(data.FromArrays(arrays, labels))
}

func asFloat32(gain float64) func(*nd.Matrix) {
	return func(m *nd.Matrix) {
		for i, v := range m.Data {
			m.Data[i] = float64(float32(gain * v))
		}
	}
}

func TestAwkwardSignalsTrainLikeCleanOnes(t *testing.T) {
	for name, c := range map[string]struct {
		set     *data.Set
		lowRank bool
	}{
		"average reference": {trials(8, 128, func(m *nd.Matrix) { linalg.CentreColumns(m) }), true},
		"a flat channel":    {trials(8, 128, func(m *nd.Matrix) { copy(m.Row(5), slices.Repeat([]float64{3.3}, 128)) }), true},
		"few time samples":  {trials(24, 16, func(*nd.Matrix) {}), true},
		"tiny":              {trials(8, 128, asFloat32(1e-12)), false},
		"huge":              {trials(8, 128, asFloat32(1e12)), false},
		"mixed units": {trials(8, 128, func(m *nd.Matrix) { // the small channels hold the class
			simd.Scale(1e-12, m.Data[:256])
			simd.Scale(1e-5, m.Data[256:])
		}), false},
	} {
		r := Must(Run(t.Context(), c.set, covariancePipelines, Options{}))
		for _, result := range r.Results {
			Within(t, name+": "+result.Label, result.Accuracy, 1, 0.051)
		}
		if mentions := strings.Count(strings.Join(r.Notes, " "), "rank"); (mentions == 1) != c.lowRank {
			t.Errorf("%s: the notes are %q", name, r.Notes)
		}
	}
}

func TestSignalsThatChangeAfterTraining(t *testing.T) {
	clean := trials(8, 128, func(*nd.Matrix) {})
	for _, pipeline := range []string{"cov | airm | mdm", "cov | tangent-lr", "cov | isometry | airm | knn"} {
		model := Must(Train(t.Context(), clean, pipeline, Options{})).Model
		for name, change := range map[string]func(*nd.Matrix){"flat": func(m *nd.Matrix) { clear(m.Row(5)) }, "microvolts": asFloat32(1e6)} {
			i := 0
			for p, err := range model.PredictAll(t.Context(), trials(8, 128, change).Samples) {
				if Must(p, err); nd.FirstNonFinite(p.Scores) >= 0 || p.Label != fmt.Sprint(i%2) && !p.Unknown {
					t.Fatalf("%s, %s: sample %d is %+v", pipeline, name, i, p)
				}
				i++
			}
		}
	}
	_, err := Run(t.Context(), trials(8, 128, func(m *nd.Matrix) { clear(m.Data) }), covariancePipelines, Options{})
	Refuses(t, err, "sample 0: cov: every channel is flat")
}
