// Package rocket describes a signal by how often each of many short, dilated filters answers above a level.
// It follows the description of MiniRocket (Dempster, Schmidt and Webb, 2021).
//
// A filter has nine taps, of which three weigh 2 and the others −1, so there are 84 patterns. Its taps lie a dilation
// apart, and it reads a mixture of channels. Its level is a quantile of its answers to one training signal.
//
// It departs from that description in small ways. Each channel is centred, put in units of its usual deviation, and
// given a random sign in a mixture. Every filter has one level, and pads the signal with zeros. Groups share mixtures.
package rocket

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tphakala/simd/f32"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

const (
	taps = simd.Taps
	// GroupSize is the number of filters that share a dilation and a mixture. Fourteen groups hold every pattern once.
	GroupSize = simd.GroupSize
	// MaxDilation bounds the room that a filter needs around a signal.
	MaxDilation = 1 << 16
)

// patterns lists each choice of the three taps that weigh 2.
var patterns = func() (all [][3]int64) {
	for a := range int64(taps) {
		for b := a + 1; b < taps; b++ {
			for c := b + 1; c < taps; c++ {
				all = append(all, [3]int64{a, b, c})
			}
		}
	}
	return all
}()

// A Bank is fitted filters, in groups. Any number of goroutines may use it.
type Bank struct {
	Gains     []float64  // of each channel
	Dilations []int      // of each group
	Mixtures  *nd.Matrix // a row for each group, with −1, 0 or 1 for each channel
	Levels    []float64  // of each filter

	once   sync.Once
	groups []simd.FilterGroup
}

// Check reports a bank whose parts do not fit together.
func (b *Bank) Check() error {
	groups := len(b.Dilations)
	sizesAgree := b.Mixtures.Rows == groups && b.Mixtures.Cols == len(b.Gains) && len(b.Levels) == groups*GroupSize
	if groups == 0 || !sizesAgree || slices.Min(b.Dilations) < 1 || slices.Max(b.Dilations) > MaxDilation {
		return errors.New("its filters do not fit together")
	}
	return nil
}

// patternOf takes every 29th pattern, so that those of a group are unlike each other. 29 shares no factor with 84.
func patternOf(filter int) [3]int64 {
	const step = 29
	return patterns[filter*step%len(patterns)]
}

// Features returns, for each filter, the share of its answers that exceed its level.
// The signal has a row for each channel, and may be of any length.
func (b *Bank) Features(signal *nd.Matrix) ([]float64, error) {
	if signal.Rows != len(b.Gains) {
		return nil, fmt.Errorf("it has %d channels, and the filters were made for %d", signal.Rows, len(b.Gains))
	}
	b.once.Do(b.gatherGroups)
	w, channels := newWorkspace(signal.Cols, slices.Max(b.Dilations)), b.normalised(signal)
	shares := make([]float32, len(b.Levels))
	for group, dilation := range b.Dilations {
		if mixture := b.Mixtures.Row(group); group == 0 || !slices.Equal(mixture, b.Mixtures.Row(group-1)) {
			w.mix(channels, mixture)
		}
		counts := b.groups[group].CountAnswers(w.taps(dilation), dilation, signal.Cols)
		for k, count := range counts[:GroupSize] {
			shares[group*GroupSize+k] = float32(count) / float32(signal.Cols)
		}
	}
	features := make([]float64, len(shares))
	simd.Convert(features, shares)
	return features, nil
}

func (b *Bank) gatherGroups() {
	b.groups = make([]simd.FilterGroup, len(b.Dilations))
	for filter, level := range b.Levels {
		group := &b.groups[filter/GroupSize]
		group.Patterns[filter%GroupSize], group.Levels[filter%GroupSize] = patternOf(filter), float32(level)
	}
}

// normalised returns the channels one after another, centred and multiplied by their gains.
func (b *Bank) normalised(signal *nd.Matrix) []float32 {
	const largest = 1e30 // so that no sum overflows single precision
	out := make([]float32, 0, len(signal.Data))
	for channel, gain := range b.Gains {
		row := signal.Row(channel)
		mean := linalg.Total(row) / float64(len(row))
		for _, v := range row {
			v = (v - mean) * gain
			if math.Abs(v) > largest {
				v = math.Copysign(largest, v)
			}
			out = append(out, float32(v))
		}
	}
	return out
}

// A workspace holds a mixture x of the channels, which is 0 past its ends. A third of a filter's answer at t is
//
//	x[t + (p − 4) d] + x[t + (q − 4) d] + x[t + (r − 4) d] − Σ_k x[t + (k − 4) d] / 3
//
// for its pattern p, q, r and dilation d.
type workspace struct {
	mixed          []float32 // x, with a margin of zeros on each side
	length, margin int
}

func newWorkspace(length, largestDilation int) workspace {
	margin := taps / 2 * largestDilation
	return workspace{make([]float32, length+2*margin+simd.CountSlack), length, margin}
}

// mix only adds and subtracts, so every instruction set gives the same bits.
func (w workspace) mix(channels []float32, mixture []float64) {
	x := w.mixed[w.margin:][:w.length]
	clear(x)
	for channel, sign := range mixture {
		if sign != 0 {
			f32.AddScaled(x, float32(sign), channels[channel*w.length:][:w.length])
		}
	}
}

// taps returns the mixture from the first tap of the first moment.
func (w workspace) taps(dilation int) []float32 { return w.mixed[w.margin-taps/2*dilation:] }
