package hdf5

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/klauspost/compress/zlib"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// Classes of datatype.
const (
	classInteger   = 0
	classFloat     = 1
	classString    = 3
	classCompound  = 6
	classReference = 7
	classEnum      = 8
	classVariable  = 9
)

// A datatype is a number, perhaps complex, text or a reference.
type datatype struct {
	class, size int64
	number      raw.Type
}

func (c *cursor) datatype(nested bool) (t datatype, err error) {
	word := c.int(4)
	version, bits := word>>4&15, word>>8
	t.class, t.size = word&15, c.int(4)
	t.number = raw.Type{Kind: 'u', Size: int(min(t.size, 9)), BigEndian: bits&1 == 1}
	switch {
	case t.size < 1 || t.size > 1<<20:
		return t, errDamaged
	case t.class == classInteger:
		if c.take(4); bits&8 != 0 {
			t.number.Kind = 'i'
		}
	case t.class == classFloat:
		c.take(12)
		t.number.Kind = 'f'
	case nested:
		return t, unsupported("nested type")
	case t.class == classString, t.class == classReference && t.size == 8, t.class == classVariable && bits&15 == 1 && t.size == 16:
		return t, nil
	case t.class == classEnum: // as h5py saves booleans
		return c.datatype(true)
	case t.class == classCompound && bits&0xffff == 2:
		return c.complexType(t, version)
	default:
		return t, unsupported(fmt.Sprintf("datatype of class %d (a table, a ragged array or the like)", t.class))
	}
	if !t.number.Valid() {
		return t, unsupported(fmt.Sprintf("number of %d bytes", t.size))
	}
	return t, nil
}

// complexType accepts a compound of a real part and then an imaginary one.
func (c *cursor) complexType(t datatype, version int64) (datatype, error) {
	for part, initial := range "ri" {
		align, offsetSize := int64(8), int64(4)
		if version >= 3 {
			align, offsetSize = 1, 1
		}
		name, offset := strings.ToLower(c.name(align)), c.int(offsetSize)
		if version == 1 {
			c.take(28)
		}
		member, err := c.datatype(true)
		if err != nil || !slices.Contains([]string{string(initial), "real", "imag", "re", "im"}, name) || name[0] != byte(initial) ||
			2*member.size != t.size || offset != int64(part)*member.size {
			return t, unsupported("compound type that is not a complex number")
		}
		t.number = member.number
	}
	return t, nil
}

func (c *cursor) dataspace() (shape []int) {
	version, rank, _, kind := c.int(1), c.int(1), c.int(1), c.int(1)
	if version == 1 {
		c.take(4)
	} else if kind == 2 { // a null space
		return []int{0}
	}
	shape = []int{}
	for range rank {
		n := c.int(8)
		if n < 0 || n > math.MaxInt32 {
			c.fail(errDamaged)
		}
		shape = append(shape, int(n))
	}
	return shape
}

func (f *file) dataset(h header, attributes map[string]*cursor, depth int) (*tree.Node, error) {
	if h[msgDatatype] == nil || h[msgDataspace] == nil || h[msgExternal] != nil {
		return nil, unsupported("data set with a shared type or external storage")
	}
	t, err := h.first(msgDatatype).datatype(false)
	shape := h.first(msgDataspace).dataspace()
	if err = cmp.Or(err, f.err); err != nil {
		return nil, err
	}
	data, err := f.storage(h, shape, t.size)
	if err = cmp.Or(err, f.err); err != nil {
		return nil, err
	}
	block := raw.Block{File: data, Shape: shape, Re: raw.Run{Type: t.number}, Interleaved: t.class == classCompound}
	if f.matlab { // which reverses the axes, so that its columns stay whole
		block.Shape, block.ColumnMajor = slices.Clone(shape), true
		slices.Reverse(block.Shape)
	}
	if t.class == classString || t.class == classVariable || t.class == classReference {
		return f.elements(block, t, attributes, depth)
	}
	if f.matlab {
		return matlabArray(block, attributes)
	}
	return tree.FromBlock(block), nil
}

