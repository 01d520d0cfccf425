package eval

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// A crowd draws vectors about the means of classes. Each person has an offset, and their own way with each class.
type crowd struct {
	rng                  *rand.Rand
	means                *nd.Matrix
	offset, habit, noise float64
}

// person returns a function that gives new samples of the given classes by one person.
func (c crowd) person(name string) func(classes ...int) []data.Sample {
	offset, habits := Noise(c.rng, 1, c.means.Cols), Noise(c.rng, c.means.Rows, c.means.Cols)
	return func(classes ...int) []data.Sample {
		return makeSet(len(classes), func(i int) ([]float64, any, any) {
			x := slices.Clone(c.means.Row(classes[i]))
			simd.Axpy(c.offset, offset.Data, x)
			simd.Axpy(c.habit, habits.Row(classes[i]), x)
			simd.Axpy(c.noise, Noise(c.rng, 1, len(x)).Data, x)
			return x, classes[i], name
		}).Samples
	}
}

// everyClass lists each of some classes so many times.
func everyClass(classes, times int) []int { return slices.Repeat(nd.Range(classes), times) }

func (c crowd) training(classes int) (samples []data.Sample) {
	for _, name := range []string{"A", "B", "C"} {
		samples = append(samples, c.person(name)(everyClass(classes, 20)...)...)
	}
	return samples
}

func trainOn(t testing.TB, pipeline string, samples ...[]data.Sample) *pipe.Model {
	return Must(Train(t.Context(), &data.Set{Samples: slices.Concat(samples...)}, pipeline, Options{Seed: 1})).Model
}

func scoresOf(t *testing.T, model *pipe.Model, samples []data.Sample) (scores []float64) {
	for p, err := range model.PredictAll(t.Context(), samples) {
		scores = append(scores, Must(p, err).Scores...)
	}
	return scores
}

// With a fixed gamma, nothing but the learner is fitted, so training again is the exact yardstick.
const fixedRidge = "flat | euclid | gauss(gamma=0.02) | ridge"

func TestCalibratingOnSomeClassesIsTrainingAgain(t *testing.T) {
	c := crowd{rng: Rand(1), means: Noise(Rand(2), 6, 12), noise: 1}
	known, newcomer := c.training(5), c.person("D")
	test := newcomer(everyClass(5, 4)...)
	for name, classes := range map[string][]int{"a new class": {5, 5, 5, 5, 5}, "two old ones": {0, 0, 1, 1}} {
		examples := newcomer(classes...)
		calibrated := Must(trainOn(t, fixedRidge, known).Calibrate(t.Context(), examples))
		Close(t, name, scoresOf(t, calibrated, test), scoresOf(t, trainOn(t, fixedRidge, known, examples), test), 1e-9)
	}
}

func TestExamplesOfEveryClassCountForMoreThanOtherPeoples(t *testing.T) {
	var again, calibrated, uneven float64
	for seed := range 8 {
		c := crowd{rng: Rand(seed), means: Noise(Rand(100+seed), 5, 12), habit: 1.5, noise: 1}
		known, newcomer := c.training(5), c.person("D")
		examples, test := newcomer(everyClass(5, 2)...), newcomer(everyClass(5, 40)...)
		model := trainOn(t, fixedRidge, known)
		again += errorsOn(t, trainOn(t, fixedRidge, known, examples), test)
		calibrated += errorsOn(t, Must(model.Calibrate(t.Context(), examples)), test)
		examples = append(examples, newcomer(slices.Repeat([]int{0}, 20)...)...)
		uneven += errorsOn(t, Must(model.Calibrate(t.Context(), examples)), test)
	}
	if calibrated > 0.8*again || uneven > again {
		t.Errorf("errors: %g trained again, %g calibrated, %g with one class over", again, calibrated, uneven)
	}
}

func TestOneClassIsNotAPersonsMean(t *testing.T) {
	const pipeline = "auto(recenter=subject)"
	c := crowd{rng: Rand(1), means: Noise(Rand(2), 4, 8), noise: 0.6}
	model, newcomer := trainOn(t, pipeline, c.training(4)), c.person("D")
	test, examples := newcomer(everyClass(4, 25)...), newcomer(0, 0, 0, 0, 0, 0)
	Within(t, "errors", errorsOn(t, Must(model.Calibrate(t.Context(), examples)), test), errorsOn(t, model, test), 3)

	_, err := model.Calibrate(t.Context(), withoutLabels(examples))
	Refuses(t, err, "seem to be of only 1 of the 4 classes")
	_, err = model.Calibrate(t.Context(), withoutLabels(test[:3]))
	Refuses(t, err, "fewer examples than the 4 classes")
	_, err = trainOn(t, "flat | recenter", c.training(4)).Calibrate(t.Context(), examples)
	Refuses(t, err, `none of the examples is of the class "1"`)
}

// The mean is that of the classes in their training shares, however many examples each has.
func TestUnevenExamplesGiveThePersonsMean(t *testing.T) {
	c := crowd{rng: Rand(1), means: Noise(Rand(2), 3, 8), offset: 5}
	model, newcomer := trainOn(t, "flat | recenter", c.training(2)), c.person("D")
	examples := newcomer(0, 0, 0, 0, 0, 0, 0, 1, 2, 2) // the last class is new
	got := Must(Must(model.Calibrate(t.Context(), examples)).Transform(t.Context(), newcomer(0))).Entry(0).Re
	want := make([]float64, len(got))
	simd.Axpy(0.5, c.means.Row(0), want)
	simd.Axpy(-0.5, c.means.Row(1), want)
	Close(t, "class 0 about the mean", got, want, 1e-12)
}

func TestANetworkCannotBeCalibrated(t *testing.T) {
	set := trials(32, 32, func(*nd.Matrix) {})
	_, err := trainOn(t, "cnn2(epochs=1)", set.Samples).Calibrate(t.Context(), set.Samples[:2])
	Refuses(t, err, "a network cannot be calibrated")
}
