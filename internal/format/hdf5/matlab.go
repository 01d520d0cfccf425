package hdf5

import (
	"bytes"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

func matlabClass(attributes map[string]*cursor) string {
	if c := attributes["MATLAB_class"]; c != nil {
		return string(bytes.TrimRight(c.rest, "\x00"))
	}
	return ""
}

// matlabArray tells numbers from text, from empty arrays (which hold their size) and from objects.
func matlabArray(b raw.Block, attributes map[string]*cursor) (*tree.Node, error) {
	class := matlabClass(attributes)
	switch {
	case attributes["MATLAB_object_decode"] != nil:
		return &tree.Node{Type: "MATLAB " + class}, nil
	case attributes["MATLAB_empty"] != nil:
		b.Shape = []int{0, 0}
	}
	if class != "char" || len(b.Shape) == 0 {
		return tree.FromBlock(b), nil
	}
	b.ColumnMajor = false // keep the file's order
	units, err := b.Read()
	return tree.FromCharacters(b.Shape, units.Re), err
}

// matlabGroup turns a group into a sparse matrix, a struct, or an array of structs, whose fields are lists of references.
func matlabGroup(g *tree.Node, attributes map[string]*cursor) (*tree.Node, error) {
	if rows := attributes["MATLAB_sparse"]; rows != nil {
		return matlabSparse(g, rows.int(int64(min(8, len(rows.rest)))))
	}
	g.Type, g.Shape = "struct", []int{1, 1}
	if len(g.Children) == 0 || slices.ContainsFunc(g.Children, func(field *tree.Node) bool {
		return field.Type != "references" || len(field.Children) != len(g.Children[0].Children)
	}) {
		return g, nil
	}
	list := &tree.Node{Kind: tree.List, Type: "struct", Shape: g.Children[0].Shape}
	for i := range g.Children[0].Children {
		record := &tree.Node{Kind: tree.Record, Type: "struct", Shape: []int{1, 1}}
		for _, field := range g.Children {
			field.Children[i].Name = field.Name
			record.Children = append(record.Children, field.Children[i])
		}
		list.Children = append(list.Children, record)
	}
	return list, nil
}

func matlabSparse(g *tree.Node, rows int64) (*tree.Node, error) {
	starts := g.Field("jc")
	if starts == nil || len(starts.Shape) != 1 || starts.Shape[0] < 1 || rows < 0 || rows > math.MaxInt32 {
		return nil, errDamaged
	}
	return tree.FromSparse([]int{int(rows), starts.Shape[0] - 1}, func() (values nd.Array, rows, cols []float64, err error) {
		var parts [3]nd.Array
		for i, name := range []string{"data", "ir", "jc"} {
			if part := g.Field(name); part != nil && part.Kind == tree.Numbers && err == nil {
				parts[i], err = part.Read()
			}
		}
		return parts[0], parts[1].Re, tree.ColumnsOf(parts[2].Re, len(parts[1].Re)), err
	}), nil
}
