// Package wav reads WAV files of integer or floating-point samples: RIFF, RIFX and RF64.
package wav

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

const (
	formatPCM        = 1
	formatFloat      = 3
	formatExtensible = 0xfffe
	unknownSize      = 0xffffffff // RF64 gives the size elsewhere, and a streaming writer not at all
)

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
	longSize := int64(-1)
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
			if size == unknownSize {
				if size = longSize; size < 0 {
					size = file.Size() - at
				}
			}
			if size > file.Size()-at {
				return nd.Array{}, raw.ErrTruncated
			}
			return readSamples(io.NewSectionReader(file, at, size), format, order)
		}
		at += size + size%2
	}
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
