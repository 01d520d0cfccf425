package hdf5

import (
	"io"
	"slices"
	"sync"
	"weak"

	"github.com/subtend/subtend/internal/format/raw"
)

// maxSlabBytes is the most that one chunk, or one slab of them, may unpack to.
const maxSlabBytes = 1 << 30

// A chunked reads a data set as if it were contiguous. It unpacks a slab of chunks
// along the first axis at a time, and keeps the slabs until memory is collected.
type chunked struct {
	r            io.ReaderAt
	shape, sides []int // of the data set and of a chunk; the last axis counts bytes
	filters      []filter
	fill         []byte
	slabs        map[int][]chunk

	mu       sync.Mutex
	unpacked map[int]weak.Pointer[[]byte]
}

func (f *file) chunks(d dataset, layout chunkLayout) io.ReaderAt {
	rank, size := len(d.shape), int(d.datatype.size)
	if !f.require(rank > 0 && len(layout.sides) == rank+1 && layout.sides[rank] == size) {
		return nil
	}
	c := &chunked{
		r:        f.r,
		shape:    append(slices.Clone(d.shape), size),
		sides:    layout.sides,
		fill:     d.fill,
		slabs:    map[int][]chunk{},
		unpacked: map[int]weak.Pointer[[]byte]{},
	}
	if message := f.message(d.header, msgFilters); message != nil {
		c.filters = message.filters()
	}
	switch {
	case layout.address == undefined:
		f.fail(errNeverWritten)
	case !raw.Fits(c.shape, 1, raw.MaxUnpacked):
		f.fail(unsupported{"data set past the limit on its unpacked size", saveInParts})
	case !raw.Fits(c.sides, 1, maxSlabBytes) || !raw.Fits(c.slabShape(), 1, maxSlabBytes):
		f.fail(unsupported{"data set past the limit on its chunks", "save it in chunks of fewer rows"})
	}
	if f.err != nil {
		return nil
	}
	index{f, layout, d.limits, len(c.filters) > 0, func(found chunk) {
		if f.require(found.address >= 0 && found.length >= 0 && found.length <= f.r.Size()-found.address) {
			c.add(found, layout.plainEdges)
		}
	}}.list()
	if len(c.slabs) == 0 {
		f.fail(errNeverWritten)
	}
	return c
}

// add files a chunk under its slab, unless it lies past the end of a data set that shrank.
func (d *chunked) add(c chunk, plainEdges bool) {
	const allFilters = -1
	for axis, at := range c.position {
		length, side := int64(d.shape[axis]), int64(d.sides[axis])
		if at < 0 || at > (length-1)/side {
			return
		}
		if plainEdges && (at+1)*side > length {
			c.skipped = allFilters
		}
	}
	slab := int(c.position[0])
	d.slabs[slab] = append(d.slabs[slab], c)
}

func (d *chunked) slabShape() []int {
	return append([]int{min(d.sides[0], d.shape[0])}, d.shape[1:]...)
}

// ReadAt implements io.ReaderAt.
func (d *chunked) ReadAt(dst []byte, offset int64) (n int, err error) {
	size := int64(volume(d.slabShape()))
	for n < len(dst) {
		slab, err := d.slab(int(offset / size))
		if err != nil {
			return n, err
		}
		copied := copy(dst[n:], slab[offset%size:])
		n += copied
		offset += int64(copied)
	}
	return n, nil
}

func (d *chunked) slab(k int) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if kept := d.unpacked[k].Value(); kept != nil {
		return *kept, nil
	}
	shape := d.slabShape()
	slab := make([]byte, volume(shape))
	for filled := copy(slab, d.fill); filled > 0 && filled < len(slab); {
		filled += copy(slab[filled:], slab[:filled])
	}
	corner := make([]int, len(shape))
	for _, c := range d.slabs[k] {
		values, err := d.unpack(c)
		if err != nil {
			return nil, err
		}
		for axis := 1; axis < len(c.position); axis++ {
			corner[axis] = int(c.position[axis]) * d.sides[axis]
		}
		place(slab, shape, values, d.sides, corner)
	}
	d.unpacked[k] = weak.Make(&slab)
	return slab, nil
}

// place copies the part of a chunk that lies inside dst.
func place(dst []byte, shape []int, src []byte, sides, corner []int) {
	to, from := volume(shape[1:]), volume(sides[1:])
	count := min(sides[0], shape[0]-corner[0])
	if len(shape) <= 2 {
		copy(dst[corner[0]*to:], src[:count*from])
		return
	}
	for i := range count {
		place(dst[(corner[0]+i)*to:], shape[1:], src[i*from:], sides[1:], corner[1:])
	}
}

func (d *chunked) unpack(c chunk) ([]byte, error) {
	size := volume(d.sides)
	if c.length > maxSlabBytes+maxSlabBytes/2 { // no filter swells a chunk by half
		return nil, errDamaged
	}
	values := make([]byte, c.length)
	if err := raw.ReadAt(d.r, values, c.address); err != nil {
		return nil, err
	}
	for k, filter := range slices.Backward(d.filters) {
		if c.skipped>>k&1 == 1 {
			continue
		}
		var err error
		values, err = filter.undo(values, size+checksumSize)
		if err != nil {
			return nil, err
		}
	}
	if len(values) != size {
		return nil, errDamaged
	}
	return values, nil
}
