package data

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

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

// fixtures returns a small file of each format.
func fixtures(t testing.TB) files {
	var jpg bytes.Buffer
	check(jpeg.Encode(&jpg, greyPicture(51), nil))
	nested := matFile(t, &tree.Node{Name: "s", Kind: tree.Record, Shape: []int{1, 1}, Children: []*tree.Node{
		{Name: "note", Kind: tree.Text, Shape: []int{1, 2}, Strings: []string{"hi"}},
		matCell("cells", matCell("", matMatrix("", counting(2, 3)))),
	}})
	return files{
		"a.npy":      npyFile(counting(2, 3)),
		"a.npz":      npzFile(files{"x": npyFile(counting(2, 3))}),
		"a.png":      pngFile(greyPicture(51)),
		"a.jpg":      jpg.Bytes(),
		"a.csv":      []byte("t;a;b\n0;1,5;2\n1;3;4+1i\n"),
		"a.wav":      pack("RIFF", uint32(44), "WAVEfmt ", uint32(16), []uint16{1, 2}, []uint32{900, 3600}, []uint16{4, 16}, "data", uint32(8), []int16{-1, 2, 3, -32768}),
		"level4.mat": pack([]int32{0, 2, 3, 0, 2}, "x\x00", []float64{0, 3, 1, 4, 2, 5}),
		"plain.mat":  plainMAT([3]int32{2, 3, 2}),
		"nested.mat": nested,
		"opened.mat": append(nested[:128:128], Must(io.ReadAll(Must(zlib.NewReader(bytes.NewReader(nested[136:])))))...),
	}
}
