package data

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// A Variable is one entry in the tree of a MAT, HDF5 or npz file.
type Variable struct {
	Path  string `json:"path"` // as Options.Var takes it
	Type  string `json:"type"`
	Shape []int  `json:"shape"`
	More  int    `json:"more,omitempty"` // how many entries of the same list follow, unlisted
}

// Variables lists what a MAT, HDF5 or npz file holds, with the first few entries of each long list.
// Other files have none.
func Variables(ctx context.Context, path string) ([]Variable, error) {
	if !isReadable(path) || isText(path) || formats[extension(path)].single {
		return nil, nil
	}
	f, err := openFile(ctx, path, Options{})
	if err != nil {
		return nil, inFile(path, err)
	}
	defer f.Close()
	return listVariables(f.root, "", nil), nil
}

func listVariables(n *tree.Node, path string, list []Variable) []Variable {
	const shown = 4
	short := *n
	if n.Kind == tree.List && len(n.Children) > 2*shown {
		short.Children = n.Children[:shown]
	}
	last := -1
	short.Walk(path, func(path string, child *tree.Node) bool {
		last = len(list)
		list = listVariables(child, path, append(list, Variable{Path: path, Type: child.Type, Shape: child.Shape}))
		return false
	})
	if last >= 0 {
		list[last].More = len(n.Children) - len(short.Children)
	}
	return list
}

// findVariable returns the variable at a path, or nil.
func findVariable(root *tree.Node, name string) (named *tree.Node) {
	name = strings.ReplaceAll(strings.TrimPrefix(name, "/"), "/", ".") // as HDF5 writes paths
	root.Walk("", func(path string, n *tree.Node) bool {
		if path == name {
			named = n
		}
		return named == nil && strings.HasPrefix(name, path)
	})
	return named
}

// pick finds the named variable or, without a name, the only one that suits.
func pick(root *tree.Node, name, flag string, suits func(*tree.Node) bool) (*tree.Node, error) {
	if root.Kind != tree.Record {
		return root, nil
	}
	named := findVariable(root, name)
	var only *tree.Node
	var candidates []string
	root.Walk("", func(path string, n *tree.Node) bool {
		if !suits(n) {
			return true
		}
		only, candidates = n, append(candidates, path)
		return false
	})
	choice := strings.Join(candidates[:min(len(candidates), 8)], ", ")
	switch {
	case named != nil:
		return named, nil
	case len(candidates) == 0:
		return nil, fmt.Errorf("it holds no array that can be used%s", firstUnusable(root))
	case name != "":
		return nil, fmt.Errorf("it has no variable %q; it has %s", name, choice)
	case len(candidates) > 1:
		return nil, fmt.Errorf("it holds %d arrays; pick one with %s: %s", len(candidates), flag, choice)
	}
	return only, nil
}

// holdsSamples accepts an array of more than one number, and a list of such arrays.
func holdsSamples(n *tree.Node) bool {
	isArray := func(n *tree.Node) bool {
		n = n.Unwrap()
		return n.Kind == tree.Numbers && !slices.Contains(n.Shape, 0) && slices.Max(append([]int{0}, n.Shape...)) > 1
	}
	return isArray(n) || n.Kind == tree.List && slices.ContainsFunc(n.Children, isArray) &&
		!slices.ContainsFunc(n.Children, func(c *tree.Node) bool { return c.Unwrap().Kind != tree.Numbers })
}

func describe(n *tree.Node) string { return fmt.Sprintf("%s (%s)", n.Type, nd.ShapeText(n.Shape)) }

// firstUnusable names the first thing in a file that is of a kind we cannot read, if there is one.
func firstUnusable(root *tree.Node) (text string) {
	root.Walk("", func(path string, n *tree.Node) bool {
		if n.Kind == tree.Other && text == "" {
			text = fmt.Sprintf("; %s is of the kind: %s", path, n.Type)
		}
		return true
	})
	return cmp.Or(text, "; subtend inspect shows what it holds")
}
