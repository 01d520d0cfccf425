package survey

import (
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// A Summary sums up the samples that have the commonest number of axes.
type Summary struct {
	Traits             // of a typical sample
	Shortest []int     // along each axis
	Varies   []float64 // how much each axis differs between samples, as a share of its length
}

// mostShare is the quantile that stands for the greatest, so that one odd sample in ten does not decide.
const mostShare = 0.9

// Summarise takes the traits of one or more samples.
func Summarise(all []Traits) Summary {
	axes := len(commonest(all, func(t Traits) any { return len(t.Shape) }).Shape)
	all = slices.DeleteFunc(slices.Clone(all), func(t Traits) bool { return len(t.Shape) != axes })
	median := func(of func(Traits) float64) float64 { return quantile(all, 0.5, of) }
	mostly := func(holds func(Traits) bool) bool {
		failing := slices.DeleteFunc(slices.Clone(all), holds)
		return 2*len(failing) < len(all)
	}
	s := Summary{Traits: Traits{
		Axes:          commonest(all, func(t Traits) any { return fmt.Sprintf("%q", t.Axes) }).Axes,
		Rate:          commonestRate(all),
		Complex:       mostly(func(t Traits) bool { return t.Complex }),
		SPD:           mostly(func(t Traits) bool { return t.SPD }),
		PictureLevels: mostly(func(t Traits) bool { return t.PictureLevels }),
		Padded:        !mostly(func(t Traits) bool { return !t.Padded }),
		Negative:      quantile(all, mostShare, func(t Traits) float64 { return t.Negative }),
		Positive:      median(func(t Traits) float64 { return t.Positive }),
		Peak:          median(func(t Traits) float64 { return t.Peak }),
		Largest:       median(func(t Traits) float64 { return t.Largest }),
	}}
	for axis := range axes {
		size := func(t Traits) float64 { return float64(t.Shape[axis]) }
		s.Shape = append(s.Shape, int(median(size)))
		s.Shortest = append(s.Shortest, int(quantile(all, 0, size)))
		s.Varies = append(s.Varies, (quantile(all, mostShare, size)-quantile(all, 1-mostShare, size))/median(size))
		s.Along = append(s.Along, AxisTraits{
			Correlation: median(func(t Traits) float64 { return t.Along[axis].Correlation }),
			Contrast:    median(func(t Traits) float64 { return t.Along[axis].Contrast }),
			Offset:      median(func(t Traits) float64 { return t.Along[axis].Offset }),
			Skew:        median(func(t Traits) float64 { return t.Along[axis].Skew }),
			Lines: LineTraits{
				Variance: median(func(t Traits) float64 { return t.Along[axis].Lines.Variance }),
				Step:     median(func(t Traits) float64 { return t.Along[axis].Lines.Step }),
				Tone:     median(func(t Traits) float64 { return t.Along[axis].Lines.Tone }),
				Crest:    median(func(t Traits) float64 { return t.Along[axis].Lines.Crest }),
			},
		})
	}
	return s
}

// commonest returns the first sample with the key that most samples have.
func commonest(all []Traits, key func(Traits) any) Traits {
	counts := map[any]int{}
	for _, t := range all {
		counts[key(t)]++
	}
	return slices.MaxFunc(all, func(a, b Traits) int { return counts[key(a)] - counts[key(b)] })
}

// commonestRate is among the samples that state one.
func commonestRate(all []Traits) float64 {
	stating := slices.DeleteFunc(slices.Clone(all), func(t Traits) bool { return t.Rate == 0 })
	if len(stating) == 0 {
		return 0
	}
	return commonest(stating, func(t Traits) any { return t.Rate }).Rate
}

func quantile(all []Traits, share float64, of func(Traits) float64) float64 {
	values := make([]float64, len(all))
	for i, t := range all {
		values[i] = of(t)
	}
	return linalg.Select(values, int(share*float64(len(values)-1)+0.5))
}

// Typical returns an array with the usual shape and axes, and no values.
func (s Summary) Typical() nd.Array { return nd.Array{Shape: s.Shape, Axes: s.Axes, Rate: s.Rate} }

// Standard returns the summary that the samples would have in the standard order, if their axes had these roles.
func (s Summary) Standard(roles []nd.Role) Summary {
	order := nd.StandardOrder(roles)
	s.Axes = nd.Pick(s.Typical().WithRoles(roles...).Axes, order)
	s.Shape = nd.Pick(s.Shape, order)
	s.Shortest = nd.Pick(s.Shortest, order)
	s.Varies = nd.Pick(s.Varies, order)
	s.Along = nd.Pick(s.Along, order)
	return s
}

// Swings reports whether the values take both signs freely, as intensities never do, and decibels seldom.
func (s Summary) Swings() bool {
	const leastNegative, leastPositive = 0.02, 0.05
	return s.Negative > leastNegative && s.Positive > leastPositive
}

// SwingsAboutOffsets reports whether each line along an axis of a matrix swings evenly about a level
// of its own, as raw EEG does. Power is skewed upwards, its decibels downwards, and pictures are neither.
func (s Summary) SwingsAboutOffsets(axis int) bool {
	const (
		leastOffset = 2.5  // deviations; nearer to 0, a signal would cross it
		mostSkew    = 0.35 // the noise of a spectrogram has 0.6 in magnitude, 2 in power and −1.1 in decibels
	)
	along := s.Along[axis]
	return !s.PictureLevels && along.Offset > leastOffset && math.Abs(along.Skew) < mostSkew
}

// Evenly picks up to n entries, spread over the list.
func Evenly[T any](all []T, n int) []T {
	some := make([]T, min(n, len(all)))
	for k := range some {
		some[k] = all[k*len(all)/len(some)]
	}
	return some
}
