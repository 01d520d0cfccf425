package dsp_test

import (
	"math"
	"slices"
	"testing"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/linalg"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

type preparer interface {
	Apply(nd.Array) (nd.Array, error)
}

func TestPreparationAgreesWithScipyAndMNE(t *testing.T) {
	var ref struct{ Preparation map[string]Matrix }
	Reference(t, "eeg", &ref)
	x := ref.Preparation["x"].Array()
	x.Rate = 250
	for name, step := range map[string]preparer{
		"mains":     dsp.Notch{Width: 2},
		"harmonics": dsp.Notch{Frequency: 50, Width: 2, Harmonics: 5}, // the third is past half the rate
		"bank":      dsp.Bank{Centres: [8]float64{20, 0, 70}, Width: 4, Harmonics: 2, Order: 2},
		"average":   dsp.Reference{To: dsp.ToAverage},
		"second":    dsp.Reference{To: 2},
		"baseline":  dsp.Baseline{From: 0.02, To: 0.1},
		"peaks":     dsp.Peaks{Lo: 10, Hi: 110, Resolution: 10},
		"envelope":  dsp.Envelope{Steps: 1},
	} {
		Close(t, name, Must(step.Apply(x)).Re, ref.Preparation[name].Data, 1e-9)
		byMoment := x.WithRoles(nd.Channel, nd.Time).MoveAxis(0, 1)
		Close(t, name+" with time in the rows", Must(step.Apply(byMoment)).Re, ref.Preparation[name].Data, 1e-9)
	}
}

func TestTheMedianReferenceIgnoresABadChannel(t *testing.T) {
	got := Must(dsp.Reference{To: dsp.ToMedian}.Apply(nd.Real([]float64{1, 5, 9000, -9000, 2, 7}, 3, 2)))
	Close(t, "channels", got.Re, []float64{-1, 0, 8998, -9005, 0, 2}, 0)
}

func TestPreparationRefusesWhatItCannotDo(t *testing.T) {
	x := Noise(Rand(1), 2, 50).Array()
	for want, step := range map[string]preparer{
		"notch(rate=250)":        dsp.Notch{Width: 2},
		"between 0 and 40 Hz":    dsp.Notch{Width: 2, Rate: 80},
		"from 59.5 to 60.5 Hz":   dsp.Bank{Centres: [8]float64{60}, Width: 1, Rate: 100},
		"needs frequencies":      dsp.Bank{Width: 1, Rate: 100},
		"there is no channel 3":  dsp.Reference{To: 3},
		"windows of 100 time":    dsp.Peaks{Hi: 45, Resolution: 1, Rate: 100},
		"between 0 and 20 Hz":    dsp.Peaks{Hi: 45, Resolution: 1, Rate: 40},
		"baseline(rate=250)":     dsp.Baseline{To: 0.1},
		"it lasts 0.5 s":         dsp.Baseline{To: 0.6, Rate: 100},
		"and hold a time sample": dsp.Baseline{From: 0.2, To: 0.1, Rate: 100},
	} {
		_, err := step.Apply(x)
		Refuses(t, err, want)
	}
	_, err := dsp.Reference{}.Apply(nd.Real(x.Re))
	Refuses(t, err, "one channel")
}

func TestAClickHasFadedAtAFiltersReach(t *testing.T) {
	const rate, length = 200, 8001
	click := nd.Array{Shape: []int{length}, Re: make([]float64, length), Rate: rate}
	click.Re[length/2] = 1
	for _, filter := range []interface {
		preparer
		Reach(rate float64) (before, after int)
	}{
		dsp.Bandpass{Lo: 8, Hi: 30},
		dsp.Bandpass{Lo: 0.5, Hi: 40, Order: 1}, // whose poles are real
		dsp.Bank{Centres: [8]float64{20, 30}, Width: 1, Order: 2},
		dsp.Notch{Width: 2},
	} {
		answer := Must(filter.Apply(click)).Re[length/2 : length]
		_, reach := filter.Reach(rate)
		peak := linalg.MaxAbs(answer[1:])
		beyond, nearer := linalg.MaxAbs(answer[reach:])/peak, linalg.MaxAbs(answer[reach/4:])/peak
		if beyond > 3e-3 || nearer < 1e-3 || math.IsNaN(beyond) {
			t.Errorf("%+v reaches %d, and leaves %g beyond that and %g beyond a quarter", filter, reach, beyond, nearer)
		}
		if before, after := filter.Reach(0); before != 0 || after != 0 {
			t.Errorf("%+v has a reach with no rate", filter)
		}
	}
}

func TestOnlyOddSignalsAreChanged(t *testing.T) {
	bounds := dsp.Duration{Least: 4, Most: 5}
	Close(t, "short", Must(bounds.Apply(nd.Real([]float64{0, 4}))).Re, []float64{0, 1, 3, 4}, 1e-12)
	Within(t, "long", float64(Must(bounds.Apply(nd.Real(make([]float64, 9)))).Length()), 5, 0)
	usual := nd.Real([]float64{3, 1, 2, 7})
	Close(t, "usual", Must(dsp.Dither(Must(bounds.Apply(usual)))).Re, usual.Re, 0)
	flat := []float64{5, 5, 5}
	dithered := Must(dsp.Dither(nd.Real(flat))).Re
	Close(t, "dithered", dithered, flat, 1e-6)
	if dithered[0] == dithered[1] {
		t.Error("it is still flat")
	}
}

func TestARelativeEnvelopeKeepsTheRiseAndLosesTheGain(t *testing.T) {
	for _, gain := range []float64{1e-200, 1, 1e200} {
		x := make([]float64, 80)
		for i := range x {
			x[i] = gain * []float64{1, -1}[i%2] * []float64{1, math.E}[i/40]
		}
		got := Must(dsp.Envelope{Steps: 4, Relative: true}.Apply(nd.Real(x))).Re
		Close(t, "the rise and the sum", []float64{got[3] - got[0], linalg.Total(got)}, []float64{1, 0}, 1e-9)
	}
}

func TestAnEnvelopeKeepsAChannelInSmallUnits(t *testing.T) {
	got := Must(dsp.Envelope{Steps: 1}.Apply(nd.Real([]float64{1e3, -1e3, 1e-9, -1e-9, 5, 5}, 3, 2))).Re
	Close(t, "loud, faint and flat", got, []float64{math.Log(1e3), math.Log(1e-9), math.Log(1e-15)}, 1e-9)
}

func TestAFlatSignalHasAnEnvelopeAndNoPeaks(t *testing.T) {
	flat := nd.Real(slices.Repeat([]float64{0.1}, 64))
	Must(0, Must(dsp.Envelope{Steps: 2}.Apply(flat)).Check())
	Close(t, "peaks", Must(dsp.Peaks{Lo: 3, Hi: 4, Resolution: 1, Rate: 32}.Apply(flat)).Re, []float64{1, 1}, 0)
}
