package novelty

import (
	"math"

	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// A Texture is a few coarse statistics of a recording as it was given. A reducer
// can project noise, or a signal in the wrong units, into the midst of the training
// points, where no distance shows it. Its Texture still does.
type Texture [4]float64

const (
	level       = iota // log10 of the root mean square
	peakiness          // log10 of the root mean square deviation over the mean absolute one
	roughAcross        // mean |x − its neighbour in the row|² / 2 over the variance: 1 for white noise
	roughDown          // the same along the first axis
)

// TextureOf measures a recording, which must pass its Check.
func TextureOf(a nd.Array) Texture {
	places := survey.Probes(len(a.Re))
	count, below := float64(len(places)), len(a.Re)/a.Shape[0]
	re, im := spreadOf(a.Re, places, below), spread{}
	deviation := 0.0
	if a.IsComplex() {
		im = spreadOf(a.Im, places, below)
		for _, i := range places {
			deviation += math.Sqrt(square(a.Re[i]-re.mean) + square(a.Im[i]-im.mean))
		}
	} else {
		deviation = re.absolute
	}
	squares := re.squares + im.squares
	variance := squares / count
	return Texture{
		level:       finite(math.Log10(variance+square(re.mean)+square(im.mean)) / 2),
		peakiness:   finite(math.Log10(math.Sqrt(variance) / (deviation / count))),
		roughAcross: finite((re.across + im.across) / squares / 2),
		roughDown:   finite((re.down + im.down) / squares / 2),
	}
}

// A spread has the mean of some real values, and sums over them.
type spread struct {
	mean              float64
	absolute, squares float64 // of x − mean
	across, down      float64 // (x − its neighbour)²
}

// spreadOf looks at some places. The neighbour below is so many values on, and the last ones wrap round.
func spreadOf(values []float64, places []int, below int) spread {
	n, mean := len(values), 0.0
	for _, i := range places {
		mean += values[i]
	}
	mean /= float64(len(places))
	var absolute, squares, across, down float64
	for _, i := range places {
		x := values[i]
		absolute += math.Abs(x - mean)
		squares += square(x - mean)
		across += square(x - values[wrapped(i+1, n)])
		down += square(x - values[wrapped(i+below, n)])
	}
	return spread{mean, absolute, squares, across, down}
}

// wrapped is i % n for an i under 2n, without the division.
func wrapped(i, n int) int {
	if i >= n {
		return i - n
	}
	return i
}

func square(x float64) float64 { return x * x }

// finite stands in for the statistics that a constant recording does not have.
func finite(v float64) float64 {
	const largest = 400 // beyond the logarithm of any double
	if math.IsNaN(v) {
		return 0
	}
	return max(-largest, min(v, largest))
}

// bounds are the least and the greatest Texture that count as usual.
type bounds struct{ low, high Texture }

var leastMargin = Texture{level: 1, peakiness: 0.05, roughAcross: 0.15, roughDown: 0.15}

// boundsOf returns the range in training, with a margin that few genuine samples pass.
// The fewer the samples, the less their range says, and the wider the margin.
func boundsOf(all []Texture, anyGain bool) (b bounds) {
	const (
		samplesInMargin = 10
		anyLevel        = 1000
	)
	for i := range leastMargin {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, t := range all {
			lo, hi = min(lo, t[i]), max(hi, t[i])
		}
		margin := leastMargin[i] + (hi-lo)*min(1, samplesInMargin/float64(len(all)))
		if i == level && anyGain {
			margin = anyLevel
		}
		b.low[i], b.high[i] = lo-margin, hi+margin
	}
	return b
}

// admitting returns bounds that hold t too, with a margin.
func (b bounds) admitting(t Texture) bounds {
	for i, v := range t {
		b.low[i] = min(b.low[i], v-leastMargin[i])
		b.high[i] = max(b.high[i], v+leastMargin[i])
	}
	return b
}

func (b bounds) hold(t Texture) bool {
	for i, v := range t {
		if v < b.low[i] || v > b.high[i] {
			return false
		}
	}
	return true
}

func (b bounds) holdLevel(t Texture) bool {
	return t[level] >= b.low[level] && t[level] <= b.high[level]
}