// elements reads text, or the objects that references point to.
func (f *file) elements(b raw.Block, t datatype, attributes map[string]*cursor, depth int) (*tree.Node, error) {
	count, err := nd.Count(b.Shape...)
	if err != nil || count > tree.MaxNodes || int64(count)*t.size > nd.MaxValues {
		return nil, unsupported("list past the limit on its length")
	}
	all := &cursor{f, make([]byte, int64(count)*t.size)}
	if err := raw.ReadAt(b.File, all.rest, 0); err != nil {
		return nil, err
	}
	node, heaps := &tree.Node{Kind: tree.Text, Type: "text", Shape: b.Shape}, map[int64]map[int64][]byte{}
	if t.class == classReference {
		node.Kind, node.Type = tree.List, cmp.Or(matlabClass(attributes), "references")
	}
	for len(all.rest) > 0 {
		switch element := all.take(t.size); t.class {
		case classReference:
			node.Children = append(node.Children, f.node(element.int(8), depth+1))
		case classString:
			node.Strings = append(node.Strings, string(bytes.TrimRight(element.rest, "\x00")))
		default:
			length, heap, index := element.int(4), element.int(8), element.int(4)
			if length > 0 && heaps[heap] == nil {
				heaps[heap] = f.globalHeap(heap)
			}
			node.Strings = append(node.Strings, string(heaps[heap][index][:min(len(heaps[heap][index]), 4096)]))
		}
	}
	return node, nil
}

func (f *file) globalHeap(address int64) map[int64][]byte {
	lead, objects := f.at(address, 16), map[int64][]byte{}
	lead.expect("GCOL")
	lead.take(4)
	for c := f.at(address+16, lead.int(8)-16); len(c.rest) >= 16; {
		index, size := c.int(8)&0xffff, c.int(8)
		if index == 0 { // the free space
			break
		}
		objects[index] = c.take(size).rest
		c.take(min(-size&7, int64(len(c.rest))))
	}
	return objects
}

// storage returns a data set's bytes, in order.
func (f *file) storage(h header, shape []int, size int64) (io.ReaderAt, error) {
	const compact, contiguous, inChunks = 0, 1, 2
	c := h.first(msgLayout)
	version, class, rank := c.int(1), c.int(1), int64(0)
	if version < 3 {
		rank, class = class, c.int(6)&0xff
	}
	if class == inChunks && version == 3 {
		rank = c.int(1)
	}
	if class > inChunks || class == inChunks && version > 3 {
		return nil, unsupported("virtual data set, or chunk index of libver='latest'")
	}
	address := int64(undefined)
	if class != compact {
		address = c.int(8)
	}
	sizes := c.take(4 * rank)
	switch {
	case class == compact:
		values := c.take(c.int(map[bool]int64{true: 4, false: 2}[version < 3])).rest
		if !raw.Fits(shape, int(size), int64(len(values))) {
			return nil, errDamaged
		}
		return bytes.NewReader(values), nil
	case slices.Contains(shape, 0):
		return bytes.NewReader(nil), nil
	case address == undefined:
		return nil, unsupported("data set that was never written")
	case class == contiguous && (address < 0 || !raw.Fits(shape, int(size), f.r.Size()-address)):
		return nil, raw.ErrTruncated
	case class == contiguous:
		return io.NewSectionReader(f.r, address, f.r.Size()-address), nil
	}
	return f.chunks(h, shape, size, sizes, address)
}

// Filters.
const deflate, shuffle, fletcher = 1, 2, 3

