package modelfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// A Reader takes named arrays from one folder of a model file, and checks their sizes.
// After its first error, every array that it gives is empty.
type Reader struct {
	arrays map[string]*raw.Block
	unread map[string]bool
	folder string
	err    *error
}

// AnySize stands for a size that the caller does not know.
const AnySize = -1

// In returns the Reader of a subfolder.
func (r *Reader) In(name string) *Reader {
	return &Reader{r.arrays, r.unread, r.folder + name + "/", r.err}
}

// Has reports whether the folder holds an array, where not every model has one.
func (r *Reader) Has(name string) bool { return r.arrays[r.folder+name] != nil }

// OK reports whether there has been no error.
func (r *Reader) OK() bool { return *r.err == nil }

// Fail records an error, unless it is nil or there is one already.
func (r *Reader) Fail(err error) {
	if r.OK() && err != nil {
		*r.err = fmt.Errorf("%s: %w", r.folder, err)
	}
}

// Require fails unless the condition holds, and then reports OK.
func (r *Reader) Require(condition bool) bool {
	if !condition {
		r.Fail(errors.New("its arrays do not fit together"))
	}
	return r.OK()
}

func (r *Reader) block(name string, shape ...int) *raw.Block {
	block := r.arrays[r.folder+name]
	if block == nil {
		r.Fail(fmt.Errorf("%s is missing", name))
		return nil
	}
	delete(r.unread, r.folder+name)
	fits := func(got, want int) bool { return got == want || want == AnySize }
	if !r.Require(slices.EqualFunc(block.Shape, shape, fits)) {
		return nil
	}
	return block
}

// Array returns finite real numbers of the given shape.
func (r *Reader) Array(name string, shape ...int) nd.Array {
	if block := r.block(name, shape...); block != nil {
		a, err := block.Read()
		r.Fail(err)
		if r.Require(!a.IsComplex() && nd.FirstNonFinite(a.Re) < 0) {
			return a
		}
	}
	return nd.Array{Shape: make([]int, len(shape))}
}

// Matrix returns a matrix that is not empty, unless there is an error.
func (r *Reader) Matrix(name string, rows, cols int) *nd.Matrix {
	a := r.Array(name, rows, cols)
	if !r.Require(len(a.Re) > 0) {
		return &nd.Matrix{}
	}
	return &nd.Matrix{Rows: a.Shape[0], Cols: a.Shape[1], Data: a.Re}
}

// Floats returns a vector of n numbers.
func (r *Reader) Floats(name string, n int) []float64 { return r.Array(name, n).Re }

// Number returns one number, or 0 after an error.
func (r *Reader) Number(name string) float64 {
	values := r.Floats(name, 1)
	if !r.OK() {
		return 0
	}
	return values[0]
}

// Ints returns n whole numbers from 0 up.
func (r *Reader) Ints(name string, n int) []int { return r.asInts(r.Floats(name, n)) }

func (r *Reader) asInts(values []float64) []int {
	out := make([]int, len(values))
	for i, v := range values {
		if r.Require(v >= 0 && v <= math.MaxInt32 && v == math.Trunc(v)) {
			out[i] = int(v)
		}
	}
	return out
}

// Shape returns a shape that a sample could have.
func (r *Reader) Shape(name string) []int { return r.AsShape(r.Floats(name, AnySize)) }

// AsShape is Shape for numbers that have been read already.
func (r *Reader) AsShape(values []float64) []int {
	shape := r.asInts(values)
	count, _ := nd.Count(shape...) // it is 0 past the limit
	if !r.Require(count > 0 && len(shape) >= 1 && len(shape) <= nd.MaxAxes) {
		return []int{1}
	}
	return shape
}

// Bytes returns a vector of uint8.
func (r *Reader) Bytes(name string) []byte {
	block := r.block(name, AnySize)
	if block == nil {
		return nil
	}
	values := make([]byte, block.Shape[0])
	r.Fail(raw.ReadAt(block.File, values, block.Re.Offset))
	return values
}

// ByteRows returns a matrix of int8 that is not empty, row after row, with the length of its rows.
func (r *Reader) ByteRows(name string, cols int) (values []int8, length int) {
	block := r.block(name, AnySize, cols)
	isBytes := func() bool { return block.Re.Type.Kind == 'i' && block.Re.Type.Size == 1 && !block.ColumnMajor }
	if block == nil || !r.Require(isBytes() && block.Shape[0] > 0 && block.Shape[1] > 0) {
		return nil, 1
	}
	values = make([]int8, block.Shape[0]*block.Shape[1])
	r.Fail(raw.ReadAt(block.File, unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)), block.Re.Offset))
	return values, block.Shape[1]
}
