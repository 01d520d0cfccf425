// Package hdf5 reads the part of HDF5 that MATLAB and h5py write by default:
// groups, attributes, and compact, contiguous or chunked data sets, with gzip and
// shuffle. Anything else is refused by name. It follows the HDF5 File Format Specification 3.0.
package hdf5

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
)

const (
	signature = "\x89HDF\r\n\x1a\n"
	undefined = -1 // an address of all ones
)

var errDamaged = errors.New("the HDF5 file is damaged")

// An unsupported is a part of the format that is not read.
type unsupported string

func (u unsupported) Error() string { return "HDF5 " + string(u) + ", which cannot be read" }

// A file is a parser that keeps its first error, after which every read gives zeros.
type file struct {
	ctx    context.Context
	r      *io.SectionReader // from the superblock on, as addresses are
	matlab bool
	budget int64 // bytes of structure left to read, since links can form loops
	nodes  int
	err    error
}

func (f *file) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// A cursor reads little-endian fields from some bytes.
type cursor struct {
	*file
	rest []byte
}

// at reads n bytes.
func (f *file) at(address, n int64) *cursor {
	c := &cursor{file: f}
	switch f.budget -= n + 64; {
	case f.err != nil:
	case address < 0 || n < 0 || f.budget < 0:
		f.fail(errDamaged)
	case n > f.r.Size()-address:
		f.fail(raw.ErrTruncated)
	default:
		c.rest = make([]byte, n)
		f.fail(cmp.Or(raw.ReadAt(f.r, c.rest, address), f.ctx.Err()))
	}
	return c
}

func (c *cursor) take(n int64) *cursor {
	if n < 0 || n > int64(len(c.rest)) {
		c.fail(errDamaged)
	}
	if c.err != nil {
		c.rest = nil
		return &cursor{file: c.file}
	}
	part := &cursor{c.file, c.rest[:n]}
	c.rest = c.rest[n:]
	return part
}

func (c *cursor) int(size int64) (v int64) {
	for i, b := range c.take(size).rest {
		v |= int64(b) << (8 * i)
	}
	return v
}

func (c *cursor) expect(magic string) {
	if string(c.take(int64(len(magic))).rest) != magic {
		c.fail(errDamaged)
	}
}

// name reads text that ends with a zero byte, in a field padded to a multiple of align.
func (c *cursor) name(align int64) string {
	text, _, _ := bytes.Cut(c.rest, []byte{0})
	c.take(roundUp(int64(len(text))+1, align))
	return string(text)
}

func roundUp(n, to int64) int64 { return (n + to - 1) / to * to }

// Open lists a file's groups and data sets. With matlab set, it follows the conventions of MAT 7.3.
func Open(ctx context.Context, content *io.SectionReader, matlab bool) (*tree.Node, error) {
	start, lead := int64(0), make([]byte, len(signature))
	for ; raw.ReadAt(content, lead, start) == nil && string(lead) != signature; start = max(512, 2*start) {
	}
	if string(lead) != signature || start >= content.Size() {
		return nil, errors.New("it is not an HDF5 file")
	}
	f := &file{ctx: ctx, r: io.NewSectionReader(content, start, content.Size()-start), matlab: matlab, budget: 1<<20 + 16*content.Size()}
	c := f.at(8, min(f.r.Size()-8, 92))
	version := c.int(1)
	if version < 2 {
		c.take(4)
	}
	if offsets, lengths := c.int(1), c.int(1); offsets != 8 || lengths != 8 || version > 3 {
		f.fail(unsupported("with addresses that are not 8 bytes, or a superblock after version 3"))
	}
	c.take(map[int64]int64{0: 9, 1: 13, 2: 1, 3: 1}[version])
	base, _, end := c.int(8), c.int(8), c.int(8)
	if version < 2 {
		c.take(16) // the driver's block, and the root's name
	}
	if end-base > f.r.Size() {
		f.fail(raw.ErrTruncated)
	}
	root := f.node(c.int(8), 0)
	if root.Kind != tree.Record {
		f.fail(unsupported(cmp.Or(strings.TrimPrefix(root.Type, "HDF5 "), "file without a root group")))
	}
	return root, f.err
}

// Types of header message.
const (
	msgDataspace    = 1
	msgLinkInfo     = 2
	msgDatatype     = 3
	msgLink         = 6
	msgExternal     = 7
	msgLayout       = 8
	msgFilters      = 11
	msgAttribute    = 12
	msgContinuation = 16
	msgSymbolTable  = 17
)

// A header holds an object's messages by type.
type header map[int64][]*cursor

// first returns a cursor of its own over the first message of a type, or nil.
func (h header) first(kind int64) *cursor {
	if len(h[kind]) == 0 {
		return nil
	}
	return new(*h[kind][0])
}

