package eval

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// These tests pin what auto and tuning choose, each on samples where another choice would show.

func pipelineOf(t *testing.T, set *data.Set, pipeline string, opts Options) string {
	return Must(Train(t.Context(), set, pipeline, opts)).Model.Spec().Short()
}

// meanConfidence is the mean of the top score on new samples.
func meanConfidence(t *testing.T, model *pipe.Model, samples []data.Sample) (mean float64) {
	for p, err := range model.PredictAll(t.Context(), samples) {
		mean += slices.Max(Must(p, err).Scores) / float64(len(samples))
	}
	return mean
}

// blobs has two classes that lie apart along the last of four features. The first is noise of the given size.
func blobs(seed, n int, gap, noise float64) *data.Set {
	x := Noise(Rand(seed), n, 4)
	return makeSet(n, func(i int) ([]float64, any, any) {
		x.Row(i)[0] *= noise
		x.Row(i)[3] += gap * float64(i%2)
		return x.Row(i), i % 2, ""
	})
}

func TestAutoWeighsViewsOnlyWhereThatIsClearlyBetter(t *testing.T) {
	Property(t, 8, func(t *testing.T, rng *rand.Rand) {
		oneUsefulFeature := makeSet(200, func(i int) ([]float64, any, any) { // standardising drowns it
			x := Noise(rng, 1, 20).Data
			simd.Scale(1e-3, x)
			x[0] = float64(i%8) + rng.NormFloat64()/10
			return x, i % 2, ""
		})
		_, useless, isKept := strings.Cut(pipelineOf(t, oneUsefulFeature, "auto", Options{}), "standardize")
		if isKept && !strings.Contains(useless, "weight=0.1") {
			t.Errorf("a useless view kept a fifth of the weight or more: %s", useless)
		}
	})
	if text := pipelineOf(t, blobs(1, 80, 2, 1), "auto", Options{}); strings.Contains(text, "weight") {
		t.Errorf("views that are alike were weighed: %s", text)
	}
}

func TestAutoTriesEveryFamily(t *testing.T) {
	rng := Rand(1)
	loudness := makeSet(60, func(i int) ([]float64, any, any) { // these look like features, and are a signal
		x := Noise(rng, 1, 128).Data
		simd.Scale(1+float64(i%2), x)
		return x, i % 2, ""
	})
	Within(t, "accuracy", Must(Run(t.Context(), loudness, []string{"auto"}, Options{})).Results[0].Accuracy, 1, 0.05)
}

func TestAutosProbabilitiesMatchItsAccuracy(t *testing.T) {
	for _, gap := range []float64{1.5, 5} {
		model, test := trainOn(t, "auto", blobs(1, 200, gap, 1).Samples), blobs(2, 400, gap, 1).Samples
		accuracy := 1 - errorsOn(t, model, test)/float64(len(test))
		Within(t, "confidence", meanConfidence(t, model, test), accuracy, 0.06)
	}
}

func TestAutoSmoothsNoisyValuesMore(t *testing.T) {
	for noise, want := range map[float64]string{0: `lambda=1e-[57]\)`, 3: `lambda=10?\)`} {
		rng := Rand(1)
		set := makeSet(100, func(int) ([]float64, any, any) {
			x := Noise(rng, 1, 2).Data
			return x, x[0] + noise*rng.NormFloat64(), ""
		})
		if text := pipelineOf(t, set, "auto", Options{Regress: true}); !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("with noise of %g: %s", noise, text)
		}
	}
}

// A signal and its negative have the same covariance.
func TestAutoDropsViewsInWhichAllSamplesAreAlike(t *testing.T) {
	set := eachTrial(trials(3, 20, func(*nd.Matrix) {}), func(i int, _ nd.Array) nd.Array {
		m := Noise(Rand(1), 3, 20)
		simd.Scale(float64(2*(i%2)-1), m.Data)
		return m.Array()
	})
	if text := pipelineOf(t, set, "auto", Options{}); strings.Contains(text, "cov(ridge") {
		t.Errorf("got %s", text)
	}
}

