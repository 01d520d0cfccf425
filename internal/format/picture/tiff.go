package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"

	"golang.org/x/image/tiff"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// The tags of TIFF 6.0 that are read here.
const (
	tagWidth        = 256
	tagHeight       = 257
	tagBits         = 258
	tagCompression  = 259
	tagStripOffsets = 273
	tagOrientation  = 274
	tagSamples      = 277
	tagRowsPerStrip = 278
	tagStripSizes   = 279
	tagPredictor    = 317
	tagTileWidth    = 322
	tagTileHeight   = 323
	tagTileOffsets  = 324
	tagTileSizes    = 325
	tagSampleFormat = 339
)

// A directory describes one page. It is a count, that many entries, and the place of the next directory.
type directory struct {
	content  []byte // the whole file
	order    binary.ByteOrder
	at, next uint32
	entries  []byte
}

// entrySize is that of a tag, a type, a count, and then the values or, if they need over 4 bytes, their place.
const entrySize = 12

func firstDirectory(content []byte) (directory, error) {
	if len(content) < 8 {
		return directory{}, raw.ErrTruncated
	}
	d := directory{content: content}
	switch string(content[:4]) {
	case "II*\x00":
		d.order = binary.LittleEndian
	case "MM\x00*":
		d.order = binary.BigEndian
	case "II+\x00", "MM\x00+":
		return d, errors.New("it is a BigTIFF, which cannot be read; save it as a plain TIFF or as npy")
	default:
		return d, errors.New("it is not a picture")
	}
	d.next = d.order.Uint32(content[4:])
	return d.following()
}

func (d directory) following() (directory, error) {
	start := int64(d.next) + 2
	if start > int64(len(d.content)) {
		return d, raw.ErrTruncated
	}
	end := start + entrySize*int64(d.order.Uint16(d.content[d.next:]))
	if end+4 > int64(len(d.content)) {
		return d, raw.ErrTruncated
	}
	d.at = d.next
	d.entries = d.content[start:end]
	d.next = d.order.Uint32(d.content[end:])
	return d, nil
}

// integers are the values of one tag.
type integers struct {
	stored []byte
	size   int
	order  binary.ByteOrder
}

// at returns value i, or missing if there are too few. No sound value in a file within the limit needs 32 bits.
func (v integers) at(i, missing int) int {
	switch {
	case v.size == 0 || i >= len(v.stored)/v.size:
		return missing
	case v.size == 2:
		return int(v.order.Uint16(v.stored[2*i:]))
	}
	return int(min(v.order.Uint32(v.stored[4*i:]), 1<<31-1))
}

// integers returns a tag's values. There are none if it is absent, of another type, or outside the file.
func (d directory) integers(tag uint16) integers {
	const short, long = 3, 4
	for entry := d.entries; len(entry) > 0; entry = entry[entrySize:] {
		kind := d.order.Uint16(entry[2:])
		if d.order.Uint16(entry) != tag || kind != short && kind != long {
			continue
		}
		size := 2
		if kind == long {
			size = 4
		}
		length := int64(size) * int64(d.order.Uint32(entry[4:]))
		if length <= 4 {
			return integers{entry[8:][:length], size, d.order}
		}
		if at := int64(d.order.Uint32(entry[8:])); at+length <= int64(len(d.content)) {
			return integers{d.content[at:][:length], size, d.order}
		}
	}
	return integers{}
}

func (d directory) number(tag uint16, missing int) int { return d.integers(tag).at(0, missing) }

var errPageSizes = errors.New("its pages differ in size")

func openTIFF(content []byte) (picture, error) {
	page, err := firstDirectory(content)
	if err != nil {
		return picture{}, err
	}
	p := picture{rows: page.number(tagHeight, 0), cols: page.number(tagWidth, 0)}
	p.orientation = orientation(page.number(tagOrientation, 1))
	var pages []directory
	described := 0 // bytes of directories, which pass the file's size only if some are counted again
	for {
		pages = append(pages, page)
		p.count++
		described += len(page.entries)
		if described > len(content) {
			return p, errors.New("its pages form a loop")
		}
		if page.number(tagHeight, 0) != p.rows || page.number(tagWidth, 0) != p.cols {
			return p, errPageSizes
		}
		if err := p.checkSize(); err != nil {
			return p, err
		}
		if page.next == 0 {
			break
		}
		if page, err = page.following(); err != nil {
			return p, err
		}
	}
	if pages[0].holdsNumbers() {
		p.numbers = func() (nd.Array, error) { return p.readNumbers(pages) }
	} else {
		p.frames = func(visit func(image.Image)) error { return p.decodePages(pages, visit) }
	}
	return p, nil
}

// decodePages points the header at each page in turn, since the library reads only the first.
func (p picture) decodePages(pages []directory, visit func(image.Image)) error {
	for _, page := range pages {
		page.order.PutUint32(page.content[4:], page.at)
		config, err := tiff.DecodeConfig(bytes.NewReader(page.content))
		if err != nil {
			return damaged(err)
		}
		if config.Width != p.cols || config.Height != p.rows {
			return errPageSizes
		}
		img, err := tiff.Decode(bytes.NewReader(page.content))
		if err != nil {
			return damaged(err)
		}
		visit(img)
	}
	return nil
}
