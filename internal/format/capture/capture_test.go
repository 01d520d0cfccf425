package capture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestWordsOfALayoutInAnyOrder(t *testing.T) {
	frames := Must(binary.Append(nil, binary.LittleEndian,
		[]int16{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}))
	for text, want := range map[string][]float64{ // the first frame's real parts, then its imaginary ones
		"int16 qi samples=2":                    {2, 4, 1, 3},
		"dca1000 iq samples=2":                  {1, 2, 3, 4},
		"dca1000 qi int16 samples=2":            {3, 4, 1, 2},
		"dca1000 int16be samples=2":             {256, 512, 768, 1024},
		"dca1000-4lane qi channels=2 samples=2": {5, 13, 6, 14, 1, 9, 2, 10},
	} {
		Property(t, 8, func(t *testing.T, rng *rand.Rand) {
			words := strings.Fields(text)
			rng.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
			l := Must(ParseLayout(strings.Join(words, ",")))
			a := l.Decode(frames[:l.FrameSize()])
			Close(t, fmt.Sprint(words), slices.Concat(a.Re, a.Im), want, 0)
		})
	}
	if !Must(ParseLayout("qi,complex64")).QFirst {
		t.Error("complex64 has undone qi")
	}
	_, err := ParseLayout("int16,iq,qi")
	Refuses(t, err, "both iq and qi")
}

func metadata(datatype, global, rest string) string {
	return fmt.Sprintf(`{"global": {"core:datatype": %q%s}%s}`, datatype, global, rest)
}

func TestSigMFScalesIntegers(t *testing.T) {
	for datatype, c := range map[string]struct {
		stored any
		want   []float64
	}{
		"cu8":     {[]uint8{0, 192}, []float64{-1, 0.5}},
		"ci8":     {[]int8{-128, 64}, []float64{-1, 0.5}},
		"ru16_le": {[]uint16{1 << 15, 1 << 14}, []float64{0, -0.5}},
		"ci16_be": {[]uint8{0x40, 0, 0xe0, 0}, []float64{0.5, -0.25}},
		"ri32_le": {[]int32{1 << 30, -1 << 31}, []float64{0.5, -1}},
		"cf32_le": {[]float32{300, -2}, []float64{300, -2}},
	} {
		l := Must(ParseSigMF(metadata(datatype, "", ""))).Layout
		a := l.Decode(Must(binary.Append(nil, binary.LittleEndian, c.stored)))
		Close(t, datatype, slices.Concat(a.Re, a.Im), c.want, 0)
	}
}

// twoCaptures has frames 0 to 2 after a header of 2 bytes, frames 3 and 4 after one of 1, and a trailing byte.
var twoCaptures = metadata("ri8", `, "core:offset": 100, "core:trailing_bytes": 1`, `,
	"captures": [
		{"core:sample_start": 100, "core:header_bytes": 2},
		{"core:sample_start": 103, "core:header_bytes": 1}],
	"annotations": [
		{"core:sample_start": 104, "core:label": "last"},
		{"core:sample_start": 101, "core:label": "first"},
		{"core:sample_start": 102, "core:sample_count": 2, "core:label": "across"}]`)

func TestSigMFCaptures(t *testing.T) {
	meta := Must(ParseSigMF(twoCaptures))
	if want := []Annotation{{1, 2, "first"}, {2, 2, "across"}, {4, 0, "last"}}; !slices.Equal(meta.Annotations, want) {
		t.Errorf("the annotations are %v, want %v", meta.Annotations, want)
	}
	if got := meta.Layout.Breaks(); !slices.Equal(got, []int{3}) {
		t.Errorf("the breaks are %v", got)
	}
	file := bytes.NewReader([]byte{99, 99, 0, 16, 32, 99, 48, 64, 99})
	Within(t, "frames", float64(Must(meta.Layout.Frames(file.Size()))), 5, 0)
	want := []float64{0, 0.125, 0.25, 0.375, 0.5}
	for lo := range want {
		Close(t, "values", Must(meta.Layout.Read(file, lo, 5)).Re, want[lo:], 0)
	}
}

func TestSigMFRefusals(t *testing.T) {
	for global, want := range map[string]string{
		`, "core:dataset": "../other.dat"`: "beside the metadata",
		`, "core:metadata_only": true`:     "without its samples",
		`, "core:datatype": "ci12"`:        "not a SigMF datatype",
	} {
		_, err := ParseSigMF(metadata("cu8", global, ""))
		Refuses(t, err, want)
	}
}

func FuzzCapture(f *testing.F) {
	f.Add(twoCaptures, uint8(9))
	f.Add("dca1000,qi,channels=2,samples=2,skip=4", uint8(36))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		l, err := ParseLayout(text)
		if err != nil {
			var meta SigMF
			meta, err = ParseSigMF(text)
			l = meta.Layout
		}
		if err != nil {
			return
		}
		frames, err := l.Frames(int64(size))
		if err != nil || frames == 0 {
			return
		}
		a, err := l.Read(bytes.NewReader(make([]byte, size)), 0, frames)
		if err != nil || a.CheckShape() != nil || !slices.IsSorted(l.Breaks()) {
			t.Errorf("%d frames give %v, %v, with breaks at %v", frames, a.Shape, err, l.Breaks())
		}
	})
}

func TestChirpsMakeFramesAndTransmittersMakeChannels(t *testing.T) {
	// Each of 2 frames has 3 loops of 2 transmitters, and each chirp has 2 samples for each of 2 receivers.
	var file []byte
	for i := range 2 * 3 * 2 * 2 * 2 {
		file = append(file, byte(i))
	}
	l := Must(ParseLayout("uint8,channels=2,tx=2,chirps=3,samples=2"))
	a := l.Decode(file)
	if got := fmt.Sprint(a.Shape, a.Roles(), l.FrameSize()); got != "[2 4 3 2] [time channel chirp sample] 24" {
		t.Fatalf("got %s", got)
	}
	// The third channel is the second transmitter's first receiver.
	if got := fmt.Sprint(a.Slice(1).Slice(2).Re); got != "[28 29 36 37 44 45]" {
		t.Errorf("got %s", got)
	}
	_, err := ParseLayout("int16,chirps=32")
	Refuses(t, err, "needs the samples in a chirp")
	_, err = ParseLayout("int16,channels=4096,chirps=16384,samples=16384")
	Refuses(t, err, "past the limit")
}
