package data

import (
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// A PointSummary says what samples of points are like. Each Spread is taken over the samples.
type PointSummary struct {
	Frames   Spread `json:"frames"`
	PerFrame Spread `json:"per_frame"` // a sample's mean number of points in those of its frames that have any
	// Medians has the spread of the samples' median x, y and so on, which shows where people stood.
	Medians map[string]Spread `json:"medians"`
}

// A Spread sums up some numbers.
type Spread struct {
	Min    float64 `json:"min"`
	Median float64 `json:"median"`
	Max    float64 `json:"max"`
}

func spreadOf(values []float64) Spread {
	return Spread{slices.Min(values), linalg.Median(values), slices.Max(values)}
}

// pointFacts is what a PointSummary needs of one sample.
type pointFacts struct {
	frames, perFrame float64
	medians          map[string]float64
}

// pointFactsOf returns nil for a sample that is not points.
func pointFactsOf(a nd.Array) *pointFacts {
	if !HoldsPoints(a) {
		return nil
	}
	frames := a.Slice(0).Re
	filled := len(slices.Compact(slices.Clone(frames)))
	facts := &pointFacts{slices.Max(frames) + 1, float64(len(frames)) / float64(filled), map[string]float64{}}
	for k, name := range a.Axis(0).Names[1:] {
		facts.medians[name] = linalg.Median(a.Slice(1 + k).Re)
	}
	return facts
}

// summarisePoints returns nil if none of the samples is points.
func summarisePoints(all []*pointFacts) *PointSummary {
	var frames, perFrame []float64
	medians := map[string][]float64{}
	for _, facts := range all {
		if facts == nil {
			continue
		}
		frames, perFrame = append(frames, facts.frames), append(perFrame, facts.perFrame)
		for name, median := range facts.medians {
			medians[name] = append(medians[name], median)
		}
	}
	if frames == nil {
		return nil
	}
	sum := &PointSummary{spreadOf(frames), spreadOf(perFrame), map[string]Spread{}}
	for name, values := range medians {
		sum.Medians[name] = spreadOf(values)
	}
	return sum
}
