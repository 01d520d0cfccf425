package eval

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// peopleSet has 20 people, each with a class and with features that say nothing but who they are.
func peopleSet(column string) *data.Set {
	var arrays []nd.Array
	var labels []string
	for i := range 120 {
		features := Noise(Rand(i%20), 1, 6).Data
		for k, noise := range Noise(Rand(100+i), 1, 6).Data {
			features[k] += noise / 20
		}
		arrays = append(arrays, nd.Real(features))
		labels = append(labels, fmt.Sprint(i%2))
	}
	set := Must(data.FromArrays(arrays, labels))
	for i, sample := range set.Samples {
		sample.Columns[column] = fmt.Sprint(i % 20)
		sample.Columns["side"] = []string{"train", "test"}[i/100]
	}
	return set
}

const neighbour = "flat | euclid | knn(k=1)"

func TestPeopleUnderAnUnknownNameStayInOneFold(t *testing.T) {
	for _, column := range []string{"id", "name", "teilnehmer"} {
		report := Must(Run(t.Context(), peopleSet(column), []string{neighbour}, Options{}))
		if got := report.Results[0].Accuracy; got > 0.8 {
			t.Errorf("with %s, noise scores %g", column, got)
		}
	}
}

func TestAGivenSplitSaysWhoIsOnBothSides(t *testing.T) {
	opts := Options{Split: Must(ParseSplit("given:side"))}
	notes := Must(Run(t.Context(), peopleSet(data.Subject), []string{neighbour}, opts)).Notes
	if !slices.ContainsFunc(notes, func(note string) bool { return strings.HasPrefix(note, "20 people are on both") }) {
		t.Errorf("got %q", notes)
	}
}

func TestATestSetOfCopiesIsRefusedAsSuch(t *testing.T) {
	_, err := Run(t.Context(), peopleSet("id"), []string{neighbour}, Options{Test: peopleSet("id")})
	Refuses(t, err, "each is a copy")
}
