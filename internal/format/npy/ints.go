package npy

import (
	"encoding/binary"
	"io"
)

// WriteInts writes a vector of int32 as an .npy file.
func WriteInts(w io.Writer, values []int32) error {
	if err := writeHeader(w, []int{len(values)}, "<i4"); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, values)
}
