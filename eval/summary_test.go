package eval

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// ownWays has six people in two classes. The first does each class as the others do the other one.
// Each person also has a mark of their own, by which a model that knows them can tell.
func ownWays() *data.Set {
	const people, repeats = 6, 20
	rng, set := rand.New(rand.NewPCG(1, 2)), new(data.Set)
	for i := range people * repeats {
		person, class := i/repeats, i%2
		values := make([]float64, 1+people)
		values[0], values[1+person] = float64(class), 1
		if person == 0 {
			values[0] = float64(1 - class)
		}
		for k := range values {
			values[k] += 0.05 * rng.NormFloat64()
		}
		a := nd.Array{Shape: []int{len(values)}, Re: values}
		set.Samples = append(set.Samples, data.Sample{
			Name: strconv.Itoa(i), Label: strconv.Itoa(class),
			Load:    func(context.Context) (nd.Array, error) { return a, nil },
			Columns: map[string]string{data.Subject: string(rune('A' + person))},
		})
	}
	return set
}

func TestTheEstimateLeavesWholePeopleOut(t *testing.T) {
	set := ownWays()
	e := Must(Train(t.Context(), set, "auto", Options{})).Estimate
	if e.LeftOut != data.Subject || e.Samples != 120 || math.Abs(e.Accuracy-5.0/6) > 0.01 {
		t.Errorf("leaving out each %s of %d gave %g, want 5/6", e.LeftOut, e.Samples, e.Accuracy)
	}
	for i := range set.Samples {
		set.Samples[i].Columns = nil
	}
	if e := Must(Train(t.Context(), set, "auto", Options{})).Estimate; e.LeftOut != "sample" || e.Accuracy < 0.99 {
		t.Errorf("with no people, leaving out each %s gave %g", e.LeftOut, e.Accuracy)
	}
	if f := Must(Train(t.Context(), set, "flat | euclid | knn", Options{})); f.Estimate != nil || f.Auto != nil {
		t.Error("a pipeline that chose nothing has an estimate")
	}
}

func TestAReportKnowsWhoWasTested(t *testing.T) {
	for split, isOfStrangers := range map[string]bool{"by:subject": true, "kfold:4": false} {
		r := Must(Run(t.Context(), ownWays(), []string{"auto"}, Options{Split: Must(ParseSplit(split))}))
		if r.Strangers != isOfStrangers || r.Acquaintances == isOfStrangers || r.GroupColumn != data.Subject {
			t.Errorf("%s: strangers %v, acquaintances %v, by %s", split, r.Strangers, r.Acquaintances, r.GroupColumn)
		}
		groups := r.Results[0].Groups
		if len(groups) != 6 || groups[0].Test != 20 || (*groups[0].Accuracy < 0.5) != isOfStrangers {
			t.Errorf("%s: of %d people, the odd one got %g", split, len(groups), *groups[0].Accuracy)
		}
		total := 0.0
		for _, view := range r.Results[0].Auto.Views {
			total += view.Share
		}
		if math.Abs(total-1) > 1e-9 {
			t.Errorf("%s: the views' shares sum to %g", split, total)
		}
	}
}
