package dsp

import (
	"cmp"
	"fmt"
	"math"

	"github.com/subtend/subtend/nd"
)

// Notch takes a steady tone out, and shifts no phase. It matches scipy's iirnotch and sosfiltfilt.
type Notch struct {
	Frequency float64 // in hertz; 0 means both 50 and 60
	Width     float64 // of the band that one pass lowers by 3 dB or more
	Harmonics int     // multiples of the frequency, with itself as the first, as far as they lie under half the rate
	Rate      float64 // 0 means the signal's own
}

var mainsFrequencies = []float64{50, 60}

// Apply filters each channel.
func (n Notch) Apply(a nd.Array) (nd.Array, error) {
	return applyFilters(a, n.Rate, n.design)
}

// Reach returns how many time samples on each side of a moment bear on the result.
func (n Notch) Reach(rate float64) (before, after int) {
	return reachOf(cmp.Or(n.Rate, rate), n.design)
}

func (n Notch) design(rate float64) ([]cascade, error) {
	if rate == 0 {
		return nil, noRate("notch(rate=250)")
	}
	tones := mainsFrequencies
	if n.Frequency != 0 {
		tones = []float64{n.Frequency}
	}
	var filter cascade
	for _, tone := range tones {
		for harmonic := range max(1, n.Harmonics) {
			if frequency := tone * float64(harmonic+1); frequency > 0 && frequency < rate/2 {
				filter = append(filter, notchAt(frequency/rate, n.Width/rate))
			}
		}
	}
	if filter == nil || !(n.Width > 0 && n.Width < rate/2) {
		const format = "the frequency (%g Hz) and the width (%g Hz) must lie between 0 and %g Hz, half the sample rate"
		return nil, fmt.Errorf(format, tones[0], n.Width, rate/2)
	}
	return []cascade{filter}, nil
}

// notchAt has its zeros on the unit circle, and its poles just inside. Both arguments are in cycles a sample.
//
//	g (1 − 2 cos ω z⁻¹ + z⁻²) / (1 − 2 g cos ω z⁻¹ + (2g − 1) z⁻²),   g = 1 / (1 + tan(π width))
func notchAt(frequency, width float64) section {
	gain := 1 / (1 + math.Tan(math.Pi*width))
	middle := -2 * gain * math.Cos(2*math.Pi*frequency)
	return section{b0: gain, b1: middle, b2: gain, a1: middle, a2: 2*gain - 1}
}
