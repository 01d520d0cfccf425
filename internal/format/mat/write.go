package mat

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf16"

	"github.com/klauspost/compress/zlib"

	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

const fieldNameSize = 32

// Write writes one compressed variable, as MATLAB's save does. It reads one array
// at a time. Numbers must be complex matrices, and a Text one string.
func Write(ctx context.Context, file io.WriteSeeker, variable *tree.Node) error {
	if size(variable, variable.Name) > math.MaxInt32 {
		return errors.New("a MAT variable cannot pass 2 GiB")
	}
	header := fmt.Sprintf("%-116s%s\x00\x01IM", "MATLAB 5.0 MAT-file, written by subtend", make([]byte, 8))
	if _, err := file.Write(append([]byte(header), make([]byte, 8)...)); err != nil {
		return err
	}
	packed, _ := zlib.NewWriterLevel(file, zlib.BestSpeed) // the level is valid
	if err := errors.Join(writeArray(ctx, packed, variable, variable.Name), packed.Close()); err != nil {
		return err
	}
	end, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	if _, err := file.Seek(headerSize, io.SeekStart); err != nil {
		return err
	}
	_, err = file.Write(tag(nil, miCOMPRESSED, end-headerSize-8))
	return err
}

func tag(dst []byte, kind uint32, size int64) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(dst, kind), uint32(size))
}

// appendElement appends a slice of fixed-size numbers, padded to 8 bytes.
func appendElement(dst []byte, kind uint32, values any) []byte {
	dst, _ = binary.Append(tag(dst, kind, int64(binary.Size(values))), binary.LittleEndian, values)
	return append(dst, make([]byte, -len(dst)&7)...)
}

// lead returns all of an array's bytes but its tag, its values and its children.
func lead(n *tree.Node, name string) []byte {
	class := map[tree.Kind]uint32{tree.Numbers: mxDOUBLE | complexFlag, tree.Text: mxCHAR, tree.List: mxCELL, tree.Record: mxSTRUCT}
	out := appendElement(nil, miUINT32, []uint32{class[n.Kind], 0})
	out = appendElement(out, miINT32, []int32{int32(n.Shape[0]), int32(n.Shape[1])})
	out = appendElement(out, miINT8, []byte(name))
	switch n.Kind {
	case tree.Text:
		out = appendElement(out, miUINT16, utf16.Encode([]rune(n.Strings[0])))
	case tree.Record:
		names := make([]byte, fieldNameSize*len(n.Children))
		for i, field := range n.Children {
			copy(names[i*fieldNameSize:][:fieldNameSize-1], field.Name)
		}
		out = appendElement(tag(out, 4<<16|miINT32, fieldNameSize), miINT8, names) // the length shares its tag
	}
	return out
}

func size(n *tree.Node, name string) int64 {
	total := int64(len(lead(n, name)))
	if n.Kind == tree.Numbers {
		total += 2 * (8 + 8*int64(n.Shape[0])*int64(n.Shape[1]))
	}
	for _, child := range n.Children {
		total += 8 + size(child, "")
	}
	return total
}

func writeArray(ctx context.Context, w io.Writer, n *tree.Node, name string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if _, err := w.Write(append(tag(nil, miMATRIX, size(n, name)), lead(n, name)...)); err != nil {
		return err
	}
	for _, child := range n.Children {
		if err := writeArray(ctx, w, child, ""); err != nil {
			return err
		}
	}
	if n.Kind != tree.Numbers {
		return nil
	}
	a, err := n.Read()
	if err != nil {
		return err
	}
	for _, part := range [][]float64{a.Re, a.Im} {
		if _, err := w.Write(tag(nil, miDOUBLE, 8*int64(len(part)))); err != nil {
			return err
		}
		columns := (&nd.Matrix{Rows: n.Shape[0], Cols: n.Shape[1], Data: part}).T()
		if err := npy.WriteValues(w, columns.Array(), npy.Double); err != nil {
			return err
		}
	}
	return nil
}
