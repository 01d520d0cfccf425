package data

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/subtend/subtend/internal/format/mat"
	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/format/tree"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

type files = map[string][]byte

// inFolder writes files into a new working folder.
func inFolder(t *testing.T, all files) {
	t.Chdir(t.TempDir())
	for name, content := range all {
		check(os.MkdirAll(filepath.Dir(name), 0o777))
		check(os.WriteFile(name, content, 0o666))
	}
}

func check(err error) { Must(0, err) }

func pack(parts ...any) (out []byte) {
	for _, part := range parts {
		if text, ok := part.(string); ok {
			part = []byte(text)
		}
		out = Must(binary.Append(out, binary.LittleEndian, part))
	}
	return out
}

func counting(shape ...int) nd.Array {
	a := nd.Real(make([]float64, Must(nd.Count(shape...))), shape...)
	for i := range a.Re {
		a.Re[i] = float64(i)
	}
	return a
}

func npyFile(a nd.Array) []byte {
	var b bytes.Buffer
	check(npy.Write(&b, a, npy.Double))
	return b.Bytes()
}

func npyWithHeader(header string, values any) []byte {
	return pack("\x93NUMPY\x01\x00", uint16(len(header)), header, values)
}

func npzFile(members files) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		Must(Must(w.Create(name + ".npy")).Write(members[name]))
	}
	check(w.Close())
	return b.Bytes()
}

func pngFile(img image.Image) []byte {
	var b bytes.Buffer
	check(png.Encode(&b, img))
	return b.Bytes()
}

func greyPicture(level uint8) *image.Gray {
	return &image.Gray{Pix: slices.Repeat([]uint8{level}, 6), Stride: 3, Rect: image.Rect(0, 0, 3, 2)}
}

func matMatrix(name string, a nd.Array) *tree.Node {
	a.Im = a.Re
	return &tree.Node{Name: name, Kind: tree.Numbers, Shape: a.Shape, Read: func() (nd.Array, error) { return a, nil }}
}

func matCell(name string, children ...*tree.Node) *tree.Node {
	return &tree.Node{Name: name, Kind: tree.List, Shape: []int{1, len(children)}, Children: children}
}

func matFile(t testing.TB, variable *tree.Node) []byte {
	file := Must(os.Create(filepath.Join(t.TempDir(), "x.mat")))
	defer file.Close()
	check(mat.Write(t.Context(), file, variable))
	return Must(os.ReadFile(file.Name()))
}

// plainMAT is a level 5 file, not compressed, of a real array whose values count up by columns.
func plainMAT(dims [3]int32) []byte {
	values := counting(int(dims[0] * dims[1] * dims[2])).Re
	body := pack([]uint32{6, 8, 6, 0, 5, 12}, dims, int32(0), []uint32{1<<16 | 1, 'x', 9, uint32(8 * len(values))}, values)
	return pack(bytes.Repeat([]byte{' '}, 124), "\x00\x01IM", []uint32{14, uint32(len(body))}, body)
}

// edfFile holds 4 seconds at 2 Hz. A channel's microvolts count up from the digit in its name.
func edfFile(names ...string) []byte {
	out := fmt.Appendf(nil, "%-168s01.01.0100.00.00%-8d%-44s%-8d%-8d%-4d", "0", 256*(len(names)+2), "EDF+C", 4, 1, len(names)+1)
	for f, field := range []struct {
		width          int
		signal, events string
	}{{16, "", "EDF Annotations"}, {80, "", ""}, {8, "uV", ""}, {8, "-100", "-1"}, {8, "100", "1"}, {8, "-100", "-32768"}, {8, "100", "32767"}, {80, "", ""}, {8, "2", "12"}, {32, "", ""}} {
		for _, name := range names {
			if f > 0 {
				name = field.signal
			}
			out = fmt.Appendf(out, "%-*s", field.width, name)
		}
		out = fmt.Appendf(out, "%-*s", field.width, field.events)
	}
	for second, event := range []string{"", "+1\x14T1\x14", "+2.5\x14T2\x14", ""} {
		for _, name := range names {
			first := int16(name[1]-'0') + 2*int16(second)
			out = append(out, pack([]int16{first, first + 1})...)
		}
		out = append(out, (fmt.Sprintf("+%d\x14\x14\x00%s", second, event) + string(make([]byte, 24)))[:24]...)
	}
	return out
}

