package dsp

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
)

// A tap makes one output from the inputs that begin at start.
type tap struct {
	start   int
	weights []float64
}

// taps are a filter along one axis. Those from a cache must not be changed.
type taps []tap

func (t taps) bytes() (total int) {
	for _, one := range t {
		total += 32 + 8*len(one.weights)
	}
	return total
}

// A stretch is a filter between two lengths: a Gaussian, or a triangle if sigma is 0.
type stretch struct {
	from, to int
	sigma    float64
}

var stretches cache[stretch, taps]

func triangleTaps(from, to int) taps { return stretches.get(stretch{from, to, 0}, newStretch) }

func gaussianTaps(from, to int, sigma float64) taps {
	return stretches.get(stretch{from, to, max(sigma, leastSigma)}, newStretch)
}

const leastSigma = 0.1

// gaussianRadius is how far a Gaussian reaches.
func gaussianRadius(sigma float64) float64 { return 1 + 4*sigma }

func newStretch(s stretch) taps {
	all := make(taps, s.to)
	for i := range all {
		centre := centreOf(i, s.from, s.to)
		if s.sigma == 0 {
			all[i] = triangleTap(s.from, centre, float64(s.from)/float64(s.to))
			continue
		}
		t := offsetsAbout(s.from, centre, gaussianRadius(s.sigma))
		simd.Gaussians(t.weights, t.weights, 1/(2*s.sigma*s.sigma))
		all[i] = t.normalised()
	}
	return all
}

// centreOf is where output i of to lies among from inputs.
func centreOf(i, from, to int) float64 { return (float64(i)+0.5)*float64(from)/float64(to) - 0.5 }

func triangleTap(n int, centre, radius float64) tap {
	radius = max(radius, 1)
	t, slope := offsetsAbout(n, centre, radius), 1/radius
	for j, offset := range t.weights {
		t.weights[j] = 1 - math.Abs(offset)*slope
	}
	return t.normalised()
}

// offsetsAbout returns a tap on those of n inputs within a radius of a centre, with their offsets for weights.
func offsetsAbout(n int, centre, radius float64) tap {
	centre = max(0, min(centre, float64(n-1)))
	lo, hi := max(0, int(math.Ceil(centre-radius))), min(n-1, int(centre+radius))
	offsets := make([]float64, hi-lo+1)
	for j := range offsets {
		offsets[j] = float64(lo+j) - centre
	}
	return tap{lo, offsets}
}

// normalised makes the weights sum to 1.
func (t tap) normalised() tap {
	simd.Scale(1/linalg.Total(t.weights), t.weights)
	return t
}

// smoothed is filterAxis for one long line and a wide Gaussian, whose taps would take longer to make than to use.
func smoothed(x []float64, sigma float64) []float64 {
	sigma = max(sigma, leastSigma)
	reach := min(len(x)-1, int(gaussianRadius(sigma)))
	bell := offsetsAbout(2*reach+1, float64(reach), float64(reach)).weights
	simd.Gaussians(bell, bell, 1/(2*sigma*sigma))
	sums := make([]float64, len(bell)+1) // of the heights before each
	f64.CumulativeSum(sums[1:], bell)
	out := make([]float64, len(x))
	for i := range out {
		lo, hi := max(0, reach-i), min(len(bell), len(x)+reach-i)
		out[i] = simd.Dot(bell[lo:hi], x[i-reach+lo:]) / (sums[hi] - sums[lo])
	}
	return out
}

// filterAxis applies taps along an axis of length from, whose entries lie inner apart.
func filterAxis(x []float64, from, inner int, filter taps) []float64 {
	const fewestLines = 8 // that repay turning them
	out := make([]float64, len(x)/from*len(filter))
	if inner == 1 && len(x) >= fewestLines*from {
		filterLines(out, x, from, filter)
		return out
	}
	dst := out
	for src := range slices.Chunk(x, from*inner) {
		filter.apply(dst, src, inner)
		dst = dst[len(filter)*inner:]
	}
	return out
}

// apply filters down the columns of a matrix that is so wide.
func (t taps) apply(dst, src []float64, width int) {
	for i, one := range t {
		if width == 1 {
			dst[i] = simd.Dot(one.weights, src[one.start:])
		} else {
			f64.VecMat(dst[i*width:][:width], one.weights, src[one.start*width:], width)
		}
	}
}

var lineScratch linalg.Scratch[float64]

// filterLines filters along the rows of a matrix. It turns a few into columns at a time, so that they fill the vectors.
func filterLines(dst, src []float64, from int, filter taps) {
	const mostAtOnce = 64
	lines, to := len(src)/from, len(filter)
	both := lineScratch.Borrow(from+to, min(lines, mostAtOnce))
	defer both.Return()
	for top := 0; top < lines; top += mostAtOnce {
		count := min(mostAtOnce, lines-top)
		before, after := both.Data[:from*count], both.Data[from*count:]
		simd.Transpose(before, src[top*from:], count, from, count, from)
		filter.apply(after, before, count)
		simd.Transpose(dst[top*to:], after, to, count, to, count)
	}
}
