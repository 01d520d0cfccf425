package hdf5

import (
	"fmt"
	"math"
	"slices"
)

// Kinds of chunk index. The library picks by how many axes are unlimited: none, one, or more.
const (
	indexOldBTree   = 0
	indexSingle     = 1
	indexImplicit   = 2
	indexFixed      = 3
	indexExtensible = 4
	indexBTree      = 5
)

// A chunkLayout says how large a data set's chunks are, and where they are listed.
type chunkLayout struct {
	sides      []int // of a chunk; the last counts the bytes of a value
	index      int64
	address    int64
	plainEdges bool   // chunks that stick out of the data set skip the filters
	only       *chunk // the length and the skipped filters of a single filtered chunk
}

// A chunk is a block of a data set, stored and filtered by itself.
type chunk struct {
	position        []int64 // along each axis, in chunks
	address, length int64
	skipped         int64 // a bit for each filter that was not applied
}

// oldChunkLayout reads the rest of a layout message of versions 1 to 3.
func (c *cursor) oldChunkLayout(rank int64) chunkLayout {
	address := c.int(8)
	return chunkLayout{sides: c.sides(rank, 4), index: indexOldBTree, address: address}
}

// chunkLayout reads the rest of a layout message of version 4 or 5.
func (c *cursor) chunkLayout() chunkLayout {
	const plainEdges, filteredSingle = 1, 2
	flags, rank, width := c.int(1), c.int(1), c.int(1)
	l := chunkLayout{sides: c.sides(rank, width), index: c.int(1), plainEdges: flags&plainEdges != 0}
	if l.index == indexSingle && flags&filteredSingle != 0 {
		l.only = &chunk{length: c.int(8), skipped: c.int(4)}
	}
	// The index's own header repeats these settings.
	c.take(map[int64]int64{indexFixed: 1, indexExtensible: 5, indexBTree: 6}[l.index])
	l.address = c.int(8)
	return l
}

func (c *cursor) sides(rank, width int64) (sides []int) {
	for range rank {
		side := c.int(width)
		c.require(side > 0)
		sides = append(sides, int(min(side, math.MaxInt32)))
	}
	return sides
}

// An index lists the chunks of a data set.
type index struct {
	*file
	chunkLayout
	limits   []int64 // the length that each axis may grow to
	filtered bool
	visit    func(chunk)
}

// list visits each chunk that was written.
func (x index) list() {
	switch x.index {
	case indexOldBTree:
		x.oldBTree()
	case indexSingle:
		only := chunk{length: int64(volume(x.sides))}
		if x.only != nil {
			only = *x.only
		}
		only.position, only.address = make([]int64, len(x.limits)), x.address
		x.visit(only)
	case indexImplicit:
		x.implicit()
	case indexFixed:
		x.fixedArray()
	case indexExtensible:
		x.extensibleArray()
	case indexBTree:
		x.records(x.address, x.btreeRecord)
	default:
		x.fail(unsupported{fmt.Sprintf("chunk index of type %d", x.index), "save it with libver='v110'"})
	}
}

func (x index) oldBTree() {
	x.leaves(x.address, int64(8+8*len(x.sides)), 0, func(key *cursor, address int64) {
		c := chunk{address: address, length: key.int(4), skipped: key.int(4)}
		for _, side := range x.sides[:len(x.limits)] {
			corner := key.int(8)
			x.require(corner%int64(side) == 0)
			c.position = append(c.position, corner/int64(side))
		}
		x.visit(c)
	})
}

func (x index) btreeRecord(record *cursor) {
	c := x.entry(record.take(int64(len(record.rest) - 8*len(x.limits))))
	for range x.limits {
		c.position = append(c.position, record.int(8))
	}
	x.visit(c)
}

// entry reads a chunk's address and, if there are filters, its length and those that it skipped.
// The length takes whatever room the other two leave.
func (x index) entry(c *cursor) chunk {
	entry := chunk{address: c.int(8), length: int64(volume(x.sides))}
	if x.filtered {
		entry.length = c.int(int64(len(c.rest)) - 4)
		entry.skipped = c.int(4)
	}
	return entry
}

// across returns how many chunks an axis has at its limit.
func (x index) across(axis int) int64 { return (x.limits[axis]-1)/int64(x.sides[axis]) + 1 }

// position finds the chunk with a number. Chunks are numbered row-major over the data set
// at its limits, except that an unlimited axis varies slowest.
func (x index) position(number int64) []int64 {
	position := make([]int64, len(x.limits))
	slowest := max(0, slices.Index(x.limits, unlimited))
	for axis := len(position) - 1; axis >= 0; axis-- {
		if axis != slowest && x.require(x.limits[axis] > 0) {
			position[axis] = number % x.across(axis)
			number /= x.across(axis)
		}
	}
	position[slowest] = number
	return position
}

// implicit visits chunks that lie one after another, with no list.
func (x index) implicit() {
	count, length := 1.0, int64(volume(x.sides))
	for axis, limit := range x.limits {
		x.require(limit > 0)
		count *= float64(x.across(axis))
	}
	x.require(count*float64(length) <= float64(x.r.Size()))
	for number := int64(0); number < int64(count) && x.err == nil; number++ {
		x.spend(8) // as if its address had been read
		x.visit(chunk{position: x.position(number), address: x.address + number*length, length: length})
	}
}

