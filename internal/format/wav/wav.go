// Package wav reads WAV files of integer or floating-point samples: RIFF, RIFX and RF64.
package wav

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

const (
	formatPCM        = 1
	formatFloat      = 3
	formatExtensible = 0xfffe
	sizeElsewhere    = 0xffffffff // in RF64, which has a longer field for it
)

// A program that writes to a pipe cannot go back to fill in the size of the data. It leaves zero, or a size
// at most this far from 2 GiB or 4 GiB. No real recording of such a size is within the limit on an array.
const placeholderMargin = 1 << 16

var errDamaged = errors.New("the WAV header is damaged")

// Read returns channels x time, with the sample rate. Integers are scaled so
// that full scale is 1, which makes every bit depth give the same signal.
func Read(file *io.SectionReader) (nd.Array, error) {
	var lead [12]byte
	_, _ = file.ReadAt(lead[:], 0) // a short file fails the test below
	var order binary.ByteOrder = binary.LittleEndian
	switch string(lead[:4]) + string(lead[8:]) {
	case "RIFFWAVE", "RF64WAVE":
	case "RIFXWAVE":
		order = binary.BigEndian
	default:
		return nd.Array{}, errors.New("it is not a WAV file")
	}
	var format []byte
	longSize := int64(sizeElsewhere)
	for at := int64(12); ; {
		var chunk [8 + 40]byte // the header, and as much of the body as matters
		n, _ := file.ReadAt(chunk[:], at)
		if n < 8 {
			return nd.Array{}, raw.ErrTruncated
		}
		size := int64(order.Uint32(chunk[4:]))
		at += 8
		switch string(chunk[:4]) {
		case "fmt ":
			format = chunk[8:][:min(size, 40)]
		case "ds64":
			longSize = int64(order.Uint64(chunk[16:]))
		case "data":
			if size == sizeElsewhere {
				size = longSize
			}
			if isPlaceholder(size) || size == 0 && !startsChunk(chunk[8:n], file.Size()-at, order) {
				size = file.Size() - at
			}
			if size > file.Size()-at {
				return nd.Array{}, raw.ErrTruncated
			}
			return readSamples(io.NewSectionReader(file, at, size), format, order)
		}
		at += size + size%2
	}
}

func isPlaceholder(size int64) bool {
	isNear := func(mark int64) bool { return size >= mark-placeholderMargin && size <= mark }
	return size < 0 || isNear(1<<31) || isNear(1<<32) || isNear(math.MaxInt64)
}

// startsChunk reports whether some bytes are the header of a chunk that fits in room, and so are not samples.
func startsChunk(next []byte, room int64, order binary.ByteOrder) bool {
	isUnprintable := func(b byte) bool { return b < ' ' || b > '~' }
	return len(next) >= 8 && !slices.ContainsFunc(next[:4], isUnprintable) && int64(order.Uint32(next[4:])) <= room-8
}

func readSamples(data *io.SectionReader, format []byte, order binary.ByteOrder) (nd.Array, error) {
	if len(format) < 16 {
		return nd.Array{}, errDamaged
	}
	code, channels, frameSize := order.Uint16(format), int(order.Uint16(format[2:])), int(order.Uint16(format[12:]))
	if code == formatExtensible && len(format) >= 28 {
		code = uint16(order.Uint32(format[24:]))
	}
	if code != formatPCM && code != formatFloat {
		return nd.Array{}, fmt.Errorf("its samples are compressed (WAV format %d); save it as PCM", code)
	}
	number := raw.Type{Kind: 'i', Size: frameSize / max(channels, 1), BigEndian: order == binary.BigEndian}
	scale, offset := math.Ldexp(1, 1-8*number.Size), 0.0
	if code == formatFloat {
		number.Kind, scale = 'f', 1
	} else if number.Size == 1 {
		number.Kind, offset = 'u', 128
	}
	if !number.Valid() || number.Size*channels != frameSize {
		return nd.Array{}, errDamaged
	}
	length := int(min(data.Size()/int64(frameSize), math.MaxInt32))
	a, err := raw.Block{File: data, Shape: []int{channels, length}, ColumnMajor: true, Re: raw.Run{Type: number}}.Read()
	for i, v := range a.Re {
		a.Re[i] = (v - offset) * scale
	}
	a.Axes = nd.AxesOf(nd.Channel, nd.Time)
	a.Rate = float64(order.Uint32(format[4:]))
	return a, err
}
