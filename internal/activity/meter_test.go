package activity

import (
	"math"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestAMovementHasTheSamePowerAtAnyRate(t *testing.T) {
	peak := func(length int) float64 {
		wave := make([]float64, length)
		for k := range wave {
			wave[k] = 5 + math.Sin(4*math.Pi*float64(k)/float64(length))
		}
		return OfSignal(nd.Real(wave, length), 0)[length/2]
	}
	Within(t, "the ratio", peak(4000)/peak(200), 1, 0.1)
}

func TestAJumpLeavesNoTail(t *testing.T) {
	signal := Noise(Rand(1), 960, 3).Array()
	for k := 3 * 500; k < len(signal.Re); k++ {
		signal.Re[k] += 1000
	}
	for time, power := range WithoutClicks(OfSignal(signal, 0)) {
		if power > 50 {
			t.Fatalf("the power at %d is %g", time, power)
		}
	}
}
