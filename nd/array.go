// Package nd holds the two containers that the other packages share: Array for
// a sample, and Matrix for a table of numbers.
//
// Both are row-major and have public fields, so they wrap existing slices
// without a copy. No function in this module writes to an Array or a Matrix
// that it is given, and a result may share memory with an argument.
package nd

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/simd"
)

// MaxValues is the most values that one array may hold: 1 GiB of doubles.
const MaxValues = 1 << 27

// MaxAxes is the most axes that a sample may have.
const MaxAxes = 8

// An Array is one recording, real or complex: a vector, a matrix, frames, or something of more axes.
type Array struct {
	Shape []int
	Re    []float64
	Im    []float64 // nil for a real array
	// Axes, if set, describes each axis. See Roles for what is assumed without it.
	Axes []Axis
	Rate float64 // of the time axis, in time samples a second; 0 if unknown
	// Surroundings, if the array was cut from a longer recording, let a filter see more of that.
	Surroundings Surroundings `json:"-"`
}

// Real wraps values as a real array of the given shape, or as a vector without one.
func Real(values []float64, shape ...int) Array {
	if len(shape) == 0 {
		shape = []int{len(values)}
	}
	return Array{Shape: shape, Re: values}
}

// Complex copies values into a complex array of the given shape, or a vector without one.
func Complex(values []complex128, shape ...int) Array {
	a := Real(make([]float64, len(values)), shape...)
	a.Im = make([]float64, len(values))
	for i, v := range values {
		a.Re[i], a.Im[i] = real(v), imag(v)
	}
	return a
}

// Count returns the number of values in a shape, or an error past MaxValues.
func Count(shape ...int) (int, error) {
	count := 1.0
	for _, n := range shape {
		if n < 0 {
			return 0, fmt.Errorf("the shape %s has a negative size", ShapeText(shape))
		}
		count *= float64(n)
	}
	if !(count <= MaxValues) {
		return 0, fmt.Errorf("an array of %s is past the limit of %d values", ShapeText(shape), MaxValues)
	}
	return int(count), nil
}

// ShapeText writes a shape as "800 x 540".
func ShapeText(shape []int) string {
	if len(shape) == 0 {
		return "1"
	}
	parts := make([]string, len(shape))
	for i, n := range shape {
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, " x ")
}

// IsComplex reports whether the array has an imaginary part.
func (a Array) IsComplex() bool { return a.Im != nil }

// String describes the array, as in "a complex matrix of 800 x 540".
func (a Array) String() string {
	field := "real"
	if a.IsComplex() {
		field = "complex"
	}
	switch len(a.Shape) {
	case 1:
		return fmt.Sprintf("a %s vector of %d", field, a.Shape[0])
	case 2:
		return fmt.Sprintf("a %s matrix of %s", field, ShapeText(a.Shape))
	}
	return fmt.Sprintf("a %s array of %s", field, ShapeText(a.Shape))
}

// CheckShape reports why the array cannot be a sample, without reading its values.
func (a Array) CheckShape() error {
	count, err := Count(a.Shape...)
	switch {
	case err != nil:
		return err
	case len(a.Shape) == 0:
		return errors.New("it has no axes, and a sample has one or more")
	case len(a.Shape) > MaxAxes:
		return fmt.Errorf("it is %s, and a sample has at most %d axes", a, MaxAxes)
	case count == 0:
		return fmt.Errorf("it is empty (%s)", ShapeText(a.Shape))
	case len(a.Re) != count || a.IsComplex() && len(a.Im) != count:
		return fmt.Errorf("its values do not fill the shape %s", ShapeText(a.Shape))
	}
	if a.Axes != nil && len(a.Axes) != len(a.Shape) {
		return fmt.Errorf("it is %s, and %d axes are described", a, len(a.Axes))
	}
	for i, axis := range a.Axes {
		if axis.Names != nil && len(axis.Names) != a.Shape[i] {
			return fmt.Errorf("it is %s, with %d names", a, len(axis.Names))
		}
	}
	return nil
}

// Check is CheckShape, and also names the first NaN or infinity, counting from 1.
func (a Array) Check() error {
	if err := a.CheckShape(); err != nil {
		return err
	}
	for _, part := range [][]float64{a.Re, a.Im} {
		if i := FirstNonFinite(part); i >= 0 {
			return fmt.Errorf("%v at %s", part[i], a.Place(i))
		}
	}
	return nil
}

// FirstNonFinite returns the index of the first NaN or infinity, or -1.
func FirstNonFinite(values []float64) int {
	if simd.Dot(values, values) <= math.MaxFloat64 { // one quick pass clears ordinary data
		return -1
	}
	for i, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return i
		}
	}
	return -1
}

// Place names the position of Re[i] in words, counting from 1.
func (a Array) Place(i int) string {
	switch s := a.Shape; len(s) {
	case 2:
		return fmt.Sprintf("row %d, column %d", i/s[1]+1, i%s[1]+1)
	case 3:
		return fmt.Sprintf("frame %d, row %d, column %d", i/(s[1]*s[2])+1, i/s[2]%s[1]+1, i%s[2]+1)
	}
	return fmt.Sprintf("position %d", i+1)
}

// Slice returns entry i along the first axis, which must exist. It shares a's memory.
func (a Array) Slice(i int) Array {
	size := len(a.Re) / a.Shape[0]
	out := Array{Shape: a.Shape[1:], Re: a.Re[i*size : (i+1)*size], Rate: a.Rate}
	if a.IsComplex() {
		out.Im = a.Im[i*size : (i+1)*size]
	}
	if a.Axes != nil {
		out.Axes = a.Axes[1:]
	}
	return out
}

// Map returns an array of the given shape whose real and imaginary parts are f of a's.
// If it has as many axes as a, they keep their roles, but not their names.
func (a Array) Map(shape []int, f func(part []float64) []float64) Array {
	out := Array{Shape: shape, Re: f(a.Re), Rate: a.Rate}
	if a.IsComplex() {
		out.Im = f(a.Im)
	}
	if len(a.Axes) == len(shape) {
		for _, axis := range a.Axes {
			out.Axes = append(out.Axes, Axis{Role: axis.Role})
		}
	}
	return out
}

// WithValues returns a real array with a's shape, axes and rate.
func (a Array) WithValues(values []float64) Array {
	a.Re, a.Im, a.Surroundings = values, nil, nil
	return a
}

// Clone returns a copy that shares no memory with a.
func (a Array) Clone() Array {
	a.Shape = slices.Clone(a.Shape)
	a.Re = slices.Clone(a.Re)
	a.Im = slices.Clone(a.Im)
	a.Axes = slices.Clone(a.Axes)
	for i, axis := range a.Axes {
		a.Axes[i].Names = slices.Clone(axis.Names)
	}
	return a
}

// Dims sees the array as matrices that follow one another: its last two axes are their rows and
// columns, and all the others count frames. A missing axis has the size 1.
func (a Array) Dims() (frames, rows, cols int) {
	switch n := len(a.Shape); n {
	case 0:
		return 1, 1, 1
	case 1:
		return 1, 1, a.Shape[0]
	default:
		return product(a.Shape[:n-2]), a.Shape[n-2], a.Shape[n-1]
	}
}
