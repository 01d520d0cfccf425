package pipe

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// A writer adds named arrays to a folder of a model file. It keeps its first error.
type writer struct {
	zip    *zip.Writer
	folder string
	err    *error
}

func (w *writer) in(format string, a ...any) *writer {
	return &writer{w.zip, w.folder + fmt.Sprintf(format, a...) + "/", w.err}
}

func (w *writer) file(name string, write func(io.Writer) error) {
	if *w.err != nil {
		return
	}
	// The date is fixed, so equal models are equal files.
	out, err := w.zip.CreateHeader(&zip.FileHeader{Name: w.folder + name, Method: zip.Store, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)})
	if err == nil {
		err = write(out)
	}
	*w.err = err
}

func (w *writer) array(name string, a nd.Array) {
	w.file(name+".npy", func(out io.Writer) error {
		if _, err := nd.Count(a.Shape...); err != nil { // it could not be read back
			return fmt.Errorf("the model is too large to save: %w; reduce the samples with pca or resize", err)
		}
		if nd.FirstNonFinite(a.Re) >= 0 {
			return fmt.Errorf("the fit overflowed in %s%s; scale the values nearer to 1", w.folder, name)
		}
		if !linalg.FitsSingle(a.Re) {
			return npy.Write(out, a, npy.Double)
		}
		return npy.Write(out, a, npy.Single) // which loses nothing
	})
}

func (w *writer) bytes(name string, values []byte) {
	w.file(name+".npy", func(out io.Writer) error { return npy.WriteBytes(out, values) })
}

func (w *writer) matrix(name string, m *nd.Matrix)     { w.array(name, m.Array()) }
func (w *writer) floats(name string, values []float64) { w.array(name, nd.Real(values)) }
func (w *writer) number(name string, value float64)    { w.floats(name, []float64{value}) }
func (w *writer) ints(name string, values []int)       { w.floats(name, asFloats(values)) }

func asFloats(values []int) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = float64(v)
	}
	return out
}

// A reader takes named arrays from a folder of a model file, and checks their
// sizes. It keeps its first error, after which every array is empty.
type reader struct {
	root   *tree.Node
	folder string
	err    *error
}

const anySize = -1

func (r *reader) in(format string, a ...any) *reader {
	return &reader{r.root, r.folder + fmt.Sprintf(format, a...) + "/", r.err}
}

func (r *reader) ok() bool { return *r.err == nil }

func (r *reader) fail(err error) {
	if r.ok() && err != nil {
		*r.err = fmt.Errorf("%s: %w", r.folder, err)
	}
}

// require fails unless the condition holds, and reports whether all is well.
func (r *reader) require(condition bool) bool {
	if !condition {
		r.fail(errors.New("its arrays do not fit together"))
	}
	return r.ok()
}

func (r *reader) block(name string, shape ...int) *raw.Block {
	node := r.root.Field(r.folder + name)
	if node == nil || node.Block == nil {
		r.fail(fmt.Errorf("%s is missing", name))
		return nil
	}
	if !r.require(slices.EqualFunc(node.Shape, shape, func(got, want int) bool { return got == want || want == anySize })) {
		return nil
	}
	return node.Block
}

func (r *reader) array(name string, shape ...int) nd.Array {
	if b := r.block(name, shape...); b != nil {
		a, err := b.Read()
		if r.fail(err); r.require(!a.IsComplex() && nd.FirstNonFinite(a.Re) < 0) {
			return a
		}
	}
	return nd.Array{Shape: make([]int, len(shape))}
}

func (r *reader) bytes(name string) []byte {
	b := r.block(name, anySize)
	if b == nil {
		return nil
	}
	values := make([]byte, b.Shape[0])
	r.fail(raw.ReadAt(b.File, values, b.Re.Offset))
	return values
}

func (r *reader) floats(name string, n int) []float64 { return r.array(name, n).Re }

// matrix returns a matrix that is not empty, unless there is an error.
func (r *reader) matrix(name string, rows, cols int) *nd.Matrix {
	a := r.array(name, rows, cols)
	if !r.require(len(a.Re) > 0) {
		return &nd.Matrix{}
	}
	return &nd.Matrix{Rows: a.Shape[0], Cols: a.Shape[1], Data: a.Re}
}

func (r *reader) number(name string) float64 { return append(r.floats(name, 1), 0)[0] }

// ints returns whole numbers from 0 up.
func (r *reader) ints(name string, n int) []int { return r.asInts(r.floats(name, n)) }

func (r *reader) asInts(values []float64) []int {
	out := make([]int, len(values))
	for i, v := range values {
		if r.require(v >= 0 && v <= math.MaxInt32 && v == math.Trunc(v)) {
			out[i] = int(v)
		}
	}
	return out
}

// shape returns a shape that a sample could have.
func (r *reader) shape(name string) []int { return r.asShape(r.floats(name, anySize)) }

func (r *reader) asShape(values []float64) []int {
	shape := r.asInts(values)
	if count, _ := nd.Count(shape...); !r.require(count > 0 && len(shape) >= 1 && len(shape) <= 3) {
		return []int{1}
	}
	return shape
}