func (c *cursor) filters() (ids []int64, err error) {
	version, count := c.int(1), c.int(1)
	for c.take(6 * (version & 1)); count > 0; count-- {
		id, nameSize := c.int(2), int64(0)
		if version == 1 || id >= 256 {
			nameSize = c.int(2)
		}
		values := c.int(4) >> 16
		if c.take(nameSize + 4*values + 4*(values&version&1)); id < deflate || id > fletcher {
			return nil, unsupported(fmt.Sprintf("filter %d (only gzip is known, and not szip or lzf)", id))
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// A chunked reads a data set as if it were contiguous. It unpacks a slab of chunks
// along the first axis at a time, and keeps the slabs until memory is collected.
type chunked struct {
	r            io.ReaderAt
	shape, chunk []int // the last axis counts bytes
	size         int
	filters      []int64
	slabs        map[int][]chunk

	mu       sync.Mutex
	unpacked map[int]weak.Pointer[[]byte]
}

type chunk struct {
	corner                   []int
	address, length, skipped int64
}

func (f *file) chunks(h header, shape []int, size int64, sizes *cursor, root int64) (_ io.ReaderAt, err error) {
	d := &chunked{r: f.r, shape: append(slices.Clone(shape), int(size)), size: int(size), slabs: map[int][]chunk{}, unpacked: map[int]weak.Pointer[[]byte]{}}
	for len(sizes.rest) > 0 {
		d.chunk = append(d.chunk, int(min(sizes.int(4), math.MaxInt32)))
	}
	if len(d.chunk) != len(d.shape) || len(shape) == 0 || slices.Contains(d.chunk, 0) || d.chunk[len(shape)] != d.size {
		return nil, errDamaged
	}
	if !raw.Fits(d.chunk, 1, 1<<30) || !raw.Fits(append([]int{min(d.chunk[0], shape[0])}, d.shape[1:]...), 1, 1<<30) || !raw.Fits(d.shape, 1, raw.MaxUnpacked) {
		return nil, unsupported("data set past the limit on its unpacked size")
	}
	if c := h.first(msgFilters); c != nil {
		if d.filters, err = c.filters(); err != nil {
			return nil, err
		}
	}
	missing := 1
	for axis, n := range shape {
		missing *= (n + d.chunk[axis] - 1) / d.chunk[axis]
	}
	f.leaves(root, int64(8+8*len(d.shape)), 0, func(key *cursor, address int64) {
		c := chunk{address: address, length: key.int(4), skipped: key.int(4)}
		for _, n := range d.shape {
			if at := key.int(8); at >= 0 && at < int64(n) {
				c.corner = append(c.corner, int(at))
			}
		}
		if address < 0 || c.length > f.r.Size()-address {
			f.fail(raw.ErrTruncated)
		} else if len(c.corner) == len(d.shape) && c.corner[0]%d.chunk[0] == 0 { // others lie past the end of a data set that shrank
			d.slabs[c.corner[0]/d.chunk[0]], missing = append(d.slabs[c.corner[0]/d.chunk[0]], c), missing-1
		}
	})
	if missing > 0 && f.err == nil {
		return nil, unsupported("data set that was only partly written")
	}
	return d, nil
}

func volume(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// ReadAt implements io.ReaderAt.
func (d *chunked) ReadAt(dst []byte, offset int64) (n int, err error) {
	size := int64(min(d.chunk[0], d.shape[0]) * volume(d.shape[1:]))
	for n < len(dst) {
		slab, err := d.slab(int(offset / size))
		if err != nil {
			return n, err
		}
		copied := copy(dst[n:], slab[offset%size:])
		n, offset = n+copied, offset+int64(copied)
	}
	return n, nil
}

func (d *chunked) slab(k int) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if kept := d.unpacked[k].Value(); kept != nil {
		return *kept, nil
	}
	shape := append([]int{min(d.chunk[0], d.shape[0])}, d.shape[1:]...)
	slab := make([]byte, volume(shape))
	for _, c := range d.slabs[k] {
		values, err := d.unpack(c)
		if err != nil {
			return nil, err
		}
		place(slab, shape, values, d.chunk, append([]int{0}, c.corner[1:]...))
	}
	d.unpacked[k] = weak.Make(&slab)
	return slab, nil
}

// place copies the part of a chunk that lies inside dst.
func place(dst []byte, shape []int, src []byte, size, corner []int) {
	to, from := volume(shape[1:]), volume(size[1:])
	if count := min(size[0], shape[0]-corner[0]); len(shape) <= 2 {
		copy(dst[corner[0]*to:], src[:count*from])
	} else {
		for i := range count {
			place(dst[(corner[0]+i)*to:], shape[1:], src[i*from:], size[1:], corner[1:])
		}
	}
}

func (d *chunked) unpack(c chunk) ([]byte, error) {
	values, want := make([]byte, c.length), volume(d.chunk)
	if err := raw.ReadAt(d.r, values, c.address); err != nil {
		return nil, err
	}
	for k, id := range slices.Backward(d.filters) {
		switch {
		case c.skipped>>k&1 == 1:
		case id == fletcher:
			values = values[:max(0, len(values)-4)]
		case id == shuffle: // byte b of every element lies together
			whole, count := slices.Clone(values), len(values)/d.size
			for b := range d.size {
				for i, v := range values[b*count:][:count] {
					whole[i*d.size+b] = v
				}
			}
			values = whole
		default:
			var out bytes.Buffer
			out.Grow(min(want, 1024*len(values)) + bytes.MinRead)
			r, err := zlib.NewReader(bytes.NewReader(values))
			if err == nil {
				_, err = out.ReadFrom(io.LimitReader(r, int64(want)+8))
			}
			if values = out.Bytes(); err != nil {
				return nil, fmt.Errorf("the compressed data are damaged: %w", err)
			}
		}
	}
	if len(values) != want {
		return nil, errDamaged
	}
	return values, nil
}
