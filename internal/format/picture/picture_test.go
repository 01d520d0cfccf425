package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"maps"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

type tags = map[uint16]uint32

// tiffFile has one directory, of tags with one value each. The data start at byte 8.
func tiffFile(order binary.ByteOrder, data []byte, all tags) []byte {
	out := []byte("II*\x00")
	if order == binary.BigEndian {
		out = []byte("MM\x00*")
	}
	put := func(values ...any) {
		for _, v := range values {
			out = Must(binary.Append(out, order, v))
		}
	}
	put(uint32(8+len(data)), data, uint16(len(all)))
	for _, tag := range slices.Sorted(maps.Keys(all)) {
		put(tag, uint16(4), uint32(1), all[tag])
	}
	put(uint32(0))
	return out
}

// numbersFile is a TIFF of 2 x 3 floats in one strip, unless the other tags say otherwise.
func numbersFile(order binary.ByteOrder, stored any, other tags) []byte {
	data := Must(binary.Append(nil, order, stored))
	if other[tagCompression] == byDeflate {
		var b bytes.Buffer
		w := zlib.NewWriter(&b)
		Must(w.Write(data))
		Must(0, w.Close())
		data = b.Bytes()
	}
	size := uint32(len(data))
	all := tags{tagWidth: 3, tagHeight: 2, tagBits: 32, tagSampleFormat: 3}
	maps.Copy(all, tags{tagStripOffsets: 8, tagStripSizes: size, tagTileOffsets: 8, tagTileSizes: size})
	maps.Copy(all, other)
	return tiffFile(order, data, all)
}

var numberCases = map[string]struct {
	stored any
	tags
}{
	"float32": {[]float32{-300, 2, 3, 4, 4, 4}, nil},
	"float64": {[]float64{-300, 2, 3, 4, 4, 4}, tags{tagBits: 64, tagCompression: byDeflate}},
	"a tile":  {[]float32{-300, 2, 3, 9, 4, 4, 4, 9, 9, 9, 9, 9}, tags{tagTileWidth: 4, tagTileHeight: 3}},
	"differences": {
		[]int16{-300, 302, 1, 4, 0, 0},
		tags{tagBits: 16, tagSampleFormat: 2, tagCompression: byDeflate, tagPredictor: horizontalDiffs},
	},
}

func TestTIFFOfNumbers(t *testing.T) {
	for name, c := range numberCases {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			a := Must(Read(section(numbersFile(order, c.stored, c.tags))))
			Close(t, fmt.Sprint(name, ", ", order), a.Re, []float64{-300, 2, 3, 4, 4, 4}, 0)
		}
	}
	runs := tags{tagBits: 8, tagSampleFormat: 2, tagCompression: byPackBits}
	a := Must(Read(section(numbersFile(binary.BigEndian, []int8{2, -1, 2, 3, -128, -2, 4}, runs))))
	Close(t, "runs", a.Re, []float64{-1, 2, 3, 4, 4, 4}, 0)

	for want, other := range map[string]tags{
		"compression 50000": {tagCompression: 50000},
		"one channel":       {tagSamples: 3},
		"cut short":         {tagHeight: 1 << 20},
	} {
		_, err := Read(section(numbersFile(binary.LittleEndian, make([]float32, 6), other)))
		Refuses(t, err, want)
	}
}

// withEXIF puts a block into a JPEG's APP1 segment, or into a chunk after a PNG's header.
func withEXIF(content, block []byte) []byte {
	be := binary.BigEndian
	if content[0] == 0xff {
		segment := be.AppendUint16([]byte{0xff, 0xe1}, uint16(8+len(block)))
		return slices.Concat(content[:2], segment, []byte("Exif\x00\x00"), block, content[2:])
	}
	const afterHeader = 33
	chunk := append([]byte("eXIf"), block...)
	chunk = be.AppendUint32(chunk, crc32.ChecksumIEEE(chunk))
	return slices.Concat(content[:afterHeader], be.AppendUint32(nil, uint32(len(block))), chunk, content[afterHeader:])
}

var sixGreys = &image.Gray{Pix: []uint8{30, 60, 90, 120, 150, 180}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)}

