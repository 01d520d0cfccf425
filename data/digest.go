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

// Units returns, for each sample, the first that must stay on its side of any split:
// through being identical, or through sharing a Source.
func Units(samples []Sample, digests []Digest) []int {
	unit, _ := Originals(digests)
	root := func(i int) int {
		for unit[i] != i {
			unit[i] = unit[unit[i]]
			i = unit[i]
		}
		return i
	}
	first := map[string]int{}
	for i, s := range samples {
		if other, ok := first[s.Source]; ok && s.Source != "" {
			a, b := root(i), root(other)
			unit[max(a, b)] = min(a, b)
		} else {
			first[s.Source] = i
		}
	}
	for i := range unit {
		unit[i] = root(i)
	}
	return unit
}
