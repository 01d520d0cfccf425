// Package tree describes what a container file (npz, MAT) holds, without reading its numbers.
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
	Other   Kind = iota // something we cannot use; Type says what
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
