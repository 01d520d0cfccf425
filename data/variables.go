package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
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
	if !hasVariables(path) {
		return nil, nil
	}
	f, err := openFile(ctx, path, Options{})
	if err != nil {
		return nil, inFile(path, err)
	}
	defer f.Close()
	return listVariables(f.root, "", nil), nil
}

func hasVariables(path string) bool {
	return isReadable(path) && !isText(path) && !formats[extension(path)].single
}

func listVariables(n *tree.Node, path string, list []Variable) []Variable {
	const shown = 4
	n = byField(n)
	short := *n
	if n.Kind == tree.List && len(n.Children) > 2*shown {
		short.Children = n.Children[:shown]
	}
	last := -1
	short.Walk(path, func(path string, child *tree.Node) bool {
		last = len(list)
		list = append(list, Variable{Path: path, Type: child.Type, Shape: child.Shape})
		list = listVariables(child, path, list)
		return false
	})
	if last >= 0 {
		list[last].More = len(n.Children) - len(short.Children)
	}
	return list
}

// byField sees an array of structs as a list for each field, and any other node as it is.
func byField(n *tree.Node) *tree.Node {
	if fields := n.Fields(); fields != nil {
		return fields
	}
	return n
}

// walkVariables is Walk, except that it goes through an array of structs field by field.
func walkVariables(n *tree.Node, path string, visit func(path string, n *tree.Node) bool) {
	byField(n).Walk(path, func(path string, child *tree.Node) bool {
		if visit(path, child) {
			walkVariables(child, path, visit)
		}
		return false
	})
}

// spelling lets a path have slashes, as in HDF5, and round brackets, as for MATLAB's arrays of structs.
var spelling = strings.NewReplacer("/", ".", "(", "{", ")", "}")

// findVariable returns the variable at a path, or nil. In an array of structs,
// "trials{3}.data" is one struct's field, and "trials.data" is the list of all of theirs.
func findVariable(root *tree.Node, name string) *tree.Node {
	if name == "" {
		return nil
	}
	return findUnder(root, "", spelling.Replace(strings.TrimPrefix(name, "/")))
}

func findUnder(n *tree.Node, path, name string) (found *tree.Node) {
	if strings.HasPrefix(name, path+".") {
		n = byField(n)
	}
	n.Walk(path, func(path string, child *tree.Node) bool {
		if found != nil {
			return false
		}
		path = spelling.Replace(path)
		if path == name {
			found = child
		} else if strings.HasPrefix(name, path) {
			found = findUnder(child, path, name)
		}
		return false
	})
	return found
}

// samplesFlag is the option that names the variable of samples. Any other names labels.
const samplesFlag = "--var"

// pick finds the named variable or, without a name, the only one that suits.
// While a variable that cannot be read might be the one that is meant, no other is taken in its place.
func pick(root *tree.Node, name, flag string, suits func(*tree.Node) bool) (*tree.Node, error) {
	w := wanted{flag, suits}
	if root.Kind != tree.Record {
		return root, w.problem("its array", root)
	}
	if named := findVariable(root, name); named != nil {
		return named, w.problem(name, named)
	}
	found := w.search(root)
	const listed = 8
	choice := strings.Join(found.paths[:min(len(found.paths), listed)], ", ")
	switch {
	case name != "" && len(found.paths) == 0:
		return nil, fmt.Errorf("it has no variable %q; subtend inspect shows what it holds", name)
	case name != "":
		return nil, fmt.Errorf("it has no variable %q; it has %s", name, choice)
	case found.doubt != nil && len(found.paths) == 0:
		return nil, found.doubt
	case found.doubt != nil:
		return nil, fmt.Errorf("%w; or, if another variable is meant, pick it with %s: %s", found.doubt, flag, choice)
	case len(found.paths) == 0:
		return nil, errors.New("it holds no array that can be used; subtend inspect shows what it holds")
	case len(found.paths) > 1:
		return nil, fmt.Errorf("it holds %d arrays; pick one with %s: %s", len(found.paths), flag, choice)
	}
	return found.last, nil
}

// A wanted describes the variable that pick looks for.
type wanted struct {
	flag  string
	suits func(*tree.Node) bool
}

func (w wanted) isLabels() bool { return w.flag != samplesFlag }

// candidates are the variables that suit.
type candidates struct {
	paths []string
	last  *tree.Node
	doubt error // about the first variable that may be the one, and cannot be used
}

// These match the paths of variables that say what they are.
var (
	samplesName = regexp.MustCompile(`(?i)(^|\.)(x|data|samples|signals?)$`)
	labelsName  = regexp.MustCompile(`(?i)(^|\.)(y|labels?|targets?)$`)
)

