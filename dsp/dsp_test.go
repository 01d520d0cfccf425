package dsp_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/subtend/subtend/dsp"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestYenAgreesWithScikitImage(t *testing.T) {
	var ref struct {
		Cases []struct {
			Name            string
			Values          []float64
			Threshold, Kept float64
		}
		Spectrogram struct {
			Magnitude, Binary, Unit Matrix
			Threshold               float64 `json:"threshold_db"`
		}
	}
	Reference(t, "yen", &ref)
	for _, c := range ref.Cases {
		Close(t, c.Name, []float64{dsp.YenThreshold(c.Values)}, []float64{c.Threshold}, 1e-12)
		kept := Must(dsp.YenBinary(nd.Real(c.Values))).Re
		Within(t, c.Name+" kept", float64(len(slices.DeleteFunc(kept, func(v float64) bool { return v == 0 }))), c.Kept, 0)
	}
	s := ref.Spectrogram
	db := Must(dsp.DB(s.Magnitude.Array()))
	Close(t, "threshold", []float64{dsp.YenThreshold(db.Re)}, []float64{s.Threshold}, 1e-12)
	Close(t, "binary", Must(dsp.YenBinary(db)).Re, s.Binary.Data, 0)
	Close(t, "unit", Must(dsp.YenUnit(db)).Re, s.Unit.Data, 1e-12)
}

func TestPreparationIgnoresGain(t *testing.T) {
	Property(t, 20, func(t *testing.T, rng *rand.Rand) {
		a := nd.Array{Shape: []int{20, 30}, Re: Noise(rng, 20, 30).Data, Im: Noise(rng, 20, 30).Data}
		gain := math.Pow(10, 400*rng.Float64()-200)
		loud := a.Map(a.Shape, func(x []float64) []float64 {
			x = slices.Clone(x)
			for i := range x {
				x[i] *= gain
			}
			return x
		})
		Close(t, "unit", Must(dsp.YenUnit(Must(dsp.DB(loud)))).Re, Must(dsp.YenUnit(Must(dsp.DB(a)))).Re, 1e-12)
	})
}

func TestDegenerateLevels(t *testing.T) {
	zeros, flat := nd.Real(make([]float64, 4)), nd.Real([]float64{3, 3, 3, 3})
	Close(t, "zeros in dB", Must(dsp.DB(nd.Real([]float64{0, 1e-13, 0.1, 1}))).Re, []float64{-240, -240, -20, 0}, 1e-15)
	Close(t, "top 30 dB", Must(dsp.TopDB(nd.Real([]float64{0, 0.1, 1}), 30)).Re, []float64{0, 10, 30}, 1e-14)
	for _, yen := range []func(nd.Array) (nd.Array, error){dsp.YenBinary, dsp.YenUnit} {
		Close(t, "silence", Must(yen(Must(dsp.DB(zeros)))).Re, zeros.Re, 0)
		Close(t, "constant", Must(yen(flat)).Re, zeros.Re, 0)
		Close(t, "constant in dB", Must(yen(Must(dsp.DB(flat)))).Re, zeros.Re, 0)
		Close(t, "one level and zeros", Must(yen(Must(dsp.DB(nd.Real([]float64{0, 5}))))).Re, []float64{0, 1}, 0)
	}
}

func TestSTFTAgreesWithTheDefinition(t *testing.T) {
	Property(t, 12, func(t *testing.T, rng *rand.Rand) {
		window, hop := []int{8, 9, 12, 32}[rng.IntN(4)], 1+rng.IntN(9)
		a, bins, shift := Noise(rng, 2, 70).Array(), window/2+1, 0
		if rng.IntN(2) == 0 {
			a.Im, bins, shift = Noise(rng, 2, 70).Data, window, window/2
		}
		var want []float64
		for f := range bins {
			for start := 0; start+window <= 70; start += hop {
				power := 0.0
				for c := range 2 {
					var sum complex128
					for n := range window {
						x, turn := complex(a.Re[c*70+start+n], 0), 2*math.Pi*float64(n)/float64(window)
						if a.IsComplex() {
							x += complex(0, a.Im[c*70+start+n])
						}
						sum += x * cmplx.Rect(0.5-0.5*math.Cos(turn), -turn*float64(f-shift))
					}
					power += real(sum * cmplx.Conj(sum))
				}
				want = append(want, math.Sqrt(power))
			}
		}
		Close(t, "spectrogram", Must(dsp.STFT{Window: window, Hop: hop}.Magnitude(a)).Re, want, 1e-12)
	})
}

