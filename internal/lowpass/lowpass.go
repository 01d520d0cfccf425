// Package lowpass is the filter that lowers the rate of a signal, in a file or a feed alike.
// It is Lanczos's windowed sinc, which removes what would fold back from above half the lower rate.
package lowpass

import "math"

// Lobes is the number of time samples, at the lower rate, that the filter reaches to either side.
const Lobes = 8

// Weights returns the weights of the time samples from first on, whose sum is the filtered signal at centre.
// The signal has length time samples, and step of them make one at the lower rate.
// Near its ends the filter is cut short, and the weights still add up to one.
func Weights(centre, step float64, length int) (first int, weights []float64) {
	first = int(max(0, math.Ceil(centre-Lobes*step)))
	last := int(min(float64(length-1), centre+Lobes*step))
	weights = make([]float64, last+1-first)
	total := 0.0
	for k := range weights {
		// w(x) = sinc(x) sinc(x / lobes), where x counts time samples at the lower rate.
		x := (float64(first+k) - centre) / step
		weights[k] = sinc(x) * sinc(x/Lobes)
		total += weights[k]
	}
	for k := range weights {
		weights[k] /= total
	}
	return first, weights
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}
