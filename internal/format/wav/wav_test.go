package wav

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

const (
	mono16  = "fmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x80\x3e\x00\x00\x02\x00\x10\x00"
	samples = "\x00\x40\x00\xc0\x00\x20\x00\x00\x00\x80"
)

var values = []float64{0.5, -0.5, 0.25, 0, -1}

func field(size uint32) string { return string(binary.LittleEndian.AppendUint32(nil, size)) }

func riff(size uint32, data string) []byte {
	return []byte("RIFF" + field(size+36) + "WAVE" + mono16 + "data" + field(size) + data)
}

// pipedRF64 is what ffmpeg writes to a pipe, with zeros for the long sizes.
var pipedRF64 = slices.Concat([]byte("RF64\xff\xff\xff\xffWAVEds64"+field(28)), make([]byte, 28),
	[]byte(mono16+"data\xff\xff\xff\xff"+samples))

func read(content []byte) (nd.Array, error) {
	return Read(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
}

func TestFromAPipe(t *testing.T) {
	sizes := []uint32{0, 0x7fff0000, 0x7fffefff, 0x7ffff000, 0x7fffffff, 0x80000000, 0xffffffdb, 0xffffffff}
	for _, size := range sizes {
		a := Must(read(riff(size, samples+"\x01"))) // the pipe closed in the middle of a sample
		Close(t, fmt.Sprintf("size %#x", size), a.Re, values, 0)
	}
	Close(t, "RF64", Must(read(pipedRF64)).Re, values, 0)
}

func TestRealSizesAreKept(t *testing.T) {
	const tags = "LIST\x04\x00\x00\x00INFO"
	Close(t, "before tags", Must(read(riff(10, samples+tags))).Re, values, 0)
	if a := Must(read(riff(0, tags))); len(a.Re) != 0 {
		t.Errorf("the tags of an empty recording gave the samples %v", a.Re)
	}
	_, err := read(riff(1000, samples))
	Refuses(t, err, "cut short")
}

func FuzzRead(f *testing.F) {
	for _, content := range [][]byte{riff(0, samples), riff(10, samples), riff(0x7ffff000, samples), pipedRF64} {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if a, err := read(content); err == nil && len(a.Re) != a.Shape[0]*a.Shape[1] {
			t.Errorf("%d values for the shape %v", len(a.Re), a.Shape)
		}
	})
}
