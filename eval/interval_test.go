package eval

import (
	"fmt"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
)

// Ten recordings of 100 samples each stay whole in a split. A fifth of the samples look like the other class.
func TestTheIntervalFollowsHowWellRecordingsAgree(t *testing.T) {
	width := func(misleads func(i int) bool) float64 {
		rng := Rand(1)
		set := makeSet(1000, func(i int) ([]float64, any, any) {
			tells := i % 2
			if misleads(i) {
				tells = 1 - tells
			}
			return []float64{float64(tells) + rng.NormFloat64()/100, rng.NormFloat64() / 100}, i % 2, ""
		})
		for i := range set.Samples {
			delete(set.Samples[i].Columns, data.Subject)
			set.Samples[i].Source = fmt.Sprint("recording", i/100)
		}
		opts := Options{Split: Must(ParseSplit("kfold:10"))}
		result := Must(Run(t.Context(), set, []string{"flat | euclid | knn(k=99)"}, opts)).Results[0]
		Within(t, "accuracy", result.Accuracy, 0.8, 0.03)
		return result.Interval[1] - result.Interval[0]
	}
	rng := Rand(2)
	if agreeing := width(func(int) bool { return rng.Float64() < 0.2 }); agreeing < 0.045 || agreeing > 0.1 {
		t.Errorf("with mistakes in every recording, the interval is %.3f wide", agreeing)
	}
	if differing := width(func(i int) bool { return i < 200 }); differing < 0.4 {
		t.Errorf("with two recordings all wrong, the interval is %.3f wide", differing)
	}
}
