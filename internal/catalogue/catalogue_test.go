package catalogue

import (
	"fmt"
	"math"
	"math/cmplx"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/internal/stage"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// apply runs a stage that takes arrays and learns nothing at its start.
func apply(t *testing.T, name string, given map[string]string, a nd.Array) (nd.Array, error) {
	op := Find(name, stage.Arrays).With(given).Ops[0].(stage.EachOp)
	point, err := op.Apply(stage.Call{Context: t.Context(), Note: func(string) {}}, a)
	if err != nil {
		return nd.Array{}, err
	}
	return op.Gives.Array(point), nil
}

// A word that shared its value with another, or with a number in range, would be read back as something else.
func TestEveryValueOfAnOptionIsItsOwn(t *testing.T) {
	for _, s := range Stages {
		for _, option := range s.Options {
			values := slices.Clone(option.Words)
			if option.Max > option.Min {
				values = append(values, fmt.Sprint(option.Min), fmt.Sprint(option.Max))
			}
			for _, value := range append(values, option.Default) {
				text, ok := option.Canonical(value)
				want := s.Name + "(" + option.Name + "=" + text + ")"
				if got := s.With(map[string]string{option.Name: text}).Short(); !ok || got != want {
					t.Errorf("%s became %s", want, got)
				}
			}
		}
		if first := Find(s.Name, nil); !reflect.DeepEqual(s.Options, first.Options) || first.Help == "" {
			t.Errorf("the rows of %s differ in their options, or have no help", s.Name)
		}
	}
}

func TestStagesFindTimeByItsRole(t *testing.T) {
	signal := Noise(Rand(1), 6, 160).Array().WithRoles(nd.Channel, nd.Time)
	signal.Rate = 100
	frames := nd.Real(Noise(Rand(2), 12, 63).Data, 12, 9, 7).WithRoles(nd.Time, nd.Row, nd.Column)
	for _, c := range []struct {
		standard nd.Array
		stages   string
	}{
		{signal, "arrange iq center bandpass fmcw stft focus gabor cells cov cloud svd subspace arma"},
		{frames, "arrange tile center fmcw resize crop equalize hog cells cov cov2d cloud svd subspace arma"},
	} {
		last := len(c.standard.Shape) - 1
		moved := c.standard.MoveAxis(0, last)
		for name := range strings.FieldsSeq(c.stages) {
			got, want := Must(apply(t, name, nil, moved)), Must(apply(t, name, nil, c.standard))
			if name == "center" { // which keeps the order that it was given
				got = got.Standard()
			}
			if !slices.Equal(got.Shape, want.Shape) || !slices.Equal(got.Re, want.Re) {
				t.Errorf("%s depends on the order of the axes %v", name, moved.Roles())
			}
		}
	}
}

// The wall is far stronger than the hand, and stands still.
func TestFMCWFollowsWhatMoves(t *testing.T) {
	const chirps, samples, hand, wall = 64, 64, 20, 45
	var values []complex128
	for chirp := range chirps {
		for n := range samples {
			turns := func(bin float64) float64 { return 2 * math.Pi * bin * float64(n) / samples }
			values = append(values, cmplx.Rect(1, turns(hand)+0.5*float64(chirp))+cmplx.Rect(100, turns(wall)))
		}
	}
	capture := nd.Complex(values, chirps, 1, samples)
	for _, clutter := range []string{"remove", "keep"} {
		got := Must(apply(t, "fmcw", map[string]string{"clutter": clutter}, capture))
		want := Must(apply(t, "fmcw", map[string]string{"clutter": clutter, "first": "16"}, capture))
		Close(t, "with clutter="+clutter, got.Re, want.Re, 0)
	}
}
