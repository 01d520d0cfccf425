package dsp

import (
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// HOG describes a picture by a histogram of gradient directions in each cell of a
// Rows x Cols grid. The grid stretches with the picture, so any size gives as many numbers.
type HOG struct{ Rows, Cols, Bins int }

// Apply turns a matrix into a vector of unit length, and frames into a matrix with such a column for each.
func (h HOG) Apply(a nd.Array) (nd.Array, error) {
	if err := checkReal(a); err != nil {
		return a, err
	}
	a, err := framesFirst(a)
	if err != nil {
		return a, err
	}
	frames, rows, cols := a.Dims()
	size, err := nd.Count(h.Rows, h.Cols, h.Bins)
	if err == nil {
		_, err = nd.Count(size, frames)
	}
	switch {
	case err != nil:
		return a, err
	case size == 0 || len(a.Shape) == 1 || len(a.Shape) > 3:
		return a, fmt.Errorf("it is %s, and a grid of %d x %d x %d needs a picture or frames", a, h.Rows, h.Cols, h.Bins)
	}
	out := nd.NewMatrix(frames, size)
	for f := range frames {
		h.vote(out.Row(f), &nd.Matrix{Rows: rows, Cols: cols, Data: a.Re[f*rows*cols:][:rows*cols]})
		h.normalise(out.Row(f))
	}
	if len(a.Shape) == 2 {
		return nd.Real(out.Data).WithRoles(nd.Column), nil
	}
	histograms := nd.Array{Shape: []int{size, frames}, Re: out.T().Data, Rate: a.Rate}
	return histograms.WithRoles(nd.Channel, nd.Time), nil
}

// vote shares each pixel's gradient between the two nearest directions, from 0 to π, and the four nearest cells.
func (h HOG) vote(histograms []float64, m *nd.Matrix) {
	between := func(i, pixels, cells int) (near [2]int, share [2]float64) {
		at := max(0, min((float64(i)+0.5)*float64(cells)/float64(pixels)-0.5, float64(cells-1)))
		whole, fraction := math.Modf(at)
		return [2]int{int(whole), min(int(whole)+1, cells-1)}, [2]float64{1 - fraction, fraction}
	}
	unit := 1 / max(linalg.MaxAbs(m.Data), 1e-300)
	line := make([]float64, h.Cols*h.Bins)
	for r := range m.Rows {
		above, row, below := m.Row(max(r-1, 0)), m.Row(r), m.Row(min(r+1, m.Rows-1))
		clear(line)
		for c := range row {
			dx, dy := (row[min(c+1, m.Cols-1)]-row[max(c-1, 0)])*unit, (below[c]-above[c])*unit
			if dx == 0 && dy == 0 {
				continue
			}
			bin, fraction := math.Modf((math.Atan2(dy, dx)/math.Pi + 1) * float64(h.Bins))
			near, share := between(c, m.Cols, h.Cols)
			for k, cell := range near {
				strength := share[k] * math.Sqrt(dx*dx+dy*dy)
				line[cell*h.Bins+int(bin)%h.Bins] += strength * (1 - fraction)
				line[cell*h.Bins+(int(bin)+1)%h.Bins] += strength * fraction
			}
		}
		near, share := between(r, m.Rows, h.Rows)
		for k, cell := range near {
			simd.Axpy(share[k], line, histograms[cell*len(line):])
		}
	}
}

// normalise divides each cell by the root of its own energy plus the mean, which
// evens out contrast without raising empty cells, and then makes the whole a unit vector.
func (h HOG) normalise(histograms []float64) {
	mean := simd.Dot(histograms, histograms) / float64(h.Rows*h.Cols)
	if mean == 0 {
		return
	}
	for cell := range slices.Chunk(histograms, h.Bins) {
		simd.Scale(1/math.Sqrt(simd.Dot(cell, cell)+0.1*mean), cell)
	}
	simd.Scale(1/linalg.Norm(histograms), histograms)
}

// Equalize replaces each value by the share of its picture that is at or below it.
func Equalize(a nd.Array) (nd.Array, error) {
	if err := checkReal(a); err != nil {
		return a, err
	}
	a, err := framesFirst(a)
	if err != nil {
		return a, err
	}
	_, rows, cols := a.Dims()
	return a.Map(a.Shape, func(x []float64) (out []float64) {
		for picture := range slices.Chunk(x, rows*cols) {
			sorted := slices.Sorted(slices.Values(picture))
			for _, v := range picture {
				above, _ := slices.BinarySearch(sorted, math.Nextafter(v, math.Inf(1)))
				out = append(out, float64(above)/float64(len(sorted)))
			}
		}
		return out
	}), nil
}
