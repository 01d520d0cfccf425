package dsp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/geom"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// The rows of a sample of points.
const frameRow, xRow, yRow, zRow, dopplerRow, intensityRow = 0, 1, 2, 3, 4, 5

var pointNames = []string{"frame", "x", "y", "z", "doppler", "intensity"}

// detected returns the points of a hand that passes 1.2 m from the radar.
func detected(rng *rand.Rand, count int) nd.Array {
	m := Noise(rng, len(pointNames), count)
	for i := range count {
		m.Set(frameRow, i, float64(i/8))
		m.Set(xRow, i, m.At(xRow, i)/20+0.4*float64(i)/float64(count)-0.2)
		m.Set(yRow, i, m.At(yRow, i)/20+1.2)
		m.Set(zRow, i, m.At(zRow, i)/20)
		m.Set(intensityRow, i, math.Round(20+4*m.At(intensityRow, i)))
	}
	return withChannels(m, nd.Range(m.Rows)...)
}

func withChannels(m *nd.Matrix, rows ...int) nd.Array {
	a := m.Pick(rows, nd.Range(m.Cols)).Array()
	a.Axes = []nd.Axis{{Role: nd.Channel, Names: nd.Pick(pointNames, rows)}, {Role: nd.Time}}
	return a
}

func matrixOf(a nd.Array) *nd.Matrix {
	return &nd.Matrix{Rows: a.Shape[0], Cols: a.Shape[1], Data: a.Re}
}

// changed applies f to some channels of a copy.
func changed(a nd.Array, f func(float64) float64, rows ...int) nd.Array {
	a = a.Clone()
	for _, row := range rows {
		for i, v := range a.Slice(row).Re {
			a.Slice(row).Re[i] = f(v)
		}
	}
	return a
}

// described returns the histograms and the moments of some points.
func described(o dsp.Points, a nd.Array) []float64 {
	placed := Must(o.Apply(a))
	histograms := Must(dsp.Histogram{Steps: 3, Speeds: 2, Bins: 4, Axes: 2}.Apply(placed))
	return slices.Concat(histograms.Re, Must(geom.Moments{Steps: 2, Speeds: 2}.Of(placed)).Re)
}

func TestPointsIgnoreOrderCounterAndUnits(t *testing.T) {
	Property(t, 10, func(t *testing.T, rng *rand.Rand) {
		a := detected(rng, 80)
		unit := math.Pow(10, 400*rng.Float64()-200)
		shuffled := a.WithValues(matrixOf(a).Pick(nd.Range(6), rng.Perm(80)).Data)
		for name, same := range map[string]nd.Array{
			"shuffled":            shuffled,
			"columns in any turn": withChannels(matrixOf(a), rng.Perm(6)...),
			"time in the rows":    a.MoveAxis(1, 0),
			"another counter":     changed(a, func(v float64) float64 { return 1000*v + 77 }, frameRow),
			"other lengths":       changed(a, func(v float64) float64 { return unit * v }, xRow, yRow, zRow),
			"other speeds":        changed(a, func(v float64) float64 { return unit * v }, dopplerRow),
			"power for decibels":  changed(a, func(v float64) float64 { return math.Pow(10, v/10) }, intensityRow),
			"negative decibels":   changed(a, func(v float64) float64 { return v - 90 }, intensityRow),
		} {
			Close(t, name, described(dsp.Points{}, same), described(dsp.Points{}, a), 1e-7)
		}
	})
}

func TestPointsIgnoreWhereTheGestureIs(t *testing.T) {
	Property(t, 5, func(t *testing.T, rng *rand.Rand) {
		a := detected(rng, 200)
		away := changed(a, func(v float64) float64 { return v + 0.5 }, yRow)
		Close(t, "by range", described(dsp.Points{}, away), described(dsp.Points{}, a), 0.1)
		given := dsp.Points{Cartesian: true}
		Close(t, "as given", described(given, away), described(given, a), 1e-7)
	})
}

