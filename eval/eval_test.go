package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/notation"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
	"github.com/subtend/subtend/sim"
)

const nearest = "flat | euclid | knn(k=1)"

// makeSet builds n samples from a function that gives each one's values, label and subject.
func makeSet(n int, sample func(i int) (values []float64, label, subject any)) *data.Set {
	set := &data.Set{}
	for i := range n {
		values, label, subject := sample(i)
		set.Samples = append(set.Samples, data.Sample{
			Name: fmt.Sprint("s", i), Label: fmt.Sprint(label),
			Columns: map[string]string{data.Subject: fmt.Sprint(subject), "side": []string{"train", "Test"}[i%2]},
			Load:    func(context.Context) (nd.Array, error) { return nd.Real(values), nil },
		})
	}
	return set
}

// doubledNoise has random labels, and each sample twice: under another subject, and on the other side.
func doubledNoise(rng *rand.Rand, distinct int) *data.Set {
	x := Noise(rng, distinct, 6)
	return makeSet(2*distinct, func(i int) ([]float64, any, any) { return x.Row(i / 2), x.At(i/2, 5) > 0 != (i/2%2 == 0), i % 5 })
}

func TestCopiesCannotLeak(t *testing.T) {
	for _, text := range []string{"", "kfold:5", "holdout:0.5"} {
		r := Must(Run(t.Context(), doubledNoise(Rand(1), 300), []string{nearest}, Options{Split: Must(ParseSplit(text))}))
		Within(t, r.Split+" accuracy", r.Results[0].Accuracy, 0.5, 0.12)
		Within(t, "copies", float64(r.Duplicates), 300, 0)
	}
	_, err := Run(t.Context(), doubledNoise(Rand(1), 30), []string{nearest}, Options{Split: Must(ParseSplit("given:side"))})
	Refuses(t, err, "leaves 0 samples to train on")
}

func TestSplitLaws(t *testing.T) {
	Property(t, 20, func(t *testing.T, rng *rand.Rand) {
		text := []string{"by:subject", "kfold:4", "holdout:0.3"}[rng.IntN(3)]
		opts := Options{Split: Must(ParseSplit(text)), Seed: rng.Uint64()}
		st := Must(newStudy(t.Context(), doubledNoise(rng, 40+rng.IntN(20)), Must(notation.Parse(nearest)), opts))
		apart := func(f fold, groups bool) {
			for _, i := range f.train {
				for _, j := range f.test {
					if st.unit[i] == st.unit[j] || groups && st.groups[i] == st.groups[j] {
						t.Fatalf("%s puts %d and %d on both sides", text, i, j)
					}
				}
			}
		}
		var tested []int
		for _, f := range Must(st.divide(1)) {
			apart(f, text == "by:subject")
			tested = append(tested, f.test...)
			for _, inner := range st.innerFolds(f.train) {
				apart(inner, true)
				apart(fold{train: slices.Concat(inner.train, inner.test), test: f.test}, false)
			}
		}
		if slices.Sort(tested); text == "holdout:0.3" {
			Within(t, "share held out", float64(len(tested))/float64(len(st.usable)), 0.3, 0.02)
		} else if !slices.Equal(tested, st.usable) {
			t.Errorf("%s tests %v", text, tested)
		}
	})
}

// A test sample's own values and label, however wild, change no other sample's scores and no choice.
func TestNothingIsFittedOnTestSamples(t *testing.T) {
	x := Noise(Rand(3), 60, 80)
	scoresWith := func(wild []float64, label int) trial {
		set := makeSet(60, func(i int) ([]float64, any, any) {
			if i == 59 {
				return wild, label, 3
			}
			return x.Row(i), i % 3, i / 15
		})
		rows, specs, _ := parseRows([]string{"flat | pca(dim={3,9}) | euclid | gauss + hermite | svm"}, true)
		st := Must(newStudy(t.Context(), set, specs, Options{}))
		j := job{fold: Must(st.divide(1))[3]}
		Must(0, st.runJob(t.Context(), &j, rows, func() {}))
		return j.trials[0]
	}
	calm, wild := scoresWith(x.Row(59), 2), scoresWith(slices.Repeat([]float64{1e6}, 500), 0)
	Close(t, "scores", slices.Concat(wild.Scores[:14]...), slices.Concat(calm.Scores[:14]...), 0)
	if calm.chosen.String() != wild.chosen.String() {
		t.Errorf("%s became %s", calm.chosen, wild.chosen)
	}
}

