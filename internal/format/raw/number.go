// Package raw reads numbers that lie in a file one after another. The readers of
// binary formats parse a header, and then describe their data in its terms.
package raw

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// A Type is how one real number is stored.
type Type struct {
	Kind      byte // 'f' for floating point, 'i' for signed, 'u' for unsigned
	Size      int  // in bytes
	BigEndian bool
}

// Valid reports whether Decode can read the type.
func (t Type) Valid() bool {
	if t.Kind == 'f' {
		return t.Size == 2 || t.Size == 4 || t.Size == 8
	}
	return (t.Kind == 'i' || t.Kind == 'u') && t.Size >= 1 && t.Size <= 8
}

func (t Type) String() string {
	return fmt.Sprint(map[byte]string{'f': "float", 'i': "int", 'u': "uint"}[t.Kind], 8*t.Size)
}

// Decode fills dst with numbers that start every stride bytes in src.
func (t Type) Decode(dst []float64, src []byte, stride int) {
	le := binary.LittleEndian
	switch t {
	case Type{Kind: 'f', Size: 8}:
		for i := range dst {
			dst[i] = math.Float64frombits(le.Uint64(src[i*stride:]))
		}
	case Type{Kind: 'f', Size: 4}:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(le.Uint32(src[i*stride:])))
		}
	case Type{Kind: 'i', Size: 2}:
		for i := range dst {
			dst[i] = float64(int16(le.Uint16(src[i*stride:])))
		}
	case Type{Kind: 'i', Size: 3}: // as BDF and studio WAV have
		for i := range dst {
			b := src[i*stride:][:3]
			dst[i] = float64(int32(b[0]) | int32(b[1])<<8 | int32(int8(b[2]))<<16)
		}
	case Type{Kind: 'i', Size: 4}:
		for i := range dst {
			dst[i] = float64(int32(le.Uint32(src[i*stride:])))
		}
	case Type{Kind: 'u', Size: 2}:
		for i := range dst {
			dst[i] = float64(le.Uint16(src[i*stride:]))
		}
	case Type{Kind: 'i', Size: 1}:
		for i := range dst {
			dst[i] = float64(int8(src[i*stride]))
		}
	case Type{Kind: 'u', Size: 1}:
		for i := range dst {
			dst[i] = float64(src[i*stride])
		}
	default:
		for i := range dst {
			dst[i] = t.decodeOne(src[i*stride:][:t.Size])
		}
	}
}

func (t Type) decodeOne(src []byte) float64 {
	var word [8]byte
	if copy(word[:], src); t.BigEndian {
		slices.Reverse(word[:t.Size])
	}
	bits, unused := binary.LittleEndian.Uint64(word[:]), 64-8*t.Size
	switch {
	case t.Kind == 'u':
		return float64(bits)
	case t.Kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	case t.Size == 8:
		return math.Float64frombits(bits)
	case t.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	// Half precision: a sign, 5 bits of exponent and 10 of fraction.
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
