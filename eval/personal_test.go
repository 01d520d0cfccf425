package eval

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/pipe"
)

// habitual people each have their own way with every class, so a stranger's samples of one class resemble each other.
func habitual(seed int) (known []data.Sample, newcomer func(...int) []data.Sample) {
	c := crowd{rng: Rand(seed), means: Noise(Rand(100+seed), 5, 24), offset: 1, habit: 1.2, noise: 1.3}
	for person := range 6 {
		known = append(known, c.person(fmt.Sprint(person))(everyClass(5, 12)...)...)
	}
	return known, c.person("new")
}

func TestUnlabelledSamplesMendAStrangersErrorsAndAreSafe(t *testing.T) {
	for _, pipeline := range []string{"auto", "auto(size=small)"} {
		errs := map[string]float64{}
		const seeds, tested = 6, 200
		for seed := range seeds {
			known, newcomer := habitual(seed)
			model, test := trainOn(t, pipeline, known), newcomer(everyClass(5, tested/5)...)
			errs["none"] += errorsOn(t, model, test)
			junk := makeSet(50, func(i int) ([]float64, any, any) { return Noise(Rand(i), 1, 24).Data, "", "" })
			for name, seen := range map[string][]data.Sample{
				"even": newcomer(everyClass(5, 20)...),
				"two":  newcomer(everyClass(2, 30)...),
				"one":  newcomer(everyClass(1, 100)...),
				"skew": newcomer(append(everyClass(1, 90), everyClass(5, 10)...)...),
				"junk": append(newcomer(everyClass(5, 20)...), junk.Samples...),
			} {
				errs[name] += errorsOn(t, reloaded(t, Must(model.Calibrate(t.Context(), withoutLabels(seen)))), test)
			}
		}
		for name, count := range errs {
			if count > errs["none"]+0.02*seeds*tested || name == "even" && count > 0.8*errs["none"] {
				t.Errorf("%s has these errors: %v", pipeline, errs)
			}
		}
	}
}

// The classes barely differ, and the stranger's offset puts nearly all their samples on one side.
func TestAnOffsetBeyondAnyClassIsThePersonsOwn(t *testing.T) {
	person := func(name string, offset float64, seed int) []data.Sample {
		rng := Rand(seed)
		return makeSet(200, func(i int) ([]float64, any, any) {
			x := Noise(rng, 1, 30).Data
			x[0] += 1.5*float64(i%2) + offset
			return x, i % 2, name
		}).Samples
	}
	model := trainOn(t, "auto", person("A", 0, 1), person("B", 0, 2), person("C", 0, 3))
	adapted := Must(model.Calibrate(t.Context(), withoutLabels(person("D", 2.5, 4))))
	test := person("D", 2.5, 5)
	if before, after := errorsOn(t, model, test), errorsOn(t, adapted, test); before < 85 || after > 70 {
		t.Errorf("%g errors of 200 became %g", before, after)
	}
}

// Each person's samples fall into two tight clusters by sitting, which say nothing of the class.
func TestGuessesAreNotTrustedWhereTheyHarmedStrangers(t *testing.T) {
	person := func(seed int) []data.Sample {
		rng := Rand(seed)
		sittings := Noise(rng, 2, 40)
		return makeSet(120, func(i int) ([]float64, any, any) {
			x := Noise(rng, 1, 40).Data
			for k := 1; k < len(x); k++ {
				x[k] = 0.3*x[k] + sittings.At(i/60, k)
			}
			x[0] += 2 * float64(i%2)
			return x, i % 2, seed
		}).Samples
	}
	model := trainOn(t, "auto", person(1), person(2), person(3), person(4), person(5))
	var before, after float64
	for seed := range 6 {
		stranger := person(10 + seed)
		before += errorsOn(t, model, stranger)
		after += errorsOn(t, Must(model.Calibrate(t.Context(), withoutLabels(stranger))), stranger)
	}
	if after > before+0.01*6*120 {
		t.Errorf("%g errors became %g", before, after)
	}
}

