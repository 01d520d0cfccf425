package lowpass

import (
	"math"
	"testing"
)

func TestSlowWavesPassAndFastOnesDoNot(t *testing.T) {
	const step, centre = 2.5, 100.3
	// Frequencies are shares of the lower rate, so those above a half would fold back.
	for frequency, gain := range map[float64]float64{0: 1, 0.1: 1, 0.35: 1, 0.65: 0, 1.1: 0} {
		first, weights := Weights(centre, step, 200)
		got := 0.0
		for k, w := range weights {
			got += w * math.Cos(2*math.Pi*frequency*(float64(first+k)-centre)/step)
		}
		if math.Abs(got-gain) > 0.01 {
			t.Errorf("at %g of the lower rate the gain is %g, want %g", frequency, got, gain)
		}
	}
}