func TestOrientation(t *testing.T) {
	for value, shown := range map[uint32][]float64{ // as Pillow's exif_transpose shows 1 2 3 over 4 5 6
		1: {1, 2, 3, 4, 5, 6}, 2: {3, 2, 1, 6, 5, 4}, 3: {6, 5, 4, 3, 2, 1}, 4: {4, 5, 6, 1, 2, 3},
		5: {1, 4, 2, 5, 3, 6}, 6: {4, 1, 5, 2, 6, 3}, 7: {6, 3, 5, 2, 4, 1}, 8: {3, 6, 2, 5, 1, 4},
	} {
		block := tiffFile(binary.BigEndian, nil, tags{tagOrientation: value})
		bytesOfGrey := tags{tagBits: 8, tagSampleFormat: 1, 262: 1, tagOrientation: value} // 262 says that 0 is black
		for format, content := range map[string][]byte{
			"JPEG": withEXIF(asJPEG(sixGreys), block),
			"PNG":  withEXIF(asPNG(sixGreys), block),
			"TIFF": numbersFile(binary.LittleEndian, sixGreys.Pix, bytesOfGrey),
		} {
			a := Must(Read(section(content)))
			for i, want := range shown {
				Within(t, fmt.Sprint(format, " turned by ", value), a.Re[i]*255/30, want, 0.4)
			}
			if (a.Shape[0] == 3) != (value >= 5) {
				t.Errorf("%s turned by %d is %v", format, value, a.Shape)
			}
		}
	}
}

func TestDirectoriesThatLoop(t *testing.T) {
	loop := numbersFile(binary.LittleEndian, make([]float32, 6), nil)
	copy(loop[len(loop)-4:], loop[4:8])
	_, err := Read(section(loop))
	Refuses(t, err, "loop")
	Within(t, "a picture with such EXIF", Must(Read(section(withEXIF(asPNG(sixGreys), loop)))).Re[0], 30.0/255, 0)
}

func FuzzRead(f *testing.F) {
	for _, c := range numberCases {
		f.Add(numbersFile(binary.LittleEndian, c.stored, c.tags), "")
	}
	f.Add(numbersFile(binary.BigEndian, []int8{-23, 4}, tags{tagCompression: byPackBits}), "")
	turned := tiffFile(binary.BigEndian, nil, tags{tagOrientation: 7})
	f.Add(withEXIF(asJPEG(sixGreys), turned), NoMap)
	f.Add(withEXIF(asJPEG(through("hot", ridge()).SubImage(image.Rect(0, 24, 8, 32))), turned), "hot")
	f.Add([]byte("P2 2 1 9 3 4"), "jet")
	f.Fuzz(func(t *testing.T, content []byte, name string) {
		// Large pictures are sound, and only slow.
		if c, _, err := image.DecodeConfig(bytes.NewReader(content)); err == nil && max(c.Width, c.Height) > 256 {
			return
		}
		a, err := ReadAs(section(content), name)
		if count, _ := nd.Count(a.Shape...); err == nil && count != len(a.Re) {
			t.Errorf("%d values for the shape %v", len(a.Re), a.Shape)
		}
	})
}

func BenchmarkGreyPNG(b *testing.B) {
	img := image.NewGray(image.Rect(0, 0, 451, 201))
	rng := Rand(3)
	for i := range img.Pix {
		img.Pix[i] = uint8(rng.IntN(40))
	}
	content := asPNG(img)
	for b.Loop() {
		Must(Read(section(content)))
	}
}

func TestOneOddByteEndsTheQuickReading(t *testing.T) {
	const width = 11
	grey, want := []byte{}, []float64{}
	for x := range byte(width) {
		grey = append(grey, 20*x, 20*x, 20*x, 0xff)
		want = append(want, float64(20*x)/255)
	}
	row := make([]float64, width)
	if !readOpaqueGrey(row, grey) {
		t.Error("grey is not taken for grey")
	}
	Close(t, "the levels", row, want, 0)
	for i := range grey {
		grey[i]--
		if readOpaqueGrey(row, grey) {
			t.Errorf("a change to byte %d is missed", i)
		}
		grey[i]++
	}
}
