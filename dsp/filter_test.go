package dsp_test

import (
	"math"
	"slices"
	"testing"

	"github.com/subtend/subtend/dsp"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestBandpassAgreesWithScipy(t *testing.T) {
	var ref struct {
		X       Matrix
		Filters []struct {
			dsp.Bandpass
			Y Matrix
		}
	}
	Reference(t, "signal", &ref)
	for _, f := range ref.Filters {
		Close(t, "filtered", Must(f.Apply(ref.X.Array())).Re, f.Y.Data, 1e-10)
	}
	bank := Must(dsp.Bandpass{Lo: 2, Hi: 22, Bands: 3, Width: 2, Order: 3, Rate: 100}.Apply(ref.X.Array()))
	middle := Must(dsp.Bandpass{Lo: 11, Hi: 13, Order: 3, Rate: 100}.Apply(ref.X.Array()))
	Close(t, "the middle of a bank", bank.Re[len(middle.Re):][:len(middle.Re)], middle.Re, 0)

	_, err := dsp.Bandpass{Lo: 8, Hi: 30}.Apply(ref.X.Array())
	Refuses(t, err, "no sample rate")
	_, err = dsp.Bandpass{Lo: 8, Hi: 60, Rate: 100}.Apply(ref.X.Array())
	Refuses(t, err, "between 0 and 50 Hz")
}

func TestHOGFindsTheDirectionOfStripes(t *testing.T) {
	stripes := nd.NewMatrix(20, 30)
	for i := range stripes.Data {
		stripes.Data[i] = 1e9 * math.Sin(float64(i%30))
	}
	h := dsp.HOG{Rows: 1, Cols: 1, Bins: 4}
	Close(t, "upright", Must(h.Apply(stripes.Array())).Re, []float64{1, 0, 0, 0}, 1e-12)
	Close(t, "lying", Must(h.Apply(stripes.T().Array())).Re, []float64{0, 0, 1, 0}, 1e-12)
	frames := nd.Real(slices.Concat(stripes.Data, make([]float64, 600)), 2, 20, 30)
	Close(t, "a column for each frame", Must(h.Apply(frames)).Re, []float64{1, 0, 0, 0, 0, 0, 0, 0}, 1e-12)
}

func TestEqualize(t *testing.T) {
	Close(t, "each frame alone", Must(dsp.Equalize(nd.Real([]float64{9, 1, 1, 5, -3, -2, -1, 0}, 2, 2, 2))).Re, []float64{1, .5, .5, .75, .25, .5, .75, 1}, 0)
}
