package tree

import (
	"errors"
	"strings"
	"unicode/utf16"

	"github.com/subtend/subtend/nd"
)

var errSparse = errors.New("a sparse matrix is damaged")

// FromMatlabObject stands for an object of a class such as string or table, whose layout is not published.
func FromMatlabObject(class string) *Node {
	node := &Node{Type: "MATLAB " + strings.ReplaceAll(class, "_", " ")}
	switch class {
	case "function_handle", "inline", "datetime", "duration", "calendarDuration": // neither samples nor labels
	case "string", "categorical":
		node.Cure, node.Textual = "convert it with cellstr, and save it again", true
	case "table", "timetable":
		node.Cure = "convert it with table2array or table2struct, and save it again"
	default:
		node.Cure = "save its contents as arrays, cells or structs"
	}
	return node
}

// FromCharacters makes a string of each row of a character matrix, given as column-major UTF-16.
func FromCharacters(shape []int, units []float64) *Node {
	node := &Node{Kind: Text, Type: "text", Shape: shape}
	for r := range min(shape[0], len(units)) {
		var row []uint16
		for i := r; i < len(units); i += shape[0] {
			row = append(row, uint16(units[i]))
		}
		node.Strings = append(node.Strings, string(utf16.Decode(row)))
	}
	return node
}

// FromSparse reads as a dense matrix. entries gives the stored values, and each one's row and column.
func FromSparse(shape []int, entries func() (values nd.Array, rows, cols []float64, err error)) *Node {
	return &Node{Kind: Numbers, Type: "sparse", Shape: shape, Read: func() (nd.Array, error) {
		count, err := nd.Count(shape...)
		if err != nil {
			return nd.Array{}, err
		}
		values, rows, cols, err := entries()
		if err != nil {
			return nd.Array{}, err
		}
		if len(rows) < len(cols) || len(values.Re) < len(cols) || values.IsComplex() && len(values.Im) < len(cols) {
			return nd.Array{}, errSparse
		}
		rows = rows[:len(cols)]
		for k, r := range rows {
			if !(r >= 0 && r < float64(shape[0]) && cols[k] >= 0 && cols[k] < float64(shape[1])) {
				return nd.Array{}, errSparse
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

// ColumnsOf gives the column of each of up to count entries, from where each column starts.
func ColumnsOf(starts []float64, count int) (cols []float64) {
	for j := 1; j < len(starts); j++ {
		for float64(len(cols)) < min(starts[j], float64(count)) {
			cols = append(cols, float64(j-1))
		}
	}
	return cols
}