// isUsualName reports whether a path is one that people give to what is wanted.
func (w wanted) isUsualName(path string) bool {
	if w.isLabels() {
		return labelsName.MatchString(path)
	}
	return samplesName.MatchString(path)
}

// search finds the candidates. Names never choose among them, but they do weigh the doubts: a candidate
// with a usual name is doubted only for an unreadable variable that has one too.
func (w wanted) search(root *tree.Node) (found candidates) {
	var otherDoubt error
	walkVariables(root, "", func(path string, n *tree.Node) bool {
		switch {
		case n.Auxiliary:
			return false
		case w.suits(n):
			found.paths, found.last = append(found.paths, path), n
			return false
		case w.mightSuit(n):
			if w.isUsualName(path) {
				found.doubt = cmp.Or(found.doubt, w.problem(path, n))
			} else if !labelsName.MatchString(path) {
				otherDoubt = cmp.Or(otherDoubt, w.problem(path, n))
			}
			return false
		case n.Coordinate || byField(n).Kind == tree.Record: // an axis or a group may well be named y
		case w.isLabels() && w.isUsualName(path) && otherDoubt == nil:
			otherDoubt = fmt.Errorf("%s is %s; save it with one label for each sample", path, describe(n))
		}
		return true
	})
	if !slices.ContainsFunc(found.paths, w.isUsualName) {
		found.doubt = cmp.Or(found.doubt, otherDoubt)
	}
	return found
}

// isUnreadable reports whether a node is of a kind that cannot be read, and could hold what is wanted.
func (w wanted) isUnreadable(n *tree.Node) bool {
	return n.Kind == tree.Other && n.Cure != "" && (w.isLabels() || !n.Textual)
}

// isMissingLabel reports whether an entry of a list is empty, where labels are wanted.
func (w wanted) isMissingLabel(entry *tree.Node) bool {
	return w.isLabels() && entry.Kind != tree.Other && slices.Contains(entry.Shape, 0)
}

// mightSuit reports whether a variable could be the one, if only all of it could be read.
func (w wanted) mightSuit(n *tree.Node) bool {
	if n.Kind == tree.List {
		return w.listMightSuit(n)
	}
	if !w.isUnreadable(n) {
		return false
	}
	readable := &tree.Node{Kind: tree.Numbers, Shape: n.Shape}
	return n.Shape == nil || w.suits(readable) || n.Ragged && !w.isLabels() && holdsSamples(readable)
}

// listMightSuit asks whether a list would suit with an ordinary entry in place of each bad one.
func (w wanted) listMightSuit(list *tree.Node) bool {
	if !slices.ContainsFunc(list.Children, func(entry *tree.Node) bool { return !w.isMissingLabel(entry) }) {
		return false // a field that was never filled in
	}
	ordinary := &tree.Node{Kind: tree.Numbers, Shape: []int{2, 2}}
	if w.isLabels() {
		ordinary.Shape = []int{1, 1}
	}
	mended := *list
	mended.Children = slices.Clone(list.Children)
	for i, entry := range list.Children {
		if w.isUnreadable(entry) || w.isMissingLabel(entry) {
			mended.Children[i] = ordinary
		}
	}
	return w.suits(&mended)
}

// problem says why a variable, or an entry of it, cannot be read. It is nil if there is no such reason.
func (w wanted) problem(path string, n *tree.Node) error {
	if n.Kind == tree.Other {
		return fmt.Errorf("%s (%s) cannot be read; %s", path, n.Type, cmp.Or(n.Cure, "pick another with "+w.flag))
	}
	if n.Kind != tree.List {
		return nil
	}
	for i, entry := range n.Children {
		switch {
		case entry.Kind == tree.Other:
			return w.problem(fmt.Sprintf("%s{%d}", path, i+1), entry)
		case w.isMissingLabel(entry):
			return fmt.Errorf("%s{%d} is empty; give every sample a label", path, i+1)
		}
	}
	return nil
}

// holdsSamples accepts an array of more than one number, and a list of such arrays.
func holdsSamples(n *tree.Node) bool {
	if n.Kind != tree.List {
		return holdsSeveralNumbers(n)
	}
	isOther := func(entry *tree.Node) bool { return entry.Unwrap().Kind != tree.Numbers }
	return slices.ContainsFunc(n.Children, holdsSeveralNumbers) && !slices.ContainsFunc(n.Children, isOther)
}

func holdsSeveralNumbers(n *tree.Node) bool {
	n = n.Unwrap()
	isLong := func(length int) bool { return length > 1 }
	isEmpty := slices.Contains(n.Shape, 0)
	return n.Kind == tree.Numbers && !n.Coordinate && !isEmpty && slices.ContainsFunc(n.Shape, isLong)
}

func describe(n *tree.Node) string { return fmt.Sprintf("%s (%s)", n.Type, nd.ShapeText(n.Shape)) }
