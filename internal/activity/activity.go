// Package activity measures how much is moving at each moment of a recording. Training measures its samples
// with it and a feed its bursts, so that a gesture in a feed can be cut as the training samples were.
package activity

import (
	"math"
	"slices"

	"github.com/subtend/subtend/nd"
)

// OfSignal returns what a Meter measures at each time sample. The first has the power of the second.
func OfSignal(a nd.Array, time int) []float64 {
	a = a.MoveAxis(time, 0)
	length := a.Shape[0]
	powers := make([]float64, length)
	for _, part := range [][]float64{a.Re, a.Im} {
		width := len(part) / length
		meter := Meter{Memory: MemoryFor(length, a.IsComplex())}
		meter.Start(part[:width])
		for t := 1; t < length; t++ {
			powers[t] += meter.Next(part[t*width:][:width])
		}
	}
	powers[0] = powers[min(1, length-1)]
	return powers
}

// OfCount is the power of a frame with so many points: 0 dB with none, and 3 dB with one.
func OfCount(points int) float64 { return float64(1 + points) }

// OfPoints returns the power of each frame, given the frame of each point in order. Of a
// recording with more than most frames, it measures that many.
func OfPoints(frames []float64, most int) []float64 {
	counts := make([]int, int(min(frames[len(frames)-1]+1, float64(most))))
	for _, frame := range frames {
		if frame < float64(len(counts)) {
			counts[int(frame)]++
		}
	}
	powers := make([]float64, len(counts))
	for t, count := range counts {
		powers[t] = OfCount(count)
	}
	return powers
}

// Amplitudes returns the root of the mean power in each of some equal parts. With too few powers, parts repeat.
func Amplitudes(powers []float64, parts int) []float64 {
	amplitudes := make([]float64, parts)
	for k := range amplitudes {
		lo := k * len(powers) / parts
		part := powers[lo:max(lo+1, (k+1)*len(powers)/parts)]
		for _, power := range part {
			amplitudes[k] += power / float64(len(part))
		}
		amplitudes[k] = math.Sqrt(min(amplitudes[k], math.MaxFloat64))
	}
	return amplitudes
}

// WithoutClicks returns the median of each power and its two neighbours. A lone jump in a signal is no movement.
func WithoutClicks(powers []float64) []float64 {
	smooth := slices.Clone(powers)
	for t := range powers {
		a, b, c := powers[max(0, t-1)], powers[t], powers[min(t+1, len(powers)-1)]
		if t == 0 || t == len(powers)-1 {
			smooth[t] = min(a, b, c)
			continue
		}
		smooth[t] = max(min(a, b), min(max(a, b), c))
	}
	return smooth
}

// A Span says where the movement in a stretch lies, in time samples from the start of that stretch.
type Span struct{ Start, Middle, End int }

// Find returns the span that holds nearly all the movement of a stretch. If nothing stands out, that is all of it.
func Find(powers []float64) Span {
	const (
		mostParts = 32
		rest      = 0.1  // of the way from the quietest part to the busiest; a hand at rest trembles
		tail      = 0.02 // of the movement, which may lie on either side of the span
	)
	parts := min(mostParts, len(powers))
	excess := Amplitudes(WithoutClicks(powers), parts)
	resting := (1-rest)*slices.Min(excess) + rest*slices.Max(excess)
	total := 0.0
	for k := range excess {
		excess[k] = max(0, excess[k]-resting)
		total += excess[k]
	}
	// reach returns the time by which a share of the movement has passed.
	reach := func(share float64) int {
		left := share * total
		for k, amount := range excess {
			if amount > 0 && amount >= left {
				return int(math.Round((float64(k) + left/amount) * float64(len(powers)) / float64(parts)))
			}
			left -= amount
		}
		return int(math.Round(share * float64(len(powers))))
	}
	return Span{Start: reach(tail), Middle: reach(0.5), End: reach(1 - tail)}
}
