package eval

import (
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
)

// fourPeople has 50 samples by each. One feature gives the class of the first two people, and misleads for the last.
func fourPeople() *data.Set {
	rng := Rand(1)
	return makeSet(200, func(i int) ([]float64, any, any) {
		person, class := i/50, i%2
		tells := float64(class)
		if person == 3 {
			tells = 1 - tells
		}
		return []float64{tells + rng.NormFloat64()/100, 0}, class, person
	})
}

func TestFewPeopleGiveAWideInterval(t *testing.T) {
	result := Must(Run(t.Context(), fourPeople(), []string{"flat | euclid | knn(k=99)"}, Options{})).Results[0]
	Within(t, "accuracy", result.Accuracy, 0.75, 0)
	if result.Interval[0] > 0.3 {
		t.Errorf("three right people of four give the interval %v", result.Interval)
	}
}

func TestTheSignificanceOfAGapCountsPeople(t *testing.T) {
	r := Must(Run(t.Context(), fourPeople(), []string{"flat | euclid | knn(k={99,150})"}, Options{}))
	Within(t, "the worse accuracy", r.Results[1].Accuracy, 0.5, 0)
	Within(t, "p", r.Results[1].PValue, 0.625, 0) // of the 16 signs of four equal gaps, 10 sum to two or more
}

func TestSmallerTrainingSetsLieInsideLargerOnes(t *testing.T) {
	opts := Options{TrainFractions: []float64{0.2, 0.6}}
	c := Must(newComparison(t.Context(), fourPeople(), []string{nearest}, opts))
	for k, small := range c.jobsAt(0) {
		outside := func(i int) bool { return !slices.Contains(c.jobsAt(1)[k].train, i) }
		if len(small.train) != 30 || slices.ContainsFunc(small.train, outside) {
			t.Errorf("fold %d trains on %v", k, small.train)
		}
	}
}
