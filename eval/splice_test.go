package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestASpliceMovesAClipAlongTime(t *testing.T) {
	clip := nd.Real([]float64{1, 2, 3, 4, 5, 6, 7, 8}, 2, 4)
	fill := nd.Real([]float64{-1, -2, -3, -4, -5, -6, -7, -8}, 2, 4)
	Close(t, "late", spliced(clip, fill, 1, 0.25, true).Re, []float64{-4, 1, 2, 3, -8, 5, 6, 7}, 0)
	Close(t, "early", spliced(clip, fill, 1, 0.5, false).Re, []float64{3, 4, -1, -2, 7, 8, -5, -6}, 0)
}

// swelling returns noise of 3 x 160 in the classes a, b and rest. The middle half of the first two is louder by a gain.
func swelling(gain float64) *data.Set {
	rng := Rand(1)
	var clips []nd.Array
	for i := range 30 {
		m := Noise(rng, 3, 160)
		for k := 40; k < 120 && i%3 < 2; k++ {
			m.Row(i % 3)[k] *= gain
		}
		clips = append(clips, m.Array())
	}
	return Must(data.FromArrays(clips, slices.Repeat([]string{"a", "b", "rest"}, 10)))
}

func TestTheSamplesShowWhetherClassesAreEvents(t *testing.T) {
	for gain, want := range map[float64]data.ClassKind{1: data.StateClasses, 3.5: data.EventClasses} {
		r := Must(Train(t.Context(), swelling(gain), "cov | airm | mdm", Options{})).Model.Reading()
		if r.Classes != want || !r.Steady {
			t.Errorf("with a gain of %g, they are %s", gain, r.Classes)
		}
	}
	fitted := Must(Train(t.Context(), swelling(20), "cov | airm | mdm", Options{Background: []string{"rest"}}))
	e := fitted.Model.Reading().Extent
	got := []float64{float64(e.Before), float64(e.Middle), float64(e.After)}
	Close(t, "the extent", got, []float64{40, 80, 40}, 0.1)
}

func TestSplicesAreNoSamplesOfTheUser(t *testing.T) {
	set := swelling(20)
	set.Samples[2].Load = func(context.Context) (nd.Array, error) { return nd.Array{}, errors.New("it is torn") }
	f := Must(Train(t.Context(), set, "cov | airm | mdm", Options{Background: []string{"rest"}, SkipBad: true}))
	if got := fmt.Sprint(f.Samples, f.Splices, len(f.Skipped), len(set.Samples)); got != "29 38 1 30" {
		t.Errorf("got %s", got)
	}
	for refusal, background := range map[string][]string{"not among": {"idle"}, "every class": {"a", "b", "rest"}} {
		_, err := Train(t.Context(), swelling(20), "cov | airm | mdm", Options{Background: background})
		Refuses(t, err, refusal)
	}
}
