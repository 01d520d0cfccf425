package dsp_test

import (
	"math"
	"testing"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// sweep returns a picture of a line through its middle row, which starts at a column and lasts for some.
func sweep(start, length int, climb float64) nd.Array {
	m := nd.NewMatrix(40, 160)
	for t := range length {
		for row := range m.Rows {
			m.Set(row, start+t, math.Exp(-math.Pow(float64(row)-20-climb*(float64(t)/float64(length)-0.5), 2)/8))
		}
	}
	return m.Array()
}

func TestFocusRemovesTimingAndGaborKeepsDirection(t *testing.T) {
	likeness := func(a, b nd.Array) float64 {
		var x [2][]float64
		for i, picture := range []nd.Array{a, b} {
			focused := Must(dsp.Focus{Rows: 32, Cols: 32, Time: dsp.Span}.Apply(picture))
			x[i] = Must(dsp.Gabor{Rows: 4, Cols: 4, Scales: 2, Angles: 6}.Apply(focused)).Re
		}
		return simd.Dot(x[0], x[1]) / math.Sqrt(simd.Dot(x[0], x[0])*simd.Dot(x[1], x[1]))
	}
	later, reversed := likeness(sweep(30, 40, 20), sweep(60, 70, 20)), likeness(sweep(30, 40, 20), sweep(30, 40, -20))
	if later < 0.98 || reversed > 0.9 {
		t.Errorf("a later, slower sweep is %.3f alike, and a reversed one %.3f", later, reversed)
	}
}

func TestFloorIgnoresAnOffset(t *testing.T) {
	for _, offset := range []float64{0, -80} {
		a := nd.Real([]float64{offset, offset + 1, offset + 1, offset + 1, offset + 5})
		Close(t, "above the floor", Must(dsp.Floor(a, 0.5)).Re, []float64{0, 0, 0, 0, 4}, 0)
	}
}
