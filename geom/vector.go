package geom

import (
	"math/bits"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Vector is an array seen as a point of Euclidean space. It keeps its shape:
// vectors of different shapes are compared with their centres aligned and zeros
// all around, so nothing is ever stored padded.
//
// Zeros and ones take a bit each, and a mostly zero array keeps only its other values.
// Values that single precision holds exactly take half the room.
type Vector struct {
	shape   []int
	bytes   []int8 // the values of a vector from ByteVectors, whose wide part is empty
	squares int    // their sum of squares
	*wide
}

// wide holds the values of any other vector. It stands apart, as a model may hold very many short ones of bytes.
type wide struct {
	values  []float64 // all of them without a mask; with one, those it marks, or nil for ones
	singles []float32 // in place of values, where that loses nothing
	mask    []uint64  // each line (a run along the last axis) starts a new word
	starts  []int32   // where each line's values begin, if there are both
}

// NewVector makes a point of a real, finite array. It shares no memory with a.
func NewVector(a nd.Array) (*Vector, error) {
	if err := checkReal(a); err != nil {
		return nil, err
	}
	v := denseVector(slices.Clone(a.Shape), a.Re)
	const fewestForMask = 4096
	var mask []uint64
	marked, binary := len(a.Re), false
	if first := a.Re[0]; first == 0 || first == 1 || len(a.Re) > fewestForMask { // or else it is dense
		mask, marked, binary = markNonZero(a.Re, v.width())
	}
	switch {
	case binary:
		v.mask, v.values = mask, nil
	case marked < len(a.Re)/2 && len(a.Re) > fewestForMask:
		v.mask, v.values = mask, make([]float64, 0, marked)
		for line := range slices.Chunk(a.Re, v.width()) {
			v.starts = append(v.starts, int32(len(v.values)))
			for _, x := range line {
				if x != 0 {
					v.values = append(v.values, x)
				}
			}
		}
	}
	v = v.narrowed()
	if v.mask == nil {
		v.values = slices.Clone(v.values)
	}
	return v, nil
}

// denseVector wraps values as they are.
func denseVector(shape []int, values []float64) *Vector {
	return &Vector{shape: shape, wide: &wide{values: values}}
}

// narrowed moves v's values to singles if they all fit exactly, and returns v.
func (v *Vector) narrowed() *Vector {
	if len(v.values) > 0 && linalg.FitsSingle(v.values) {
		v.singles = make([]float32, len(v.values))
		simd.Convert(v.singles, v.values)
		v.values = nil
	}
	return v
}

// markNonZero sets a bit for each value but 0, and reports whether they were all 1.
func markNonZero(values []float64, width int) (mask []uint64, marked int, binary bool) {
	mask, binary = make([]uint64, 0, len(values)/width*wordsFor(width)), true
	for ; len(values) > 0; values = values[width:] {
		for at := 0; at < width; at += 64 {
			word, ones := simd.Classify(values[at:min(at+64, width)])
			mask, marked, binary = append(mask, word), marked+bits.OnesCount64(word), binary && word == ones
		}
	}
	return mask, marked, binary
}

func wordsFor(width int) int { return (width + 63) / 64 }

func (v *Vector) width() int     { return v.shape[len(v.shape)-1] }
func (v *Vector) isBinary() bool { return v.values == nil && v.singles == nil && v.bytes == nil }

// Shape returns the shape of the array that v was made from.
func (v *Vector) Shape() []int { return slices.Clone(v.shape) }

// Bytes returns the memory that v's values take.
func (v *Vector) Bytes() int {
	return 8*(len(v.values)+len(v.mask)) + 4*(len(v.singles)+len(v.starts)) + len(v.bytes)
}

// Array returns a copy of the array that v was made from.
func (v *Vector) Array() nd.Array { return Window(v.shape).Fill(v) }

// maskLine returns the words of line i.
func (v *Vector) maskLine(i int) []uint64 {
	words := wordsFor(v.width())
	return v.mask[i*words:][:words]
}

// writeLine copies line i over zeros in dst.
func (v *Vector) writeLine(i int, dst []float64) {
	switch {
	case v.mask == nil:
		v.writeDense(i*v.width(), dst[:v.width()])
	case v.singles != nil:
		scatter(dst, v.maskLine(i), v.singles[v.starts[i]:])
	case v.values != nil:
		scatter(dst, v.maskLine(i), v.values[v.starts[i]:])
	default:
		scatter[float64](dst, v.maskLine(i), nil)
	}
}

// writeDense fills dst from an entry on, for a vector without a mask.
func (v *Vector) writeDense(from int, dst []float64) {
	switch {
	case v.singles != nil:
		simd.Convert(dst, v.singles[from:][:len(dst)])
	case v.bytes != nil:
		for i, b := range v.bytes[from:][:len(dst)] {
			dst[i] = byteValues[uint8(b)]
		}
	default:
		copy(dst, v.values[from:])
	}
}

// byteValues has the value of each signed byte. To look one up is quicker than to convert it.
var byteValues = func() (values [256]float64) {
	for b := range values {
		values[b] = float64(int8(b))
	}
	return values
}()

// scatter puts the values, or else ones, where the mask has its bits.
func scatter[T float32 | float64](dst []float64, mask []uint64, values []T) {
	for w, word := range mask {
		for ; word != 0; word &= word - 1 {
			x := 1.0
			if values != nil {
				x, values = float64(values[0]), values[1:]
			}
			dst[64*w+bits.TrailingZeros64(word)] = x
		}
	}
}