// The labels are random, but a sample's own person or its own copy would give its label away.
func TestAutoLeavesPeopleAndCopiesOutTogether(t *testing.T) {
	rng := Rand(1)
	people := Noise(rng, 40, 6)
	for name, set := range map[string]*data.Set{
		"people": makeSet(160, func(i int) ([]float64, any, any) {
			x := slices.Clone(people.Row(i / 4))
			simd.Axpy(0.01, Noise(rng, 1, 6).Data, x)
			return x, i / 4 % 2, i / 4
		}),
		"copies": makeSet(160, func(i int) ([]float64, any, any) { return people.Row(i / 4), i / 4 % 2, "" }),
	} {
		Within(t, name, meanConfidence(t, trainOn(t, "auto", set.Samples), set.Samples), 0.5, 0.3)
	}
}

// The held-out person has most of the samples, and far longer ones.
func TestAutoSizesItsViewsOnTrainingSamples(t *testing.T) {
	set := eachTrial(trials(3, 20, func(*nd.Matrix) {}), func(i int, a nd.Array) nd.Array {
		if i < 12 {
			return a
		}
		return Must(dsp.Resize(a, 0, 0, 100))
	})
	for i, s := range set.Samples {
		s.Columns[data.Subject] = map[bool]string{true: "short", false: "long"}[i < 12]
	}
	fold := Must(Run(t.Context(), set, []string{"auto"}, Options{})).Results[0].Folds[0]
	want := pipelineOf(t, set.Subset(set.Samples[:12]), "auto", Options{})
	if fold.Name != "long" || fold.Chosen != want {
		t.Errorf("without %s it chose %s\nwant %s", fold.Name, fold.Chosen, want)
	}
}

func TestATestSetHasNoSayInTheReading(t *testing.T) {
	set := eachTrial(trials(3, 20, func(*nd.Matrix) {}), func(i int, a nd.Array) nd.Array {
		a.Rate = map[bool]float64{true: 100, false: 250}[i < 8]
		return a
	})
	train, test := set.Subset(set.Samples[:8]), set.Subset(set.Samples[8:])
	_, err := Run(t.Context(), train, []string{nearest}, Options{Test: test})
	Refuses(t, err, "sample 8: it is sampled at 250 Hz")
}

func TestATieGoesToTheFirstAlternative(t *testing.T) {
	const sweep = "flat | euclid | knn(k={3,1,5})"
	if text := pipelineOf(t, blobs(1, 40, 100, 1), sweep, Options{}); !strings.HasSuffix(text, "k=3)") {
		t.Errorf("got %s", text)
	}
}

func smoothValues() (train, test *data.Set) {
	x := Noise(Rand(1), 150, 2)
	set := makeSet(x.Rows, func(i int) ([]float64, any, any) { return x.Row(i), x.At(i, 0) + x.At(i, 1), "" })
	return set.Subset(set.Samples[:120]), set.Subset(set.Samples[120:])
}

func TestARegressionsLearnerPicksTheKernelsWidth(t *testing.T) {
	train, test := smoothValues()
	opts := Options{Regress: true, Test: test}
	r := Must(Run(t.Context(), train, []string{"flat | euclid | hermite(width={auto,1.5}) | ridge"}, opts))
	if picked, fixed := r.Results[0].RMSE, r.Results[1].RMSE; picked > fixed/2 {
		t.Errorf("the error is %g, and %g at the width for classes", picked, fixed)
	}
}

// The learners pick different widths, so they must not share a kernel.
func TestASweepOfRegressionsAnswersAsItsRowsDoAlone(t *testing.T) {
	train, test := smoothValues()
	checkSweep(t, train, test, "flat | euclid | hermite | {ridge, ridge(lambda=10), direct}", Options{Regress: true})
}
