package survey

import (
	"math"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestTraitsOfAWaveAtAnOffset(t *testing.T) {
	const period, offset = 16, 10
	a := nd.Real(make([]float64, 2*256), 2, 256)
	for i := range a.Re {
		a.Re[i] = offset + math.Sqrt2*math.Sin(2*math.Pi*float64(i)/period)
	}
	traits := Of(a)
	Within(t, "share of positive values", traits.Positive, 1, 1e-9)
	Within(t, "correlation", traits.Along[1].Correlation, math.Cos(2*math.Pi/period), 0.01)
	Within(t, "offset", traits.Along[1].Offset, offset, 1e-9)
	Within(t, "skew", traits.Along[1].Skew, 0, 1e-9)
}

func TestOneOddSampleDoesNotDecideASummary(t *testing.T) {
	var all []Traits
	for seed, length := range append([]int{900}, slices.Repeat([]int{50}, 19)...) {
		a := Noise(Rand(seed), 3, length).Array()
		a.Rate = float64(length)
		all = append(all, Of(a))
	}
	s := Summarise(append(all, Of(nd.Real([]float64{1, 2}))))
	if !slices.Equal(s.Shape, []int{3, 50}) || s.Varies[1] != 0 || s.Rate != 50 || !s.Swings() {
		t.Errorf("got %+v", s)
	}
}
