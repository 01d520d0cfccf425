package eval

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/sim"
)

// simulated returns gestures by four people, each made into a sample by f.
func simulated(f func(sim.Take) nd.Array) *data.Set {
	set := Must(sim.Study{People: 4, Repeats: 3, Seed: 2}.Set())
	for i, take := range Must(sim.Study{People: 4, Repeats: 3, Seed: 2}.Takes()) {
		a := f(take)
		set.Samples[i].Load = func(context.Context) (nd.Array, error) { return a, nil }
	}
	return set
}

func spectrogram(take sim.Take) nd.Array { return Must(take.Spectrogram()) }

// eachTrial replaces the samples of a set.
func eachTrial(set *data.Set, f func(i int, a nd.Array) nd.Array) *data.Set {
	for i, s := range set.Samples {
		a := f(i, Must(s.Load(context.Background())))
		set.Samples[i].Load = func(context.Context) (nd.Array, error) { return a, nil }
	}
	return set
}

func TestAutoReadsEachKindOfSample(t *testing.T) {
	noise := func() *data.Set { return trials(6, 150, func(*nd.Matrix) {}) }
	for want, set := range map[string]*data.Set{
		"raw I/Q signals":                  simulated(sim.Take.Signal),
		"spectrograms of linear intensity": simulated(spectrogram),
		"spectrograms in decibels":         simulated(func(take sim.Take) nd.Array { return Must(dsp.DB(spectrogram(take))) }),
		"complex spectrograms":             simulated(func(take sim.Take) nd.Array { return Must(dsp.STFT{Window: 64, Hop: 16}.Complex(take.Signal())) }),
		"spectrograms of linear intensity, with time on the other axis": simulated(func(take sim.Take) nd.Array { return Must(dsp.Transpose(spectrogram(take))) }),
		"signals of two channels, perhaps I and Q": simulated(func(take sim.Take) nd.Array {
			s := take.Signal()
			return nd.Real(slices.Concat(s.Re, s.Im), 2, len(s.Re))
		}),
		"signals of 6 channels":                              noise(),
		"signals of 6 channels, with time on the other axis": eachTrial(noise(), func(_ int, a nd.Array) nd.Array { return Must(dsp.Transpose(a)) }),
		"SPD matrices": eachTrial(noise(), func(_ int, a nd.Array) nd.Array {
			m := &nd.Matrix{Rows: 6, Cols: 150, Data: a.Re}
			return linalg.MulSymmetric(linalg.N(m), linalg.T(m)).Array()
		}),
		"vectors": eachTrial(noise(), func(i int, a nd.Array) nd.Array {
			return nd.Real([]float64{1e6 * a.Re[300], float64(i%2) + a.Re[301]/9, 7})
		}),
		"signals of one channel": eachTrial(noise(), func(i int, a nd.Array) nd.Array {
			for k := range a.Re {
				a.Re[k] = a.Re[k]/9 + math.Sin(float64(k*(2+i%2)+7*i)/9)
			}
			return nd.Real(a.Re[:300+i])
		}),
		"frames": eachTrial(noise(), func(i int, a nd.Array) nd.Array { // a bar moves down, or up
			for k := range a.Re {
				if frame, row := k/100, k/10%10; row == [2]int{frame, 9 - frame}[i%2] {
					a.Re[k] += 9
				}
			}
			return nd.Real(a.Re, 9, 10, 10)
		}),
	} {
		r := Must(Run(t.Context(), set, []string{"auto"}, Options{}))
		if !slices.Contains(r.Notes, "auto reads the samples as "+want) || r.Results[0].Accuracy < 0.8 {
			t.Errorf("%s: %.2f right, with the notes %q", want, r.Results[0].Accuracy, r.Notes)
		}
	}
}

// If the padding counted for the floor, the noise would all be left in.
func TestAutoFindsTheFloorOfPaddedSpectrograms(t *testing.T) {
	padded := func(take sim.Take) nd.Array {
		a := spectrogram(take)
		return geom.Window{a.Shape[0], 2 * a.Shape[1]}.Pad(a)
	}
	sparse := func(take sim.Take) nd.Array {
		a := spectrogram(take)
		for i := 0; i < len(a.Re); i += 3 {
			a.Re[i] = 0
		}
		return a
	}
	for want, sample := range map[string]func(sim.Take) nd.Array{"db | floor": padded, "db(top=60) | floor": sparse} {
		if got := pipelineOf(t, simulated(sample), "auto", Options{}); !strings.HasPrefix(got, want) {
			t.Errorf("it starts %.40s, and not %s", got, want)
		}
	}
}

func fileOf(m *pipe.Model) []byte {
	var file bytes.Buffer
	Must(0, m.Write(&file))
	return file.Bytes()
}

