package data

import (
	"fmt"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/subtend/subtend/nd"
)

// A Digest stands for a recording's shape and values. Copies have equal
// digests, whatever their names and file formats.
type Digest [16]byte

// DigestOf hashes an array.
func DigestOf(a nd.Array) Digest {
	h := xxh3.New()
	fmt.Fprint(h, a.Shape)
	for _, part := range [][]float64{a.Re, a.Im} {
		_, _ = h.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(part))), 8*len(part))) // never fails
	}
	return h.Sum128().Bytes()
}

// Originals returns, for each digest, the index of the first that equals it,
// and counts those that copy an earlier one. A zero digest equals no other.
func Originals(digests []Digest) (first []int, copies int) {
	seen := map[Digest]int{}
	for i, d := range digests {
		if _, ok := seen[d]; ok && d != (Digest{}) {
			copies++
		} else {
			seen[d] = i
		}
		first = append(first, seen[d])
	}
	return first, copies
}
