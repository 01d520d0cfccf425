package teach

import (
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// levels are the shades of a map, from 0 to 255, with its bottom row first.
type levels struct {
	Rows   int    `json:"rows"`
	Cols   int    `json:"cols"`
	Shades []byte `json:"shades"`
}

// highest lays one axis against another, with the highest value or magnitude along all the rest.
func highest(a nd.Array, up, across int) *nd.Matrix {
	const mostRows = 128
	rows, cols := int64(a.Shape[up]), int64(a.Shape[across])
	rowStride, _ := nd.Count(a.Shape[up+1:]...) // these are parts of a sound shape
	colStride, _ := nd.Count(a.Shape[across+1:]...)
	m := nd.NewMatrix(int(min(rows, mostRows)), int(min(cols, 2*pictureWidth)))
	m.Data = slices.Repeat([]float64{math.Inf(-1)}, len(m.Data))
	for i, v := range a.Re {
		if a.IsComplex() {
			v = math.Sqrt(v*v + a.Im[i]*a.Im[i])
		}
		row := int(int64(i/rowStride) % rows * int64(m.Rows) / rows)
		col := int(int64(i/colStride) % cols * int64(m.Cols) / cols)
		m.Set(row, col, max(m.At(row, col), v))
	}
	return m
}

// inDecibels shades magnitudes from the noise up. The scale has a least span, so that noise alone stays dark.
func inDecibels(m *nd.Matrix) *levels {
	const leastSpan, widestSpan, tiny = 25, 55, 1e-30
	for i, v := range m.Data {
		m.Data[i] = 20 * math.Log10(max(v, tiny))
	}
	peak := slices.Max(m.Data)
	floor := max(linalg.Median(m.Data), peak-widestSpan)
	return shaded(m, floor, max(peak, floor+leastSpan))
}

// aboveUsual shades how far each value is from the median of its row, so that only what changes shows.
func aboveUsual(m *nd.Matrix) *levels {
	const leastSpan = 12 // times the median departure
	for r := range m.Rows {
		row := m.Row(r)
		usual := linalg.Median(row)
		for c := range row {
			row[c] = math.Abs(row[c] - usual)
		}
	}
	return shaded(m, 0, max(slices.Max(m.Data), leastSpan*linalg.Median(m.Data)))
}

func stretched(m *nd.Matrix) *levels { return shaded(m, slices.Min(m.Data), slices.Max(m.Data)) }

// upsideDown suits a picture, whose first row is its top.
func upsideDown(m *nd.Matrix) *nd.Matrix {
	rows := nd.Range(m.Rows)
	slices.Reverse(rows)
	return m.Pick(rows, nd.Range(m.Cols))
}

func shaded(m *nd.Matrix, darkest, brightest float64) *levels {
	l := &levels{Rows: m.Rows, Cols: m.Cols, Shades: make([]byte, len(m.Data))}
	for i, v := range m.Data {
		if share := (v - darkest) / (brightest - darkest); share > 0 {
			l.Shades[i] = byte(255 * min(share, 1))
		}
	}
	return l
}
