package data

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/format/tree"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// expected is what scipy, h5py and numpy read, as EXPECTED.json records it.
type expected = map[string]any

func forEachPublicFile(t *testing.T, format string, check func(t *testing.T, path string, want expected)) {
	dir := PublicData(t, "formats", format)
	var files map[string]expected
	ReadJSON(t, filepath.Join(dir, "EXPECTED.json"), &files)
	for name, want := range files {
		t.Run(name, func(t *testing.T) { check(t, filepath.Join(dir, name), want) })
	}
}

func checkValues(t *testing.T, a nd.Array, want expected) {
	t.Helper()
	if shape := fmt.Sprint(want["shape"]); fmt.Sprint(a.Shape) != shape && len(a.Re) > 0 {
		t.Errorf("the shape is %v, want %s", a.Shape, shape)
	}
	for key, part := range map[string][]float64{"first": a.Re, "first_imag": a.Im} {
		first, _ := want[key].([]any)
		for i, text := range first {
			if v := Must(strconv.ParseFloat(strings.NewReplacer("true", "1", "false", "0").Replace(fmt.Sprint(text)), 64)); part[i] != v && !(math.IsNaN(v) && math.IsNaN(part[i])) {
				t.Fatalf("%s[%d] is %v, want %v", key, i, part[i], v)
			}
		}
	}
}

func checkNode(t *testing.T, n *tree.Node, want expected) {
	t.Helper()
	if n == nil {
		t.Fatalf("%v is missing", want)
	}
	entries, _ := want["cell"].([]any)
	if structs, ok := want["struct"].([]any); ok {
		if entries = structs; n.Kind == tree.Record {
			n = &tree.Node{Children: []*tree.Node{n}, Shape: []int{1, 1}}
		}
	}
	switch {
	case n.Type == "struct" && len(n.Children) == 0: // a struct with no fields
	case entries != nil:
		for i, entry := range entries { // listed by rows, and held by columns
			cols := len(n.Children) / n.Shape[0]
			checkNode(t, n.Children[i%cols*n.Shape[0]+i/cols], entry.(expected))
		}
	case want["text"] != nil:
		if got := fmt.Sprint(n.Strings); got != fmt.Sprint(want["text"]) && !strings.Contains(fmt.Sprint(want), "\ufffd") { // scipy garbles one
			t.Errorf("the text is %s, want %v", got, want["text"])
		}
	case want["first"] != nil:
		checkValues(t, Must(n.Read()), want)
	case want["shape"] == nil:
		for name, field := range want {
			if field, ok := field.(expected); ok {
				checkNode(t, n.Field(name), field)
			}
		}
	}
}

func TestPublicNpyAndMATFiles(t *testing.T) {
	for _, format := range []string{"npy", "mat"} {
		forEachPublicFile(t, format, func(t *testing.T, path string, want expected) {
			f, err := openFile(t.Context(), path)
			if strings.Contains(path, "7.3") || strings.Contains(path, "mat73") || strings.Contains(path, "hdf5") {
				Refuses(t, err, "version 7.3")
				return
			}
			defer Must(f, err).Close()
			checkNode(t, f.root, want)
		})
	}
}

func TestPublicWAVFiles(t *testing.T) {
	forEachPublicFile(t, "wav", func(t *testing.T, path string, want expected) {
		a, err := ReadArray(t.Context(), path, "")
		if want["reference_reader_error"] != nil {
			Refuses(t, err, "save it as PCM")
			return
		}
		a = Must(dsp.Transpose(Must(a, err)))
		// scipy keeps the integers, where we scale them to 1.
		full := map[any]float64{"uint8": 0x1p7, "int16": 0x1p15, "int32": 0x1p31, "int64": 0x1p63, "float32": 1, "float64": 1}[want["dtype"]]
		for i := range a.Re {
			if a.Re[i] *= full; want["dtype"] == "uint8" {
				a.Re[i] += 128
			}
		}
		checkValues(t, a, want)
		Within(t, "rate", a.Rate, want["rate"].(float64), 0)
	})
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for name, whole := range fixtures(t) {
		if isText(name) {
			continue
		}
		path := filepath.Join(t.TempDir(), name)
		for size := 0; size < len(whole); size += 1 + size/50 {
			if err := os.WriteFile(path, whole[:size], 0o666); err != nil {
				t.Fatal(err)
			}
			_, err := ReadArray(t.Context(), path, "")
			Refuses(t, err, name)
		}
	}
}

// FuzzRead holds every reader to returning an error or a well-formed array.
func FuzzRead(f *testing.F) {
	for name, content := range fixtures(f) {
		f.Add(filepath.Ext(name), content)
	}
	f.Fuzz(func(t *testing.T, ext string, content []byte) {
		opened := &file{format: formats[ext]}
		if opened.open == nil {
			return
		}
		defer opened.spool.Close()
		root, err := opened.open(t.Context(), io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), &opened.spool)
		if err != nil {
			return
		}
		_, _ = dopNetSamples("", root)
		(&tree.Node{Children: []*tree.Node{root}}).Walk("", func(_ string, n *tree.Node) bool {
			if count, _ := nd.Count(n.Shape...); n.Kind == tree.Numbers && count < 1<<20 {
				if a, err := n.Read(); err == nil && (len(a.Re) != count || !slices.Equal(a.Shape, n.Shape)) {
					t.Errorf("%d values for the shape %v", len(a.Re), n.Shape)
				}
			}
			_, _ = nodeLabels(n)
			return true
		})
	})
}
