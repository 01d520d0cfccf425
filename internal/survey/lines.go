package survey

import (
	"math"
	"math/cmplx"

	"github.com/subtend/subtend/nd"
)

// LineTraits describe the lines that run along one axis, each about its own mean. They tell a radar cube's axes apart.
type LineTraits struct {
	Variance float64 // as a share of the largest value's square
	Step     float64 // the mean square of the difference between neighbours, likewise
	// Tone is √((|r₁|² + |r₂|²) / 2), where rₖ is a line's correlation with itself k steps on.
	// It is 1 for a complex tone, over 0.46 for a real one, and near 0 for noise.
	Tone float64
	// Crest is a line's highest power over its mean power: a few for tones and noise, and more for a spectrum.
	Crest float64
}

// lineTraitsOf measures the lines through some of the places. Each counts by its power.
func lineTraitsOf(a nd.Array, axis int, places []int, scale float64) LineTraits {
	const mostLines, longestLine = 128, 256
	stride, _ := nd.Count(a.Shape[axis+1:]...)
	line := make([]complex128, min(a.Shape[axis], longestLine))
	length := float64(len(line))
	places = Evenly(places, mostLines)
	var energy, steps, tone, peaks float64
	for _, place := range places {
		start := place - place/stride%a.Shape[axis]*stride
		var mean complex128
		for i := range line {
			line[i] = complex(a.Re[start+i*stride]/scale, 0)
			if a.IsComplex() {
				line[i] += complex(0, a.Im[start+i*stride]/scale)
			}
			mean += line[i]
		}
		mean = complex(real(mean)/length, imag(mean)/length)
		var lagged [3]complex128 // the sums of products 0, 1 and 2 steps apart
		peak := 0.0
		for i := range line {
			line[i] -= mean
			peak = max(peak, real(line[i]*cmplx.Conj(line[i])))
			step := line[i] - line[max(0, i-1)]
			steps += real(step * cmplx.Conj(step))
			for lag := range min(i+1, len(lagged)) {
				lagged[lag] += line[i] * cmplx.Conj(line[i-lag])
			}
		}
		energy += real(lagged[0])
		tone += math.Hypot(cmplx.Abs(lagged[1]), cmplx.Abs(lagged[2])) / math.Sqrt2
		peaks += peak
	}
	if !(energy > 0) || math.IsInf(energy, 0) {
		return LineTraits{}
	}
	return LineTraits{
		Variance: energy / (length - 1) / float64(len(places)),
		Step:     steps / (length - 1) / float64(len(places)),
		Tone:     tone / energy,
		Crest:    peaks * length / energy,
	}
}