// Errors of angle spread the points over an arc, and so change their y but not their range.
func TestDepthIsRangeWhicheverAxisPointsAway(t *testing.T) {
	for _, rows := range [][2]int{{xRow, yRow}, {yRow, xRow}} {
		m := nd.NewMatrix(3, 21)
		for i := range m.Cols {
			sin, cos := math.Sincos(float64(i-10) / 30)
			m.Set(rows[0], i, sin)
			m.Set(rows[1], i, cos)
		}
		depth := func(o dsp.Points) float64 {
			return f64.MaxAbs(Must(o.Apply(withChannels(m, frameRow, xRow, yRow))).Slice(rows[1]).Re)
		}
		Within(t, "the spread in depth that is left", depth(dsp.Points{})/depth(dsp.Points{Cartesian: true}), 0, 0.05)
	}
}

func TestOneWildPointChangesLittle(t *testing.T) {
	a := detected(Rand(1), 400)
	for _, row := range []int{xRow, yRow, dopplerRow, intensityRow} {
		wild := a.Clone()
		wild.Slice(row).Re[200] = 1e4
		Close(t, pointNames[row], described(dsp.Points{}, wild), described(dsp.Points{}, a), 0.1)
	}
}

func TestAHistogramHoldsAllTheWeightOfAnyPoints(t *testing.T) {
	full := detected(Rand(1), 50)
	for name, a := range map[string]nd.Array{
		"one point":        detected(Rand(1), 1),
		"one frame":        detected(Rand(1), 8),
		"at the origin":    changed(full, func(float64) float64 { return 0 }, xRow, yRow, zRow),
		"all in one place": changed(full, func(float64) float64 { return 0.1 }, xRow, yRow, zRow),
		"flat and still":   changed(full, func(float64) float64 { return 0 }, zRow, dopplerRow, intensityRow),
		"only x and y":     withChannels(matrixOf(full), frameRow, xRow, yRow),
	} {
		whole := Must(dsp.Histogram{Steps: 3, Speeds: 2, Bins: 4, Axes: 3}.Apply(Must(dsp.Points{}.Apply(a))))
		Within(t, name, f64.SumOfSquares(whole.Re), 1, 1e-12)
		if nd.FirstNonFinite(slices.Concat(described(dsp.Points{}, a), Must(dsp.Extent(a)).Re)) >= 0 {
			t.Errorf("%s gives a value that is not a number", name)
		}
	}
}

// Two points of equal weight, in the middles of the two steps, and of the outer two of three bins of x.
func TestAHistogramAndMomentsWorkedByHand(t *testing.T) {
	x := 4 / math.Sqrt(5) // which is squashed to 2/3
	placed := nd.Real([]float64{0.25, 0.75, -x, x, 0, 0, 0.5, 0.5}, 4, 2)
	placed.Axes = []nd.Axis{{Role: nd.Channel, Names: []string{"time", "x", "y", "weight"}}, {Role: nd.Time}}
	roots := Must(dsp.Histogram{Steps: 2, Speeds: 4, Bins: 3, Axes: 1}.Apply(placed)).Re
	f64.Mul(roots, roots, roots)
	f64.Scale(roots, roots, 128)
	Close(t, "128ths", roots, []float64{49, 7, 8, 8, 7, 49, 8, 8, 48, 48, 8, 8}, 1e-9)

	triangle := []float64{math.Log(16.0/9 + 0.03), 0, 0, math.Log(0.03), 0, math.Log(1.03)}
	Close(t, "moments", Must(geom.Moments{Steps: 1, Speeds: 1}.Of(placed)).Re, triangle, 1e-9)
}

func TestExtentHoldsWhatPointsTakesOut(t *testing.T) {
	a := detected(Rand(1), 80)
	other := changed(a, func(v float64) float64 { return 2 * v }, xRow, yRow, zRow)
	other = changed(other, func(v float64) float64 { return -3 * v }, dopplerRow)
	other = changed(other, func(v float64) float64 { return 11*v + 5 }, frameRow)
	ratios := Must(dsp.Extent(other)).Re
	f64.Sub(ratios, ratios, Must(dsp.Extent(a)).Re)
	Close(t, "logarithms", ratios, []float64{math.Log(2), math.Log(3), math.Log(10)}, 1e-9)
}
