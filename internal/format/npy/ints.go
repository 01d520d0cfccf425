package npy

import (
	"encoding/binary"
	"fmt"
	"io"
)

// WriteInts writes whole numbers of the given shape as an .npy file.
func WriteInts[T int8 | int16 | int32](w io.Writer, shape []int, values []T) error {
	if err := writeHeader(w, shape, fmt.Sprint("<i", binary.Size(T(0)))); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, values)
}
