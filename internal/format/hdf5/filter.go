package hdf5

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
)

// The filters that are read.
const (
	filterDeflate  = 1
	filterShuffle  = 2
	filterFletcher = 3
	filterLZF      = 32000
)

// otherFilters names the common ones that are not.
var otherFilters = map[int64]string{
	4: "szip", 5: "n-bit", 6: "scale-offset", 307: "bzip2", 32001: "Blosc", 32004: "LZ4", 32008: "bitshuffle",
	32013: "ZFP", 32015: "Zstandard", 32026: "Blosc2",
}

var errCompressed = errors.New("the compressed data are damaged")

// A filter is one step between a chunk's values and its bytes in the file.
type filter struct {
	id          int64
	elementSize int // for shuffle
}

func (c *cursor) filters() (filters []filter) {
	const firstWithName = 256
	version, count := c.int(1), c.int(1)
	if version == 1 {
		c.take(6)
	}
	for range count {
		f := filter{id: c.int(2)}
		var nameSize int64
		if version == 1 || f.id >= firstWithName {
			nameSize = c.int(2)
		}
		_, settingCount := c.int(2), c.int(2)
		if version == 1 {
			settingCount = roundUp(settingCount, 2)
		}
		c.take(nameSize)
		settings := c.take(4 * settingCount)
		switch f.id {
		case filterDeflate, filterFletcher, filterLZF:
		case filterShuffle:
			if settings.more() {
				f.elementSize = int(min(settings.int(4), maxElementSize))
			}
		default:
			name, ok := otherFilters[f.id]
			if !ok {
				name = fmt.Sprint("filter ", f.id)
			}
			c.fail(unsupported{"data set compressed by " + name, "save it with gzip, as h5repack -f GZIP=4 does"})
		}
		filters = append(filters, f)
	}
	return filters
}

// undo returns what the filter was given, which is at most limit bytes.
func (f filter) undo(stored []byte, limit int) ([]byte, error) {
	switch f.id {
	case filterShuffle:
		return unshuffle(stored, f.elementSize), nil
	case filterFletcher:
		return checkFletcher(stored)
	case filterLZF:
		return expandLZF(stored, limit)
	}
	return inflate(stored, limit)
}

// unshuffle takes bytes that start with the first of every element, then the second, and so on.
func unshuffle(shuffled []byte, size int) []byte {
	if size <= 1 || size > len(shuffled) {
		return shuffled
	}
	whole := slices.Clone(shuffled) // any bytes left over stay where they are
	count := len(shuffled) / size
	for b := range size {
		for i, v := range shuffled[b*count:][:count] {
			whole[i*size+b] = v
		}
	}
	return whole
}

// checkFletcher verifies and removes a Fletcher-32 checksum, which is of big-endian 16-bit words.
func checkFletcher(stored []byte) ([]byte, error) {
	const modulus = 0xffff
	if len(stored) < checksumSize {
		return nil, errDamaged
	}
	values, checksum := stored[:len(stored)-checksumSize], stored[len(stored)-checksumSize:]
	var sum, sumOfSums uint32
	for pair := range slices.Chunk(values, 2) {
		var word [2]byte
		copy(word[:], pair)
		sum = (sum + uint32(binary.BigEndian.Uint16(word[:]))) % modulus
		sumOfSums = (sumOfSums + sum) % modulus
	}
	want := binary.LittleEndian.Uint32(checksum)
	if sum != want&0xffff%modulus || sumOfSums != want>>16%modulus {
		return nil, errors.New("the data are damaged: a chunk fails its checksum")
	}
	return values, nil
}

func inflate(stored []byte, limit int) ([]byte, error) {
	const bestRatio = 1032 // that deflate can reach
	r, err := zlib.NewReader(bytes.NewReader(stored))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errCompressed, err)
	}
	var out bytes.Buffer
	out.Grow(int(min(int64(limit), bestRatio*int64(len(stored)))) + bytes.MinRead)
	if _, err := out.ReadFrom(io.LimitReader(r, int64(limit)+1)); err != nil {
		return nil, fmt.Errorf("%w: %w", errCompressed, err)
	}
	return out.Bytes(), nil
}

// expandLZF reads runs that each start with a byte of 3 bits of length and 5 low bits. With a length of 0,
// the low bits count literal bytes, less one. Otherwise the run repeats length + 2 earlier bytes. The
// next byte adds to a length of 7, and the one after joins the low bits to say how far back, less one.
func expandLZF(stored []byte, limit int) ([]byte, error) {
	const longLength, bestRatio = 7, 88
	out := make([]byte, 0, min(int64(limit), bestRatio*int64(len(stored))))
	for len(stored) > 0 {
		length, low := int(stored[0]>>5), int(stored[0]&31)
		stored = stored[1:]
		if length == 0 {
			if low+1 > min(len(stored), limit-len(out)) {
				return nil, errCompressed
			}
			out = append(out, stored[:low+1]...)
			stored = stored[low+1:]
			continue
		}
		if length == longLength && len(stored) > 0 {
			length += int(stored[0])
			stored = stored[1:]
		}
		if len(stored) == 0 {
			return nil, errCompressed
		}
		distance := low<<8 + int(stored[0]) + 1
		stored = stored[1:]
		if distance > len(out) || length+2 > limit-len(out) {
			return nil, errCompressed
		}
		for range length + 2 { // byte by byte, since the run may overlap itself
			out = append(out, out[len(out)-distance])
		}
	}
	return out, nil
}
