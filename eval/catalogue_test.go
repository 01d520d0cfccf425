package eval

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/catalogue"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/stage"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/internal/testkit/tones"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// wholeCatalogue returns pipelines that use every row of the catalogue, and every word of every option.
func wholeCatalogue(t *testing.T) (all []string) {
	unused := slices.Clone(catalogue.Stages)
	autos := []string{"auto", "cov(lags=1) | auto", "cov(lags=1) | logm | auto", "cells(rows=2, steps=1) | auto"}
	for _, text := range slices.Concat(tones.Pipelines, autos) {
		spec := Must(notation.Parse(text))[0]
		all = append(all, text)
		for _, step := range append(slices.Concat(spec.Views()...), *spec.Learner()) {
			if at := slices.Index(unused, step.Stage); at >= 0 {
				unused = slices.Delete(unused, at, at+1)
				all = append(all, withEachWord(spec.String(), step)...)
			}
		}
	}
	for _, s := range unused {
		t.Errorf("no example has %s on %s", s.Name, s.In.Name)
	}
	return all
}

func withEachWord(pipeline string, step stage.Step) (all []string) {
	for _, option := range step.Options {
		for _, word := range option.Words {
			if word == "file" { // tones have no sample rate
				continue
			}
			setting := regexp.MustCompile(`\b` + option.Name + `=[^,)]+`)
			changed := setting.ReplaceAllString(step.String(), option.Name+"="+word)
			if changed != step.String() {
				all = append(all, strings.Replace(pipeline, step.String(), changed, 1))
			}
		}
	}
	return all
}

// evaluated returns the scores that a comparison gives to the samples of a test set.
func evaluated(t *testing.T, train, test *data.Set, pipeline string, opts Options) [][]float64 {
	opts.Test = test
	c := Must(newComparison(t.Context(), train, []string{pipeline}, opts))
	Must(0, c.runJobs(t.Context(), c.jobs, c.rows, func() {}))
	Must(0, c.jobs[0].trials[0].err)
	return c.jobs[0].trials[0].Scores
}

func reloaded(t *testing.T, m *pipe.Model) *pipe.Model {
	file := fileOf(m)
	loaded := Must(pipe.Read(t.Context(), bytes.NewReader(file), int64(len(file))))
	if !bytes.Equal(fileOf(loaded), file) {
		t.Error("saving a loaded model gives another file")
	}
	return loaded
}

// checkFold compares a fold's scores in evaluation with those of a model trained on it: saved and loaded,
// in a batch, and one sample at a time. It returns the predictions.
func checkFold(t *testing.T, train, test *data.Set, pipeline string, opts Options) (predictions []pipe.Prediction) {
	want := evaluated(t, train, test, pipeline, opts)
	model := Must(Train(t.Context(), train, pipeline, opts)).Model
	if model.Spec().Recentres() { // evaluation gives it the held-out person's unlabelled recordings
		model = Must(model.Calibrate(t.Context(), withoutLabels(test.Samples)))
	}
	for got, err := range reloaded(t, model).PredictAll(t.Context(), test.Samples) {
		i := len(predictions)
		predictions = append(predictions, Must(got, err))
		alone := Must(model.Predict(t.Context(), Must(test.Samples[i].Read(t.Context()))))
		Close(t, "alone", append(got.Scores, got.Distance), append(alone.Scores, alone.Distance), 0)
		Close(t, "in evaluation", got.Scores, want[i], 1e-7)
	}
	Within(t, "predictions", float64(len(predictions)), float64(len(test.Samples)), 0)
	return predictions
}

func withoutLabels(samples []data.Sample) []data.Sample {
	samples = slices.Clone(samples)
	for i := range samples {
		samples[i].Label = ""
	}
	return samples
}

func TestAFoldAnswersAsItsSavedModelDoes(t *testing.T) {
	for k, pipeline := range wholeCatalogue(t) {
		t.Run(pipeline, func(t *testing.T) {
			t.Parallel()
			train, test := tones.For(pipeline, k)
			right := 0
			for i, p := range checkFold(t, train, test, pipeline, Options{Seed: uint64(k)}) {
				if p.Label == test.Samples[i].Label {
					right++
				}
			}
			if right < 6 && !strings.Contains(pipeline, "largest") && !strings.Contains(pipeline, "cnn") {
				t.Errorf("%d of %d are right", right, tones.Tried)
			}
		})
	}
}

// The samples are square, so that nothing but the scores would show a view that was given them the wrong way round.
func TestViewsMayDifferOnWhichAxisIsTime(t *testing.T) {
	set := trials(12, 12, func(*nd.Matrix) {})
	const sum = "(transpose | cov | airm | gauss) + (cov | airm | gauss) | ridge"
	checkFold(t, set.Subset(set.Samples[:30]), set.Subset(set.Samples[30:]), sum, Options{})
}

func TestARegressionsFoldAnswersAsItsSavedModelDoes(t *testing.T) {
	Property(t, 3, func(t *testing.T, rng *rand.Rand) {
		x := Noise(rng, 50, 3)
		set := makeSet(x.Rows, func(i int) ([]float64, any, any) { return x.Row(i), x.At(i, 0) * x.At(i, 1), "" })
		train, test := set.Subset(set.Samples[:40]), set.Subset(set.Samples[40:])
		for _, learner := range []string{"knn", "gauss | ridge", "hermite(q=3) | ridge", "hermite(q=3) | direct"} {
			checkFold(t, train, test, "flat | euclid | "+learner, Options{Regress: true})
		}
		checkFold(t, train, test, "auto", Options{Regress: true})
	})
}

// The rows of a sweep share their fits and their distances, which must change no score.
func TestASweepAnswersAsItsRowsDoAlone(t *testing.T) {
	const sweep = "stft(window=16, hop=8) | flat | {none, pca(dim={2,4})} | euclid | " +
		"{knn(k={1,3}), gauss(width={0.5,2}) + laplace(weight={1,3}) | {svm(c={0.1,100}), ridge}}"
	train, test := tones.For(sweep, 1)
	checkSweep(t, train, test, sweep, Options{})
}

func checkSweep(t *testing.T, train, test *data.Set, sweep string, opts Options) {
	opts.Test = test
	c := Must(newComparison(t.Context(), train, []string{sweep}, opts))
	Must(0, c.runJobs(t.Context(), c.jobs, c.rows, func() {}))
	for _, trial := range c.jobs[0].trials {
		alone := evaluated(t, train, test, trial.chosen.String(), opts)
		Close(t, trial.chosen.Short(), slices.Concat(trial.Scores...), slices.Concat(alone...), 1e-12)
		if cost := trial.Cost; len(cost.Shared) < 3 || cost.Fit < 0 || cost.Test < 0 {
			t.Errorf("%s is charged %+v", trial.chosen.Short(), cost)
		}
	}
}
