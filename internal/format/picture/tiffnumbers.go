package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/image/tiff/lzw"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// The values of tagCompression, and of tagPredictor.
const (
	uncompressed = 1
	byLZW        = 5
	byDeflate    = 8
	byPackBits   = 32773
	byOldDeflate = 32946

	noPredictor        = 1
	horizontalDiffs    = 2
	floatingPointDiffs = 3
)

func (d directory) numberType() raw.Type {
	t := raw.Type{BigEndian: d.order == binary.BigEndian}
	t.Kind = map[int]byte{1: 'u', 2: 'i', 3: 'f'}[d.number(tagSampleFormat, 1)]
	if bits := d.number(tagBits, 1); bits%8 == 0 {
		t.Size = bits / 8
	}
	return t
}

// holdsNumbers reports whether a page is of measurements, which have no white to scale them by.
func (d directory) holdsNumbers() bool {
	t := d.numberType()
	return t.Kind != 'u' || t.Size > 2
}

func (p picture) readNumbers(pages []directory) (nd.Array, error) {
	var values []float64
	for i, page := range pages {
		b, err := page.blocks(p.rows, p.cols)
		if err == nil {
			values = append(values, make([]float64, p.rows*p.cols)...)
			err = b.read(&nd.Matrix{Rows: p.rows, Cols: p.cols, Data: values[i*p.rows*p.cols:]})
		}
		if err != nil {
			return nd.Array{}, fmt.Errorf("page %d: %w", i+1, err)
		}
	}
	return p.array(values), nil
}

// blocks are a page's tiles, or its strips, which are tiles as wide as the page. They run along the rows.
type blocks struct {
	content                []byte
	rows, cols             int // of each
	offsets, sizes         integers
	number                 raw.Type
	compression, predictor int
}

// mostExpansion is more than any of the compressions achieves: LZW, the best, stays below 1,400 to 1.
const mostExpansion = 2048

func (d directory) blocks(rows, cols int) (blocks, error) {
	b := blocks{
		content: d.content, number: d.numberType(),
		rows: min(rows, d.number(tagRowsPerStrip, rows)), cols: cols,
		offsets: d.integers(tagStripOffsets), sizes: d.integers(tagStripSizes),
		compression: d.number(tagCompression, uncompressed), predictor: d.number(tagPredictor, noPredictor),
	}
	if width := d.number(tagTileWidth, 0); width > 0 {
		b.rows, b.cols = d.number(tagTileHeight, 0), width
		b.offsets, b.sizes = d.integers(tagTileOffsets), d.integers(tagTileSizes)
	}
	if b.compression == uncompressed || b.compression == byPackBits { // these take no predictor, whatever the tag
		b.predictor = noPredictor
	}
	const cure = "save one channel of floats, plain or with deflate"
	switch {
	case !b.number.Valid() || d.number(tagSamples, 1) != 1:
		return b, errors.New("its kind of pixel cannot be read; " + cure)
	case !slices.Contains([]int{uncompressed, byLZW, byDeflate, byPackBits, byOldDeflate}, b.compression):
		return b, fmt.Errorf("TIFF compression %d cannot be read; %s", b.compression, cure)
	case b.predictor < noPredictor || b.predictor > floatingPointDiffs:
		return b, fmt.Errorf("TIFF predictor %d cannot be read; %s", b.predictor, cure)
	case b.rows == 0:
		return b, errors.New("its strips have no rows")
	case !raw.Fits([]int{max(rows, b.rows), max(cols, b.cols)}, b.number.Size, mostExpansion*int64(len(d.content))):
		return b, raw.ErrTruncated
	}
	_, err := nd.Count(max(rows, b.rows), max(cols, b.cols))
	return b, err
}

func (b blocks) read(page *nd.Matrix) error {
	line := make([]byte, b.cols*b.number.Size)
	k := 0
	for top := 0; top < page.Rows; top += b.rows {
		for left := 0; left < page.Cols; left += b.cols {
			unpacked, err := b.open(k)
			if err != nil {
				return err
			}
			k++
			for y := top; y < min(page.Rows, top+b.rows); y++ {
				if _, err := io.ReadFull(unpacked, line); err != nil {
					return damaged(err)
				}
				b.decode(page.Row(y)[left:min(page.Cols, left+b.cols)], line)
			}
		}
	}
	return nil
}

// open returns the bytes of block k, unpacked.
func (b blocks) open(k int) (io.Reader, error) {
	offset, size := b.offsets.at(k, -1), b.sizes.at(k, -1)
	if offset < 0 || size < 0 || size > len(b.content)-offset {
		return nil, raw.ErrTruncated
	}
	stored := bytes.NewReader(b.content[offset:][:size])
	switch b.compression {
	case byLZW:
		return lzw.NewReader(stored, lzw.MSB, 8), nil
	case byPackBits:
		return &packBits{stored: b.content[offset:][:size]}, nil
	case byDeflate, byOldDeflate:
		unpacked, err := zlib.NewReader(stored)
		if err != nil {
			return nil, damaged(err)
		}
		return unpacked, nil
	}
	return stored, nil
}

// decode undoes the predictor in one line of a block, and fills row with its first numbers.
func (b blocks) decode(row []float64, line []byte) {
	size := b.number.Size
	switch b.predictor {
	case horizontalDiffs: // each number's bits, as an integer, are stored less those of the one before
		for at := size; at < len(line); at += size {
			addTo(line[at:][:size], line[at-size:][:size], b.number.BigEndian)
		}
	case floatingPointDiffs: // every number's top byte, then every next byte, each less the byte before it
		for i := 1; i < len(line); i++ {
			line[i] += line[i-1]
		}
		topFirst := raw.Type{Kind: b.number.Kind, Size: size, BigEndian: true}
		gathered := make([]byte, size)
		for x := range row {
			for k := range gathered {
				gathered[k] = line[k*b.cols+x]
			}
			topFirst.Decode(row[x:x+1], gathered, size)
		}
		return
	}
	b.number.Decode(row, line, size)
}

// addTo adds one stored integer to another of its size, and lets the sum wrap round.
func addTo(sum, term []byte, bigEndian bool) {
	carry := 0
	for k := range sum {
		at := k
		if bigEndian {
			at = len(sum) - 1 - k
		}
		carry += int(sum[at]) + int(term[at])
		sum[at] = byte(carry)
		carry >>= 8
	}
}

// packBits unpacks runs. A signed byte n ≥ 0 is followed by n+1 bytes, and n < 0 by one byte to repeat 1−n times.
type packBits struct{ stored, run []byte }

func (p *packBits) Read(dst []byte) (int, error) {
	const padding = -128
	for len(p.run) == 0 {
		if len(p.stored) < 2 {
			return 0, io.EOF
		}
		n, rest := int(int8(p.stored[0])), p.stored[1:]
		switch {
		case n == padding:
			p.stored = rest
		case n < 0:
			p.run, p.stored = bytes.Repeat(rest[:1], 1-n), rest[1:]
		default:
			length := min(n+1, len(rest))
			p.run, p.stored = rest[:length], rest[length:]
		}
	}
	n := copy(dst, p.run)
	p.run = p.run[n:]
	return n, nil
}
