// Package tree describes what a container file (npz, MAT, HDF5) holds, without reading its numbers.
package tree

import (
	"fmt"
	"slices"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// Limits on a file's tree.
const (
	MaxDepth = 32
	MaxNodes = 1 << 20
)

// A Kind says which of a Node's fields matter.
type Kind int

const (
	Other   Kind = iota // something we cannot use; Type says what, and Cure what to do
	Numbers             // Read, and Block if the values lie plainly in the file
	Text                // Strings
	List                // Children, unnamed: a cell array or a struct array, column-major
	Record              // Children, named: a struct, or a file's variables
)

// A Node is a variable, a field or a cell.
type Node struct {
	Name     string
	Kind     Kind
	Type     string // such as "complex float64" or "function handle"
	Shape    []int
	Read     func() (nd.Array, error)
	Block    *raw.Block
	Strings  []string
	Children []*Node

	// Auxiliary marks another name for a variable, or a part of the format's own bookkeeping.
	Auxiliary bool
	// Coordinate marks the places along another array's axis, such as its times.
	Coordinate bool

	// These describe a node of the kind Other, whose Shape is nil if even that is unknown.
	Cure    string // how to make it readable; "" if it holds no data, as a function does not
	Ragged  bool   // each entry may be an array
	Textual bool   // it holds words, which could be labels but not samples
}

// FromBlock returns the node for an array.
func FromBlock(b raw.Block) *Node {
	n := &Node{Kind: Numbers, Type: b.Re.Type.String(), Shape: b.Shape, Read: b.Read, Block: &b}
	if b.IsComplex() {
		n.Type = "complex " + n.Type
	}
	return n
}

// Field returns the child of that name, or nil. n may be nil.
func (n *Node) Field(name string) *Node {
	if n == nil {
		return nil
	}
	if i := slices.IndexFunc(n.Children, func(c *Node) bool { return c.Name == name }); i >= 0 {
		return n.Children[i]
	}
	return nil
}

// Unwrap goes inside lists of one entry.
func (n *Node) Unwrap() *Node {
	for n.Kind == List && len(n.Children) == 1 {
		n = n.Children[0]
	}
	return n
}

// Fields turns an array of structs into one record, with a list for each field that all of them have.
// Where that field is itself an array of structs, the list runs through each in turn.
// For any other node it returns nil.
func (n *Node) Fields() *Node {
	isOther := func(child *Node) bool { return child.Kind != Record }
	if n.Kind != List || len(n.Children) == 0 || slices.ContainsFunc(n.Children, isOther) {
		return nil
	}
	values := map[string][]*Node{}
	for _, record := range n.Children {
		for _, field := range record.Children {
			values[field.Name] = append(values[field.Name], field.Unwrap())
		}
	}
	fields := &Node{Kind: Record, Type: n.Type, Shape: n.Shape}
	for _, field := range n.Children[0].Children {
		entries := values[field.Name]
		delete(values, field.Name)
		if len(entries) != len(n.Children) {
			continue
		}
		list := &Node{Name: field.Name, Kind: List, Type: "field", Shape: n.Shape, Children: entries}
		if records := joinStructs(entries); len(records) > len(entries) {
			list.Shape, list.Children = []int{1, len(records)}, records
		}
		fields.Children = append(fields.Children, list)
	}
	if len(fields.Children) == 0 {
		return nil
	}
	return fields
}

// joinStructs returns all the records of some structs and arrays of structs, or nil if there is anything else.
func joinStructs(entries []*Node) (records []*Node) {
	for _, entry := range entries {
		switch {
		case entry.Kind == Record:
			records = append(records, entry)
		case entry.Kind == List && entry.Type == "struct":
			records = append(records, entry.Children...)
		default:
			return nil
		}
	}
	return records
}

// Walk visits the nodes under n with their paths, such as "data.trials{3}".
// It goes inside a node if visit returns true.
func (n *Node) Walk(path string, visit func(path string, n *Node) bool) {
	for i, child := range n.Children {
		inner := child.Name
		if n.Kind == List {
			inner = fmt.Sprintf("%s{%d}", path, i+1)
		} else if path != "" {
			inner = path + "." + child.Name
		}
		if visit(inner, child) {
			child.Walk(inner, visit)
		}
	}
}
