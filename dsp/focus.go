package dsp

import (
	"cmp"
	"fmt"
	"math"
	"sync"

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
	byRow, byCol axisActivity
}

// An axisActivity is those sums for one axis, in units that cannot overflow.
type axisActivity struct {
	sums       []float64
	deviations float64          // that a Span reaches
	density    func() []float64 // the sums, smoothed for a Warp
}

// newAxisActivity returns zeros. A Warp will smooth them over 1/parts of the axis.
func newAxisActivity(n int, deviations, parts float64) axisActivity {
	sums := make([]float64, n)
	return axisActivity{sums, deviations, sync.OnceValue(func() []float64 { return smoothed(sums, float64(n)/parts) })}
}

// ActivityOf measures a real matrix.
func ActivityOf(a nd.Array) (Activity, error) {
	a, err := matrixAlongTime(a)
	if err != nil {
		return Activity{}, err
	}
	_, rows, cols := a.Dims()
	const deviationsDown, partsDown, deviationsAlong, partsAlong = 2.5, 20, 2.2, 40
	byRow, byCol := newAxisActivity(rows, deviationsDown, partsDown), newAxisActivity(cols, deviationsAlong, partsAlong)
	excess := make([]float64, cols)
	unit := 2 / max(linalg.MaxAbs(a.Re), 1e-300)
	for r := range rows {
		row := a.Re[r*cols:][:cols]
		f64.AddScalar(excess, row, -lowValue(row, cols/4, excess))
		f64.ReLU(excess, excess)
		simd.Scale(unit, excess)
		byRow.sums[r] = simd.Dot(excess, excess)
		f64.MulAdd(byCol.sums, excess, excess)
	}
	return Activity{a.Re, byRow, byCol}, nil
}

var focusScratch linalg.Scratch[float64]

// On is Apply for a matrix that ActivityOf has measured.
func (f Focus) On(a Activity) (nd.Array, error) {
	rows, cols := len(a.byRow.sums), len(a.byCol.sums)
	if count, err := nd.Count(f.Rows, max(f.Cols, cols)); count == 0 || f.Cols < 1 || rows == 0 {
		return nd.Array{}, cmp.Or(err, fmt.Errorf("the size cannot be %d x %d", f.Rows, f.Cols))
	}
	between := focusScratch.Borrow(f.Rows, cols)
	defer between.Return()
	f.Band.taps(a.byRow, f.Rows).apply(between.Data, a.values, cols)
	x := filterAxis(between.Data, cols, 1, f.Time.taps(a.byCol, f.Cols))
	return nd.Real(x, f.Rows, f.Cols).WithRoles(nd.Doppler, nd.Time), nil
}

// matrixAlongTime returns a real vector or matrix, with time in its columns.
func matrixAlongTime(a nd.Array) (nd.Array, error) {
	if len(a.Shape) > 2 {
		return a, fmt.Errorf("it is %s, and a matrix is needed", a)
	}
	return realAlongTime(a)
}

// taps returns count of them.
func (z Zoom) taps(a axisActivity, count int) taps {
	n := len(a.sums)
	if z == Whole || linalg.Total(a.sums) == 0 {
		return triangleTaps(n, count)
	}
	edges := make([]float64, count+1)
	if z == Span {
		a.spanEdges(edges)
	} else {
		a.warpEdges(edges)
	}
	all := make(taps, count)
	for k := range all {
		all[k] = triangleTap(n, (edges[k]+edges[k+1])/2-0.5, edges[k+1]-edges[k])
	}
	return all
}

// spanEdges spreads the edges evenly about the centre of activity.
func (a axisActivity) spanEdges(edges []float64) {
	const withinEntry = 1.0 / 12 // the variance of what is spread over one
	total := linalg.Total(a.sums)
	var mean, variance float64
	for i, w := range a.sums {
		mean += (float64(i) + 0.5) * w
	}
	mean /= total
	for i, w := range a.sums {
		offset := float64(i) + 0.5 - mean
		variance += (offset*offset + withinEntry) * w
	}
	reach := a.deviations * math.Sqrt(variance/total)
	for k := range edges {
		edges[k] = mean + reach*(2*float64(k)/float64(len(edges)-1)-1)
	}
}

// warpEdges puts an equal share of a mixture between each two edges: of the smoothed activity, and an even spread.
func (a axisActivity) warpEdges(edges []float64) {
	const following = 0.7
	density := a.density()
	gain, even := following/linalg.Total(density), (1-following)/float64(len(density))
	i, below, share := 0, 0.0, gain*density[0]+even
	for k := range edges {
		wanted := float64(k) / float64(len(edges)-1)
		for i < len(density)-1 && below+share < wanted {
			below += share
			i++
			share = gain*density[i] + even
		}
		edges[k] = float64(i) + (wanted-below)/share
	}
}
