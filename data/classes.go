package data

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/subtend/subtend/internal/activity"
	"github.com/subtend/subtend/nd"
)

// A ClassKind says how a set's classes lie in time, and so how a feed is answered.
type ClassKind string

const (
	// EventClasses happen and are over, as gestures are. Each event gets one answer.
	EventClasses ClassKind = "events"
	// StateClasses last, as a held pose does. A state gets an answer when it changes.
	StateClasses ClassKind = "states"
)

// Check reports a kind that is neither of the two, nor empty.
func (k ClassKind) Check() error {
	if k != "" && k != EventClasses && k != StateClasses {
		return fmt.Errorf("classes are events or states, and not %q", k)
	}
	return nil
}

// ClassKind returns Classes. If that is empty, windows of longer recordings and signals that never pause are states.
func (r Reading) ClassKind() ClassKind {
	switch {
	case r.Classes != "":
		return r.Classes
	case r.Steady || r.Window.Length > 0:
		return StateClasses
	}
	return EventClasses
}

// An Extent says how a set's events lie in their samples. It counts time samples, or the frames of points.
type Extent struct {
	Length  int `json:"length"`  // of the median sample
	Longest int `json:"longest"` // of nearly all samples
	// The rest are medians too: of the rest before the movement and after it, and of the place of its middle.
	Before int `json:"before"`
	After  int `json:"after"`
	Middle int `json:"middle"`
}

func (e Extent) check() error {
	all := []int{e.Length, e.Longest, e.Before, e.After, e.Middle}
	if _, err := nd.Count(e.Longest); err != nil || slices.Min(all) < 0 || slices.Max(all) > e.Longest {
		return errors.New("its events do not fit in their samples")
	}
	return nil
}

// A Movement sums up when one sample is busy.
type Movement struct {
	length int
	span   activity.Span
	levels [8]float64 // of each eighth, in decibels above their mean
	// The mean of each channel of a real signal, and the mean square of the distance from those.
	means  []float64
	spread float64
}

// MovementOf measures a sample that conforms to the Reading.
func (r Reading) MovementOf(a nd.Array) (m Movement) {
	const mostFrames = 1 << 14 // a damaged frame number must not cost memory
	var powers []float64
	switch {
	case r.Kind == Points:
		powers = activity.OfPoints(a.Re[:a.Shape[1]], mostFrames)
	case r.TimeAxis() >= 0:
		powers = activity.OfSignal(a, r.TimeAxis())
		if r.Kind == Signal && r.Ragged && !a.IsComplex() {
			m.means, m.spread = meansAndSpread(a, r.TimeAxis())
		}
	default:
		return m
	}
	m.length, m.span = len(powers), activity.Find(powers)
	amplitudes := activity.Amplitudes(powers, len(m.levels))
	const deepest = 1e-3 // 60 dB down is as good as still
	least := max(deepest*slices.Max(amplitudes), math.SmallestNonzeroFloat64)
	for k, amplitude := range amplitudes {
		m.levels[k] = 20 * math.Log10(max(amplitude, least))
	}
	mean := stat.Mean(m.levels[:], nil)
	for k := range m.levels {
		m.levels[k] -= mean
	}
	return m
}

func meansAndSpread(a nd.Array, time int) (means []float64, spread float64) {
	for channel := range slices.Chunk(a.MoveAxis(time, len(a.Shape)-1).Re, a.Shape[time]) {
		mean, variance := stat.PopMeanVariance(channel, nil)
		means = append(means, mean)
		spread += variance
	}
	return means, spread
}

// Timed returns the Reading with its Extent, and with Classes if those were not stated.
// It takes the movements of one or more training samples, which are not background.
func (r Reading) Timed(movements []Movement) Reading {
	if r.TimeAxis() < 0 {
		return r
	}
	quantile := func(share float64, of func(Movement) int) int {
		values := make([]int, len(movements))
		for i, m := range movements {
			values[i] = of(m)
		}
		slices.Sort(values)
		return values[int(share*float64(len(values)))]
	}
	const median, nearlyAll = 0.5, 0.98
	r.Extent = Extent{
		Length:  quantile(median, func(m Movement) int { return m.length }),
		Longest: quantile(nearlyAll, func(m Movement) int { return m.length }),
		Before:  quantile(median, func(m Movement) int { return m.span.Start }),
		After:   quantile(median, func(m Movement) int { return m.length - m.span.End }),
		Middle:  quantile(median, func(m Movement) int { return m.span.Middle }),
	}
	switch {
	case r.Classes != "":
	case r.Window.Length > 0:
		r.Classes = StateClasses
	case r.Kind == Signal && (r.Steady || r.LabelledRows || areHeld(movements)) && !swell(movements):
		r.Classes = StateClasses
	default:
		r.Classes = EventClasses
	}
	return r
}

// areHeld reports whether nearly all samples stay where they are, as held poses do.
// Each is then evenly quiet, and varies far less in itself than their means do from one sample to another.
func areHeld(movements []Movement) bool {
	const (
		leastRatio = 25  // of the variances
		mostUneven = 10  // decibels between a sample's busiest eighth and its quietest
		leastShare = 0.8 // of the samples
	)
	channels := len(movements[0].means)
	if channels == 0 || slices.ContainsFunc(movements, func(m Movement) bool { return len(m.means) != channels }) {
		return false
	}
	between := 0.0
	for channel := range channels {
		var means []float64
		for _, m := range movements {
			means = append(means, m.means[channel])
		}
		between += stat.PopVariance(means, nil)
	}
	held := 0.0
	for _, m := range movements {
		if leastRatio*m.spread < between && slices.Max(m.levels[:])-slices.Min(m.levels[:]) < mostUneven {
			held++
		}
	}
	return held >= leastShare*float64(len(movements))
}

// swell reports whether samples are busier in one part than in another, all alike, as clips of a gesture are.
func swell(movements []Movement) bool {
	const (
		leastSwell = 3 // decibels
		leastProof = 6 // standard errors; the range of eight means of noise is about three
	)
	var means []float64
	variance := 0.0
	for k := range movements[0].levels {
		var levels []float64
		for _, m := range movements {
			levels = append(levels, m.levels[k])
		}
		means = append(means, stat.Mean(levels, nil))
		variance += stat.Variance(levels, nil) / float64(len(movements[0].levels))
	}
	standardError := math.Sqrt(variance / float64(len(movements)))
	return slices.Max(means)-slices.Min(means) > max(leastSwell, leastProof*standardError)
}
