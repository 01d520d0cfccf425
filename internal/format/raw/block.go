package raw

import (
	"errors"
	"io"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// ErrTruncated is the error for a file that ends before its header says it does.
var ErrTruncated = errors.New("the file is cut short")

// A Run is a sequence of real numbers in a file.
type Run struct {
	Offset int64
	Type   Type
}

// A Block is an array in a file. Whoever makes one has checked that it lies inside the file.
type Block struct {
	File        io.ReaderAt
	Shape       []int
	ColumnMajor bool
	Re          Run
	Im          *Run     // a separate run of imaginary parts
	Interleaved bool     // or one after each real part
	Packing     *Packing // of real numbers that are not stored as they are meant
}

// IsComplex reports whether the array has imaginary parts.
func (b Block) IsComplex() bool { return b.Interleaved || b.Im != nil }

// Read returns the whole array, row-major.
func (b Block) Read() (nd.Array, error) {
	count, err := nd.Count(b.Shape...)
	if err != nil {
		return nd.Array{}, err
	}
	a := nd.Array{Shape: b.Shape, Re: make([]float64, count)}
	if b.IsComplex() {
		a.Im = make([]float64, count)
	}
	read := func(r Run, part []float64) error { return r.read(b.File, part) }
	isTurned := b.ColumnMajor && len(b.Shape) == 2 && !b.Interleaved && count > 0
	if isTurned {
		read = func(r Run, part []float64) error { return r.readColumns(b.File, part, b.Shape[0]) }
	}
	if b.Interleaved {
		err = b.Re.read(b.File, a.Re, a.Im)
	} else if err = read(b.Re, a.Re); err == nil && b.Im != nil {
		err = read(*b.Im, a.Im)
	}
	if b.Packing != nil {
		b.Packing.unpack(a.Re)
	}
	if err != nil || !b.ColumnMajor || isTurned {
		return a, err
	}
	return FromColumnMajor(a), nil
}

// read deals the run's numbers out to the parts in turn.
func (r Run) read(file io.ReaderAt, parts ...[]float64) error {
	const chunk = 8192
	native := Type{Kind: 'f', Size: 8, BigEndian: cpu.IsBigEndian}
	if x := parts[0]; len(x) > 0 && len(parts) == 1 && r.Type == native { // nothing to decode
		return ReadAt(file, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 8*len(x)), r.Offset)
	}
	count, stride := len(parts[0]), r.Type.Size*len(parts)
	buffer := make([]byte, min(count, chunk)*stride)
	for at := 0; at < count; at += chunk {
		n := min(chunk, count-at)
		if err := ReadAt(file, buffer[:n*stride], r.Offset+int64(at)*int64(stride)); err != nil {
			return err
		}
		for k, part := range parts {
			r.Type.Decode(part[at:at+n], buffer[k*r.Type.Size:], stride)
		}
	}
	return nil
}

// readColumns fills a matrix of some rows from a run of its columns. It turns a strip of them
// at a time, while that is in the cache, and so needs no second matrix.
func (r Run) readColumns(file io.ReaderAt, matrix []float64, rows int) error {
	const stripValues, fewestColumns = 1 << 14, 8 // those fill a cache line of each row
	cols := len(matrix) / rows
	if rows == 1 || cols == 1 {
		return r.read(file, matrix)
	}
	width := min(cols, max(1, stripValues/rows/fewestColumns)*fewestColumns)
	buffer := make([]float64, rows*width)
	for first := 0; first < cols; first += width {
		strip := buffer[:rows*min(width, cols-first)]
		if err := r.read(file, strip); err != nil {
			return err
		}
		simd.Transpose(matrix[first:], strip, len(strip)/rows, rows, cols, rows)
		r.Offset += int64(len(strip)) * int64(r.Type.Size)
	}
	return nil
}

// ReadAt fills dst, or returns ErrTruncated.
func ReadAt(file io.ReaderAt, dst []byte, offset int64) error {
	n, err := file.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case err == io.EOF:
		return ErrTruncated
	}
	return err
}

// OuterAxis is the axis along which each entry is contiguous in the file.
func (b Block) OuterAxis() int {
	if b.ColumnMajor {
		return len(b.Shape) - 1
	}
	return 0
}

// Entry returns entry i along OuterAxis.
func (b Block) Entry(i int) Block {
	b.Shape = slices.Delete(slices.Clone(b.Shape), b.OuterAxis(), b.OuterAxis()+1)
	skipped := int64(i)
	for _, n := range b.Shape {
		skipped *= int64(n)
	}
	if b.Interleaved {
		skipped *= 2
	}
	b.Re.Offset += skipped * int64(b.Re.Type.Size)
	if b.Im != nil {
		b.Im = &Run{b.Im.Offset + skipped*int64(b.Im.Type.Size), b.Im.Type}
	}
	return b
}

// FromColumnMajor reorders values whose first axis varies fastest.
func FromColumnMajor(a nd.Array) nd.Array {
	if len(a.Re) == 0 {
		return a
	}
	return a.Map(a.Shape, func(x []float64) []float64 {
		// Bring each axis in turn from innermost to outermost of those still reversed.
		size := len(x)
		for _, n := range a.Shape {
			if n > 1 && n < size {
				for block := range slices.Chunk(x, size) {
					turned := (&nd.Matrix{Rows: size / n, Cols: n, Data: block}).T().Data
					if size == len(x) {
						x = turned
					} else {
						copy(block, turned)
					}
				}
			}
			size /= n
		}
		return x
	})
}

// Fits reports whether an array of the shape, at size bytes a value, lies within room bytes.
func Fits(shape []int, size int, room int64) bool {
	need := float64(size)
	for _, n := range shape {
		need *= float64(n)
	}
	return need <= float64(room) && !slices.ContainsFunc(shape, func(n int) bool { return n < 0 })
}
