package eval

import (
	"fmt"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// rareClass has one sample in eight of a class that lies 1.5 deviations from the rest.
// So at best 77% are right in each.
func rareClass() *data.Set {
	rng := Rand(3)
	return makeSet(640, func(i int) ([]float64, any, any) {
		values := Noise(rng, 1, 12).Data
		if i%8 > 0 {
			return values, "common", i / 160
		}
		values[0] += 1.5
		return values, "rare", i / 160
	})
}

func TestNoLearnerWinsByNamingTheCommonestClass(t *testing.T) {
	for pipeline, floor := range map[string]float64{
		"auto":                             0.7,
		"flat | logistic":                  0.7,
		"flat | euclid | gauss | ridge":    0.68,
		"flat | euclid | gauss | svm(c=1)": 0.68,
		"flat | euclid | gauss | direct":   0.68,
		"flat | euclid | knn(k=25)":        0.68,
	} {
		report := Must(Run(t.Context(), rareClass(), []string{pipeline}, Options{}))
		if got := report.Results[0].BalancedAccuracy; got < floor || !report.Uneven {
			t.Errorf("%s has a balanced accuracy of %.3f", pipeline, got)
		}
		if got := *report.Results[0].AUC; pipeline == "auto" && got < 0.78 { // the best possible is 0.856
			t.Errorf("auto has an AUC of %.3f", got)
		}
	}
}

func TestUnevenClassesAreRankedByBalancedAccuracy(t *testing.T) {
	const pipeline = "flat | euclid | gauss | direct(balance={false, true})"
	report := Must(Run(t.Context(), rareClass(), []string{pipeline}, Options{}))
	lazy := report.Results[0]
	Close(t, "naming the commonest", []float64{lazy.Accuracy, lazy.BalancedAccuracy, lazy.Chance, lazy.Majority},
		[]float64{0.875, 0.5, 0.5, 0.875}, 1e-12)
	if report.Best != 1 {
		t.Errorf("row %d is best", report.Best)
	}
	tuned := Must(Run(t.Context(), rareClass(), []string{pipeline}, Options{Tune: true}))
	Within(t, "tuned", tuned.Results[0].BalancedAccuracy, report.Results[1].BalancedAccuracy, 1e-12)
}

func TestAUCCountsTiesAsHalf(t *testing.T) {
	Within(t, "auc", auc([]float64{0.9, 0.4, 0.2}, []float64{0.4, 0.1}), 4.5/6, 1e-12)
}

// Each person uses the opposite sign to the last, so only their own samples can teach.
func TestWithinTrainsOnOnePersonAtATime(t *testing.T) {
	rng := Rand(1)
	set := makeSet(130, func(i int) ([]float64, any, any) {
		class, person := i%2, i/40
		return []float64{float64((class+person)%2) + rng.NormFloat64()/10, rng.NormFloat64() / 10}, class, person
	})
	for i, s := range set.Samples {
		s.Columns["session"] = fmt.Sprint(i % 40 / 20)
	}
	for split, folds := range map[string]int{"": 6, "by:session": 6, "kfold:4": 16} {
		opts := Options{Within: "Subject", Split: Must(ParseSplit(split))}
		report := Must(Run(t.Context(), set, []string{"flat | euclid | knn(k=1)"}, opts))
		result := report.Results[0]
		if result.Accuracy != 1 || len(result.Folds) != folds || result.Folds[0].Train+result.Folds[0].Test != 40 {
			t.Errorf("%q gives %g on %+v", split, result.Accuracy, result.Folds)
		}
		const leftOut = "subject 3 is left out, as by:session leaves 0 samples to train on and 10 to test"
		if split == "by:session" && !slices.Contains(report.Notes, leftOut) {
			t.Errorf("the notes are %q", report.Notes)
		}
	}
	opts := Options{Split: Must(ParseSplit("by:subject, session"))}
	report := Must(Run(t.Context(), set, []string{"flat | euclid | knn(k=1)"}, opts))
	if folds := report.Results[0].Folds; len(folds) != 7 || folds[1].Name != "0,1" {
		t.Errorf("the folds are %+v", folds)
	}
}

// The samples only drift, so whatever is right comes from a neighbour in time.
func TestBlocksOfLabelsStayInOneFold(t *testing.T) {
	const n = 600
	drifting := func(label func(i int) any) *data.Set {
		rng, place := Rand(2), make([]float64, 8)
		set := makeSet(n, func(i int) ([]float64, any, any) {
			for k := range place {
				place[k] = 0.9*place[k] + rng.NormFloat64()
			}
			return slices.Clone(place), label(i), "one"
		})
		for i := range set.Samples {
			s := &set.Samples[i]
			s.File, s.Start, s.End = "recording.edf", 100*i, 100*i+100
		}
		return set
	}
	inBlocks := func(i int) any { return i / 30 % 2 }
	shuffled, inTrials := drifting(inBlocks), drifting(inBlocks)
	shuffled.Samples = nd.Pick(shuffled.Samples, Rand(1).Perm(n))
	for i, s := range inTrials.Samples {
		s.Columns["trial"] = fmt.Sprint(i / 2)
	}
	withRest := drifting(func(i int) any { return []any{inBlocks(i), "rest"}[i%2] })
	for name, set := range map[string]*data.Set{
		"in order": drifting(inBlocks), "shuffled": shuffled, "in trials": inTrials, "with rest": withRest,
	} {
		rightOf := func(split string) float64 { // the first two classes, between themselves
			report := Must(Run(t.Context(), set, []string{nearest}, Options{Split: Must(ParseSplit(split))}))
			c := report.Results[0].Confusion
			return shareRight([][]int{c[0][:2], c[1][:2]})
		}
		if usual, leaking := rightOf(""), rightOf("kfold:5"); usual > 0.6 || leaking < 0.75 {
			t.Errorf("%s: the default gives %g, and kfold:5 gives %g", name, usual, leaking)
		}
	}
	_, err := Run(t.Context(), drifting(func(i int) any { return 2 * i / n }), []string{nearest}, Options{})
	Refuses(t, err, "none can be held out")
}

func TestWithinNeedsSeveralClassesInEachValue(t *testing.T) {
	set := makeSet(40, func(i int) ([]float64, any, any) { return Noise(Rand(i), 1, 3).Data, i / 20, i / 10 })
	_, err := Run(t.Context(), set, []string{nearest}, Options{Within: "subject"})
	Refuses(t, err, "within subject 0: its samples are all of one class")
}