func TestALiveModelLearnsInBoundedMemory(t *testing.T) {
	known, newcomer := habitual(1)
	model, test := trainOn(t, "auto", known), newcomer(everyClass(5, 40)...)
	live := Must(model.Live(t.Context()))
	for i, s := range newcomer(append(everyClass(5, 20), everyClass(1, 600)...)...) {
		recording := Must(s.Read(t.Context()))
		if got := Must(live.Predict(t.Context(), recording)); i == 0 {
			Close(t, "the first answer", got.Scores, Must(model.Predict(t.Context(), recording)).Scores, 0)
		}
	}
	learned := Must(live.Model(t.Context()))
	if _, held := learned.Personal(); held != 512 {
		t.Errorf("it holds %d samples", held)
	}
	if before, after := errorsOn(t, model, test), errorsOn(t, learned, test); after >= before {
		t.Errorf("%g errors became %g", before, after)
	}
	Close(t, "once saved", scoresOf(t, reloaded(t, learned), test), scoresOf(t, learned, test), 0)
	_, err := trainOn(t, nearest, known).Live(t.Context())
	Refuses(t, err, "only auto, ridge and linear")
}

func TestCalibratingInStepsIsCalibratingAtOnce(t *testing.T) {
	known, newcomer := habitual(2)
	first, second, test := newcomer(everyClass(5, 1)...), newcomer(everyClass(5, 2)...), newcomer(everyClass(5, 2)...)
	for _, pipeline := range []string{"auto", "auto(size=small)", "flat | logistic"} {
		model := trainOn(t, pipeline, known)
		inSteps := Must(reloaded(t, Must(model.Calibrate(t.Context(), first))).Calibrate(t.Context(), second))
		atOnce := Must(model.Calibrate(t.Context(), slices.Concat(first, second)))
		Close(t, pipeline, scoresOf(t, inSteps, test), scoresOf(t, atOnce, test), 1e-9)
	}
}