// gdfFile holds 1, 2, 3 and 4 millivolts at 4 Hz, and an event at the third.
func gdfFile() []byte {
	return pack("GDF 2.20", make([]byte, 176), uint64(2), make([]byte, 44), int64(1), []uint32{1, 1, 1},
		"Cz", make([]byte, 100), uint16(4274), []float64{0, 9, 0, 9}, make([]byte, 80), []uint32{4, 3}, make([]byte, 32),
		[]int16{1, 2, 3, 4}, uint32(1<<8|1), float32(4), uint32(3), uint16(769))
}

//go:embed testdata/*.*
var saved embed.FS

// fixtures returns a small file of each format.
func fixtures(t testing.TB) files {
	var jpg bytes.Buffer
	check(jpeg.Encode(&jpg, greyPicture(51), nil))
	nested := matFile(t, &tree.Node{Name: "s", Kind: tree.Record, Shape: []int{1, 1}, Children: []*tree.Node{
		{Name: "note", Kind: tree.Text, Shape: []int{1, 2}, Strings: []string{"hi"}},
		matCell("cells", matCell("", matMatrix("", counting(2, 3)))),
	}})
	var gifFile, tifFile, bmpFile bytes.Buffer
	grey := image.NewPaletted(image.Rect(0, 0, 3, 2), color.Palette{color.Gray{51}, color.Black})
	check(errors.Join(gif.Encode(&gifFile, grey, nil), tiff.Encode(&tifFile, greyPicture(51), nil), bmp.Encode(&bmpFile, greyPicture(51))))
	return files{
		"a.gif":        gifFile.Bytes(),
		"a.tif":        tifFile.Bytes(),
		"a.bmp":        bmpFile.Bytes(),
		"a.pgm":        []byte("P5 3 2 255\n333333"),
		"text.pgm":     []byte("P2\n# grey\n3 2\n5\n1 1 1\n1 1 1\n"),
		"pages.tif":    Must(saved.ReadFile("testdata/pages.tif")),
		"a.h5":         Must(saved.ReadFile("testdata/a.h5")),
		"modern.h5":    Must(saved.ReadFile("testdata/modern.h5")),
		"v73.mat":      Must(saved.ReadFile("testdata/v73.mat")),
		"a.edf":        edfFile("C3", "C4"),
		"a.gdf":        gdfFile(),
		"rows.csv":     []byte("id;x;Label;y;subject\n7;1,5;up;2;0005\n8;3;down;4;0006\n"),
		"a.ts":         []byte("@classLabel true a b\n@data\n1,2:3,4:a\n5:6:b"),
		"a.arff":       []byte("@relation r\n@attribute s relational\n@attribute t1 numeric\n@attribute t2 numeric\n@end s\n@attribute class {a,'b, c'}\n@data\n'1,2\\n3,4',a\n'5,?\\n6,?','b, c'\n"),
		"a.sigmf-meta": []byte(`{"global": {"core:datatype": "ci16_le", "core:sample_rate": 100}, "annotations": [{"core:sample_start": 1, "core:sample_count": 2, "core:label": "x"}]}`),
		"a.npy":        npyFile(counting(2, 3)),
		"a.npz":        npzFile(files{"x": npyFile(counting(2, 3))}),
		"a.png":        pngFile(greyPicture(51)),
		"a.jpg":        jpg.Bytes(),
		"a.csv":        []byte("t;a;b\n0;1,5;2\n1;3;4+1i\n"),
		"a.wav":        pack("RIFF", uint32(44), "WAVEfmt ", uint32(16), []uint16{1, 2}, []uint32{900, 3600}, []uint16{4, 16}, "data", uint32(8), []int16{-1, 2, 3, -32768}),
		"level4.mat":   pack([]int32{0, 2, 3, 0, 2}, "x\x00", []float64{0, 3, 1, 4, 2, 5}),
		"plain.mat":    plainMAT([3]int32{2, 3, 2}),
		"nested.mat":   nested,
		"opened.mat":   append(nested[:128:128], Must(io.ReadAll(Must(zlib.NewReader(bytes.NewReader(nested[136:])))))...),
	}
}
