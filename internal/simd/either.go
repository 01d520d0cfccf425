package simd

import (
	"unsafe"

	"github.com/tphakala/simd/f32"
	"github.com/tphakala/simd/f64"
)

// Float is either precision. Single precision does twice the work in an instruction.
type Float interface{ float32 | float64 }

// BytesIn returns the size of one value.
func BytesIn[F Float]() int { return int(unsafe.Sizeof(F(0))) }

func isSingle[F Float]() bool { return BytesIn[F]() == 4 }

// first points at x[0], for a caller that knows F to be Same.
func first[Same, F Float](x []F) *Same { return (*Same)(unsafe.Pointer(&x[0])) }

// Negate does x = −x.
func Negate[F Float](x []F) {
	switch x := any(x).(type) {
	case []float32:
		f32.Neg(x, x)
	case []float64:
		f64.Neg(x, x)
	}
}

// SumOfSquares returns Σ x[i]².
func SumOfSquares[F Float](x []F) (sum float64) {
	switch x := any(x).(type) {
	case []float32:
		sum = float64(f32.DotProduct(x, x))
	case []float64:
		sum = Dot(x, x)
	}
	return sum
}

// Convert copies x to dst, in either precision.
func Convert[To, From Float](dst []To, x []From) {
	dst, done := dst[:len(x)], 0
	if same, ok := any(dst).([]From); ok {
		copy(same, x)
		return
	}
	if active >= vector && len(x) >= 4 {
		done = len(x) &^ 3
		if isSingle[From]() {
			widenVector(done, first[float64](dst), first[float32](x))
		} else {
			narrowVector(done, first[float32](dst), first[float64](x))
		}
	}
	for i := done; i < len(x); i++ {
		dst[i] = To(x[i])
	}
}
