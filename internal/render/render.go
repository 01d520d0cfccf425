// Package render draws arrays as pictures.
package render

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/nd"
)

// Flatten lays a sample out as one real matrix: frames side by side, and complex values as magnitudes.
func Flatten(a nd.Array) *nd.Matrix {
	frames, rows, cols := a.Dims()
	m := nd.NewMatrix(rows, frames*cols)
	for i, v := range a.Re {
		if a.IsComplex() {
			v = math.Hypot(v, a.Im[i])
		}
		m.Set(i/cols%rows, i/(rows*cols)*cols+i%cols, v)
	}
	return m
}

// Grey draws a pixel for each entry. Values from 0 to 1 keep their level, and any others are stretched to that range.
func Grey(m *nd.Matrix) *image.Gray {
	lo, hi := slices.Min(m.Data), slices.Max(m.Data)
	if lo >= 0 && hi <= 1 {
		lo, hi = 0, 1
	}
	return &image.Gray{Pix: levels(m.Data, lo, hi), Stride: m.Cols, Rect: image.Rect(0, 0, m.Cols, m.Rows)}
}

func levels(values []float64, lo, hi float64) []uint8 {
	pix := make([]uint8, len(values))
	for i, v := range values {
		if hi > lo {
			pix[i] = uint8(255*(max(v, lo)-lo)/(hi-lo) + 0.5)
		}
	}
	return pix
}

// Thumbnail draws a sample small and in colour, for looking at: a few of its frames,
// a signal of few channels as lines, and a matrix with a very bright peak in decibels.
func Thumbnail(a nd.Array) image.Image {
	const width, height, mostFrames = 240, 160, 4
	if frames, _, _ := a.Dims(); frames > mostFrames {
		a = a.Map(append([]int{mostFrames}, a.Shape[1:]...), func(x []float64) (some []float64) {
			for f := range mostFrames {
				some = append(some, x[(2*f+1)*frames/(2*mostFrames)*(len(x)/frames):][:len(x)/frames]...)
			}
			return some
		})
	}
	m := Flatten(a)
	if m.Cols <= 8 && m.Rows > 8*m.Cols {
		m = m.T()
	}
	if m.Rows == 1 || m.Rows <= 8 && m.Cols > 8*m.Rows {
		return lines(m, width, height)
	}
	shown := m.Array()
	sorted := slices.Sorted(slices.Values(m.Data))
	if median := sorted[len(sorted)/2]; sorted[0] >= 0 && median > 0 && sorted[len(sorted)-1] > 20*median {
		shown, _ = dsp.TopDB(shown, 60) // its shape is sound, here and below
	}
	shown, _ = dsp.Resize(shown, 0, min(m.Rows, height), min(m.Cols, width))
	lo := slices.Min(shown.Re)
	if sorted[0] == dsp.Background { // which would squeeze all else into one colour
		lo = max(lo, -60)
	}
	return &image.Paletted{Pix: levels(shown.Re, lo, slices.Max(shown.Re)), Stride: shown.Shape[1], Rect: image.Rect(0, 0, shown.Shape[1], shown.Shape[0]), Palette: heat}
}

// lines draws each row as a trace in a band of its own.
func lines(m *nd.Matrix, width, height int) image.Image {
	img, band := image.NewPaletted(image.Rect(0, 0, width, height), heat), height/m.Rows
	for r := range m.Rows {
		row := levels(m.Row(r), slices.Min(m.Row(r)), slices.Max(m.Row(r)))
		for x := range width {
			span := row[x*len(row)/width : min(len(row), (x+1)*len(row)/width+1)]
			for y := int(slices.Min(span)) * (band - 3) / 255; y <= int(slices.Max(span))*(band-3)/255; y++ {
				img.SetColorIndex(x, (r+1)*band-2-y, 220)
			}
		}
	}
	return img
}

// heat runs from dark blue through green to yellow, growing lighter all the way.
var heat = func() (p color.Palette) {
	stops := [][3]float64{{20, 18, 52}, {48, 78, 138}, {34, 144, 140}, {110, 200, 98}, {252, 234, 70}}
	for i := range 256 {
		at, share := math.Modf(float64(i) / 256 * float64(len(stops)-1))
		mix := func(c int) uint8 { return uint8((1-share)*stops[int(at)][c] + share*stops[int(at)+1][c]) }
		p = append(p, color.RGBA{mix(0), mix(1), mix(2), 255})
	}
	return p
}()