func TestTuningPicksWhatWorks(t *testing.T) {
	x := Noise(Rand(4), 90, 2)
	set := makeSet(90, func(i int) ([]float64, any, any) {
		return []float64{100 * x.At(i, 0), x.At(i, 1) + float64(200*(i%2))*0.2}, i % 2, i / 30
	})
	const sweep = "flat | pca(dim={1,2}) | euclid | knn"
	r := Must(Run(t.Context(), set, []string{sweep}, Options{Tune: true, TrainFractions: []float64{0.5, 1}}))
	if half, all := r.Results[0].Folds[0], r.Results[1].Folds[0]; len(r.Results) != 2 || half.Train != 30 || all.Train != 60 || !strings.Contains(all.Chosen, "dim=2") {
		t.Errorf("got %+v and %+v", half, all)
	}
	if spec := Must(Train(t.Context(), set, sweep, Options{})).Model.Spec(); !strings.Contains(spec.String(), "dim=2") {
		t.Errorf("train chose %s", spec)
	}
}

func TestOddClassesAndBadSamples(t *testing.T) {
	set := makeSet(21, func(i int) ([]float64, any, any) {
		values := []float64{float64(i%2) + float64(i)/1000, 1}
		if i == 7 {
			values[1] = math.Inf(1)
		}
		return values, []any{i % 2, "lonely"}[i/20], i % 3
	})
	pipelines := []string{"flat | euclid | gauss | svm"}
	_, err := Run(t.Context(), set, pipelines, Options{})
	Refuses(t, err, "s7: +Inf at position 2")

	r := Must(Run(t.Context(), set, pipelines, Options{SkipBad: true}))
	Within(t, "accuracy", r.Results[0].Accuracy, 19.0/20, 0)
	Within(t, "balanced accuracy", r.Results[0].BalancedAccuracy, 2.0/3, 1e-15)
	if notes := strings.Join(r.Notes, "\n"); len(r.Skipped) != 1 || !strings.Contains(notes, "only one sample") || !strings.Contains(notes, `"lonely" has no training samples`) {
		t.Errorf("skipped %q, with notes %q", r.Skipped, notes)
	}
}

func TestCancellingEndsARun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = progress.Watch(ctx, func(e progress.Event) {
		if e.Task == "evaluating" {
			cancel()
		}
	})
	if _, err := Run(ctx, doubledNoise(Rand(1), 30), []string{nearest}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWilsonInterval(t *testing.T) {
	interval := wilson(0.5, 100, 1.959964)
	Close(t, "50 of 100", interval[:], []float64{0.403832, 0.596168}, 1e-5)
}

func TestASimulatedStrangerIsHarder(t *testing.T) {
	set := Must(sim.Study{People: 6, Repeats: 10, Seed: 1}.Set())
	accuracy := func(split string) float64 {
		return Must(Run(t.Context(), set, []string{"db | yen | pca-locsvm64"}, Options{Split: Must(ParseSplit(split))})).Results[0].Accuracy
	}
	if known, stranger := accuracy("kfold:5"), accuracy("by:subject"); known < 0.9 || stranger < 0.5 || stranger > known-0.05 {
		t.Errorf("known people score %.3f, and strangers %.3f", known, stranger)
	}
}

func TestNoiseAloneIsUnknown(t *testing.T) {
	set := Must(sim.Study{People: 3, Repeats: 10, Seed: 1}.Set())
	model := Must(Train(t.Context(), set, "db | yen | pca-locsvm64", Options{})).Model
	noise := nd.Array{Shape: []int{128, 60}, Re: Noise(Rand(1), 128, 60).Data, Im: Noise(Rand(2), 128, 60).Data}
	if p := Must(model.Predict(t.Context(), noise)); !p.Unknown {
		t.Errorf("noise is %+v", p)
	}
}

func TestSignFlipTest(t *testing.T) {
	zeros := make([]float64, 100)
	Within(t, "six of six", signFlipTest([]float64{1, 2, 3, 4, 5, 6}, zeros), 2.0/64, 0)
	Within(t, "no gap", signFlipTest(zeros, zeros), 1, 0)
	Within(t, "60 against 40", signFlipTest(slices.Repeat([]float64{1, 1, 1, -1, -1}, 20), zeros), 0.0455, 1e-4)
}

func TestRegressionOnASphereInThirtyDimensions(t *testing.T) {
	if testing.Short() {
		t.Skip("it inverts many large matrices")
	}
	rng := Rand(1)
	axes, x := linalg.Orthonormalise(Noise(rng, 3, 30)), Noise(rng, 1500, 3)
	set := makeSet(x.Rows, func(i int) ([]float64, any, any) {
		p := linalg.Orthonormalise(x.RowRange(i, i+1))
		return linalg.Mul(linalg.N(p), linalg.N(axes)).Data, math.Sin(3*p.Data[0]) + p.Data[1]*p.Data[2], ""
	})
	r := Must(Run(t.Context(), set, []string{"flat | euclid | hermite(n=8, q=2) | ridge"}, Options{Regress: true, Split: Must(ParseSplit("holdout:0.2"))}))
	t.Logf("R² is %.8f", r.Results[0].R2)
	Within(t, "R²", r.Results[0].R2, 1, 0.01)
}
