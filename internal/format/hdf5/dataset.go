package hdf5

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
)

var (
	errNeverWritten = unsupported{"data set that was never written", "save its values"}
	errLongList     = unsupported{"list past the limit on its length", saveInParts}
)

// A dataset is what a header says about an array.
type dataset struct {
	header
	shape    []int
	limits   []int64 // the length that each axis may grow to
	datatype datatype
	fill     []byte // the value of what was never written, or nothing for zeros
}

func (f *file) dataset(h header, attributes map[string]attribute) *tree.Node {
	if f.matlab && isMatlabObject(attributes) {
		return tree.FromMatlabObject(matlabClass(attributes))
	}
	if isBareDimension(attributes) {
		return &tree.Node{Type: "netCDF dimension", Auxiliary: true}
	}
	dataspace, datatype := f.message(h, msgDataspace), f.message(h, msgDatatype)
	if !f.require(dataspace != nil && datatype != nil) {
		return &tree.Node{}
	}
	d := dataset{header: h}
	d.shape, d.limits = dataspace.dataspace()
	d.datatype = datatype.datatype()
	block := raw.Block{
		Shape:       append(slices.Clone(d.shape), d.datatype.axes...),
		Re:          raw.Run{Type: d.datatype.number},
		Interleaved: d.datatype.isComplex(),
	}
	if f.matlab { // which reverses the axes, so that its columns stay whole
		slices.Reverse(block.Shape)
		block.ColumnMajor = true
	}
	if f.err != nil { // a row of a table, or of a ragged array, could be a whole sample
		return &tree.Node{Shape: block.Shape, Ragged: f.err == errRagged || f.err == errTable}
	}
	d.fill = f.fillValue(d)
	block.File = f.storage(d)
	if d.datatype.isReal() && !f.matlab {
		f.applyConventions(&block, d, attributes)
	}
	switch {
	case f.err != nil:
		return &tree.Node{Shape: block.Shape}
	case d.datatype.class == classReference:
		return f.references(block, cmp.Or(matlabClass(attributes), referencesType))
	case !d.datatype.isNumber():
		return f.strings(block, d.datatype)
	case f.matlab:
		return f.matlabArray(block, attributes)
	}
	node := tree.FromBlock(block)
	node.Coordinate = attributes["CLASS"].text() == "DIMENSION_SCALE"
	return node
}

func (f *file) fillValue(d dataset) []byte {
	const hasValue = 0x20
	c := f.message(d.header, msgFillValue)
	if c == nil {
		return nil
	}
	var defined bool
	if version := c.int(1); version < 3 {
		c.take(2) // when space is taken, and when it is filled
		defined = c.int(1) != 0
	} else {
		defined = c.int(1)&hasValue != 0
	}
	if !defined || c.int(4) != d.datatype.size {
		return nil
	}
	return c.take(d.datatype.size).rest
}

// reserveList counts an array of text or references against the file's limit, and reports whether it fits.
func (f *file) reserveList(shape []int, size int64) bool {
	if !raw.Fits(shape, int(size), maxListBytes-f.listBytes) {
		f.fail(errLongList)
		return false
	}
	f.listBytes += int64(volume(shape)) * size
	return true
}

// elements reads the whole of an array of strings or references, of size bytes each.
func (f *file) elements(b raw.Block, size int64) *cursor {
	if !raw.Fits(b.Shape, 1, tree.MaxNodes) {
		f.fail(errLongList)
	}
	if f.err != nil || !f.reserveList(b.Shape, size) {
		return &cursor{file: f}
	}
	all := &cursor{f, make([]byte, int64(volume(b.Shape))*size)}
	f.fail(raw.ReadAt(b.File, all.rest, 0))
	return all
}

// referencesType is the type of a list of references that MATLAB has given no class.
const referencesType = "references"

