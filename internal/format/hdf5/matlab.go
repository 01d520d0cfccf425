package hdf5

import (
	"math"
	"slices"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

func matlabClass(attributes map[string]attribute) string { return attributes["MATLAB_class"].text() }

// isMatlabObject recognises strings, tables, function handles and the like, whose layout is not published.
func isMatlabObject(attributes map[string]attribute) bool {
	_, encoded := attributes["MATLAB_object_decode"]
	return encoded || matlabClass(attributes) == "function_handle"
}

// matlabArray tells numbers from text, and from empty arrays, which hold their size.
func (f *file) matlabArray(b raw.Block, attributes map[string]attribute) *tree.Node {
	if _, empty := attributes["MATLAB_empty"]; empty {
		b.Shape = []int{0, 0}
	}
	if matlabClass(attributes) != "char" || len(b.Shape) == 0 {
		return tree.FromBlock(b)
	}
	if !f.reserveList(b.Shape, 8) { // each character is read as a double
		return &tree.Node{Shape: b.Shape}
	}
	b.ColumnMajor = false // keep the file's order
	units, err := b.Read()
	f.fail(err)
	return tree.FromCharacters(b.Shape, units.Re)
}

// matlabGroup turns a group into a sparse matrix, a struct, or an array of structs,
// whose fields are lists of references.
func (f *file) matlabGroup(g *tree.Node, attributes map[string]attribute) *tree.Node {
	if rows, sparse := attributes["MATLAB_sparse"]; sparse {
		return f.matlabSparse(g, rows.numbers())
	}
	if class := matlabClass(attributes); class != "" && class != "struct" {
		return tree.FromMatlabObject(class)
	}
	g.Type, g.Shape = "struct", []int{1, 1}
	isOtherField := func(field *tree.Node) bool {
		return field.Type != referencesType || len(field.Children) != len(g.Children[0].Children)
	}
	if len(g.Children) == 0 || slices.ContainsFunc(g.Children, isOtherField) {
		return g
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
	return list
}

func (f *file) matlabSparse(g *tree.Node, rows []float64) *tree.Node {
	starts := g.Field("jc")
	f.require(starts != nil && len(starts.Shape) == 1 && starts.Shape[0] >= 1)
	if !f.require(len(rows) == 1 && rows[0] >= 0 && rows[0] <= math.MaxInt32) {
		return &tree.Node{}
	}
	shape := []int{int(rows[0]), starts.Shape[0] - 1}
	return tree.FromSparse(shape, func() (values nd.Array, rows, cols []float64, err error) {
		var parts [3]nd.Array
		for i, name := range []string{"data", "ir", "jc"} {
			part := g.Field(name)
			if part == nil { // as when every entry is zero
				continue
			}
			if part.Kind != tree.Numbers {
				return values, nil, nil, errDamaged
			}
			parts[i], err = part.Read()
			if err != nil {
				return values, nil, nil, err
			}
		}
		return parts[0], parts[1].Re, tree.ColumnsOf(parts[2].Re, len(parts[1].Re)), nil
	})
}