func TestPaddedAndComplexSTFT(t *testing.T) {
	a := nd.Array{Shape: []int{90}, Re: Noise(Rand(1), 1, 90).Data, Im: Noise(Rand(2), 1, 90).Data}
	plain, padded := Must(dsp.STFT{Window: 16, Hop: 8}.Magnitude(a)), Must(dsp.STFT{Window: 16, Hop: 8, Size: 48}.Complex(a))
	for f := range 16 { // padding puts two more bins between each pair
		row := padded.Slice(3 * f)
		for i, want := range plain.Slice(f).Re {
			Within(t, "magnitude", math.Hypot(row.Re[i], row.Im[i]), want, 1e-12)
		}
	}
}

func TestShapeStages(t *testing.T) {
	m := nd.Real([]float64{1, 2, 3, 4, 5, 6, 7, 8}, 2, 4)
	iq := Must(dsp.IQ(m))
	for _, c := range []struct {
		name  string
		got   nd.Array
		shape []int
		want  []float64
	}{
		{"transpose", Must(dsp.Transpose(m)), []int{4, 2}, []float64{1, 5, 2, 6, 3, 7, 4, 8}},
		{"transpose frames", Must(dsp.Transpose(nd.Real(m.Re, 1, 4, 2))), []int{2, 1, 4}, []float64{1, 3, 5, 7, 2, 4, 6, 8}},
		{"iq", nd.Real(slices.Concat(iq.Re, iq.Im), iq.Shape...), []int{1, 4}, m.Re},
		{"center", Must(dsp.Center(m)), []int{2, 4}, []float64{-1.5, -.5, .5, 1.5, -1.5, -.5, .5, 1.5}},
		{"center frames", Must(dsp.Center(nd.Real(m.Re, 2, 2, 2))), []int{2, 2, 2}, []float64{-2, -2, -2, -2, 2, 2, 2, 2}},
		{"crop", Must(dsp.Crop(m, dsp.Box{Top: 1, Left: dsp.Centred, Cols: 2})), []int{1, 2}, []float64{6, 7}},
		{"shrink", Must(dsp.Resize(m, 0, 1, 0)), []int{1, 4}, []float64{3, 4, 5, 6}},
		{"stretch", Must(dsp.Resize(nd.Real([]float64{0, 4}), 0, 0, 4)), []int{4}, []float64{0, 1, 3, 4}},
		{"same size", Must(dsp.Resize(m, 0, 2, 4)), []int{2, 4}, m.Re},
	} {
		if !slices.Equal(c.got.Shape, c.shape) {
			t.Errorf("%s: shape %v, want %v", c.name, c.got.Shape, c.shape)
		}
		Close(t, c.name, c.got.Re, c.want, 1e-15)
	}
}

func TestRefusals(t *testing.T) {
	tall := nd.Real(make([]float64, 200), 100, 2)
	_, err := dsp.STFT{Window: 64, Hop: 16}.Magnitude(tall)
	Refuses(t, err, "put transpose first")
	_, err = dsp.IQ(tall)
	Refuses(t, err, "put transpose first")
	_, err = dsp.Log1p(nd.Real([]float64{0, -40}))
	Refuses(t, err, "-40 at position 2")
	_, err = dsp.YenBinary(nd.Complex([]complex128{1i}))
	Refuses(t, err, "put db first")
	_, err = dsp.Crop(tall, dsp.Box{Top: 100})
	Refuses(t, err, "outside")
	_, err = dsp.Resize(tall, 0, 1<<20, 1<<20)
	Refuses(t, err, "limit")
	_, err = dsp.DB(nd.Real([]float64{1}, 2, 2))
	Refuses(t, err, "do not fill")
}

// Tones on either side of zero Doppler both show, on an ascending axis.
func ExampleSTFT() {
	const rate = 800.0
	signal := make([]complex128, 256)
	for n := range signal {
		turn := 2 * math.Pi * 100 * float64(n) / rate
		signal[n] = cmplx.Rect(1, turn) + cmplx.Rect(0.1, -turn)
	}
	spectrogram, _ := dsp.STFT{Window: 64, Hop: 64}.Magnitude(nd.Complex(signal))
	db, _ := dsp.DB(spectrogram)
	for _, row := range []int{24, 40} {
		fmt.Printf("%+.0f Hz: %d dB\n", float64(row-32)*rate/64, int(math.Round(db.Slice(row).Re[0])))
	}
	// Output:
	// -100 Hz: -20 dB
	// +100 Hz: 0 dB
}
