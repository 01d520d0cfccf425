package dsp

import (
	"fmt"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/nd"
)

// STFT is the short-time Fourier transform, frequency x time:
//
//	X[f][t] = Σ_n w[n] x[t·Hop + n] exp(−2πi f n / Size)
//
// w is the periodic Hann window, and the signal is not padded. Complex input
// gives Size rows that ascend from the most negative frequency, with zero at
// row Size/2. Real input gives the Size/2 + 1 rows from zero upwards.
type STFT struct {
	Window, Hop int
	Size        int // of each transform, if more than Window
}

// Magnitude returns sqrt(Σ_channels |X|²).
func (s STFT) Magnitude(a nd.Array) (nd.Array, error) {
	a, err := AlongTime(a)
	if err != nil {
		return a, err
	}
	bins, steps, err := s.shape(a)
	if err != nil {
		return a, err
	}
	power := nd.NewMatrix(steps, bins)
	err = s.each(a, bins, steps, func(t int, re, im []float64) {
		row := power.Row(t)
		for f := range row {
			row[f] += re[f]*re[f] + im[f]*im[f]
		}
	})
	f64.Sqrt(power.Data, power.Data)
	return s.spectrogram(power.T(), a.Rate), err
}

// Complex returns Σ_channels X.
func (s STFT) Complex(a nd.Array) (nd.Array, error) {
	a, err := AlongTime(a)
	if err != nil {
		return a, err
	}
	bins, steps, err := s.shape(a)
	if err != nil {
		return a, err
	}
	sumRe, sumIm := nd.NewMatrix(steps, bins), nd.NewMatrix(steps, bins)
	err = s.each(a, bins, steps, func(t int, re, im []float64) {
		f64.Add(sumRe.Row(t), sumRe.Row(t), re)
		f64.Add(sumIm.Row(t), sumIm.Row(t), im)
	})
	out := s.spectrogram(sumRe.T(), a.Rate)
	out.Im = sumIm.T().Data
	return out, err
}

// spectrogram gives its axes and its rate to a matrix of frequency x time.
func (s STFT) spectrogram(m *nd.Matrix, signalRate float64) nd.Array {
	out := m.Array().WithRoles(nd.Doppler, nd.Time)
	out.Rate = signalRate / float64(s.Hop)
	return out
}

func (s STFT) shape(a nd.Array) (bins, steps int, err error) {
	_, _, length := a.Dims()
	switch {
	case s.Window < 2 || s.Hop < 1:
		return 0, 0, fmt.Errorf("the window must be at least 2 and the hop at least 1, not %d and %d", s.Window, s.Hop)
	case len(a.Shape) > 2:
		return 0, 0, fmt.Errorf("it is %s, and a signal is a vector or a matrix", a)
	case length < s.Window:
		return 0, 0, fmt.Errorf("it has %d time samples, fewer than the window of %d%s", length, s.Window, transposeHint(a))
	}
	bins, steps = max(s.Size, s.Window), 1+(length-s.Window)/s.Hop
	if !a.IsComplex() {
		bins = bins/2 + 1
	}
	_, err = nd.Count(bins, steps)
	return bins, steps, err
}

// each calls f with the ascending spectrum of every channel at every step.
func (s STFT) each(a nd.Array, bins, steps int, f func(t int, re, im []float64)) error {
	size := max(s.Size, s.Window)
	plan, err := f64.NewDFTPlan(size)
	if err != nil {
		return err
	}
	window := hann(s.Window)
	// The negative frequencies come out last, and are copied to the space in front.
	negative := 0
	if a.IsComplex() {
		negative = size / 2
	}
	re, im := make([]float64, negative+size), make([]float64, negative+size)
	_, channels, length := a.Dims()
	for t := range steps {
		for c := range channels {
			start := c*length + t*s.Hop
			clear(re)
			clear(im)
			f64.Mul(re[negative:][:s.Window], window, a.Re[start:][:s.Window])
			if a.IsComplex() {
				f64.Mul(im[negative:][:s.Window], window, a.Im[start:][:s.Window])
			}
			plan.Forward(re[negative:], im[negative:])
			copy(re, re[size:])
			copy(im, im[size:])
			f(t, re[:bins], im[:bins])
		}
	}
	return nil
}
