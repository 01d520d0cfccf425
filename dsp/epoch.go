package dsp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// Reference measures every channel against a common level, moment by moment.
// Against the average or a channel, the signal's rank falls by one.
type Reference struct {
	To int // ToAverage, ToMedian, or a channel counted from 1
}

// The levels that are not one channel's.
const (
	ToAverage = 0
	ToMedian  = -1 // which one bad channel cannot spoil
)

// Apply subtracts that level from each channel.
func (r Reference) Apply(a nd.Array) (nd.Array, error) {
	a, err := AsSignal(a)
	if err != nil {
		return a, err
	}
	_, channels, length := a.Dims()
	if channels < 2 {
		return a, errors.New("it has one channel, and nothing would be left of that")
	}
	if r.To > channels || r.To < ToMedian {
		return a, fmt.Errorf("it has %d channels, so there is no channel %d", channels, r.To)
	}
	return a.Map(a.Shape, func(x []float64) []float64 {
		byMoment := (&nd.Matrix{Rows: channels, Cols: length, Data: x}).T()
		out := make([]float64, len(x))
		for t := range length {
			level := r.level(byMoment.Row(t))
			for i := t; i < len(x); i += length {
				out[i] = x[i] - level
			}
		}
		return out
	}), nil
}

// level returns the reference at one moment.
func (r Reference) level(moment []float64) float64 {
	switch r.To {
	case ToAverage:
		return linalg.Total(moment) / float64(len(moment))
	case ToMedian:
		return linalg.Median(moment)
	}
	return moment[r.To-1]
}

// Baseline subtracts from each channel its mean over a stretch of the epoch, as MNE's apply_baseline does.
type Baseline struct {
	From, To float64 // in seconds from the first time sample, with both ends included
	Rate     float64 // 0 means the signal's own
}

// Apply corrects each channel.
func (b Baseline) Apply(a nd.Array) (nd.Array, error) {
	const rounding = 1e-6 // of a time sample
	a, err := AsSignal(a)
	if err != nil {
		return a, err
	}
	a.Rate = cmp.Or(b.Rate, a.Rate)
	if a.Rate == 0 {
		return a, noRate("baseline(rate=250)")
	}
	_, _, length := a.Dims()
	first, last := math.Ceil(b.From*a.Rate-rounding), math.Floor(b.To*a.Rate+rounding)
	if !(first >= 0 && first <= last && first < float64(length) && last <= float64(length)) {
		const format = "it lasts %.4g s, and the baseline from %g to %g s must lie within that and hold a time sample"
		return a, fmt.Errorf(format, float64(length)/a.Rate, b.From, b.To)
	}
	return a.Map(a.Shape, func(x []float64) []float64 {
		x = slices.Clone(x)
		for channel := range slices.Chunk(x, length) {
			stretch := channel[int(first):min(int(last)+1, length)]
			mean := linalg.Total(stretch) / float64(len(stretch))
			for i := range channel {
				channel[i] -= mean
			}
		}
		return x
	}), nil
}
