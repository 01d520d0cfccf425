package dsp

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Zoom is a way to choose where to sample along one axis.
type Zoom int

const (
	Whole Zoom = iota // evenly
	Span              // evenly, within about 2.3 standard deviations of the centre of activity
	Warp              // densely where the activity is: 70% of the samples follow it, and 30% lie evenly
)

// Focus stretches a spectrogram to Rows x Cols so that its activity fills it. That
// takes out when a gesture starts, and how fast and how widely someone makes it.
// Activity is the squared excess of a value over its row's lower quartile, so static clutter has none.
type Focus struct {
	Rows, Cols int
	Band, Time Zoom
}

// Apply resamples a real matrix.
func (f Focus) Apply(a nd.Array) (nd.Array, error) {
	activity, err := ActivityOf(a)
	if err != nil {
		return a, err
	}
	return f.On(activity)
}

// An Activity is a spectrogram with the sum of the activity in each of its rows and columns.
// Several kinds of Focus can share it.
type Activity struct {
	values       []float64
	byRow, byCol []float64 // in units that cannot overflow
}

// ActivityOf measures a real matrix.
func ActivityOf(a nd.Array) (Activity, error) {
	a, err := matrixAlongTime(a)
	if err != nil {
		return Activity{}, err
	}
	_, rows, cols := a.Dims()
	activity := Activity{a.Re, make([]float64, rows), make([]float64, cols)}
	excess := make([]float64, cols)
	unit := 2 / max(linalg.MaxAbs(a.Re), 1e-300)
	for r := range rows {
		aboveLowerQuartile(excess, a.Re[r*cols:][:cols])
		simd.Scale(unit, excess)
		activity.byRow[r] = simd.Dot(excess, excess)
		f64.FMA(activity.byCol, excess, excess, activity.byCol)
	}
	return activity, nil
}

// aboveLowerQuartile sets excess to how far each value lies above that, or to 0.
func aboveLowerQuartile(excess, values []float64) {
	f64.AddScalar(excess, values, -linalg.Select(values, len(values)/4))
	f64.ReLU(excess, excess)
}

// ShareOfRows returns how much of the rows the activity fills, or 0 if there is none. Noise gives every row some,
// and would make a narrow band seem to fill the picture. So only a row's excess e over the lower quartile counts:
//
//	(Σ e)² / (rows · Σ e²)
func (a Activity) ShareOfRows() float64 {
	if len(a.byRow) == 0 {
		return 0
	}
	excess := make([]float64, len(a.byRow))
	aboveLowerQuartile(excess, a.byRow)
	total, squares := linalg.Total(excess), simd.Dot(excess, excess)
	if squares == 0 {
		return 0
	}
	return total * total / (float64(len(a.byRow)) * squares)
}

var focusScratch linalg.Scratch[float64]

// On is Apply for a matrix that ActivityOf has measured.
func (f Focus) On(a Activity) (nd.Array, error) {
	rows, cols := len(a.byRow), len(a.byCol)
	if count, err := nd.Count(f.Rows, max(f.Cols, cols)); count == 0 || f.Cols < 1 || rows == 0 {
		return nd.Array{}, cmp.Or(err, fmt.Errorf("the size cannot be %d x %d", f.Rows, f.Cols))
	}
	between := focusScratch.Borrow(f.Rows, cols)
	defer between.Return()
	f.Band.taps(a.byRow, f.Rows, 2.5, 20).apply(between.Data, a.values, cols)
	x := filterAxis(between.Data, cols, 1, f.Time.taps(a.byCol, f.Cols, 2.2, 40))
	return nd.Real(x, f.Rows, f.Cols).WithRoles(nd.Doppler, nd.Time), nil
}

// matrixAlongTime returns a real vector or matrix, with time in its columns.
func matrixAlongTime(a nd.Array) (nd.Array, error) {
	if len(a.Shape) > 2 {
		return a, fmt.Errorf("it is %s, and a matrix is needed", a)
	}
	return realAlongTime(a)
}

// taps returns count of them. A Span reaches so many deviations, and a Warp first smooths the activity over 1/parts of the axis.
func (z Zoom) taps(activity []float64, count int, deviations, parts float64) taps {
	n, total := len(activity), linalg.Total(activity)
	if z == Whole || total == 0 {
		return triangleTaps(n, count)
	}
	edges := make([]float64, count+1)
	if z == Span {
		var mean, variance float64
		for i, w := range activity {
			mean += (float64(i) + 0.5) * w / total
		}
		for i, w := range activity {
			variance += ((float64(i)+0.5-mean)*(float64(i)+0.5-mean) + 1.0/12) * w / total
		}
		for k := range edges {
			edges[k] = mean + deviations*math.Sqrt(variance)*(2*float64(k)/float64(count)-1)
		}
	} else {
		density := smoothed(activity, float64(n)/parts)
		total, below, i := linalg.Total(density), 0.0, 0
		share := func() float64 { return 0.7*density[i]/total + 0.3/float64(n) }
		for k := range edges {
			for ; i < n-1 && below+share() < float64(k)/float64(count); i++ {
				below += share()
			}
			edges[k] = float64(i) + (float64(k)/float64(count)-below)/share()
		}
	}
	all := make(taps, count)
	for k := range all {
		all[k] = triangleTap(n, (edges[k]+edges[k+1])/2-0.5, edges[k+1]-edges[k])
	}
	return all
}
