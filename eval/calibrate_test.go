package eval

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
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

// With a fixed gamma, nothing but the learner is fitted, so training again is the yardstick.
// Only the means of the targets differ, which calibration leaves as they were.
const fixedRidge = "flat | euclid | gauss(gamma=0.02) | ridge(balance=false)"

func TestCalibratingOnSomeClassesIsTrainingAgain(t *testing.T) {
	c := crowd{rng: Rand(1), means: Noise(Rand(2), 6, 12), noise: 1}
	known, newcomer := c.training(5), c.person("D")
	test := newcomer(everyClass(5, 4)...)
	for name, classes := range map[string][]int{"a new class": {5, 5, 5, 5, 5}, "two old ones": {0, 0, 1, 1}} {
		examples := newcomer(classes...)
		calibrated := Must(trainOn(t, fixedRidge, known).Calibrate(t.Context(), examples))
		Close(t, name, scoresOf(t, calibrated, test), scoresOf(t, trainOn(t, fixedRidge, known, examples), test), 0.01)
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
	calibrated := Must(model.Calibrate(t.Context(), examples))
	Within(t, "errors", errorsOn(t, calibrated, test), errorsOn(t, model, test), 3)
	if notes := fmt.Sprint(calibrated.Notes()); !strings.Contains(notes, "recenter stays where it was") {
		t.Errorf("the notes are %s", notes)
	}

	c.offset = 5
	stranger := c.person("E")
	_, err := model.Calibrate(t.Context(), withoutLabels(stranger(2, 2, 2, 2, 2, 2, 2, 2)))
	Refuses(t, err, "seem to be mostly of the class")
	calibrated = Must(model.Calibrate(t.Context(), withoutLabels(stranger(everyClass(4, 2)...))))
	Within(t, "errors of a stranger", errorsOn(t, calibrated, stranger(everyClass(4, 25)...)), 0, 8)
	_, err = model.Calibrate(t.Context(), withoutLabels(test[:3]))
	Refuses(t, err, "fewer than 4 examples")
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

func TestOneValueIsNotAPersonsMean(t *testing.T) {
	rng := Rand(1)
	person := func(name string, offset float64, values ...float64) []data.Sample {
		return makeSet(len(values), func(i int) ([]float64, any, any) {
			return []float64{values[i] + offset + rng.NormFloat64()/20, rng.NormFloat64() / 20}, values[i], name
		}).Samples
	}
	all := slices.Repeat([]float64{0, 1, 2, 3, 4, 5}, 4)
	set := &data.Set{Samples: slices.Concat(person("A", 0, all...), person("B", 2, all...))}
	model := Must(Train(t.Context(), set, "flat | recenter | euclid | knn(k=3)", Options{Regress: true})).Model
	estimate := func(offset float64, examples []data.Sample) float64 {
		return scoresOf(t, Must(model.Calibrate(t.Context(), examples)), person("C", offset, 2))[0]
	}
	Within(t, "after one value", estimate(1, person("C", 1, 5, 5, 5, 5)), 2, 0.01)
	Within(t, "after the whole range", estimate(9, person("C", 9, 0, 1, 2, 3, 4, 5)), 2, 0.01)
	Within(t, "without labels", estimate(9, withoutLabels(person("C", 9, all...))), 2, 0.01)
	_, err := model.Calibrate(t.Context(), withoutLabels(person("C", 1, 5, 5, 5, 5)))
	Refuses(t, err, "their mean is not the person's")
}

func TestANetworkLearnsItsUsersExamples(t *testing.T) {
	set := trials(32, 32, func(*nd.Matrix) {})
	examples := slices.Clone(set.Samples[:2])
	examples[0].Label, examples[1].Label = "new", "new"
	calibrated := Must(trainOn(t, "cnn2(epochs=1)", set.Samples).Calibrate(t.Context(), examples))
	Within(t, "errors", errorsOn(t, reloaded(t, calibrated), examples), 0, 0)
}
