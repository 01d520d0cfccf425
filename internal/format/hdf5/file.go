// Package hdf5 reads the part of HDF5 that MATLAB, h5py and netCDF4 write: groups, attributes, and compact,
// contiguous or chunked data sets, in the layouts of every library version up to 2. An object that needs
// anything else is listed with the reason, and the rest of its file stays readable.
// It follows the HDF5 File Format Specification.
package hdf5

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
)

const (
	signature = "\x89HDF\r\n\x1a\n"
	undefined = -1 // an address of all ones

	checksumSize = 4
)

// Links can form loops, and so the bytes of structure that are read have a budget.
const (
	baseBudget    = 1 << 25
	budgetPerByte = 16 // of the file
	costOfRead    = 64
)

// maxListBytes is the most bytes of text and references in one file, since those are read when it is opened.
const maxListBytes = 1 << 28

var errDamaged = errors.New("the HDF5 file is damaged")

// An unsupported is a part of the format that is not read, and what to do about it.
type unsupported struct{ what, cure string }

func (u unsupported) Error() string {
	return fmt.Sprintf("it is an HDF5 %s, which cannot be read; %s", u.what, u.cure)
}

// Cures that several problems share.
const (
	savePlainly = "save it as a plain array of numbers or text"
	saveInParts = "save it in smaller parts"
)

// A file is a parser that keeps the first error in the object that it is reading.
// After that, every read gives zeros.
type file struct {
	ctx    context.Context
	r      *io.SectionReader // from the superblock on, as addresses are
	matlab bool
	netCDF bool

	budget    int64 // bytes of structure left to read
	listBytes int64 // of text and references, read so far
	nodes     int
	ancestors []int64 // the addresses of the objects being read, outermost first
	softLinks []softLink
	heaps     map[int64]map[int64][]byte // the global heaps read so far, by address

	err   error // in the object being read
	fatal error // in the whole file
}

func (f *file) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// abandon gives up on the whole file, if there is an error.
func (f *file) abandon(err error) {
	f.fatal = cmp.Or(f.fatal, err)
	f.fail(err)
}

// require takes the object for damaged unless the condition holds, and reports whether all is well.
func (f *file) require(condition bool) bool {
	if !condition {
		f.fail(errDamaged)
	}
	return f.err == nil
}

// spend takes bytes from the budget.
func (f *file) spend(n int64) {
	f.budget -= n
	if f.budget < 0 {
		f.abandon(errDamaged)
	}
	f.abandon(f.ctx.Err())
}

// at reads n bytes.
func (f *file) at(address, n int64) *cursor {
	c := &cursor{file: f}
	if !f.require(address >= 0 && n >= 0) {
		return c
	}
	if n > f.r.Size()-address {
		f.fail(raw.ErrTruncated)
		return c
	}
	f.spend(n + costOfRead)
	if f.err == nil {
		c.rest = make([]byte, n)
		f.abandon(raw.ReadAt(f.r, c.rest, address))
	}
	return c
}

// A cursor reads little-endian fields from some bytes.
type cursor struct {
	*file
	rest []byte
}

// more reports whether there is anything left to read.
func (c *cursor) more() bool { return len(c.rest) > 0 && c.err == nil }

func (c *cursor) take(n int64) *cursor {
	if !c.require(n >= 0 && n <= int64(len(c.rest))) {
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
	c.require(string(c.take(int64(len(magic))).rest) == magic)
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
	start, err := findSuperblock(content)
	if err != nil {
		return nil, err
	}
	f := &file{
		ctx:    ctx,
		r:      io.NewSectionReader(content, start, content.Size()-start),
		matlab: matlab,
		budget: baseBudget + budgetPerByte*content.Size(),
		heaps:  map[int64]map[int64][]byte{},
	}
	address := f.superblock()
	h := f.header(address)
	attributes := f.attributes(h)
	_, f.netCDF = attributes["_NCProperties"]
	f.ancestors = []int64{address}
	root := f.group(h, attributes)
	f.require(root.Kind == tree.Record)
	if err := cmp.Or(f.fatal, f.err); err != nil {
		return nil, err
	}
	f.followSoftLinks(root)
	return root, f.fatal
}

// findSuperblock looks at the start, and then past a user block of 512 bytes, 1024, and so on.
func findSuperblock(content *io.SectionReader) (int64, error) {
	lead := make([]byte, len(signature))
	for start := int64(0); raw.ReadAt(content, lead, start) == nil; start = max(512, 2*start) {
		if string(lead) == signature {
			return start, nil
		}
		if start == 0 && bytes.HasPrefix(lead, []byte("CDF")) {
			return 0, errors.New("it is classic netCDF, and only netCDF-4 is read; convert it with nccopy -k nc4")
		}
	}
	return 0, errors.New("it is not an HDF5 file")
}

// superblock returns the address of the root group.
func (f *file) superblock() int64 {
	const longest = 92
	c := f.at(8, min(f.r.Size()-8, longest))
	version := c.int(1)
	if version < 2 {
		c.take(4) // the versions of other parts
	}
	addressSize, lengthSize := c.int(1), c.int(1)
	if addressSize != 8 || lengthSize != 8 || version > 3 {
		f.fail(unsupported{
			"file with addresses that are not 8 bytes, or a superblock after version 3",
			"copy its arrays to a new file with h5py",
		})
	}
	c.take(map[int64]int64{0: 9, 1: 13, 2: 1, 3: 1}[version]) // B-tree settings and flags
	base, _, end := c.int(8), c.int(8), c.int(8)
	if version < 2 {
		c.take(16) // the driver's block, and the root's name
	}
	if end-base > f.r.Size() {
		f.fail(raw.ErrTruncated)
	}
	return c.int(8)
}
