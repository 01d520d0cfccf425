package raw

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
)

// A zlibReader unpacks a stream of RFC 1950. It stands in for package zlib, whose checksum takes
// longer than all the rest where the data barely compress, as measurements in floating point do.
type zlibReader struct {
	packed   flate.Reader
	inflater io.Reader
	sum      adler
	err      error
}

// NewZlibReader returns what a zlib stream unpacks to. It verifies the checksum as it comes to the end.
func NewZlibReader(packed flate.Reader) (io.Reader, error) {
	const deflate, largestWindow, hasDictionary, checkDivisor = 8, 7, 0x20, 31
	var header [2]byte
	if _, err := io.ReadFull(packed, header[:]); err != nil {
		return nil, ErrTruncated
	}
	method, window := header[0]&15, header[0]>>4
	isSound := binary.BigEndian.Uint16(header[:])%checkDivisor == 0
	if !isSound || method != deflate || window > largestWindow || header[1]&hasDictionary != 0 {
		return nil, errors.New("they do not start as zlib does")
	}
	return &zlibReader{packed: packed, inflater: flate.NewReader(packed), sum: adler{a: 1}}, nil
}

func (z *zlibReader) Read(p []byte) (n int, _ error) {
	if z.err != nil {
		return 0, z.err
	}
	n, z.err = z.inflater.Read(p)
	z.sum.add(p[:n])
	if z.err == io.EOF {
		var stated [4]byte
		if _, err := io.ReadFull(z.packed, stated[:]); err != nil {
			z.err = ErrTruncated
		} else if binary.BigEndian.Uint32(stated[:]) != z.sum.value() {
			z.err = errors.New("they fail their checksum")
		}
	}
	return n, z.err
}

// An adler is the Adler-32 checksum. Each byte x adds to a, and then a adds to b. So n bytes give
//
//	a += Σ x_i,   b += n a + Σ (n − i) x_i,   for i from 0
type adler struct{ a, b uint64 }

func (s *adler) value() uint32 { return uint32(s.b<<16 | s.a) }

func (s *adler) add(data []byte) {
	const modulus, longestRun = 65521, 1 << 20 // over which b cannot overflow
	for len(data) > 0 {
		run := data[:min(len(data), longestRun)]
		data = data[len(run):]
		a, b := s.a, s.b
		for ; len(run) >= adlerBlock; run = run[adlerBlock:] {
			sum, weighted := sumsOf((*[adlerBlock]byte)(run))
			b += adlerBlock*a + weighted
			a += sum
		}
		for _, x := range run {
			a += uint64(x)
			b += a
		}
		s.a, s.b = a%modulus, b%modulus
	}
}

// adlerBlock is so short that each of the sums in sumsOf stays within 16 bits.
const adlerBlock = 64

// sumsOf returns Σ x_i and Σ (64 − i) x_i. It holds four sums of 16 bits in each word.
// Multiplying a word by (w3, w2, w1, w0), from the top down, leaves w3 s0 + w2 s1 + w1 s2 + w0 s3 in its top 16 bits.
func sumsOf(block *[adlerBlock]byte) (sum, weighted uint64) {
	const (
		lowBytes    = 0x00ff_00ff_00ff_00ff
		ones        = 0x0001_0001_0001_0001
		evenWeights = 0x0008_0006_0004_0002 // 8 − i, within a word
		oddWeights  = 0x0007_0005_0003_0001
		top         = 48
	)
	var even, odd, earlier uint64 // earlier counts each byte once for each word that follows its own
	for at := 0; at < adlerBlock; at += 16 {
		first, second := binary.LittleEndian.Uint64(block[at:]), binary.LittleEndian.Uint64(block[at+8:])
		earlier += even + odd
		even += first & lowBytes
		odd += first >> 8 & lowBytes
		earlier += even + odd
		even += second & lowBytes
		odd += second >> 8 & lowBytes
	}
	return (even + odd) * ones >> top, 8*(earlier*ones>>top) + even*evenWeights>>top + odd*oddWeights>>top
}