// blockLeadSize is the size of the signature, version, client and header's address that open an array's block.
const blockLeadSize = 14

// An array is an index that has an entry for each chunk's number. Its long blocks are split into pages.
type array struct {
	index
	entrySize int64
	pageSize  int64 // in entries
}

func (x index) array(entrySize, pageBits int64) array {
	const mostPageBits = 32
	x.require(entrySize >= 8 && pageBits <= mostPageBits)
	return array{x, entrySize, 1 << min(pageBits, mostPageBits)}
}

// pages returns how many pages a block of so many entries has, or 0 if it is not split.
func (a array) pages(count int64) int64 {
	if count <= a.pageSize {
		return 0
	}
	return (count + a.pageSize - 1) / a.pageSize
}

// entries visits the chunks of count entries at an address, of which the first has the given number.
func (a array) entries(address, number, count int64) {
	for c := a.at(address, count*a.entrySize); c.more(); number++ {
		if entry := a.entry(c.take(a.entrySize)); entry.address != undefined {
			entry.position = a.position(number)
			a.visit(entry)
		}
	}
}

// block is entries for a block that may have pages. Those that were written
// have a bit in the bitmap, from firstBit on. Each byte's highest bit comes first.
func (a array) block(address, number, count int64, bitmap []byte, firstBit int64) {
	pages := a.pages(count)
	if pages == 0 {
		a.entries(address, number, count)
		return
	}
	if !a.require(firstBit+pages <= 8*int64(len(bitmap))) {
		return
	}
	address += checksumSize
	for page := range pages {
		bit, passed := firstBit+page, page*a.pageSize
		if bitmap[bit/8]&(0x80>>(bit%8)) != 0 {
			a.entries(address, number+passed, min(a.pageSize, count-passed))
		}
		address += a.pageSize*a.entrySize + checksumSize
	}
}

// mostEntries is far past the chunks of any data set that can be read, and is safe from overflow.
const mostEntries = 1 << 40

func (x index) fixedArray() {
	c := x.at(x.address, 24)
	c.expect("FAHD")
	c.take(2) // version and client
	a := x.array(c.int(1), c.int(1))
	count, block := c.int(8), c.int(8)
	if !x.require(count >= 0 && count <= mostEntries) || block == undefined {
		return
	}
	bitmapSize := (a.pages(count) + 7) / 8
	c = x.at(block, blockLeadSize+bitmapSize)
	c.expect("FADB")
	c.take(blockLeadSize - 4)
	a.block(block+blockLeadSize+bitmapSize, 0, count, c.rest, 0)
}

// extensibleArray reads an array that grows. Its first few entries lie in its index block, and the rest
// in data blocks. Level n has 2^⌊n/2⌋ data blocks, of 2^⌈n/2⌉ times the smallest size. The index block
// points straight to the data blocks of the first levels, and then to a super block for each level.
func (x index) extensibleArray() {
	c := x.at(x.address, 68)
	c.expect("EAHD")
	c.take(2) // version and client
	entrySize, numberBits, inIndexBlock := c.int(1), c.int(1), c.int(1)
	smallestBlock, fewestPointers := c.int(1), c.int(1)
	a := x.array(entrySize, c.int(1))
	c.take(4 * 8) // statistics
	used, _, indexBlock := c.int(8), c.int(8), c.int(8)
	if !x.require(smallestBlock > 0 && used <= mostEntries) || indexBlock == undefined {
		return
	}
	x.at(indexBlock, 4).expect("EAIB")
	a.entries(indexBlock+blockLeadSize, 0, inIndexBlock)

	pointer := indexBlock + blockLeadSize + inIndexBlock*entrySize
	leadSize := blockLeadSize + (numberBits+7)/8 // the other blocks also give their first entry's number
	for level, number := int64(0), inIndexBlock; number < used && x.err == nil; level++ {
		blocks, blockSize := int64(1)<<(level/2), smallestBlock<<((level+1)/2)
		pages := a.pages(blockSize)
		var bitmap []byte
		addresses := &cursor{file: x.file}
		if level < 2*log2(fewestPointers) {
			addresses = x.at(pointer, 8*blocks)
			pointer += 8 * blocks
		} else {
			if superBlock := x.at(pointer, 8).int(8); superBlock != undefined {
				bitmapSize := blocks * ((pages + 7) / 8)
				x.at(superBlock, 4).expect("EASB")
				addresses = x.at(superBlock+leadSize, bitmapSize+8*blocks)
				bitmap = addresses.take(bitmapSize).rest
			}
			pointer += 8
		}
		for k := int64(0); addresses.more(); k++ {
			if block := addresses.int(8); block != undefined {
				x.at(block, 4).expect("EADB")
				a.block(block+leadSize, number+k*blockSize, blockSize, bitmap, k*pages)
			}
		}
		number += blocks * blockSize
	}
}
