// Package dsp prepares one recording at a time: signals become spectrograms,
// and spectrograms become clean pictures. Nothing here is fitted to data.
//
// Time runs along a vector, along the columns of a matrix, and along the first
// axis of frames. Values must be finite, as nd.Array.Check confirms.
package dsp

import (
	"fmt"
	"slices"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Transpose moves the last axis to the front. It swaps a matrix's rows and
// columns, and turns MATLAB's height x width x frames into frames.
func Transpose(a nd.Array) (nd.Array, error) {
	if err := a.CheckShape(); err != nil {
		return a, err
	}
	last := len(a.Shape) - 1
	out := a.Map(slices.Concat(a.Shape[last:], a.Shape[:last]), func(x []float64) []float64 {
		m := nd.Matrix{Rows: len(x) / a.Shape[last], Cols: a.Shape[last], Data: x}
		return m.T().Data
	})
	if last == 1 && a.Names != nil {
		out.Names, out.NamesColumns = a.Names, !a.NamesColumns
	}
	return out, nil
}

// IQ joins each pair of real channels, I then Q, into the complex channel I + iQ.
func IQ(a nd.Array) (nd.Array, error) {
	if err := a.CheckShape(); err != nil {
		return a, err
	}
	_, rows, cols := a.Dims()
	switch {
	case a.IsComplex():
		return a, fmt.Errorf("it is %s already", a)
	case len(a.Shape) != 2 || rows%2 != 0 || rows > cols:
		return a, fmt.Errorf("it is %s, and pairs of channels are needed in its rows%s", a, transposeHint(a))
	}
	out := nd.Array{Shape: []int{rows / 2, cols}, Rate: a.Rate}
	for r := 0; r < rows; r += 2 {
		out.Re = append(out.Re, a.Re[r*cols:][:cols]...)
		out.Im = append(out.Im, a.Re[(r+1)*cols:][:cols]...)
	}
	return out, nil
}

func transposeHint(a nd.Array) string {
	if len(a.Shape) == 2 && a.Shape[0] > a.Shape[1] {
		return "; if time runs down the rows, put transpose first"
	}
	return ""
}

// Center removes the mean over time: each channel's mean, or the mean frame.
// On radar returns this removes static clutter.
func Center(a nd.Array) (nd.Array, error) {
	if err := a.CheckShape(); err != nil {
		return a, err
	}
	frames, rows, cols := a.Dims()
	return a.Map(a.Shape, func(x []float64) []float64 {
		x = slices.Clone(x)
		if len(a.Shape) < 3 {
			for channel := range slices.Chunk(x, cols) {
				removeMean(channel)
			}
			return x
		}
		sum := make([]float64, rows*cols)
		for frame := range slices.Chunk(x, len(sum)) {
			simd.Axpy(1, frame, sum)
		}
		for frame := range slices.Chunk(x, len(sum)) {
			for i, s := range sum {
				frame[i] -= s / float64(frames)
			}
		}
		return x
	}), nil
}

// removeMean measures from the first value, so that a flat channel becomes exactly 0.
func removeMean(x []float64) {
	first, sum := x[0], 0.0
	for i := range x {
		x[i] -= first
		sum += x[i]
	}
	mean := sum / float64(len(x))
	for i := range x {
		x[i] -= mean
	}
}

func checkReal(a nd.Array) error {
	if err := a.CheckShape(); err != nil {
		return err
	}
	if a.IsComplex() {
		return fmt.Errorf("it is %s, and real values are needed; put db first", a)
	}
	return nil
}
