package mat

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"unicode/utf16"

	"github.com/klauspost/compress/zlib"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// Types of element, classes of array, and array flags.
const (
	miINT8       = 1
	miUINT16     = 4
	miINT32      = 5
	miUINT32     = 6
	miDOUBLE     = 9
	miMATRIX     = 14
	miCOMPRESSED = 15
	miUTF8       = 16

	mxCELL     = 1
	mxSTRUCT   = 2
	mxCHAR     = 4
	mxSPARSE   = 5
	mxDOUBLE   = 6
	mxUINT64   = 15
	mxFUNCTION = 16
	mxOPAQUE   = 17

	complexFlag = 0x800
)

var level5Types = map[uint32]raw.Type{
	1: {Kind: 'i', Size: 1}, 2: {Kind: 'u', Size: 1}, 3: {Kind: 'i', Size: 2}, 4: {Kind: 'u', Size: 2},
	5: {Kind: 'i', Size: 4}, 6: {Kind: 'u', Size: 4}, 7: {Kind: 'f', Size: 4}, 9: {Kind: 'f', Size: 8},
	12: {Kind: 'i', Size: 8}, 13: {Kind: 'u', Size: 8},
	16: {Kind: 'u', Size: 1}, 17: {Kind: 'u', Size: 2}, 18: {Kind: 'u', Size: 4}, // UTF-8, 16 and 32
}

// An element is a tagged run of bytes. It is also a cursor over the elements inside it.
type element struct {
	file     io.ReaderAt
	kind     uint32
	at, size int64
}

