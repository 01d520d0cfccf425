package hdf5

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/tree"
)

// countNode holds the file to the limit on the entries of its tree.
func (f *file) countNode() {
	f.nodes++
	if f.nodes > tree.MaxNodes {
		f.abandon(fmt.Errorf("it holds more than the limit of %d arrays", tree.MaxNodes))
	}
}

// node reads the object at an address. One that cannot be read gives a node that says why.
func (f *file) node(address int64) *tree.Node {
	if slices.Contains(f.ancestors, address) {
		return &tree.Node{Type: "HDF5 link to what holds it"}
	}
	if len(f.ancestors) > tree.MaxDepth {
		f.abandon(fmt.Errorf("it nests deeper than the limit of %d", tree.MaxDepth))
	}
	if f.err != nil {
		return &tree.Node{}
	}
	f.ancestors = append(f.ancestors, address)
	node := f.object(f.header(address))
	f.ancestors = f.ancestors[:len(f.ancestors)-1]

	err := f.err
	f.err = f.fatal // the object's neighbours are still of use
	if err == nil {
		return node
	}
	problem, ok := errors.AsType[unsupported](err)
	if !ok {
		problem = unsupported{"object that is damaged or cut short", "copy or save the file again"}
	}
	return &tree.Node{Type: "HDF5 " + problem.what, Cure: problem.cure, Shape: node.Shape, Ragged: node.Ragged}
}

// object reads a data set or a group. After an error, the node holds as much as was known by then.
func (f *file) object(h header) *tree.Node {
	attributes := f.attributes(h)
	switch {
	case f.err != nil:
		return &tree.Node{}
	case h.first(msgLayout) != nil:
		return f.dataset(h, attributes)
	case h.first(msgDatatype) != nil:
		return &tree.Node{Type: "HDF5 named type"}
	}
	return f.group(h, attributes)
}

func (f *file) group(h header, attributes map[string]attribute) *tree.Node {
	if f.matlab && isMatlabObject(attributes) {
		return tree.FromMatlabObject(matlabClass(attributes))
	}
	group := &tree.Node{Kind: tree.Record, Type: "group"}
	for _, l := range f.links(h) {
		if f.matlab && strings.HasPrefix(l.name, "#") { // where MATLAB keeps the contents of cells and objects
			continue
		}
		f.countNode()
		var child *tree.Node
		switch l.kind {
		case hardLink:
			child = f.node(l.address)
		case softLinkKind:
			child = &tree.Node{Type: "HDF5 soft link to " + l.target, Cure: "name what it points to", Auxiliary: true}
			f.softLinks = append(f.softLinks, softLink{child, group, l.target})
		default:
			child = &tree.Node{Type: "HDF5 external link", Cure: "open the file that it points to"}
		}
		child.Name = l.name
		group.Children = append(group.Children, child)
	}
	if f.matlab && f.err == nil {
		return f.matlabGroup(group, attributes)
	}
	return group
}

// Kinds of link. Any other leads out of the file.
const (
	hardLink     = 0
	softLinkKind = 1
)

// A link is a name in a group.
type link struct {
	name    string
	kind    int64
	address int64  // of a hard link
	target  string // the path of a soft link
}

// links returns a group's links in the order of their names. An old group has a symbol table.
// A new one has them in its header or, if there are more than eight, in a heap.
func (f *file) links(h header) (links []link) {
	if c := h.first(msgSymbolTable); c != nil {
		links = c.symbolTable()
	}
	for _, c := range h.own[msgLink] {
		links = append(links, c.link())
	}
	if c := h.first(msgLinkInfo); c != nil {
		c.denseStorage(8, func(heap *fractalHeap, record *cursor) {
			record.take(4) // the name's hash
			links = append(links, heap.object(record).link())
		})
	}
	slices.SortStableFunc(links, func(a, b link) int { return strings.Compare(a.name, b.name) })
	return links
}

func (c *cursor) link() (l link) {
	const hasOrder, hasKind, hasEncoding = 0x04, 0x08, 0x10
	_, flags := c.int(1), c.int(1)
	if flags&hasKind != 0 {
		l.kind = c.int(1)
	}
	if flags&hasOrder != 0 {
		c.take(8)
	}
	if flags&hasEncoding != 0 {
		c.take(1)
	}
	nameSize := c.int(1 << (flags & 3))
	l.name = string(c.take(nameSize).rest)
	switch l.kind {
	case hardLink:
		l.address = c.int(8)
	case softLinkKind:
		l.target = string(c.take(c.int(2)).rest)
	}
	return l
}

func (c *cursor) symbolTable() (links []link) {
	const entrySize, cachesSoftLink = 40, 2
	root, heap := c.int(8), c.at(c.int(8), 32)
	heap.expect("HEAP")
	_, size, _ := heap.int(4), heap.int(8), heap.int(8)
	names := c.at(heap.int(8), size)
	nameAt := func(offset int64) string {
		text := *names
		text.take(offset)
		name := text.name(1)
		c.spend(int64(len(name))) // many entries could share one long name
		return name
	}
	c.leaves(root, 8, 0, func(_ *cursor, node int64) {
		lead := c.at(node, 8)
		lead.expect("SNOD")
		_, count := lead.int(2), lead.int(2)
		for entries := c.at(node+8, entrySize*count); entries.more(); {
			entry := entries.take(entrySize)
			l := link{name: nameAt(entry.int(8)), address: entry.int(8)}
			cached, _ := entry.int(4), entry.int(4)
			if cached == cachesSoftLink {
				l.kind, l.target = softLinkKind, nameAt(entry.int(4))
			}
			links = append(links, l)
		}
	})
	return links
}

// A softLink is a node that stands for the one at a path, which may be relative to its group.
type softLink struct {
	node, group *tree.Node
	target      string
}

// followSoftLinks makes each soft link to an array another name for it.
// Links to groups and lists are not followed, so that the tree has no loops.
func (f *file) followSoftLinks(root *tree.Node) {
	for _, l := range f.softLinks {
		target := l.group
		if strings.HasPrefix(l.target, "/") {
			target = root
		}
		for name := range strings.SplitSeq(l.target, "/") {
			if name != "" && name != "." {
				target = target.Field(name)
			}
		}
		if target != nil && (target.Kind == tree.Numbers || target.Kind == tree.Text) {
			alias := *target
			alias.Name, alias.Auxiliary = l.node.Name, true
			*l.node = alias
		}
		f.abandon(f.ctx.Err())
		if f.fatal != nil {
			return
		}
	}
}
