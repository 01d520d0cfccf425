package hdf5

import (
	"bytes"

	"github.com/subtend/subtend/internal/format/raw"
)

// Types of header message.
const (
	msgDataspace     = 1
	msgLinkInfo      = 2
	msgDatatype      = 3
	msgFillValue     = 5
	msgLink          = 6
	msgExternal      = 7
	msgLayout        = 8
	msgFilters       = 11
	msgAttribute     = 12
	msgContinuation  = 16
	msgSymbolTable   = 17
	msgAttributeInfo = 21
)

// sharedMessage is the flag of a message that only says where the real one is.
const sharedMessage = 2

// A header holds an object's messages by type.
type header struct {
	own, shared map[int64][]*cursor
}

// first returns a cursor of its own over the first message of a type, or nil.
func (h header) first(kind int64) *cursor {
	if len(h.own[kind]) == 0 {
		return nil
	}
	return new(*h.own[kind][0])
}

func (f *file) header(address int64) header {
	block, modern, tail := f.firstBlock(address)
	kindSize := int64(2)
	if modern {
		kindSize = 1
	}
	h := header{own: map[int64][]*cursor{}, shared: map[int64][]*cursor{}}
	for blocks := []*cursor{block}; len(blocks) > 0 && f.err == nil; blocks = blocks[1:] {
		for c := blocks[0]; int64(len(c.rest)) >= kindSize+3+tail; {
			kind, size, flags := c.int(kindSize), c.int(2), c.int(1)
			c.take(tail)
			body := c.take(size)
			switch {
			case kind == msgContinuation && modern:
				blocks = append(blocks, f.at(body.int(8)+4, body.int(8)-8)) // inside its signature and checksum
			case kind == msgContinuation:
				blocks = append(blocks, f.at(body.int(8), body.int(8)))
			case flags&sharedMessage != 0:
				h.shared[kind] = append(h.shared[kind], body)
			default:
				h.own[kind] = append(h.own[kind], body)
			}
		}
	}
	return h
}

// firstBlock returns a header's first messages, whether it is of version 2,
// and how many bytes lie between each message's flags and its body.
func (f *file) firstBlock(address int64) (block *cursor, modern bool, tail int64) {
	const hasOrder, hasLimits, hasTimes = 0x04, 0x10, 0x20
	lead := f.at(address, 16)
	if !bytes.HasPrefix(lead.rest, []byte("OHDR")) {
		lead.expect("\x01")
		lead.take(7)
		return f.at(address+16, lead.int(4)), false, 3
	}
	lead.take(5)
	flags := lead.int(1)
	address += 6
	if flags&hasTimes != 0 {
		address += 16
	}
	if flags&hasLimits != 0 {
		address += 4
	}
	if flags&hasOrder != 0 {
		tail = 2
	}
	width := int64(1) << (flags & 3)
	return f.at(address+width, f.at(address, width).int(width)), true, tail
}

// message is h.first, except that it follows a message shared with another object, as a named type is.
func (f *file) message(h header, kind int64) *cursor {
	const inHeap = 1
	if len(h.shared[kind]) == 0 {
		return h.first(kind)
	}
	c := *h.shared[kind][0]
	version, place := c.int(1), c.int(1)
	if version == 1 || version == 3 && place == inHeap {
		f.fail(unsupported{"data set with a shared header", "copy it to a new file with h5py"})
	}
	return f.header(c.int(8)).first(kind)
}

// An attribute is a small named value on an object. Its parts are parsed when they are wanted.
type attribute struct {
	file                       *file
	datatype, dataspace, value []byte
}

// attributes returns an object's attributes, from its header or, if it has many, from a heap.
func (f *file) attributes(h header) map[string]attribute {
	const idSize = 8
	messages := h.own[msgAttribute]
	if c := h.first(msgAttributeInfo); c != nil {
		c.denseStorage(2, func(heap *fractalHeap, record *cursor) {
			id, flags := record.take(idSize), record.int(1)
			if isManaged(id) && flags&sharedMessage == 0 { // the others are too long to be any that we use
				messages = append(messages, heap.object(id))
			}
		})
	}
	all := map[string]attribute{}
	for _, c := range messages {
		version, _ := c.int(1), c.int(1)
		nameSize, typeSize, spaceSize := c.int(2), c.int(2), c.int(2)
		align := int64(1)
		switch version {
		case 1:
			align = 8
		case 3:
			c.take(1) // the name's encoding
		}
		name := c.take(roundUp(nameSize, align)).name(1)
		datatype := c.take(roundUp(typeSize, align))
		dataspace := c.take(roundUp(spaceSize, align))
		all[name] = attribute{f, datatype.rest, dataspace.rest, c.rest}
	}
	return all
}

// text returns the value of an attribute of text, or "" for any other.
func (a attribute) text() string {
	parser := &file{}
	t := (&cursor{parser, a.datatype}).datatype()
	if parser.err != nil || t.class != classString && t.class != classVariable || int64(len(a.value)) < t.size {
		return ""
	}
	return (&cursor{a.file, a.value}).text(t)
}

// numbers returns the values of an attribute of real numbers, or nil for any other.
func (a attribute) numbers() []float64 {
	parser := &file{}
	t := (&cursor{parser, a.datatype}).datatype()
	shape, _ := (&cursor{parser, a.dataspace}).dataspace()
	if parser.err != nil || !t.isReal() || !raw.Fits(shape, t.number.Size, int64(len(a.value))) {
		return nil
	}
	values := make([]float64, volume(shape))
	t.number.Decode(values, a.value, t.number.Size)
	return values
}
