// Package dsp prepares one recording at a time: signals become spectrograms,
// and spectrograms become clean pictures. Nothing here is fitted to data.
//
// Whatever works along time finds it by the roles of the array's axes and, but for Center,
// gives its result in the standard order.
// Values must be finite, as nd.Array.Check confirms.
package dsp

import (
	"fmt"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Transpose moves the last axis to the front. It swaps a matrix's rows and columns, and turns MATLAB's
// height x width x frames into frames. The axes keep their names, but not their roles, as it is meant
// for arrays whose roles were mistaken. nd.Array.MoveAxis keeps both.
func Transpose(a nd.Array) (nd.Array, error) {
	if err := a.CheckShape(); err != nil {
		return a, err
	}
	out := a.MoveAxis(len(a.Shape)-1, 0)
	if a.Axes == nil {
		return out, nil
	}
	return out.WithRoles(make([]nd.Role, len(a.Shape))...), nil
}

// Arrange puts the axes in the standard order, by their roles.
func Arrange(a nd.Array) (nd.Array, error) {
	if err := a.CheckShape(); err != nil {
		return a, err
	}
	return a.Standard(), nil
}

// AlongTime is Arrange for whatever needs time. An array that has none, such as a vector
// of features, is then taken to have it where the standard order does.
func AlongTime(a nd.Array) (nd.Array, error) {
	if a.TimeAxis() < 0 {
		a.Axes = nil
	}
	return Arrange(a)
}

// Tile makes frames of an array with more than three axes. At each time, its pictures stand one above another.
func Tile(a nd.Array) (nd.Array, error) {
	a, err := Arrange(a)
	if err != nil || len(a.Shape) <= 3 {
		return a, err
	}
	frames, cols := a.Shape[0], a.Shape[len(a.Shape)-1]
	a.Shape = []int{frames, len(a.Re) / frames / cols, cols}
	a.Axes = nd.AxesOf(nd.Time, nd.Row, nd.Column)
	return a, nil
}

// IQ joins each pair of real channels, I then Q, into the complex channel I + iQ.
func IQ(a nd.Array) (nd.Array, error) {
	a, err := Arrange(a)
	if err != nil {
		return a, err
	}
	_, rows, cols := a.Dims()
	switch {
	case a.IsComplex():
		return a, fmt.Errorf("it is %s already", a)
	case len(a.Shape) != 2 || rows%2 != 0 || rows > cols:
		return a, fmt.Errorf("it is %s, and pairs of channels are needed in its rows%s", a, transposeHint(a))
	}
	out := nd.Array{Shape: []int{rows / 2, cols}, Axes: nd.AxesOf(nd.Channel, nd.Time), Rate: a.Rate}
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
// On radar returns this removes static clutter. The axes stay in their order.
func Center(a nd.Array) (nd.Array, error) {
	arranged, err := AlongTime(a)
	if err != nil {
		return a, err
	}
	centred := centreArranged(arranged)
	undo := make([]int, len(a.Shape))
	for place, axis := range nd.StandardOrder(a.Roles()) {
		undo[axis] = place
	}
	return centred.Permute(undo), nil
}

func centreArranged(a nd.Array) nd.Array {
	frames := a.Length()
	return a.Map(a.Shape, func(x []float64) []float64 {
		x = slices.Clone(x)
		if a.TimeAxis() == len(a.Shape)-1 {
			for channel := range slices.Chunk(x, a.Length()) {
				RemoveMean(channel)
			}
			return x
		}
		sum := make([]float64, len(x)/frames)
		for frame := range slices.Chunk(x, len(sum)) {
			simd.Axpy(1, frame, sum)
		}
		for frame := range slices.Chunk(x, len(sum)) {
			for i, s := range sum {
				frame[i] -= s / float64(frames)
			}
		}
		return x
	})
}

// RemoveMean centres one channel in place. It measures from the first value, so that a flat channel becomes exactly 0.
func RemoveMean(x []float64) {
	f64.AddScalar(x, x, -x[0])
	f64.AddScalar(x, x, -f64.Sum(x)/float64(len(x)))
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

// realAlongTime is AlongTime for an array that must be real.
func realAlongTime(a nd.Array) (nd.Array, error) {
	if err := checkReal(a); err != nil {
		return a, err
	}
	return AlongTime(a)
}

// AsSignal is AlongTime for an array that must be one channel, or channels x time.
func AsSignal(a nd.Array) (nd.Array, error) {
	a, err := AlongTime(a)
	if err == nil && len(a.Shape) > 2 {
		err = fmt.Errorf("it is %s, and a signal is a vector or a matrix", a)
	}
	return a, err
}

// Channels returns a real signal with a row for each channel. It may share a's memory.
func Channels(a nd.Array) (*nd.Matrix, error) {
	if err := checkReal(a); err != nil {
		return nil, err
	}
	a, err := AsSignal(a)
	if err != nil {
		return nil, err
	}
	_, channels, length := a.Dims()
	return &nd.Matrix{Rows: channels, Cols: length, Data: a.Re}, nil
}

// framesFirst arranges an array of three or more axes, so that its last two are those of each picture.
// A matrix is one picture, and stays as it is.
func framesFirst(a nd.Array) (nd.Array, error) {
	if len(a.Shape) < 3 {
		return a, a.CheckShape()
	}
	return Arrange(a)
}
