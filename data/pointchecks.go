package data

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// A gap between frames is measured against the span of all the other frames of its gesture.
const (
	strayGap          = 3  // past which a lone row has the wrong frame number
	longestGap        = 10 // past which a file is not one gesture
	fewestFramesInGap = 5  // with points; among fewer, long gaps come by chance
)

// asGesture is asPoints for a file that is to be one gesture.
func asGesture(rows nd.Array) (nd.Array, error) {
	rows, err := withoutLeap(rows)
	if err != nil {
		return rows, err
	}
	return asPoints(rows)
}

// withoutLeap takes the rows of one gesture. It mends a lone row whose frame number lies far from the
// others, as a logger's first or half-written row may, and refuses any other leap of the counter.
func withoutLeap(rows nd.Array) (nd.Array, error) {
	gap, rest := widestGap(rows)
	if gap <= strayGap*rest {
		return rows, nil
	}
	counter := rows.Slice(0).Re
	first, last := slices.Min(counter), slices.Max(counter)
	for _, extreme := range []float64{first, last} {
		mended := inFrameOfNeighbour(rows, slices.Index(counter, extreme))
		if gap, rest := widestGap(mended); gap <= strayGap*rest {
			return mended, nil
		}
	}
	if gap <= longestGap*rest {
		return rows, nil
	}
	const format = "its frame numbers, from %.0f to %.0f, leap by %.0f at one place, and its other frames span %.0f; " +
		"mend the odd rows, or cut it into gestures with --window or a manifest's start and end"
	return rows, fmt.Errorf(format, first, last, gap, rest)
}

// widestGap returns the longest step between frames that have points, and the sum of the other steps.
// Both are 0 if there are too few frames to tell, or if the rows have another fault.
func widestGap(rows nd.Array) (gap, rest float64) {
	sample, err := asPoints(rows)
	if err != nil {
		return 0, 0
	}
	frames := slices.Compact(slices.Clone(sample.Slice(0).Re))
	if len(frames) < fewestFramesInGap {
		return 0, 0
	}
	for i := 1; i < len(frames); i++ {
		gap = max(gap, frames[i]-frames[i-1])
	}
	return gap, frames[len(frames)-1] - frames[0] - gap
}

// inFrameOfNeighbour returns a copy in which one row has the frame number of the row before, or the first the second's.
func inFrameOfNeighbour(rows nd.Array, row int) nd.Array {
	neighbour := row - 1
	if row == 0 {
		neighbour = 1
	}
	rows = rows.Clone()
	counter := rows.Slice(0).Re
	counter[row] = counter[neighbour]
	return rows
}

// noteOtherUnits notes points that lie further from the radar, or nearer, than a change of place would explain.
func (s *Set) noteOtherUnits(ctx context.Context, trained Reading) {
	const mostRatio = 20 // people stand from 0.3 to 5 metres away, and centimetres give 100
	if trained.PointRange <= 0 {
		return
	}
	own := usualRange(ctx, s.Samples)
	if ratio := own / trained.PointRange; own > 0 && max(ratio, 1/ratio) > mostRatio {
		const format = "the units seem to differ: the points lie about %.3g from the radar, and those of training " +
			"lay about %.3g; convert them, or state their unit in the header, as in x (cm)"
		s.note(format, own, trained.PointRange)
	}
}

// usualRange returns the median of some recordings' median ranges, or 0 if none has any.
func usualRange(ctx context.Context, samples []Sample) float64 {
	// A fault is reported when its sample is used.
	ranges, _ := lookAtSome(ctx, samples, surveyOfRecordings, medianRange)
	return medianOfPositive(ranges)
}

// medianRange returns the median distance of points from the radar.
func medianRange(a nd.Array) float64 {
	if !HoldsPoints(a) {
		return 0
	}
	ranges := make([]float64, a.Shape[1])
	for k, name := range a.Axis(0).Names {
		if q := columns.Quantity(name); q != columns.X && q != columns.Y && q != columns.Z {
			continue
		}
		for i, v := range a.Slice(k).Re {
			ranges[i] = math.Hypot(ranges[i], v)
		}
	}
	return medianOfPositive(ranges)
}

// medianOfPositive passes over what is 0 or not finite, and gives 0 if that is everything. It changes the values.
func medianOfPositive(values []float64) float64 {
	values = slices.DeleteFunc(values, func(v float64) bool { return !(v > 0) || math.IsInf(v, 0) })
	if len(values) == 0 {
		return 0
	}
	return linalg.Select(values, len(values)/2)
}