// A parser keeps its first error, after which every read gives nothing.
type parser struct {
	ctx   context.Context
	order binary.ByteOrder
	nodes int
	err   error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func openLevel5(ctx context.Context, file *io.SectionReader, order binary.ByteOrder, spool *raw.Spool) (*tree.Node, error) {
	p, root := &parser{ctx: ctx, order: order}, &tree.Node{Kind: tree.Record}
	rest := element{file: file, at: headerSize, size: file.Size() - headerSize}
	for rest.size > 0 && p.err == nil {
		e := p.next(&rest)
		if e.kind == miCOMPRESSED {
			e = p.unpack(e, spool)
		}
		if node := p.array(e, 0); node.Name != "" { // the nameless one is MATLAB's own workspace
			root.Children = append(root.Children, node)
		}
	}
	return root, p.err
}

// next takes one element from the front of rest.
func (p *parser) next(rest *element) element {
	var tag [8]byte
	if rest.size < 8 {
		p.fail(raw.ErrTruncated)
	}
	if p.err == nil {
		p.err = raw.ReadAt(rest.file, tag[:], rest.at)
	}
	e := element{rest.file, p.order.Uint32(tag[:]), rest.at + 8, int64(p.order.Uint32(tag[4:]))}
	used := 8 + (e.size+7)&^7
	if small := e.kind >> 16; small != 0 { // up to four bytes share the tag
		e.kind, e.at, e.size, used = e.kind&0xffff, rest.at+4, int64(min(small, 4)), 8
	} else if e.kind == miCOMPRESSED {
		used = 8 + e.size
	}
	if e.at+e.size > rest.at+rest.size {
		p.fail(raw.ErrTruncated)
	}
	if p.err != nil {
		return element{file: rest.file}
	}
	rest.at, rest.size = rest.at+used, rest.size-used
	return e
}

func (p *parser) unpack(e element, spool *raw.Spool) element {
	var tag [8]byte
	packed := io.NewSectionReader(e.file, e.at, e.size)
	r, err := zlib.NewReader(bufio.NewReaderSize(packed, int(min(e.size, 1<<18))))
	if err == nil {
		_, err = io.ReadFull(r, tag[:])
	}
	if err != nil {
		p.fail(errDamaged)
		return e
	}
	size := int64(p.order.Uint32(tag[4:]))
	unpacked, err := spool.Add(p.ctx, r, size)
	p.fail(err)
	return element{unpacked, p.order.Uint32(tag[:]), 0, size}
}

// run describes an element of numbers, and counts them.
func (p *parser) run(e element) (raw.Run, int64) {
	number, ok := level5Types[e.kind]
	if !ok {
		p.fail(errDamaged)
		return raw.Run{}, 0
	}
	number.BigEndian = p.order == binary.BigEndian && number.Size > 1
	return raw.Run{Offset: e.at, Type: number}, e.size / int64(number.Size)
}

func (p *parser) numbers(e element) []float64 {
	run, count := p.run(e)
	if p.err != nil {
		return nil
	}
	a, err := raw.Block{File: e.file, Shape: []int{int(min(count, math.MaxInt32))}, Re: run}.Read()
	p.fail(err)
	return a.Re
}

func (p *parser) bytes(e element) []byte {
	var text []byte
	for _, v := range p.numbers(e) {
		text = append(text, byte(int(v)))
	}
	return text
}

// array parses a miMATRIX element: flags, dimensions, name, and then what its class calls for.
func (p *parser) array(e element, depth int) *tree.Node {
	switch p.nodes++; {
	case e.kind != miMATRIX:
		p.fail(errDamaged)
	case depth > tree.MaxDepth:
		p.fail(fmt.Errorf("it nests deeper than the limit of %d", tree.MaxDepth))
	case p.nodes > tree.MaxNodes:
		p.fail(fmt.Errorf("it holds more than the limit of %d arrays", tree.MaxNodes))
	case e.size == 0: // [] in a cell
		return tree.FromBlock(raw.Block{Shape: []int{0, 0}, Re: raw.Run{Type: level5Types[miDOUBLE]}})
	}
	p.fail(p.ctx.Err())
	flags := p.numbers(p.next(&e))
	if len(flags) == 0 {
		p.fail(errDamaged)
		return &tree.Node{}
	}
	class, isComplex := uint32(flags[0])&0xff, uint32(flags[0])&complexFlag != 0
	if class == mxOPAQUE { // strings, tables and the like have no dimensions
		name := string(p.bytes(p.next(&e)))
		p.next(&e) // the system of types
		node := tree.FromMatlabObject(string(p.bytes(p.next(&e))))
		node.Name = name
		return node
	}
	shape, count := p.shape(p.next(&e))
	name := string(p.bytes(p.next(&e)))
	node := tree.FromMatlabObject("object")
	switch {
	case p.err != nil:
	case class == mxCELL:
		node = &tree.Node{Kind: tree.List, Type: "cell", Shape: shape}
		for i := 0.0; i < count && p.err == nil; i++ {
			node.Children = append(node.Children, p.array(p.next(&e), depth+1))
		}
	case class == mxSTRUCT:
		node = p.structs(e, shape, count, depth)
	case class == mxCHAR:
		node = tree.FromCharacters(shape, p.utf16(p.next(&e)))
	case class == mxSPARSE && len(shape) == 2:
		node = tree.FromSparse(shape, func() (nd.Array, []float64, []float64, error) {
			return (&parser{order: p.order}).sparse(e, isComplex)
		})
	case class >= mxDOUBLE && class <= mxUINT64:
		block := raw.Block{File: e.file, Shape: shape, ColumnMajor: true, Re: p.values(&e, count)}
		if isComplex {
			block.Im = new(p.values(&e, count))
		}
		node = tree.FromBlock(block)
	case class == mxFUNCTION:
		node = tree.FromMatlabObject("function_handle")
	}
	node.Name = name
	return node
}

func (p *parser) shape(e element) (shape []int, count float64) {
	count = 1
	for _, n := range p.numbers(e) {
		if !(n >= 0 && n <= math.MaxInt32) || len(shape) == tree.MaxDepth {
			p.fail(errDamaged)
			break
		}
		shape, count = append(shape, int(n)), count*math.Floor(n)
	}
	if len(shape) == 0 {
		p.fail(errDamaged)
	}
	return shape, count
}

// values takes an element that must hold count numbers, of any type.
func (p *parser) values(rest *element, count float64) raw.Run {
	run, stored := p.run(p.next(rest))
	if float64(stored) != count {
		p.fail(errDamaged)
	}
	return run
}

func (p *parser) utf16(e element) (units []float64) {
	if e.kind != miUTF8 {
		return p.numbers(e)
	}
	for _, unit := range utf16.Encode(bytes.Runes(p.bytes(e))) {
		units = append(units, float64(unit))
	}
	return units
}

// structs parses the length of a field name, the names, and then each struct's fields in turn.
func (p *parser) structs(e element, shape []int, count float64, depth int) *tree.Node {
	length, names := p.numbers(p.next(&e)), p.bytes(p.next(&e))
	list := &tree.Node{Kind: tree.List, Type: "struct", Shape: shape}
	if len(names) == 0 {
		return list
	}
	if len(length) != 1 || !(length[0] >= 1 && length[0] <= float64(len(names))) {
		p.fail(errDamaged)
	}
	for i := 0.0; i < count && p.err == nil; i++ {
		record := &tree.Node{Kind: tree.Record, Type: "struct", Shape: []int{1, 1}}
		for at, n := 0, int(length[0]); at+n <= len(names) && p.err == nil; at += n {
			field := p.array(p.next(&e), depth+1)
			name, _, _ := bytes.Cut(names[at:at+n], []byte{0})
			field.Name, record.Children = string(name), append(record.Children, field)
		}
		list.Children = append(list.Children, record)
	}
	return list.Unwrap()
}

// sparse reads compressed columns: each entry's row, where each column starts, and the values.
func (p *parser) sparse(e element, isComplex bool) (values nd.Array, rows, cols []float64, err error) {
	rows = p.numbers(p.next(&e))
	starts, stored := p.numbers(p.next(&e)), p.next(&e)
	cols = tree.ColumnsOf(starts, len(rows))
	if stored.size == int64(len(cols)) { // MATLAB tags logical bytes as doubles
		stored.kind = miINT8
	}
	if values.Re = p.numbers(stored); isComplex {
		values.Im = p.numbers(p.next(&e))
	}
	return values, rows, cols, p.err
}
