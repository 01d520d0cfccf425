package mat

import (
	"encoding/binary"
	"io"
	"math"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

var level4Types = []raw.Type{
	{Kind: 'f', Size: 8}, {Kind: 'f', Size: 4}, {Kind: 'i', Size: 4},
	{Kind: 'i', Size: 2}, {Kind: 'u', Size: 2}, {Kind: 'u', Size: 1},
}

// openLevel4 reads matrices one after another, each with five integers and a name
// in front. The first integer's decimal digits are: byte order, 0, type, form.
func openLevel4(file *io.SectionReader) (*tree.Node, error) {
	root := &tree.Node{Kind: tree.Record}
	for at := int64(0); at < file.Size(); {
		var lead [20]byte
		if err := raw.ReadAt(file, lead[:], at); err != nil {
			return nil, err
		}
		var order binary.ByteOrder = binary.LittleEndian
		if order.Uint32(lead[:]) >= 1000 {
			order = binary.BigEndian
		}
		field := func(i int) int { return int(int32(order.Uint32(lead[4*i:]))) }
		code, shape, parts, nameLength := field(0), []int{field(1), field(2)}, 1+field(3), field(4)
		digit, form := code%1000/10, code%10
		if code < 0 || code >= 2000 || digit >= len(level4Types) || form > 2 || parts < 1 || parts > 2 ||
			nameLength < 1 || nameLength > 4096 || len(root.Children) == tree.MaxNodes {
			return nil, errNotMAT
		}
		name := make([]byte, nameLength)
		if err := raw.ReadAt(file, name, at+20); err != nil {
			return nil, err
		}
		at += int64(20 + nameLength)
		number := level4Types[digit]
		number.BigEndian = order == binary.BigEndian
		if !raw.Fits(shape, parts*number.Size, file.Size()-at) {
			return nil, raw.ErrTruncated
		}
		size := int64(shape[0]) * int64(shape[1]) * int64(number.Size)
		block := raw.Block{File: file, Shape: shape, ColumnMajor: true, Re: raw.Run{Offset: at, Type: number}}
		if parts == 2 {
			block.Im = &raw.Run{Offset: at + size, Type: number}
		}
		at += int64(parts) * size
		node, err := level4Node(block, form)
		if err != nil {
			return nil, err
		}
		node.Name, root.Children = strings.TrimRight(string(name), "\x00"), append(root.Children, node)
	}
	return root, nil
}

// level4Node makes a node of numbers (form 0), text (1) or a sparse matrix (2).
func level4Node(block raw.Block, form int) (*tree.Node, error) {
	if form == 0 {
		return tree.FromBlock(block), nil
	}
	block.ColumnMajor = false // keep the file's order
	stored, err := block.Read()
	if err != nil || form == 1 {
		return tree.FromCharacters(block.Shape, stored.Re), err
	}
	// The columns are row, column, real and perhaps imaginary part. The last row holds the size.
	n := block.Shape[0] - 1
	if n < 0 || block.Shape[1] < 3 {
		return nil, errDamaged
	}
	column := func(j int) []float64 { return stored.Re[j*(n+1):][:n+1] }
	rows, cols, values := column(0), column(1), nd.Real(column(2))
	if !(min(rows[n], cols[n]) >= 0 && max(rows[n], cols[n]) <= math.MaxInt32) {
		return nil, errDamaged
	}
	if block.Shape[1] > 3 {
		values.Im = column(3)
	}
	for k := range n {
		rows[k]--
		cols[k]--
	}
	return tree.FromSparse([]int{int(rows[n]), int(cols[n])}, func() (nd.Array, []float64, []float64, error) {
		return values, rows[:n], cols[:n], nil
	}), nil
}