func TestAFoldersNameDoesNotPassForALabel(t *testing.T) {
	c := crowd{rng: Rand(1), means: Noise(Rand(2), 3, 16), noise: 0.5}
	model, mixed := trainOn(t, "auto", c.training(3)), c.person("D")(everyClass(3, 4)...)
	named := func(label string) []data.Sample {
		for i := range mixed {
			mixed[i].Label = label
		}
		return mixed
	}
	_, err := model.Calibrate(t.Context(), named("monday"))
	Refuses(t, err, "look like several of the known ones")
	if notes := Must(model.Calibrate(t.Context(), named("1"))).Notes(); !strings.Contains(fmt.Sprint(notes), "all 12") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestEveryLearnerTakesANewClass(t *testing.T) {
	c := crowd{rng: Rand(1), means: Noise(Rand(2), 4, 16), noise: 0.5}
	known, newcomer := c.training(3), c.person("D")
	for _, pipeline := range []string{
		"auto", "auto(size=small)", "flat | logistic", "flat | euclid | mdm", "flat | euclid | gauss | svm",
		"flat | euclid | gauss | ridge(centres=12)",
	} {
		calibrated := reloaded(t, Must(trainOn(t, pipeline, known).Calibrate(t.Context(), newcomer(3, 3, 3, 3, 3))))
		Within(t, pipeline, errorsOn(t, calibrated, newcomer(everyClass(4, 25)...)), 0, 3)
		if counts := calibrated.Counts(); !slices.Equal(counts, []int{60, 60, 60, 5}) {
			t.Errorf("%s counts %v", pipeline, counts)
		}
	}
}

func sizeOf(t *testing.T, model *pipe.Model) pipe.Size {
	var file bytes.Buffer
	Must(0, model.Write(&file))
	size := Must(model.Size())
	if size.Total != int64(file.Len()) || size.Total != size.Examples+size.Stages+size.Learner+size.Personal+size.Other {
		t.Errorf("a file of %d bytes has the size %+v", file.Len(), size)
	}
	return size
}

func TestAModelKeepsOnlyWhatItNeeds(t *testing.T) {
	const features = 1500
	c := crowd{rng: Rand(1), means: Noise(Rand(2), 3, features), noise: 1}
	few, many := c.person("A")(everyClass(3, 20)...), c.person("A")(everyClass(3, 300)...)
	for _, pipeline := range []string{"auto(size=small)", "flat | euclid | mdm"} {
		small, large := sizeOf(t, trainOn(t, pipeline, few)), sizeOf(t, trainOn(t, pipeline, many))
		Within(t, pipeline, float64(large.Total), float64(small.Total), 0.05*float64(small.Total))
	}
	model := trainOn(t, "flat | compress | euclid | gauss | ridge", many)
	if size := sizeOf(t, model); size.Total > 8*features*int64(len(many))/30 {
		t.Errorf("a compressed model has %+v", size)
	}
	Within(t, "its errors", errorsOn(t, model, c.person("A")(everyClass(3, 20)...)), 0, 0)

	c.means = Noise(Rand(2), 3, 4)
	c.noise = 0.2
	svm := reloaded(t, trainOn(t, "flat | euclid | gauss | svm", c.person("A")(everyClass(3, 300)...)))
	if size := sizeOf(t, svm); svm.Support() > 100 || size.Examples > int64(50*svm.Support()+1000) {
		t.Errorf("an svm of %d support vectors has %+v", svm.Support(), size)
	}
}

func TestEvaluationAdaptsAsASavedModelWould(t *testing.T) {
	known, newcomer := habitual(3)
	test := newcomer(everyClass(5, 12)...)
	model := trainOn(t, "auto", known)
	run := func(p Personal) Result {
		opts := Options{Test: &data.Set{Samples: test}, Personal: p, Seed: 1}
		return Must(Run(t.Context(), &data.Set{Samples: known}, []string{"auto"}, opts)).Results[0]
	}
	scores := func(s *Score) (all []float64) {
		for _, p := range s.Predictions {
			all = append(all, p.Scores...)
		}
		return all
	}
	adapted := run(Personal{Adapt: AdaptAll})
	Close(t, "unadapted", scores(adapted.Unadapted), scoresOf(t, model, test), 1e-9)
	guessed := Must(model.Calibrate(t.Context(), withoutLabels(test)))
	Close(t, "all", scores(adapted.Score), scoresOf(t, guessed, test), 1e-9)
	calibrated := Must(model.Calibrate(t.Context(), test[:10]))
	Close(t, "calibrated", scores(run(Personal{Calibrate: 2}).Score), scoresOf(t, calibrated, test[10:]), 1e-9)

	// The labels of the tested samples change no score.
	live := scores(run(Personal{Adapt: AdaptLive}).Score)
	for i := range test {
		test[i].Label = fmt.Sprint(i / 12)
	}
	Close(t, "live, with other labels", scores(run(Personal{Adapt: AdaptLive}).Score), live, 0)

	opts := Options{Personal: Personal{Adapt: AdaptAll}}
	report := Must(Run(t.Context(), &data.Set{Samples: known}, []string{"auto", nearest}, opts))
	if failure := report.Results[1].Error; !strings.Contains(failure, "without labels") {
		t.Errorf("knn gives %q", failure)
	}
}

// Each person's samples lie far closer to each other than to anyone else's.
func TestRejectHoldsForAStranger(t *testing.T) {
	for _, pipeline := range []string{"auto", "auto(size=small)", nearest, "flat | euclid | gauss | svm"} {
		c := crowd{rng: Rand(1), means: Noise(Rand(2), 3, 30), habit: 0.5, noise: 0.2}
		people := func(count int) (samples []data.Sample) {
			for person := range count {
				samples = append(samples, c.person(fmt.Sprint(person))(everyClass(3, 4)...)...)
			}
			return samples
		}
		model := trainOn(t, pipeline, people(30))
		model.Reject = 0.1
		Within(t, pipeline, shareUnknown(t, model, people(40)), 0.1, 0.09)
	}
}

// The untrained class lies between the known ones, no farther from them than a stranger does.
func TestALowScoreMakesAnUntrainedClassUnknown(t *testing.T) {
	c := crowd{rng: Rand(1), means: Noise(Rand(2), 4, 60), habit: 0.7, noise: 0.3}
	for k := range c.means.Cols {
		c.means.Set(3, k, (c.means.At(0, k)+c.means.At(1, k)+c.means.At(2, k))/3)
	}
	var known, untrained []data.Sample
	for person := range 20 {
		known = append(known, c.person(fmt.Sprint(person))(everyClass(3, 4)...)...)
	}
	c.habit = 0.2
	for range 20 {
		untrained = append(untrained, c.person("new")(3)...)
	}
	Within(t, "by distance alone", shareUnknown(t, trainOn(t, nearest, known), untrained), 0, 0.1)
	Within(t, "with the score", shareUnknown(t, reloaded(t, trainOn(t, "auto", known)), untrained), 1, 0.1)
}
