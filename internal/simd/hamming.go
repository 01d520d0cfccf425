package simd

import "math/bits"

// HammingWords is the multiple of words that Hamming4 works in.
const HammingWords = 8

// Hamming4 counts the bits in which a differs from each of four strings, the
// j-th starting at b[j*stride]. len(a) is a positive multiple of HammingWords.
func Hamming4(a, b []uint64, stride int) (counts [4]uint64) {
	n := len(a)
	b0, b1, b2, b3 := b[:n], b[stride:][:n], b[2*stride:][:n], b[3*stride:][:n]
	switch {
	case active == avx512:
		hammingAVX512(n, &a[0], &b[0], stride, &counts)
	case active == vector:
		hammingVector(n, &a[0], &b[0], stride, &counts)
	default:
		var c0, c1, c2, c3 int
		for i, w := range a {
			c0 += bits.OnesCount64(w ^ b0[i])
			c1 += bits.OnesCount64(w ^ b1[i])
			c2 += bits.OnesCount64(w ^ b2[i])
			c3 += bits.OnesCount64(w ^ b3[i])
		}
		counts = [4]uint64{uint64(c0), uint64(c1), uint64(c2), uint64(c3)}
	}
	return counts
}
