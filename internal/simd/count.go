package simd

import (
	"math"

	"github.com/tphakala/simd/f32"
)

// The routines in this file run the filters of package rocket.

const (
	// Taps is the length of a filter, and GroupSize is how many filters run together.
	Taps, GroupSize = 9, 6
	// CountSlack is how far past its last moment CountAnswers may read.
	CountSlack = 16
)

// A FilterGroup is some filters, each of which adds three of the taps, and takes away a third of all nine.
type FilterGroup struct {
	Patterns [GroupSize][3]int64 // the taps that each adds
	Levels   [GroupSize]float32
}

// Rests sets rests[t] to minus a third of the sum of the taps, which start at x[t] and lie a dilation apart.
func Rests(rests, x []float32, dilation int) {
	clear(rests)
	PatchAxpy(-1, Taps, len(rests), x, dilation, rests, 0)
	f32.Scale(rests, rests, 1.0/3)
}

// Answers sets answers[t] to a filter's answer at that moment.
func Answers(answers, rests, x []float32, dilation int, pattern [3]int64) {
	tap := func(k int) []float32 { return x[int(pattern[k])*dilation:][:len(rests)] }
	p, q, r, answers := tap(0), tap(1), tap(2), answers[:len(rests)]
	for t, rest := range rests {
		answers[t] = (p[t] + q[t]) + (r[t] + rest)
	}
}

// CountAnswers returns at how many of n moments each filter's Answers are above its level. It only adds and scales,
// so every instruction set gives the same counts. The values must be finite, and the patterns must be under Taps.
func (g *FilterGroup) CountAnswers(x []float32, dilation, n int) (counts [8]int32) {
	_ = x[(Taps-1)*dilation+n+CountSlack-1]
	switch {
	case n <= 0:
	case active == avx512:
		countAnswersAVX512(n, &x[0], dilation, g, &pastTheEnd, &counts)
	case active == vector:
		countAnswersVector(n, &x[0], dilation, g, &pastTheEnd, &counts)
	default:
		var rests, answers [256]float32
		for start := 0; start < n; start += len(rests) {
			some := rests[:min(len(rests), n-start)]
			Rests(some, x[start:], dilation)
			for k, pattern := range &g.Patterns {
				Answers(answers[:], some, x[start:], dilation, pattern)
				counts[k] += countAbove(answers[:len(some)], g.Levels[k])
			}
		}
	}
	return counts
}

func countAbove(x []float32, level float32) (count int32) {
	for _, v := range x {
		above := int32(0) // set apart from the sum, so that no branch is compiled
		if v > level {
			above = 1
		}
		count += above
	}
	return count
}

// pastTheEnd is zeros and then −∞. A vector of it starts each sum, so that no lane past the last moment counts.
var pastTheEnd = func() (starts [2 * CountSlack]float32) {
	for i := CountSlack; i < len(starts); i++ {
		starts[i] = float32(math.Inf(-1))
	}
	return starts
}()
