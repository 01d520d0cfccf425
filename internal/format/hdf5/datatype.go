package hdf5

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
)

// Classes of datatype.
const (
	classInteger   = 0
	classFloat     = 1
	classString    = 3
	classBitField  = 4
	classCompound  = 6
	classReference = 7
	classEnum      = 8
	classVariable  = 9
	classArray     = 10
	classComplex   = 11
)

// maxElementSize is the most bytes in one value, such as a string.
const maxElementSize = 1 << 24

var (
	errTable  = unsupported{"table (a compound type)", "save each of its columns as an array"}
	errRagged = unsupported{"ragged array", "pad its rows with NaN to one length, or save a file for each"}
)

// A datatype is a number, perhaps complex, text or a reference.
type datatype struct {
	class   int64
	version int64
	flags   int64
	size    int64    // in bytes
	number  raw.Type // of a real number, or of each part of a complex one
	axes    []int    // of an array type, whose every element is a small array
}

func (t datatype) isComplex() bool { return t.class == classCompound || t.class == classComplex }
func (t datatype) isNumber() bool  { return t.number.Valid() }
func (t datatype) isReal() bool    { return t.isNumber() && !t.isComplex() }

// trim takes the padding from a string of fixed length.
func (t datatype) trim(text []byte) string {
	const spacePadded = 2
	text, _, _ = bytes.Cut(text, []byte{0})
	if t.flags&15 == spacePadded {
		text = bytes.TrimRight(text, " ")
	}
	return string(text)
}

// typeLead reads the fields that every datatype starts with.
func (c *cursor) typeLead() datatype {
	first := c.int(1)
	t := datatype{class: first & 15, version: first >> 4, flags: c.int(3), size: c.int(4)}
	c.require(t.size >= 1 && t.size <= maxElementSize)
	return t
}

func (c *cursor) datatype() datatype {
	const variableString = 1
	t := c.typeLead()
	switch t.class {
	case classInteger, classFloat, classBitField:
		t.number = c.number(t)
	case classString:
	case classReference:
		if t.size != 8 {
			c.fail(unsupported{"list of references to regions or to other files", savePlainly})
		}
	case classVariable:
		if t.flags&15 != variableString {
			c.fail(errRagged)
		}
		c.require(t.size == 16)
	case classEnum: // as h5py saves booleans
		t.number = c.number(c.typeLead())
		c.require(int64(t.number.Size) == t.size)
	case classComplex:
		const samePartsRectangular = 1
		t.number = c.number(c.typeLead())
		c.require(t.flags == samePartsRectangular && 2*int64(t.number.Size) == t.size)
	case classCompound:
		t.number = c.complexParts(t)
	case classArray:
		t.axes = c.arrayAxes(t)
		t.number = c.number(c.typeLead())
		c.require(raw.Fits(t.axes, t.number.Size, t.size) && int64(volume(t.axes)*t.number.Size) == t.size)
	default:
		c.fail(unsupported{fmt.Sprintf("datatype of class %d", t.class), savePlainly})
	}
	return t
}

// number reads the rest of a type that must be an integer or an IEEE floating-point number.
func (c *cursor) number(t datatype) raw.Type {
	const bigEndian, signed, vaxOrder = 0x01, 0x08, 0x40
	if t.class != classInteger && t.class != classFloat && t.class != classBitField {
		c.fail(unsupported{"nested type", savePlainly})
	}
	number := raw.Type{Kind: 'u', Size: int(t.size), BigEndian: t.flags&bigEndian != 0}
	offset, precision := c.int(2), c.int(2)
	usual := offset == 0 && precision == 8*t.size
	if t.class == classFloat {
		number.Kind = 'f'
		_, exponentBits, _ := c.int(1), c.int(1), c.int(6)
		ieeeExponentBits := map[int64]int64{2: 5, 4: 8, 8: 11}[t.size]
		usual = usual && exponentBits == ieeeExponentBits && t.flags&vaxOrder == 0
	} else if t.flags&signed != 0 && t.class == classInteger {
		number.Kind = 'i'
	} else {
		usual = offset == 0 // as for 12 bits in 16, whose spare bits are zero
	}
	if !usual || !number.Valid() {
		c.fail(unsupported{fmt.Sprintf("number of an unusual %d-bit type", precision), "save it as float64"})
	}
	return number
}

// complexParts accepts a compound of a real part and then an imaginary one, and returns the type of each.
func (c *cursor) complexParts(t datatype) (number raw.Type) {
	if members := t.flags & 0xffff; members != 2 {
		c.fail(errTable)
	}
	align, offsetSize := int64(8), int64(4)
	if t.version >= 3 {
		align, offsetSize = 1, bytesFor(t.size)
	}
	for part, names := range [][]string{{"r", "re", "real"}, {"i", "im", "imag"}} {
		name, offset := strings.ToLower(c.name(align)), c.int(offsetSize)
		if !slices.Contains(names, name) {
			c.fail(errTable)
		}
		if t.version == 1 {
			c.take(28) // the member's axes
		}
		member := c.typeLead()
		previous := number
		number = c.number(member)
		if 2*member.size != t.size || offset != int64(part)*member.size || part == 1 && number != previous {
			c.fail(errTable)
		}
	}
	return number
}

func (c *cursor) arrayAxes(t datatype) (axes []int) {
	rank := c.int(1)
	if t.version < 3 {
		c.take(3)
	}
	for range rank {
		axes = append(axes, int(min(c.int(4), math.MaxInt32)))
	}
	if t.version < 3 {
		c.take(4 * rank) // a permutation that was never used
	}
	return axes
}

// unlimited is the limit of an axis that may grow for ever.
const unlimited = -1

// dataspace returns a shape, and the length that each axis may grow to.
func (c *cursor) dataspace() (shape []int, limits []int64) {
	const hasLimits, nullSpace = 1, 2
	version, rank, flags, kind := c.int(1), c.int(1), c.int(1), c.int(1)
	if version == 1 {
		c.take(4)
	} else if kind == nullSpace {
		return []int{0}, []int64{0}
	}
	c.require(rank <= tree.MaxDepth)
	shape = []int{}
	for range rank {
		n := c.int(8)
		if n < 0 || n > math.MaxInt32 {
			c.fail(unsupported{fmt.Sprintf("data set with an axis of %d values", uint64(n)), saveInParts})
		}
		shape = append(shape, int(n))
		limits = append(limits, n)
	}
	if flags&hasLimits != 0 {
		for axis := range limits {
			limits[axis] = c.int(8)
		}
	}
	if c.err != nil {
		return nil, nil
	}
	return shape, limits
}

func volume(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}