func TestAutoGivesAnOrdinaryPipelineWithProbabilities(t *testing.T) {
	set := simulated(spectrogram)
	model := Must(Train(t.Context(), set, "auto", Options{})).Model
	if copied := Must(Train(t.Context(), set, model.Spec().Short(), Options{})).Model; !bytes.Equal(fileOf(copied), fileOf(model)) {
		t.Errorf("%s gives another model", model.Spec().Short())
	}
	stranger := spectrogram(Must(sim.Study{People: 1, Repeats: 1, Seed: 9}.Takes())[0])
	p := Must(model.Predict(t.Context(), stranger))
	Within(t, "the scores' sum", linalg.Total(p.Scores), 1, 1e-12)
	simd.Scale(1e6, stranger.Re)
	if loud := Must(model.Predict(t.Context(), stranger)); loud.Label != p.Label || loud.Unknown != p.Unknown {
		t.Errorf("in other units, %+v became %+v", p, loud)
	}
	noise := Must(dsp.STFT{Window: 64, Hop: 16, Size: 128}.Magnitude(nd.Array{Shape: []int{900}, Re: Noise(Rand(1), 1, 900).Data, Im: Noise(Rand(2), 1, 900).Data}))
	if p := Must(model.Predict(t.Context(), noise)); !p.Unknown {
		t.Errorf("noise is %+v", p)
	}
}

func TestAutoFindsNothingInRandomLabels(t *testing.T) {
	Within(t, "accuracy", Must(Run(t.Context(), doubledNoise(Rand(1), 200), []string{"auto"}, Options{})).Results[0].Accuracy, 0.5, 0.12)
}

func TestAutoEstimatesNumbers(t *testing.T) {
	x := Noise(Rand(1), 200, 2)
	set := makeSet(200, func(i int) ([]float64, any, any) { return x.Row(i), 50 + math.Sin(x.At(i, 0)) + x.At(i, 1), "" })
	Within(t, "R²", Must(Run(t.Context(), set, []string{"auto"}, Options{Regress: true})).Results[0].R2, 1, 0.02)
}

// Each person's channels have gains of their own, which hide the class until they are taken out.
func TestRecentringAndCalibration(t *testing.T) {
	set := eachTrial(trials(4, 400, func(*nd.Matrix) {}), func(i int, a nd.Array) nd.Array {
		simd.Scale(math.Pow(30, float64(i/10)), a.Re[:400])
		return a
	})
	for i := range set.Samples {
		set.Samples[i].Columns[data.Subject] = fmt.Sprint(i / 10)
	}
	r := Must(Run(t.Context(), set, []string{"cov | {none, recenter} | airm | mdm", "cov | logm | recenter | logistic", "auto(recenter=subject)"}, Options{}))
	for i, result := range r.Results {
		if result.Recentred != (i > 0) || (result.Accuracy > 0.95) != (i > 0) {
			t.Errorf("%s: %.2f right, recentred %v", result.Label, result.Accuracy, result.Recentred)
		}
	}

	known, stranger := &data.Set{Samples: set.Samples[:30]}, set.Samples[30:]
	unlabelled := slices.Clone(stranger[:4])
	for i := range unlabelled {
		unlabelled[i].Label = ""
	}
	model := Must(Train(t.Context(), known, "cov | recenter | airm | mdm", Options{})).Model
	Within(t, "errors before", errorsOn(t, model, stranger[4:]), 3, 0)
	Within(t, "errors after", errorsOn(t, Must(model.Calibrate(t.Context(), unlabelled)), stranger[4:]), 0, 0)

	for _, pipeline := range []string{"cov | airm | knn(k=1)", "cov | logeuclid | gauss | svm", "cov | logeuclid | gauss | ridge", "cov | tangent-lr"} {
		model := Must(Train(t.Context(), known, pipeline, Options{})).Model
		before := fileOf(model)
		renamed := slices.Clone(stranger)
		for i := range renamed {
			renamed[i].Label = "-" + renamed[i].Label // new classes, which go last though they sort first
		}
		file := fileOf(Must(model.Calibrate(t.Context(), renamed[:6])))
		adapted := Must(pipe.Read(t.Context(), bytes.NewReader(file), int64(len(file))))
		Within(t, pipeline+" on new classes", errorsOn(t, adapted, renamed[6:]), 0, 0)
		if !bytes.Equal(before, fileOf(model)) || strings.Join(adapted.Classes(), " ") != "0 1 -0 -1" {
			t.Errorf("%s: the old model changed, or the classes are %q", pipeline, adapted.Classes())
		}
		if _, err := model.Calibrate(t.Context(), unlabelled); !strings.HasSuffix(pipeline, "ridge") {
			Refuses(t, err, "the samples have no labels")
		}
	}
}

func errorsOn(t testing.TB, model *pipe.Model, samples []data.Sample) (errors float64) {
	i := 0
	for p, err := range model.PredictAll(t.Context(), samples) {
		if Must(p, err).Label != samples[i].Label {
			errors++
		}
		i++
	}
	return errors
}
