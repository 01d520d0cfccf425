package hdf5

// A fractalHeap holds the links of a large group, or the attributes of an object that has many.
// Its blocks form a table: those in the first two rows have startSize bytes, and each later row's are twice
// the last. A block larger than maxDirectSize is indirect, which means that it is such a table itself.
type fractalHeap struct {
	*file
	root                            int64
	rootIsDirect                    bool
	width, startSize, maxDirectSize int64
	offsetSize, lengthSize          int64 // of the fields of an object's ID
}

// denseStorage reads a link info or attribute info message, whose optional creation order has orderSize bytes.
// If the message points to a heap, visit is called with each record of the heap's index of names.
func (c *cursor) denseStorage(orderSize int64, visit func(heap *fractalHeap, record *cursor)) {
	const hasOrder = 1
	_, flags := c.int(1), c.int(1)
	if flags&hasOrder != 0 {
		c.take(orderSize)
	}
	address, index := c.int(8), c.int(8)
	if address != undefined {
		heap := c.fractalHeap(address)
		c.records(index, func(record *cursor) { visit(heap, record) })
	}
}

func (f *file) fractalHeap(address int64) *fractalHeap {
	const widestRow = 1 << 40 // far past any real heap, and safe from overflow
	c := f.at(address, 142)
	c.expect("FRHP")
	c.take(3) // version, and the size of an ID
	if filtersSize := c.int(2); filtersSize != 0 {
		f.fail(unsupported{"group with compressed names", "copy its arrays to a new file with h5py"})
	}
	c.take(1) // flags
	maxObjectSize := c.int(4)
	c.take(12 * 8) // statistics, and what a writer needs
	h := &fractalHeap{file: f, width: c.int(2), startSize: c.int(8), maxDirectSize: c.int(8)}
	h.offsetSize = (c.int(2) + 7) / 8
	h.lengthSize = min((log2(h.maxDirectSize)+7)/8, bytesFor(maxObjectSize))
	c.take(2) // the rows that a new root starts with
	h.root = c.int(8)
	h.rootIsDirect = c.int(2) == 0
	f.require(h.width > 0 && h.startSize > 0 && h.startSize <= widestRow/h.width)
	return h
}

// isManaged reports whether an ID is of an object in a heap's own blocks, as all are but the very long.
func isManaged(id *cursor) bool { return len(id.rest) > 0 && id.rest[0] == 0 }

// object returns the managed object with an ID.
func (h *fractalHeap) object(id *cursor) *cursor {
	id.expect("\x00")
	offset, length := id.int(h.offsetSize), id.int(h.lengthSize)
	block, direct := h.root, h.rootIsDirect
	for !direct && h.require(offset >= 0) {
		var row, rowStart int64
		size := h.startSize
		if firstRow := h.width * h.startSize; offset >= firstRow {
			row = log2(offset/firstRow) + 1
			rowStart = firstRow << (row - 1)
			size <<= row - 1
		}
		column := (offset - rowStart) / size
		lead := 13 + h.offsetSize // signature, version, the heap's address, and the block's place in it
		h.at(block, 4).expect("FHIB")
		block = h.at(block+lead+8*(row*h.width+column), 8).int(8)
		offset -= rowStart + column*size
		direct = size <= h.maxDirectSize
	}
	h.at(block, 4).expect("FHDB")
	return h.at(block+offset, length)
}

// globalHeap returns the objects of a collection, such as variable-length strings, by index.
func (f *file) globalHeap(address int64) map[int64][]byte {
	const leadSize, freeSpace = 16, 0
	if objects, ok := f.heaps[address]; ok {
		return objects
	}
	lead := f.at(address, leadSize)
	lead.expect("GCOL")
	lead.take(4) // version
	objects := map[int64][]byte{}
	for c := f.at(address+leadSize, lead.int(8)-leadSize); len(c.rest) >= leadSize; {
		index, _, size := c.int(2), c.int(6), c.int(8)
		if index == freeSpace {
			break
		}
		objects[index] = c.take(size).rest
		c.take(min(roundUp(size, 8)-size, int64(len(c.rest))))
	}
	if f.err == nil {
		f.heaps[address] = objects
	}
	return objects
}
