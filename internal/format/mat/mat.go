// Package mat reads MATLAB's MAT files of levels 4 and 5 (saved with -v4, -v6 or
// -v7), and writes level 5. It follows MathWorks' "MAT-File Format".
package mat

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"unicode/utf16"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

const headerSize = 128

var (
	errNotMAT  = errors.New("it is not a MAT file")
	errDamaged = errors.New("the MAT file is damaged")
)

// Open lists a file's variables. Compressed ones are unpacked into spool.
func Open(ctx context.Context, file *io.SectionReader, spool *raw.Spool) (*tree.Node, error) {
	var header [headerSize]byte
	n, _ := file.ReadAt(header[:], 0)
	if n >= 4 && slices.Contains(header[:4], 0) { // level 5 opens with text
		return openLevel4(file)
	}
	switch string(header[124:]) {
	case "\x00\x01IM":
		return openLevel5(ctx, file, binary.LittleEndian, spool)
	case "\x01\x00MI":
		return openLevel5(ctx, file, binary.BigEndian, spool)
	case "\x00\x02IM", "\x02\x00MI":
		return nil, errors.New("it is a version 7.3 MAT file; save it with -v7")
	}
	return nil, errNotMAT
}

// textNode makes a string of each row of a character matrix, given as column-major UTF-16.
func textNode(shape []int, units []float64) *tree.Node {
	node := &tree.Node{Kind: tree.Text, Type: "text", Shape: shape}
	for r := range min(shape[0], len(units)) {
		var row []uint16
		for i := r; i < len(units); i += shape[0] {
			row = append(row, uint16(units[i]))
		}
		node.Strings = append(node.Strings, string(utf16.Decode(row)))
	}
	return node
}

// sparseNode reads as a dense matrix. entries gives the stored values, and each one's row and column.
func sparseNode(shape []int, entries func() (values nd.Array, rows, cols []float64, err error)) *tree.Node {
	return &tree.Node{Kind: tree.Numbers, Type: "sparse", Shape: shape, Read: func() (nd.Array, error) {
		count, err := nd.Count(shape...)
		if err != nil {
			return nd.Array{}, err
		}
		values, rows, cols, err := entries()
		if err != nil {
			return nd.Array{}, err
		}
		for k, r := range rows {
			if !(r >= 0 && r < float64(shape[0]) && cols[k] >= 0 && cols[k] < float64(shape[1])) {
				return nd.Array{}, errDamaged
			}
		}
		return values.Map(shape, func(stored []float64) []float64 {
			dense := make([]float64, count)
			for k, r := range rows {
				dense[int(r)*shape[1]+int(cols[k])] = stored[k]
			}
			return dense
		}), nil
	}}
}
