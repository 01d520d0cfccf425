package hdf5

import (
	"math/bits"

	"github.com/subtend/subtend/internal/format/tree"
)

// leaves calls visit with the key and the address of each child at the bottom of a version 1 B-tree.
func (f *file) leaves(address, keySize int64, depth int, visit func(key *cursor, child int64)) {
	const leadSize = 24
	lead := f.at(address, leadSize)
	lead.expect("TREE")
	_, level, count := lead.int(1), lead.int(1), lead.int(2)
	f.require(depth <= tree.MaxDepth)
	for c := f.at(address+leadSize, count*(keySize+8)); c.more(); {
		key, child := c.take(keySize), c.int(8)
		if level == 0 {
			visit(key, child)
		} else {
			f.leaves(child, keySize, depth+1, visit)
		}
	}
}

// nodeLeadSize is the size of the signature, version and type that open a node of a version 2 B-tree.
const nodeLeadSize = 6

// A btree is a version 2 B-tree, which has records in its inner nodes as well as in its leaves.
type btree struct {
	*file
	recordSize int64
	// A pointer to a child is its address, its count of records, and then the count of all those below it.
	countSize  int64
	totalSizes []int64 // by the child's depth, which is 0 for a leaf
}

// records calls visit with each record of a version 2 B-tree, in no particular order.
func (f *file) records(address int64, visit func(record *cursor)) {
	c := f.at(address, 26)
	c.expect("BTHD")
	c.take(2) // version and type
	nodeSize, recordSize, depth := c.int(4), c.int(2), c.int(2)
	c.take(2) // when to split and merge
	root, count := c.int(8), c.int(2)
	room := nodeSize - nodeLeadSize - checksumSize
	if !f.require(recordSize > 0 && room >= recordSize && depth <= tree.MaxDepth) || root == undefined {
		return
	}
	// The counts are as wide as they would need to be if every node were full.
	total := room / recordSize
	t := btree{file: f, recordSize: recordSize, countSize: bytesFor(total), totalSizes: []int64{0}}
	for below := range depth {
		most := (room - t.pointerSize(below)) / (recordSize + t.pointerSize(below))
		total = (most+1)*total + most
		t.totalSizes = append(t.totalSizes, bytesFor(total))
	}
	t.walk(root, count, depth, visit)
}

// bytesFor returns how many bytes it takes to write n.
func bytesFor(n int64) int64 { return log2(n)/8 + 1 }

// log2 rounds down, and gives 0 for 0.
func log2(n int64) int64 { return int64(bits.Len64(uint64(n)|1) - 1) }

func (t btree) pointerSize(childDepth int64) int64 { return 8 + t.countSize + t.totalSizes[childDepth] }

func (t btree) walk(address, count, depth int64, visit func(record *cursor)) {
	magic, size := "BTLF", nodeLeadSize+count*t.recordSize
	if depth > 0 {
		magic = "BTIN"
		size += (count + 1) * t.pointerSize(depth-1)
	}
	c := t.at(address, size)
	c.expect(magic)
	c.take(2) // version and type
	for records := c.take(count * t.recordSize); records.more(); {
		visit(records.take(t.recordSize))
	}
	for c.more() {
		pointer := c.take(t.pointerSize(depth - 1))
		t.walk(pointer.int(8), pointer.int(t.countSize), depth-1, visit)
	}
}
