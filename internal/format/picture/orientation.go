package picture

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/kovidgoyal/imaging/prism/meta/jpegmeta"

	"github.com/subtend/subtend/nd"
)

// An orientation is the value of EXIF's and TIFF's tag, which says how the stored rows and columns are to be shown.
// 1 is as they are, and so is any value outside 1 to 8.
type orientation int

// exifOrientation reads the tag of a picture that has decoded. As in a viewer, damaged metadata leave it unturned.
//
// An EXIF block is a TIFF directory, and is read as one. The library's own parser of the block is not used:
// directories that form a loop make it take memory without end.
func exifOrientation(content []byte, format string) orientation {
	var block []byte
	switch format {
	case "jpeg":
		meta, err := jpegmeta.ExtractMetadata(bytes.NewReader(content))
		if err != nil || meta == nil {
			return 1
		}
		block = meta.ExifData()
	case "png":
		block = pngChunk(content, "eXIf")
	}
	if block == nil {
		return 1
	}
	first, err := firstDirectory(bytes.TrimPrefix(block, []byte("Exif\x00\x00")))
	if err != nil {
		return 1
	}
	return orientation(first.number(tagOrientation, 1))
}

// pngChunk returns the data of the first chunk of a kind. A chunk is a length, a kind, the data and a checksum.
func pngChunk(content []byte, kind string) []byte {
	const signature, lead, checksum = 8, 8, 4
	for rest := content[signature:]; len(rest) >= lead+checksum; {
		length := int64(binary.BigEndian.Uint32(rest))
		if length > int64(len(rest)-lead-checksum) {
			break
		}
		if string(rest[4:lead]) == kind {
			return rest[lead:][:length]
		}
		rest = rest[lead+length+checksum:]
	}
	return nil
}

// upright turns every frame the way that it is to be shown. It may change a's values.
func (o orientation) upright(a nd.Array) nd.Array {
	rank := len(a.Shape)
	if o >= 5 && o <= 8 { // the stored rows are columns
		order := nd.Range(rank)
		slices.Reverse(order[rank-2:])
		a = a.Permute(order)
	}
	rows, cols := a.Shape[rank-2], a.Shape[rank-1]
	mirror := o == 2 || o == 6
	halfTurn := o == 3 || o == 7
	upsideDown := o == 4 || o == 8 // which is both of those
	if mirror || upsideDown {
		for row := range slices.Chunk(a.Re, cols) {
			slices.Reverse(row)
		}
	}
	if halfTurn || upsideDown {
		for frame := range slices.Chunk(a.Re, rows*cols) {
			slices.Reverse(frame)
		}
	}
	return a
}