// references reads the objects that an array of references points to.
func (f *file) references(b raw.Block, class string) *tree.Node {
	list := &tree.Node{Kind: tree.List, Type: class, Shape: b.Shape, Auxiliary: !f.matlab}
	for all := f.elements(b, 8); all.more(); {
		address := all.int(8)
		f.countNode()
		switch {
		case address == 0 || address == undefined:
			list.Children = append(list.Children, &tree.Node{Type: "HDF5 null reference"})
		case !f.matlab && !f.isPlainDataset(address):
			list.Children = append(list.Children, &tree.Node{Type: "HDF5 reference to another part of the file"})
		default:
			list.Children = append(list.Children, f.node(address))
		}
	}
	return list
}

// isPlainDataset reports whether an object is a data set, and not of references. Outside MATLAB's files,
// references to anything else are cross-references, which would repeat much of the file many times.
func (f *file) isPlainDataset(address int64) bool {
	h := f.header(address)
	datatype := h.first(msgDatatype)
	return h.first(msgLayout) != nil && (datatype == nil || datatype.typeLead().class != classReference)
}

// text reads one string. One of variable length is only a pointer into a global heap.
func (c *cursor) text(t datatype) string {
	const longest = 4096 // of a variable-length string, since many could share one long text
	if t.class == classString {
		return t.trim(c.take(t.size).rest)
	}
	length, address, index := c.int(4), c.int(8), c.int(4)
	if length == 0 {
		return ""
	}
	text := c.globalHeap(address)[index]
	c.require(int64(len(text)) >= length)
	text = text[:min(len(text), longest)]
	c.spend(int64(len(text)))
	return string(text)
}

func (f *file) strings(b raw.Block, t datatype) *tree.Node {
	node := &tree.Node{Kind: tree.Text, Type: "text", Shape: b.Shape}
	for all := f.elements(b, t.size); all.more(); {
		node.Strings = append(node.Strings, all.text(t))
	}
	if f.netCDF && t.size == 1 && len(b.Shape) == 2 && f.err == nil {
		return joinCharacters(node)
	}
	return node
}

// Classes of layout.
const (
	layoutCompact    = 0
	layoutContiguous = 1
	layoutChunked    = 2
)

// storage returns a data set's bytes, in order.
func (f *file) storage(d dataset) io.ReaderAt {
	const newestLayout = 5
	c := d.first(msgLayout)
	version := c.int(1)
	var class, rank int64
	if version < 3 {
		rank, class = c.int(1), c.int(1)
		c.take(5)
	} else {
		class = c.int(1)
	}
	switch {
	case slices.Contains(d.shape, 0):
		return bytes.NewReader(nil)
	case d.first(msgExternal) != nil || class > layoutChunked:
		f.fail(unsupported{"data set whose values lie in other files", "copy them into one with h5py"})
		return nil
	case version > newestLayout:
		f.fail(unsupported{"data set with a layout newer than version 2 of HDF5", "save it with libver='v110'"})
		return nil
	case class == layoutContiguous:
		return f.contiguous(d, c.int(8))
	case class == layoutCompact && version < 3:
		c.take(4 * rank)
		return f.compact(d, c.take(c.int(4)).rest)
	case class == layoutCompact:
		return f.compact(d, c.take(c.int(2)).rest)
	case version < 3:
		return f.chunks(d, c.oldChunkLayout(rank))
	case version == 3:
		return f.chunks(d, c.oldChunkLayout(c.int(1)))
	}
	return f.chunks(d, c.chunkLayout())
}

func (f *file) compact(d dataset, values []byte) io.ReaderAt {
	f.require(raw.Fits(d.shape, int(d.datatype.size), int64(len(values))))
	return bytes.NewReader(values)
}

func (f *file) contiguous(d dataset, address int64) io.ReaderAt {
	if address == undefined {
		f.fail(errNeverWritten)
	}
	room := f.r.Size() - address
	if !f.require(address >= 0 && raw.Fits(d.shape, int(d.datatype.size), room)) {
		return nil
	}
	return io.NewSectionReader(f.r, address, room)
}
