package pipe

import (
	"math"
	"slices"

	"github.com/subtend/subtend/nd"
)

// A texture is a few coarse statistics of a recording as it was given. A reducer
// can project noise, or a signal in the wrong units, into the midst of the training
// points, where no distance shows it. Its texture still does.
type texture [4]float64

const (
	level       = iota // log10 of the root mean square
	peakiness          // log10 of the root mean square deviation over the mean absolute one
	roughAcross        // mean |x − its neighbour in the row|² / 2 over the variance: 1 for white noise
	roughDown          // the same along the first axis
)

func textureOf(a nd.Array) (t texture) {
	const probes = 4096
	n := len(a.Re)
	at := func(i int) complex128 {
		if i >= n {
			i -= n
		}
		if a.IsComplex() {
			return complex(a.Re[i], a.Im[i])
		}
		return complex(a.Re[i], 0)
	}
	square := func(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
	places := nd.Range(min(n, probes))
	var mean complex128
	for k := range places {
		if n > probes { // steps of the golden ratio fall in line with no row or column
			turns := float64(float64(k) * (math.Phi - 1))
			places[k] = int((turns - math.Floor(turns)) * float64(n))
		}
		mean += at(places[k])
	}
	count := float64(len(places))
	mean = complex(real(mean)/count, imag(mean)/count)
	var variance, deviation, across, down float64
	for _, i := range places {
		x := at(i)
		variance += square(x-mean) / count
		deviation += math.Sqrt(square(x-mean)) / count
		across += square(x-at(i+1)) / count
		down += square(x-at(i+n/a.Shape[0])) / count
	}
	t = texture{math.Log10(variance+square(mean)) / 2, math.Log10(math.Sqrt(variance) / deviation), across / variance / 2, down / variance / 2}
	for i, v := range t {
		if t[i] = max(-400, min(v, 400)); math.IsNaN(v) { // a constant recording
			t[i] = 0
		}
	}
	return t
}

var leastMargin = texture{level: 1, peakiness: 0.05, roughAcross: 0.15, roughDown: 0.15}

// textureBounds returns the least and the greatest texture that count as usual:
// the range in training, with a margin that few genuine samples pass.
func textureBounds(all []texture, anyGain bool) (bounds [2]texture) {
	for i := range leastMargin {
		values := make([]float64, len(all))
		for k, t := range all {
			values[k] = t[i]
		}
		lo, hi := slices.Min(values), slices.Max(values)
		margin := leastMargin[i] + (hi-lo)*min(1, 10/float64(len(all)))
		if i == level && anyGain {
			margin = 1000
		}
		bounds[0][i], bounds[1][i] = lo-margin, hi+margin
	}
	return bounds
}

// admit widens bounds so that they hold t, with a margin.
func (t texture) admit(bounds [2]texture) [2]texture {
	for i, v := range t {
		bounds[0][i], bounds[1][i] = min(bounds[0][i], v-leastMargin[i]), max(bounds[1][i], v+leastMargin[i])
	}
	return bounds
}

func (t texture) within(bounds [2]texture) bool {
	for i, v := range t {
		if v < bounds[0][i] || v > bounds[1][i] {
			return false
		}
	}
	return true
}

// A response is what a stage does with the gain of its input.
type response int

const (
	followsGain response = iota
	removesGain
	bendsGain // so that no later stage can remove it
)

// ignoresGain reports whether multiplying a recording by a constant changes nothing.
func (s Spec) ignoresGain() bool {
	return !slices.ContainsFunc(s.views, func(v view) bool {
		at := slices.IndexFunc(v, func(s step) bool { return s.gain != followsGain })
		return at < 0 || v[at].gain == bendsGain
	})
}
