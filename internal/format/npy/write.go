package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/subtend/subtend/nd"
)

// A Precision is the size in bytes of each real number written.
type Precision int

const (
	Single Precision = 4
	Double Precision = 8
)

// Write writes an array as an .npy file.
func Write(w io.Writer, a nd.Array, p Precision) error {
	if err := WriteHeader(w, a.Shape, a.IsComplex(), p); err != nil {
		return err
	}
	return WriteValues(w, a, p)
}

// WriteHeader starts an .npy file, which calls of WriteValues then fill.
func WriteHeader(w io.Writer, shape []int, isComplex bool, p Precision) error {
	if isComplex {
		return writeHeader(w, shape, fmt.Sprint("<c", 2*int(p)))
	}
	return writeHeader(w, shape, fmt.Sprint("<f", int(p)))
}

// WriteBytes writes a vector of uint8 as an .npy file.
func WriteBytes(w io.Writer, values []byte) error {
	err := writeHeader(w, []int{len(values)}, "|u1")
	if err == nil {
		_, err = w.Write(values)
	}
	return err
}

func writeHeader(w io.Writer, shape []int, descr string) error {
	sizes := ""
	for _, n := range shape {
		sizes += fmt.Sprint(n, ", ")
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, sizes)
	header += strings.Repeat(" ", 63-(len(header)+10)%64) + "\n" // the values start at a multiple of 64
	lead := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(header)))
	_, err := w.Write(append(lead, header...))
	return err
}

// WriteValues writes an array's values with no header.
func WriteValues(w io.Writer, a nd.Array, p Precision) error {
	var buffer []byte
	for i, re := range a.Re {
		buffer = p.append(buffer, re)
		if a.IsComplex() {
			buffer = p.append(buffer, a.Im[i])
		}
		if len(buffer) >= 1<<16 || i == len(a.Re)-1 {
			if _, err := w.Write(buffer); err != nil {
				return err
			}
			buffer = buffer[:0]
		}
	}
	return nil
}

func (p Precision) append(buffer []byte, v float64) []byte {
	if p == Single {
		return binary.LittleEndian.AppendUint32(buffer, math.Float32bits(float32(v)))
	}
	return binary.LittleEndian.AppendUint64(buffer, math.Float64bits(v))
}
