package modelfile

import (
	"archive/zip"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// A Writer adds named arrays to one folder of a model file. After its first error it does nothing.
type Writer struct {
	zip    *zip.Writer
	folder string
	err    *error
}

// In returns the Writer of a subfolder.
func (w *Writer) In(name string) *Writer { return &Writer{w.zip, w.folder + name + "/", w.err} }

// Fail records an error, unless it is nil or there is one already.
func (w *Writer) Fail(err error) {
	if *w.err == nil {
		*w.err = err
	}
}

// Every member has this date, so that equal models are equal files.
var fixedDate = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func (w *Writer) file(name string, write func(io.Writer) error) {
	if *w.err != nil {
		return
	}
	out, err := w.zip.CreateHeader(&zip.FileHeader{Name: w.folder + name, Method: zip.Store, Modified: fixedDate})
	if err == nil {
		err = write(out)
	}
	w.Fail(err)
}

// Array writes real numbers in the narrowest type that loses nothing: int8, int16, float32 or float64.
func (w *Writer) Array(name string, a nd.Array) {
	w.file(name+".npy", func(out io.Writer) error {
		if _, err := nd.Count(a.Shape...); err != nil { // it could not be read back
			return fmt.Errorf("the model is too large to save: %w; reduce the samples with pca or resize", err)
		}
		if nd.FirstNonFinite(a.Re) >= 0 {
			return fmt.Errorf("the fit overflowed in %s%s; scale the values nearer to 1", w.folder, name)
		}
		largest, isWhole := linalg.MaxAbs(a.Re), linalg.AreWhole(a.Re)
		switch {
		case isWhole && largest <= math.MaxInt8:
			return npy.WriteInts(out, a.Shape, converted[int8](a.Re))
		case isWhole && largest <= math.MaxInt16:
			return npy.WriteInts(out, a.Shape, converted[int16](a.Re))
		case linalg.FitsSingle(a.Re):
			return npy.Write(out, a, npy.Single)
		}
		return npy.Write(out, a, npy.Double)
	})
}

func converted[To int8 | int16 | int32, From int | float64](values []From) []To {
	narrow := make([]To, len(values))
	for i, v := range values {
		narrow[i] = To(v)
	}
	return narrow
}

// Matrix is Array for a matrix.
func (w *Writer) Matrix(name string, m *nd.Matrix) { w.Array(name, m.Array()) }

// Floats is Array for a vector.
func (w *Writer) Floats(name string, values []float64) { w.Array(name, nd.Real(values)) }

// Number is Array for one number.
func (w *Writer) Number(name string, value float64) { w.Floats(name, []float64{value}) }

// Ints writes counts or places, as int32.
func (w *Writer) Ints(name string, values []int) {
	w.file(name+".npy", func(out io.Writer) error {
		return npy.WriteInts(out, []int{len(values)}, converted[int32](values))
	})
}

// Bytes writes a vector of uint8.
func (w *Writer) Bytes(name string, values []byte) {
	w.file(name+".npy", func(out io.Writer) error { return npy.WriteBytes(out, values) })
}
