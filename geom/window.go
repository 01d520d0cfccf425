package geom

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
)

// A Window is a shape to which vectors are padded or cropped about their centres.
type Window []int

// WindowOf returns the smallest window that holds all the vectors.
func WindowOf(vectors []*Vector) (Window, error) {
	var shapes [][]int
	for i, v := range vectors {
		if i == 0 || !slices.Equal(v.shape, vectors[i-1].shape) {
			shapes = append(shapes, v.shape)
		}
	}
	return WindowAround(shapes)
}

// WindowAround returns the smallest window that holds all the shapes. Along an axis
// where they differ it is rounded up to even, as in Mason, Mhaskar and Guo.
func WindowAround(shapes [][]int) (Window, error) {
	if len(shapes) == 0 {
		return nil, errors.New("there are no vectors")
	}
	w := Window(slices.Clone(shapes[0]))
	for _, shape := range shapes {
		if err := w.checkAxes(shape); err != nil {
			return nil, err
		}
		for axis, n := range shape {
			if n != shapes[0][axis] {
				n = max(n, w[axis])
				w[axis] = n + n%2
			}
		}
	}
	_, err := nd.Count(w...)
	return w, err
}

// CheckAxes reports a vector that has another number of axes than the window.
func (w Window) CheckAxes(vectors ...*Vector) error {
	for _, v := range vectors {
		if err := w.checkAxes(v.shape); err != nil {
			return err
		}
	}
	return nil
}

func (w Window) checkAxes(shape []int) error {
	if len(shape) != len(w) {
		return fmt.Errorf("a sample of %s cannot be compared with one of %s", nd.ShapeText(shape), nd.ShapeText(w))
	}
	return nil
}

// Size returns the number of entries in the window.
func (w Window) Size() int { return w.lines() * w.width() }

func (w Window) width() int { return w[len(w)-1] }

func (w Window) lines() int {
	frames, rows, _ := nd.Array{Shape: w}.Dims()
	return frames * rows
}

// margin is where n entries start among size, and is negative if they overhang.
// The margins of nested windows add up, so no window changes how two vectors align.
func margin(size, n int) int { return (size+1)/2 - (n+1)/2 }

// lineOf returns which line of v lies on a line of the window, if any does.
func (w Window) lineOf(v *Vector, line int) (int, bool) {
	own, stride := 0, 1
	for axis := len(w) - 2; axis >= 0; axis-- {
		at := line%w[axis] - margin(w[axis], v.shape[axis])
		if at < 0 || at >= v.shape[axis] {
			return 0, false
		}
		own += at * stride
		stride *= v.shape[axis]
		line /= w[axis]
	}
	return own, true
}

// write copies v, as seen from the window's given line on, over zeros in dst.
func (w Window) write(v *Vector, line int, dst []float64) {
	width := w.width()
	if w.isFilledBy(v) {
		v.writeDense(line*width, dst)
		return
	}
	left := margin(width, v.width())
	for ; len(dst) > 0; line, dst = line+1, dst[width:] {
		switch i, ok := w.lineOf(v, line); {
		case !ok:
		case v.width() <= width:
			v.writeLine(i, dst[left:width])
		default:
			whole := make([]float64, v.width())
			v.writeLine(i, whole)
			copy(dst[:width], whole[-left:])
		}
	}
}

// Fill returns v padded or cropped to the window, which must have as many axes.
func (w Window) Fill(v *Vector) nd.Array {
	values := make([]float64, w.Size())
	w.write(v, 0, values)
	return nd.Real(values, slices.Clone(w)...)
}

// FillInto is Fill into dst, which has the window's size.
func (w Window) FillInto(dst []float64, v *Vector) { w.overwrite(v, 0, dst) }

// overwrite is write for a dst that may hold anything.
func (w Window) overwrite(v *Vector, line int, dst []float64) {
	if !w.isFilledBy(v) {
		clear(dst)
	}
	w.write(v, line, dst)
}

func (w Window) isFilledBy(v *Vector) bool { return v.mask == nil && slices.Equal(v.shape, w) }

// FillSingle is Fill into dst, in single precision, times gain.
func (w Window) FillSingle(dst []float32, v *Vector, gain float64) {
	line := make([]float64, w.width())
	for i := range w.lines() {
		w.overwrite(v, i, line)
		for j, x := range line {
			dst[i*len(line)+j] = float32(gain * x)
		}
	}
}

// Rows returns a matrix with each vector, filled to the window, in a row.
func (w Window) Rows(vectors []*Vector) *nd.Matrix {
	m := nd.NewMatrix(len(vectors), w.Size())
	for i, v := range vectors {
		w.write(v, 0, m.Row(i))
	}
	return m
}

// Pad is Fill for an array, which may be complex.
func (w Window) Pad(a nd.Array) nd.Array {
	if slices.Equal(a.Shape, w) {
		return a
	}
	return a.Map(slices.Clone(w), func(part []float64) []float64 { return w.Fill(denseVector(a.Shape, part)).Re })
}

// Crop cuts off what lies outside the window. If nothing does, it returns v itself.
func (w Window) Crop(v *Vector) (*Vector, error) {
	if err := w.checkAxes(v.shape); err != nil {
		return nil, err
	}
	inside := make(Window, len(w))
	for axis := range w {
		inside[axis] = min(w[axis], v.shape[axis])
	}
	if slices.Equal(inside, v.shape) {
		return v, nil
	}
	return NewVector(inside.Fill(v))
}

var stripScratch linalg.Scratch[float64]

// Strips walks the matrix whose rows are the vectors, filled to the window,
// without ever holding it whole. It calls f on each run of columns, from left to
// right. f may change the strip, but not keep it.
func (w Window) Strips(ctx context.Context, vectors []*Vector, f func(left int, strip *nd.Matrix) error) error {
	if err := w.CheckAxes(vectors...); err != nil {
		return err
	}
	const stripColumns = 1024
	step := min(max(1, stripColumns/w.width()), w.lines())
	buffer := stripScratch.Borrow(len(vectors), step*w.width())
	defer buffer.Return()
	for line := 0; line < w.lines(); line += step {
		cols := min(step, w.lines()-line) * w.width()
		strip := &nd.Matrix{Rows: len(vectors), Cols: cols, Data: buffer.Data[:len(vectors)*cols]}
		err := par.Ranges(ctx, len(vectors), 64, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				w.overwrite(vectors[i], line, strip.Row(i))
			}
		})
		if err == nil {
			err = f(line*w.width(), strip)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pack sets the bits of a binary vector that fits the window, one for each entry, in dst.
func (w Window) pack(v *Vector, dst []uint64) {
	for line := range w.lines() {
		i, ok := w.lineOf(v, line)
		if !ok {
			continue
		}
		at := line*w.width() + margin(w.width(), v.width())
		for k, word := range v.maskLine(i) {
			dst[at/64+k] |= word << (at % 64)
			if rest := word >> (64 - at%64); rest != 0 {
				dst[at/64+k+1] |= rest
			}
		}
	}
}