func (f *file) header(address int64) header {
	var blocks []*cursor
	var flags int64
	lead := f.at(address, 16)
	modern := bytes.HasPrefix(lead.rest, []byte("OHDR"))
	if modern {
		lead.take(5)
		flags = lead.int(1)
		address += 6 + flags&0x20/2 + flags&0x10/4 // past any times and limits
		width := int64(1) << (flags & 3)
		blocks = append(blocks, f.at(address+width, f.at(address, width).int(width)))
	} else {
		lead.expect("\x01")
		lead.take(7)
		blocks = append(blocks, f.at(address+16, lead.int(4)))
	}
	h := header{}
	for ; len(blocks) > 0 && f.err == nil; blocks = blocks[1:] {
		kindSize, tail := int64(2), int64(3)
		if modern {
			kindSize, tail = 1, flags&4/2
		}
		for c := blocks[0]; int64(len(c.rest)) >= kindSize+3+tail; {
			kind, size, shared := c.int(kindSize), c.int(2), c.int(1)&2 != 0
			c.take(tail)
			switch body := c.take(size); {
			case kind == msgContinuation && modern:
				blocks = append(blocks, f.at(body.int(8)+4, body.int(8)-8)) // inside its signature and checksum
			case kind == msgContinuation:
				blocks = append(blocks, f.at(body.int(8), body.int(8)))
			case !shared:
				h[kind] = append(h[kind], body)
			}
		}
	}
	return h
}

// leaves calls visit with the key and the address of each child at the bottom of a version 1 B-tree.
func (f *file) leaves(address, keySize int64, depth int, visit func(key *cursor, child int64)) {
	c := f.at(address, 24)
	c.expect("TREE")
	_, level, count := c.int(1), c.int(1), c.int(2)
	if depth > tree.MaxDepth {
		f.fail(errDamaged)
	}
	for c = f.at(address+24, count*(keySize+8)); len(c.rest) > 0; {
		if key, child := c.take(keySize), c.int(8); level == 0 {
			visit(key, child)
		} else {
			f.leaves(child, keySize, depth+1, visit)
		}
	}
}

// links calls visit with each name in a group and its object's address, which is undefined for a soft or external link.
func (f *file) links(h header, visit func(name string, address int64)) error {
	if c := h.first(msgSymbolTable); c != nil {
		root, heap := c.int(8), f.at(c.int(8), 32)
		heap.expect("HEAP")
		_, size, _ := heap.int(4), heap.int(8), heap.int(8)
		names := f.at(heap.int(8), size)
		f.leaves(root, 8, 0, func(_ *cursor, node int64) {
			lead := f.at(node, 8)
			lead.expect("SNOD")
			for entries := f.at(node+8, 40*(lead.int(4)>>16)); len(entries.rest) > 0; {
				entry, text := entries.take(40), *names
				text.take(entry.int(8))
				visit(text.name(1), entry.int(8))
			}
		})
	}
	if c := h.first(msgLinkInfo); c != nil {
		if c.take(8 * (c.int(2) >> 8 & 1)); c.int(8) != undefined {
			return unsupported("group with dense link storage (libver='latest')")
		}
	}
	for _, c := range h[msgLink] {
		flags, address := c.int(2)>>8, int64(undefined)
		hard := c.int(flags&8/8) == 0
		c.take(flags&4*2 + flags&16/16)
		name := string(c.take(c.int(1 << (flags & 3))).rest)
		if hard {
			address = c.int(8)
		}
		visit(name, address)
	}
	return nil
}

// attributes returns the values of an object's attributes that are single numbers or plain text.
func (f *file) attributes(h header) map[string]*cursor {
	values := map[string]*cursor{}
	for _, c := range h[msgAttribute] {
		version, align := c.int(2)&0xff, int64(1)
		nameSize, typeSize, spaceSize := c.int(2), c.int(2), c.int(2)
		if c.take(version / 3); version == 1 {
			align = 8
		}
		name := c.take(roundUp(nameSize, align)).name(1)
		size := c.take(roundUp(typeSize, align)).int(8) >> 32
		c.take(roundUp(spaceSize, align))
		values[name] = &cursor{f, c.rest[:max(0, min(size, int64(len(c.rest))))]}
	}
	return values
}

func (f *file) node(address int64, depth int) *tree.Node {
	switch f.nodes++; {
	case address == undefined:
		return &tree.Node{Type: "HDF5 soft or external link"}
	case depth > tree.MaxDepth:
		f.fail(fmt.Errorf("it nests deeper than the limit of %d", tree.MaxDepth))
	case f.nodes > tree.MaxNodes:
		f.fail(fmt.Errorf("it holds more than the limit of %d arrays", tree.MaxNodes))
	}
	h := f.header(address)
	var node *tree.Node
	var err error
	switch attributes := f.attributes(h); {
	case f.err != nil:
		return &tree.Node{}
	case h[msgLayout] != nil:
		node, err = f.dataset(h, attributes, depth)
	default:
		node, err = f.group(h, attributes, depth)
	}
	if u, ok := err.(unsupported); ok { // the rest of the file is still of use
		return &tree.Node{Type: "HDF5 " + string(u)}
	}
	if f.fail(err); f.err != nil {
		return &tree.Node{}
	}
	return node
}

func (f *file) group(h header, attributes map[string]*cursor, depth int) (*tree.Node, error) {
	node := &tree.Node{Kind: tree.Record, Type: "group"}
	class := matlabClass(attributes)
	if f.matlab && class != "" && class != "struct" && attributes["MATLAB_sparse"] == nil {
		return &tree.Node{Type: "MATLAB " + strings.ReplaceAll(class, "_", " ")}, nil
	}
	err := f.links(h, func(name string, address int64) {
		if f.err == nil && !(f.matlab && strings.HasPrefix(name, "#")) {
			child := f.node(address, depth+1)
			child.Name, node.Children = name, append(node.Children, child)
		}
	})
	if f.matlab && err == nil && f.err == nil {
		return matlabGroup(node, attributes)
	}
	return node, err
}
